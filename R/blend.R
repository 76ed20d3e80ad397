# Combines the predictions of several models, with weights learned from held-out predictions.
#
# The `baseline` is the prediction from the labels alone. A model's deviation is how far its
# prediction lies from that, on the scale of the outcome's link. The blend is the baseline plus a
# weighted sum of the deviations.

deviation_from_baseline <- function(blend, values, outcome) {
  deviation <- outcome_link(outcome, values) - rep(blend$baseline, each = nrow(values))
  deviation[is.na(deviation)] <- 0
  deviation
}

# `held_out` is a named list of predictions' `values`, with NA where a model has no answer.
learn_blend <- function(held_out, label, weights) {
  outcome <- outcome_of(label)
  means <- mean_targets(outcome_targets(outcome, label), weights)
  blend <- list(baseline = if (has_probabilities(outcome)) log(means) else means)
  baseline <- matrix(blend$baseline, length(weights), length(means), byrow = TRUE)
  each <- lapply(held_out, deviation_from_baseline, blend = blend, outcome = outcome)
  deviations <- do.call(cbind, lapply(each, c))
  loss_at <- outcome_loss(outcome, label, weights, lapply(each, `+`, baseline))
  # Averaged probabilities are too timid, so their equal weights add up to more than 1.
  equal <- rep(if (has_probabilities(outcome)) 1.5 else 1, length(held_out)) / length(held_out)
  penalty <- 8
  losses <- function(w) loss_at(baseline + drop(deviations %*% w))
  loss <- function(w) sum(weights * losses(w)$loss) + penalty * sum((w - equal)^2)
  gradient <- function(w) {
    drop(crossprod(deviations, c(weights * losses(w)$gradient))) + 2 * penalty * (w - equal)
  }
  found <- stats::optim(
    equal, loss, gradient, method = "L-BFGS-B", lower = 0, control = list(factr = 1e3, maxit = 500L)
  )
  if (found$convergence == 1L) {
    warn("convergence", "The weights of mi_auto() had not settled after 500 iterations.")
  }
  blend$weights <- stats::setNames(pmax(found$par, 0), names(held_out))
  blend
}

# `values` needs only the models of weight above 0.
apply_blend <- function(blend, values, bags, outcome) {
  scores <- matrix(blend$baseline, bags, length(blend$baseline), byrow = TRUE)
  for (name in names(values)) {
    deviation <- deviation_from_baseline(blend, values[[name]], outcome)
    scores <- scores + blend$weights[[name]] * deviation
  }
  outcome_inverse_link(outcome, scores)
}
