#' MIWrapper: classify the instances and pool their probabilities
#'
#' Gives every instance its bag's label, fits a base learner to the instances, and pools the
#' predictions within each bag. Choose it when most instances say something about the label, or
#' when you want a probability for each instance.
#'
#' With \eqn{N} instances in \eqn{B} bags, an instance of a bag of size \eqn{n} weighs
#' \eqn{N / (B n)}, so that large bags count no more than small ones. The cost is that of the base
#' learner on \eqn{N} rows.
#'
#' @param base A base learner, such as [base_adaboost()].
#' @param pool String: `"mean"` averages the probabilities (or the numeric predictions);
#'   `"geometric"` takes their geometric mean after clipping to \[0.001, 0.999\]; `"max"` takes the
#'   highest probability of the positive class, and so needs to know that class.
#' @return A bag learner.
#' @references `r reference("foulds2008")`
#' @family bag learners
#' @examples
#' fit_bags(label ~ bag, musk1, mi_wrapper(base_adaboost(rounds = 20), pool = "max"))
#' @export
mi_wrapper <- function(base = base_adaboost(), pool = "mean") {
  check_base(base)
  check_choice(pool, c("mean", "geometric", "max"))
  cannot <- switch(pool, geometric = "numeric_labels", max = "many_classes")
  new_learner(
    "mi_wrapper", list(base = base, pool = pool), setdiff(base$can, cannot),
    needs_positive = pool == "max"
  )
}

mi_wrapper_method <- function() {
  list(
    title = "MIWrapper",
    fit = function(params, x) {
      list(base = fit_base(params$base, stack_instances(x), instance_sample(x)), pool = params$pool)
    },
    predict = function(model, x) {
      pool_instances(predict_base(model$base, stack_instances(x)), x, model$pool)
    },
    fit_many = try_wrappers,
    rows = function(params, x) {
      pool <- function(prediction, x) pool_instances(prediction, x, params$pool)
      list(x = x, sample = instance_sample, pool = pool)
    },
    describe = function(model, params, labels) describe_base(params$base, model$base, labels),
    coef = function(model, params, labels) coef_base(params$base, model$base, labels$features),
    explain = function(model, params, x) {
      values <- predict_base(model$base, stack_instances(x))$values
      list(
        contribution = if (ncol(values) > 2L) values else values[, ncol(values)],
        method = if (ncol(values) > 1L) "probability" else "prediction"
      )
    }
  )
}

try_wrappers <- function(grid, x, new_x) {
  models <- fit_bases(lapply(grid, `[[`, "base"), stack_instances(x), instance_sample(x))
  instances <- stack_instances(new_x)
  Map(
    function(model, params) pool_instances(predict_base(model, instances), new_x, params$pool),
    models, grid
  )
}

pool_instances <- function(prediction, x, pool) {
  values <- prediction$values
  pooled <- function(values, summary) {
    summarise_bags(new_stack(values, x$sizes), bag_statistics(summary))
  }
  if (pool == "mean") return(list(values = pooled(values, "mean")))
  if (pool == "geometric") {
    means <- exp(pooled(log(pmin(pmax(values, 0.001), 0.999)), "mean"))
    return(list(values = means / rowSums(means)))
  }
  highest <- pooled(values[, ncol(values), drop = FALSE], "max")
  list(values = if (ncol(values) == 1L) highest else cbind(1 - highest, highest))
}
