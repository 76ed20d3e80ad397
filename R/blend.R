# Combines the predictions of several models, with weights learned from held-out predictions.
#
# A model's evidence is how far its prediction lies from the `baseline`: in log-probability from the
# classes' shares, or in value from the mean label. The blend is the baseline plus a weighted sum of
# the evidence. It has no intercept of its own: leaving a bag out shifts the others' mean away from
# it, and an intercept would learn that.

blend_evidence <- function(blend, values) {
  # A forest can say 0 or 1. Drawing it in keeps one member from having a veto.
  if (blend$classes) values <- log(0.98 * values + 0.02 / ncol(values))
  evidence <- values - rep(blend$baseline, each = nrow(values))
  evidence[is.na(evidence)] <- 0
  evidence
}

row_max <- function(x) x[cbind(seq_len(nrow(x)), max.col(x, "first"))]

log_softmax <- function(scores) {
  scores <- scores - row_max(scores)
  scores - log(rowSums(exp(scores)))
}

# `held_out` is a named list of bags-by-classes matrices, with NA where a model has no answer.
learn_blend <- function(held_out, label, weights) {
  classes <- is.factor(label)
  targets <- if (classes) diag(nlevels(label))[label, , drop = FALSE] else matrix(label)
  means <- colSums(targets * weights) / sum(weights)
  blend <- list(classes = classes, baseline = if (classes) log(means) else means)
  evidence <- do.call(cbind, lapply(held_out, function(x) c(blend_evidence(blend, x))))
  baseline <- matrix(blend$baseline, nrow(targets), ncol(targets), byrow = TRUE)
  # Squared errors count as a normal log-likelihood, whose variance is that of the best model.
  variance <- if (!classes) {
    least <- min(colMeans(weights * (c(targets - baseline) - evidence)^2))
    max(least, 1e-12 * mean((targets - baseline)^2), .Machine$double.xmin)
  }
  # Averaged probabilities are too timid, so for classes the equal weights add up to more than 1.
  equal <- rep(if (classes) 1.5 else 1, length(held_out)) / length(held_out)
  penalty <- 8
  scores <- function(w) baseline + drop(evidence %*% w)
  loss <- function(w) {
    each <- if (classes) {
      -targets * log_softmax(scores(w))
    } else {
      (scores(w) - targets)^2 / (2 * variance)
    }
    sum(weights * each) + penalty * sum((w - equal)^2)
  }
  gradient <- function(w) {
    fitted <- scores(w)
    errors <- if (classes) exp(log_softmax(fitted)) - targets else (fitted - targets) / variance
    drop(crossprod(evidence, c(weights * errors))) + 2 * penalty * (w - equal)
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
apply_blend <- function(blend, values, bags) {
  scores <- matrix(blend$baseline, bags, length(blend$baseline), byrow = TRUE)
  for (name in names(values)) {
    scores <- scores + blend$weights[[name]] * blend_evidence(blend, values[[name]])
  }
  if (!blend$classes) return(list(values = scores))
  list(
    values = exp(log_softmax(scores)),
    margin = if (ncol(scores) == 2L) scores[, 2L] - scores[, 1L]
  )
}
