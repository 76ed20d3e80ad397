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
#' `MILR` reaches. Unless `penalty` is given, it is chosen from the training bags as in
#' [base_logistic()].
#'
#' The cost is that of [base_logistic()] on the distinct instances. Data beyond the memory limit are
#' sampled for training: see [large_data].
#'
#' @param pool String: `"noisy_or"`, which needs to know the positive class, `"arithmetic"` or
#'   `"geometric"`.
#' @param penalty Positive number: the ridge penalty \eqn{\lambda}; or `NULL` to choose it. WEKA's
#'   is `1e-6`.
#' @inheritParams base_logistic
#' @inheritParams mi_miles
#' @return A bag learner.
#' @references `r reference("ray2005", "xu2004")`
#' @family bag learners
#' @examples
#' fit <- fit_bags(label ~ bag, musk1, mi_logistic(penalty = 1))
#' head(coef(fit))
#' key_instances(fit, musk1[1, ])
#' @export
mi_logistic <- function(pool = "noisy_or", penalty = NULL, iterations = 2000, calibrate = NULL,
                        robust = NULL) {
  params <- c(
    list(pool = check_choice(pool, c("noisy_or", "arithmetic", "geometric"))),
    logistic_params(penalty, iterations), resolve_calibrate_robust(calibrate, robust)
  )
  new_learner(
    "mi_logistic", params, c("two_classes", "weights"), needs_positive = pool == "noisy_or"
  )
}

#' @export
learner_traits.mi_logistic <- function(learner) {
  list(title = "Multiple-instance logistic regression", sparse = TRUE, streams = TRUE)
}

#' @export
learner_fit.mi_logistic <- function(learner, x) {
  most <- sample_size(x)
  model <- fit_bag_logistic(learner, block_or_sample(x, most))
  model$most <- most
  model
}

fit_bag_logistic <- function(learner, x) {
  targets <- bag_targets(x)
  if (!is_sparse_stack(x)) {
    return(list(linear = cpp_fit_bag_logistic(x, targets, learner$params, runtime())))
  }
  scaled <- scale_sparse(x, targets$weights / x$sizes, "sd", x$column_weights)
  linear <- cpp_sparse_bag_logistic(scaled$rows, x$sizes, targets, learner$params, runtime())
  list(linear = unscale_linear(linear, scaled))
}

#' @export
learner_hold_out.mi_logistic <- function(learner, x) {
  most <- sample_size(x)
  x <- block_or_sample(x, most)
  model <- fit_bag_logistic(learner, x)
  model$most <- most
  learner$params$penalty <- learner$params$penalty %||% model$linear$penalty
  list(model = model, held_out = refit_in_folds(learner, model, x))
}

instance_log_odds <- function(model, x) predict_base(model$linear, stack_matrix(x))$margin

#' @export
learner_predict.mi_logistic <- function(learner, model, x) {
  pool <- switch(learner$params$pool, arithmetic = "mean", geometric = "mean_score", "noisy_or")
  scores <- unlist(map_blocks(x, function(block) instance_log_odds(model, block)))
  if (is.null(model$most) || pool != "noisy_or") {
    return(pool_scores(scores, x$sizes, "logistic", pool))
  }
  # Noisy-or rises with a bag's size, so each bag counts as one of the size that the model saw.
  log_negative <- pool_rows(stats::plogis(-scores, log.p = TRUE), x$sizes, "mean")
  log_negative <- pmin(drop(log_negative) * pmin(x$sizes, model$most), -.Machine$double.xmin)
  log_odds <- log(-expm1(log_negative)) - log_negative
  pool_scores(log_odds, rep(1L, length(log_odds)), "logistic", pool)
}

#' @export
learner_describe.mi_logistic <- function(learner, model, labels) {
  c(
    describe_linear(model$linear, labels),
    if (!is.null(model$most)) {
      paste("Fitted on", count_of(model$most, "random instance"), "of each bag")
    }
  )
}

#' @export
learner_coef.mi_logistic <- function(learner, model, labels) {
  coef_base(base_logistic(), model$linear, labels$features)
}

#' @export
learner_explain.mi_logistic <- function(learner, model, x) {
  list(contribution = stats::plogis(instance_log_odds(model, x)), method = "probability")
}
