test_that("bagging averages members that saw different bootstrap samples", {
  withr::local_seed(1)
  seen <- new.env()
  weighted_mean <- base_learner(
    function(x, y, weights) {
      seen$totals <- c(seen$totals, sum(weights))
      seen$means <- c(seen$means, stats::weighted.mean(y, weights))
      stats::weighted.mean(y, weights)
    },
    function(model, x) rep(model, nrow(x))
  )
  x <- matrix(stats::rnorm(30))
  model <- fit_table(base_bagging(weighted_mean, 6), x, x[, 1])
  expect_equal(seen$totals, rep(30, 6))
  expect_length(unique(seen$means), 6)
  expect_equal(predict_base(model, x)$values[, 1], rep(mean(seen$means), 30))
})

test_that("a model reads exactly the columns that it marks", {
  withr::local_seed(2)
  data <- noisy_table(60, 200)
  bases <- list(
    base_c45(), base_part(), base_reptree(prune = FALSE), base_forest(3), base_bagging(base_part()),
    base_bagging(base_c45()), base_adaboost(base_forest(2), 3)
  )
  for (base in bases) {
    model <- fit_table(base, data$x, data$y)
    used <- used_columns(model, 200)
    only <- function(columns) new_table(data$x, replace(rep(NA_integer_, 200), columns, columns))
    expect_identical(predict_base(model, only(used)), predict_base(model, data$x))
    expect_error(predict_base(model, only(used[-length(used)])), "lacks a column")
  }
})
