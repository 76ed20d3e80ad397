# Which features to keep, when mi_selected() is not told how many.

# Their positions in the task x, for a corrected ranking of its features.
choose_features <- function(ranking, x) {
  varying <- setdiff(ranking$ranking, ranking$constant)
  count <- count_candidates(ranking$p_value[varying])
  candidates <- match(ranking$ranking[seq_len(count)], names(ranking$score))
  enough <- ceiling(2 * sqrt(length(varying)))
  if (count <= max(1, enough)) return(candidates)
  candidates[thin_features(subset_features(x, candidates), ranking$score[candidates], enough)]
}

# How many of the ascending p-values stand out: those found at a false discovery rate of 5%, or if
# that is more, those up to where they most exceed their share by chance ("higher criticism"). The
# second count takes in features that are too weak to be found one by one.
count_candidates <- function(p) {
  share <- seq_len(length(p) %/% 2L) / length(p)
  excess <- (share - p[seq_along(share)]) / sqrt(share * (1 - share))
  max(1L, which.max(excess), sum(stats::p.adjust(p, "BH") <= 0.05))
}

# Takes features one at a time, by their `score` times their spread, discounted as far as those
# already taken explain them. After `enough`, it stops when the gain is under a quarter of the best.
thin_features <- function(x, score, enough) {
  recipe <- learn_recipe(x, "range", task_targets(x))
  values <- stack_instances(apply_recipe(recipe, x))
  values <- values - rep(colMeans(values), each = nrow(values))
  squares <- colSums(values^2)
  spread <- stats::ave(colMeans(abs(values)), recipe$source, FUN = sum)
  worth <- pmax(score, 0.01)[recipe$source] * spread
  # A pivoted Cholesky factor of the columns' correlations, and the variance that it leaves.
  factor <- matrix(0, ncol(values), 0L)
  left <- rep(1, ncol(values))
  taken <- integer()
  repeat {
    open <- which(!recipe$source %in% taken & left > 1e-8 & squares > 0)
    gain <- worth[open] * left[open]^0.25
    if (length(open) == 0L || (length(taken) >= enough && max(gain) < max(worth) / 4)) break
    j <- open[which.max(gain)]
    taken <- c(taken, recipe$source[j])
    correlations <- crossprod(values, values[, j]) / sqrt(squares * squares[j])
    column <- (correlations - factor %*% factor[j, ]) / sqrt(left[j])
    factor <- cbind(factor, column)
    left <- left - drop(column)^2
  }
  if (length(taken) > 0L) taken else 1L
}
