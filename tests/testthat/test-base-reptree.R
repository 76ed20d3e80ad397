test_that("an unpruned REPTree gives WEKA's probabilities", {
  skip_without_weka()
  withr::local_seed(1)
  data <- noisy_table(700, 4, classes = 3L, digits = 1)
  weights <- stats::runif(700, 0.5, 2)
  weka <- weka_predict(
    "@trees.REPTree -P -L 4", weka_table(data$x, data$y, weights), 1:600, 601:700
  )
  model <- fit_table(base_reptree(4, prune = FALSE), data$x[1:600, ], data$y[1:600], weights[1:600])
  expect_equal(predict_base(model, data$x[601:700, ])$values, unname(weka))
})

test_that("a regression split leaves the least squared error, even far from 0", {
  withr::local_seed(2)
  x <- noisy_table(60, 3, digits = 1)$x
  y <- x[, 2] + stats::rnorm(60)
  weights <- stats::runif(60, 2, 4)
  fitted <- function(left) stats::lm.wfit(cbind(1, left), y, weights)$fitted.values
  fits <- lapply(seq_along(x), function(cell) fitted(x[, col(x)[cell]] <= x[cell]))
  best <- fits[[which.min(vapply(fits, function(fit) sum(weights * (fit - y)^2), 0))]]
  model <- fit_table(base_reptree(1, prune = FALSE), x, y + 1e7, weights)
  expect_equal(predict_base(model, x)$values[, 1] - 1e7, best, tolerance = 1e-6)
})

test_that("pruning holds out whole groups, so it removes what only identifies a group", {
  withr::local_seed(3)
  group <- rep(1:90, each = 10)
  x <- matrix(stats::rnorm(90 * 3), 90)[group, ]
  y <- factor(sample(rep(1:2, 45)))[group]
  leaves <- function(...) length(fit_table(base_reptree(...), x, y, group = group)$weights)
  expect_lt(mean(replicate(5, leaves())), leaves(by_group = FALSE) / 2)
})

test_that("a pruned tree keeps a real split, and its leaves count every row", {
  withr::local_seed(4)
  x <- matrix(stats::runif(600), 300)
  model <- fit_table(base_reptree(), x, factor(x[, 2] > 0.5))
  expect_identical(used_columns(model, 2), 2L)
  expect_equal(sum(model$weights), 300)
})

test_that("reaching the greatest depth is a warning", {
  y <- factor(rep_len(1:2, 2500))
  expect_warning(
    fit_table(base_reptree(prune = FALSE, min_leaf = 1), matrix(as.double(1:2500)), y),
    "depth 1000", class = "multinst_warning_convergence"
  )
})
