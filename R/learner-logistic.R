#' MILR: logistic regression on the instances of bags
#'
#' Gives every instance a probability whose log-odds are linear in its features, and pools these
#' into the probability of the bag. Choose it for a linear model of what makes an instance matter,
#' with weights that [coef()] returns and a probability for each instance from [key_instances()].
#'
#' With \eqn{z_j = \beta_0 + \beta \cdot x_j} and \eqn{q_j = 1 / (1 + e^{-z_j})}, a bag is positive
#' with probability
#'
#' | `pool` | Probability | Assumes |
#' |---|---|---|
#' | `"noisy_or"` | \eqn{1 - \prod_j (1 - q_j)} | one positive instance is enough |
#' | `"arithmetic"` | the mean of \eqn{q_j} | all instances count alike |
#' | `"geometric"` | the logistic function of the mean of \eqn{z_j} | likewise |
#'
#' The fit minimises the bags' negative log-likelihood plus \eqn{\lambda \|\beta\|^2}, on features
#' that are standardised with equal weight for each bag. It starts from \eqn{\beta = 0}. Only
#' `"geometric"` is convex; the others reach a local minimum, which need not be the one that WEKA's
#' `MILR` reaches. The default penalty is WEKA's and all but nothing: with many features for the
#' number of bags, a `penalty` near 1 gives steadier weights and less extreme probabilities.
#'
#' The cost is that of [base_logistic()] on the distinct instances.
#'
#' @param pool String: `"noisy_or"`, which needs to know the positive class, `"arithmetic"` or
#'   `"geometric"`.
#' @param penalty Positive number: the ridge penalty \eqn{\lambda}.
#' @inheritParams base_logistic
#' @return A bag learner.
#' @references `r reference("ray2005", "xu2004")`
#' @family bag learners
#' @examples
#' fit <- fit_bags(label ~ bag, musk1, mi_logistic(penalty = 1))
#' head(coef(fit))
#' key_instances(fit, musk1[1, ])
#' @export
mi_logistic <- function(pool = "noisy_or", penalty = 1e-6, iterations = 2000) {
  params <- list(
    pool = check_choice(pool, c("noisy_or", "arithmetic", "geometric")),
    penalty = check_positive(penalty), iterations = check_count(iterations)
  )
  new_learner(
    "mi_logistic", params, c("two_classes", "weights"), needs_positive = pool == "noisy_or"
  )
}

mi_logistic_method <- function() {
  scores <- function(model, x) predict_base(model$linear, stack_instances(x))$margin
  list(
    title = "Multiple-instance logistic regression",
    fit = function(params, x) {
      list(linear = cpp_fit_bag_logistic(x, bag_sample(x), params, runtime()), pool = params$pool)
    },
    predict = function(model, x) {
      pool <- switch(model$pool, arithmetic = "mean", geometric = "mean_score", model$pool)
      pool_scores(scores(model, x), x$sizes, "logistic", pool)
    },
    describe = function(model, params, labels) describe_linear(model$linear, params, labels),
    coef = function(model, params, labels) {
      coef_base(base_logistic(), model$linear, labels$features)
    },
    explain = function(model, params, x) {
      list(contribution = stats::plogis(scores(model, x)), method = "probability")
    }
  )
}
