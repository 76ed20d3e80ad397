#' Set-kernel SVM (MISMO)
#'
#' A support vector machine on whole bags, whose kernel adds up an instance kernel over all pairs of
#' their instances. Choose it when a bag's label depends on its instances as a whole, rather than on
#' a single one.
#'
#' The kernel of bags \eqn{A} and \eqn{B} is \eqn{\sum_{a \in A} \sum_{b \in B} k(a, b)}, divided by
#' \eqn{|A| |B|} if `normalise` is `TRUE`. As in WEKA, a bag's cost is `cost` times the mean size of
#' the bags. A bag's score is a sum over its instances, so [key_instances()] is exact for two
#' classes. Many classes and probabilities are handled as in [base_svm()].
#'
#' With the linear kernel the time is in proportion to the data. With the others it grows with the
#' square of the number of instances, and memory with the square of the number of bags.
#'
#' WEKA's MISMO is `mi_smo("linear", normalise = FALSE, scale = "range", calibrate = FALSE)`, except
#' that WEKA 3.6 leaves out the third feature by mistake.
#'
#' @param normalise Logical: whether to average over pairs of instances. A sum makes large bags look
#'   similar to everything, but lets the model count instances.
#' @inheritParams base_svm
#' @return A bag learner.
#' @references `r reference("gartner2002")`
#' @family bag learners
#' @examples
#' fit <- fit_bags(label ~ bag, musk1, mi_smo())
#' predict(fit, musk1[1:3, ], type = "prob")
#' @export
mi_smo <- function(kernel = "rbf", cost = 1, normalise = TRUE, scale = "sd", calibrate = TRUE,
                   gamma = NULL, degree = 2L, offset = 1, tolerance = 1e-3) {
  params <- svm_params(kernel, cost, scale, calibrate, gamma, degree, offset, tolerance)
  new_learner("mi_smo", append(params, list(normalise = check_flag(normalise)), 2L))
}

mi_smo_method <- function() {
  list(
    title = "Set-kernel SVM",
    fit = function(params, x) fit_set_svms(params, params$cost, x)[[1L]],
    predict = predict_bag_svm,
    fit_many = function(grid, x, new_x) {
      map_alike(lapply(grid, function(params) params[names(params) != "cost"]), function(members) {
        costs <- vapply(grid[members], `[[`, 0, "cost")
        lapply(fit_set_svms(grid[[members[1L]]], costs, x), predict_bag_svm, new_x)
      })
    },
    describe = function(model, params, labels) describe_expansion(model, labels, "instance"),
    coef = function(model, params, labels) if (params$normalise) bag_svm_coef(model, labels),
    explain = function(model, params, x) {
      if (length(model$intercepts) > 1L) return(NULL)
      scores <- instance_scores(model, x)
      if (params$normalise) scores <- scores / rep(x$sizes, x$sizes)
      intercept <- rep(model$intercepts, length(scores))
      list(contribution = scores, method = "additive", columns = list(intercept = intercept))
    }
  )
}

fit_set_svms <- function(params, costs, x) {
  if (params$kernel != "linear") {
    bags <- length(x$sizes)
    check_memory(8 * bags^2, paste("The set kernel of", count_of(bags, "bag")))
  }
  cpp_fit_set_svm(packed_stack(x), bag_sample(x), params, costs, runtime())
}

#' mi-SVM and MI-SVM
#'
#' Support vector machines on instances, for which a bag is positive if one of its instances is.
#' Choose them when a single instance makes a bag positive, and you want to know which.
#'
#' Both alternate between fitting an SVM and choosing the positive instances of the positive bags.
#' All instances of negative bags are negative, each with the full `cost`.
#'
#' * mi-SVM (`formulation = "instance"`) starts with every instance labelled as its bag. It then
#'   labels those of positive bags by the sign of their margin, keeping at least the best positive.
#' * MI-SVM (`formulation = "bag"`) represents a positive bag by one witness: at first its mean, and
#'   then its best instance.
#'
#' They stop when a choice comes up that has been tried before, so they cannot cycle. The result is
#' a local optimum. A bag's score is the highest margin of its instances, and [key_instances()]
#' gives every instance's margin. Probabilities are calibrated on the bags' scores, as in
#' [base_svm()]. Each round costs at most one [base_svm()] on all instances, and starts from the
#' round before.
#'
#' WEKA's MISVM is `mi_svm(scale = "range", calibrate = FALSE)`.
#'
#' @param formulation String: `"instance"` for mi-SVM or `"bag"` for MI-SVM.
#' @param rounds Whole number: the most SVMs to fit. Reaching it is a warning.
#' @inheritParams base_svm
#' @return A bag learner. It needs to know the positive class.
#' @references `r reference("andrews2003")`
#' @family bag learners
#' @examples
#' fit <- fit_bags(label ~ bag, musk1, mi_svm("rbf", formulation = "bag"))
#' key_instances(fit, musk1[1, ])
#' @export
mi_svm <- function(kernel = "linear", cost = 1, formulation = "instance", scale = "sd",
                   calibrate = TRUE, gamma = NULL, degree = 2L, offset = 1, tolerance = 1e-3,
                   rounds = 500L) {
  params <- svm_params(kernel, cost, scale, calibrate, gamma, degree, offset, tolerance)
  check_choice(formulation, c("instance", "bag"))
  params <- c(append(params, list(formulation = formulation), 2L), rounds = check_count(rounds))
  new_learner("mi_svm", params, c("two_classes", "weights"), needs_positive = TRUE)
}

mi_svm_method <- function() {
  list(
    title = "Multiple-instance SVM",
    fit = function(params, x) cpp_fit_max_svm(packed_stack(x), bag_sample(x), params, runtime()),
    predict = predict_bag_svm,
    describe = function(model, params, labels) {
      c(
        describe_expansion(model, labels, "support vector"),
        paste0(
          if (params$formulation == "bag") "MI-SVM" else "mi-SVM", " stopped after ",
          count_of(model$rounds, "round"), if (model$cycled) ", on entering a cycle"
        )
      )
    },
    coef = function(model, params, labels) bag_svm_coef(model, labels),
    explain = function(model, params, x) {
      list(contribution = instance_scores(model, x) + model$intercepts, method = "score")
    }
  )
}

packed_stack <- function(x) new_stack(stack_instances(x), x$sizes)

predict_bag_svm <- function(model, x) cpp_predict_bag_svm(model, packed_stack(x), runtime())

instance_scores <- function(model, x) c(cpp_instance_scores(model, stack_instances(x), runtime()))

bag_svm_coef <- function(model, labels) {
  if (is.null(model$linear)) return(NULL)
  model$linear$intercepts <- model$intercepts
  coef_base(base_svm(), model, labels$features)
}
