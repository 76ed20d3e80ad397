#' 1-norm support vector machine
#'
#' A linear SVM whose penalty sets most weights to exactly 0. It is the classifier of the original
#' MILES: under [mi_miles()] it picks a few prototypes, so that the fit is small, quick and easy to
#' read. [mi_tuned()] solves a grid of penalties together.
#'
#' It minimises \eqn{\lambda \sum_k |v_k| + \sum_i \mu_i w_i \max(0, 1 - y_i (v \cdot x_i + b))},
#' where \eqn{\mu_i} is \eqn{\mu} for a positive row and \eqn{1 - \mu} for a negative one. The
#' optimal weights are often not unique; of identical prototypes, the first gets the weight. Many
#' classes and probabilities are handled as in [base_svm()].
#'
#' The native solver is a simplex method on a working set of columns, and finds an exact vertex. For
#' \eqn{n} rows, \eqn{p} columns and \eqn{m} weights other than 0, the time grows about as
#' \eqn{n (p + m^2)}. Every solution, from either solver, is checked against a lower bound from the
#' dual programme. [summary()] shows the relative gap, and one above \eqn{10^{-6}} is a warning that
#' the fit records.
#'
#' The papers' setting is `scale = "none", calibrate = FALSE`.
#'
#' @param penalty Positive number, \eqn{\lambda}. The higher it is, the fewer columns are used.
#' @param solver String: `"native"`, or `"lpSolve"` for that package, which is far slower.
#' @param balance Number between 0 and 1, \eqn{\mu}. `NULL` gives both classes the same total
#'   weight. A number other than 0.5 needs two classes, of which the positive one is known.
#' @inheritParams base_svm
#' @return A base learner.
#' @references `r reference("chen2006")`
#' @family base learners
#' @examples
#' fit <- fit_bags(label ~ bag, musk1, mi_miles(base_svm_l1(penalty = 2)))
#' fit
#' head(coef(fit)[coef(fit) != 0])
#' @export
base_svm_l1 <- function(penalty = 1, scale = "sd", calibrate = TRUE, solver = "native",
                        balance = 0.5) {
  params <- list(
    penalty = check_positive(penalty),
    scale = check_scale(scale),
    calibrate = check_calibrate(calibrate),
    solver = check_choice(solver, c("native", "lpSolve")),
    balance = check_number(balance, 0, 1, open = TRUE, null_ok = TRUE)
  )
  if (solver == "lpSolve") check_installed("lpSolve", "for solver = \"lpSolve\"")
  uneven <- !is.null(balance) && balance != 0.5
  can <- setdiff(classifier_abilities, if (uneven) "many_classes")
  new_base("base_svm_l1", params, can, needs_positive = uneven)
}

#' @export
learner_traits.base_svm_l1 <- function(learner) {
  list(title = "1-norm support vector machine", path = "penalty")
}

#' @export
learner_describe.base_svm_l1 <- function(learner, model, labels) {
  c(
    describe_linear(model$linear, labels),
    paste("Relative duality gap:", format(model$gap, digits = 2L))
  )
}

#' @export
base_weights.base_svm_l1 <- function(base, model, width) svm_coef(model, width)

#' @export
base_held_out.base_svm_l1 <- function(base, model, targets) svm_held_out(model)

# The programme of src/svm/one_norm_programme.h, for src/bind_svm.cpp. lpSolve's variables cannot be
# negative, so the weights and the intercept are each the difference of two.
solve_one_norm_lp <- function(x, signs, costs, penalty) {
  rows <- nrow(x)
  width <- ncol(x) + 1L
  check_memory(32 * rows * (2 * width + rows), "The linear programme for lpSolve")
  signed <- signs * cbind(1, x)
  prices <- c(0, rep(penalty, ncol(x)))
  found <- lpSolve::lp(
    "min", c(prices, prices, costs), cbind(signed, -signed, diag(rows)), rep(">=", rows),
    rep(1, rows), compute.sens = 1L
  )
  if (found$status != 0L) {
    abort("fit", "lpSolve failed with status ", found$status, ". Use solver = \"native\".")
  }
  weights <- found$solution[seq_len(width)] - found$solution[width + seq_len(width)]
  used <- which(weights[-1L] != 0)
  list(
    terms = used - 1L, weights = weights[used + 1L], intercept = weights[1L],
    duals = signs * found$duals[seq_len(rows)]
  )
}
