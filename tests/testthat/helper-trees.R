# Small tables, and slow but obvious versions of what the trees compute.

# The label depends on the first two columns. Few `digits` give many ties.
noisy_table <- function(rows, cols, classes = 2L, digits = 8L) {
  x <- matrix(round(stats::rnorm(rows * cols), digits), rows)
  signal <- x[, 1L] + x[, min(2L, cols)]^2 + stats::rnorm(rows, sd = 0.7)
  list(x = x, y = cut(rank(signal, ties.method = "first"), classes, letters[seq_len(classes)]))
}

fit_table <- function(base, x, y, weights = rep(1, length(y)), group = seq_along(y)) {
  fit_base(base, x, new_targets(y, weights, group))
}

predicted_classes <- function(model, x) max.col(predict_base(model, x)$values, "first")

# Of each row of a matrix of class weights, times the row's total.
plain_entropy <- function(counts) {
  -rowSums(ifelse(counts > 1e-12, counts * log(pmax(counts, 1e-12) / abs(rowSums(counts))), 0))
}

plain_stump <- function(x, y, weights) {
  amounts <- diag(nlevels(y))[y, ] * weights
  cuts <- do.call(rbind, lapply(seq_len(ncol(x)), function(column) {
    values <- sort(unique(x[weights > 0, column]))
    threshold <- (values[-1L] + values[-length(values)]) / 2
    left <- outer(threshold, x[, column], `>=`)
    entropy <- plain_entropy(left %*% amounts) + plain_entropy((!left) %*% amounts)
    cbind(column = rep(column, length(threshold)), threshold, entropy)
  }))
  as.list(cuts[which(cuts[, "entropy"] <= min(cuts[, "entropy"]) + 1e-10 * sum(weights))[1L], ])
}

# Two classes. `weak(weights)` returns a function that gives the class numbers of new rows.
plain_boosted_margin <- function(weak, x, y, weights, rounds, new_x) {
  margin <- 0
  for (round in seq_len(rounds)) {
    classify <- weak(weights)
    wrong <- classify(x) != as.integer(y)
    error <- sum(weights[wrong]) / sum(weights)
    if (error < 1e-6 || error > 0.5 - 1e-6) break
    margin <- margin + log((1 - error) / error) * (2 * classify(new_x) - 3)
    weights <- weights / ifelse(wrong, 2 * error, 2 - 2 * error)
  }
  margin
}
