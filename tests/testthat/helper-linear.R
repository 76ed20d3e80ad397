# Rows whose classes overlap, with columns of very different sizes and positions.
overlapping_rows <- function(rows = 61L, cols = 5L, classes = 2L, seed = 1L) {
  withr::with_seed(seed, {
    label <- factor(sample(rep_len(letters[seq_len(classes)], rows)))
    x <- matrix(stats::rnorm(rows * cols), rows, dimnames = list(NULL, paste0("x", seq_len(cols))))
    x[cbind(seq_len(rows), as.integer(label))] <- stats::rnorm(rows, 1)
    x <- t(t(x) * 10^(seq_len(cols) %% 4L - 1L) + seq_len(cols))
    list(x = x, label = label, weights = stats::runif(rows, 0.5, 2))
  })
}

fit_rows <- function(base, rows) fit_base(base, rows$x, new_targets(rows$label, rows$weights))

row_probabilities <- function(base, rows, x = rows$x) predict_base(fit_rows(base, rows), x)$values

expect_ignores_weightless_rows <- function(base, rows = overlapping_rows()) {
  wild <- overlapping_rows(7L, ncol(rows$x), seed = 9L)
  more <- list(
    x = rbind(wild$x * 1e6, rows$x), label = c(wild$label, rows$label),
    weights = c(numeric(7L), rows$weights)
  )
  expect_equal(row_probabilities(base, more, rows$x), row_probabilities(base, rows))
}

expect_weka_probabilities <- function(base, scheme, rows, tolerance) {
  all <- seq_along(rows$label)
  theirs <- weka_predict(scheme, weka_table(rows$x, rows$label, rows$weights), all, all)
  expect_lt(max(abs(row_probabilities(base, rows) - theirs)), tolerance)
}

central_differences <- function(f, x, step = 1e-5) {
  vapply(seq_along(x), function(i) {
    nudge <- replace(numeric(length(x)), i, step)
    (f(x + nudge) - f(x - nudge)) / (2 * step)
  }, 0)
}

# The weighted negative log-likelihood of bags whose instances have the probabilities `q`.
plain_bag_loss <- function(q, owners, positive, weights, pool) {
  pooled <- switch(pool, noisy_or = function(q) 1 - prod(1 - q), mean = mean, max = max)
  p <- tapply(q, owners, pooled)
  -sum(weights * log(ifelse(positive, p, 1 - p)))
}

bag_instances <- function(data) do.call(rbind, unclass(data$bag))

bag_owners <- function(data) rep(seq_len(nrow(data)), vapply(data$bag, nrow, 1L))

# Bags of rounded values, so that instances repeat within and across them.
repetitive_bags <- function(count = 41L, seed = 1L) {
  data <- withr::with_seed(seed, simulate_bags(count, c(2L, 9L), features = 3L, shift = 1))
  map_bags(data, function(x) round(x[c(1L, seq_len(nrow(x))), ]))
}
