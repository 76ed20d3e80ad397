test_that("a WEKA scheme that fails or is capped does not stop the next", {
  skip_without_weka()
  x <- cbind(a = c(1, 2, 3, 4, NA, 1 + 1e-15), b = c(1, 1, 2, 2, 2, 1))
  attr(x, "feature_levels") <- list(b = c("low", "high"))
  table <- weka_table(x, factor(c("n", "n", "y", "y", "y", "n")), weights = c(3, 1, 1, 1, 1, 1))
  schemes <- c(
    unknown = "@trees.Shrub", endless = "@functions.MultilayerPerceptron -N 2000000000",
    prior = "@rules.ZeroR"
  )
  splits <- list(list(train = 1:4, test = 5:6), list(train = 2:5, test = 1L))
  runs <- weka_run(schemes, table, splits, cap = 1.5, warmup = 0, cache = "")
  expect_match(runs$unknown$error, "Shrub", all = FALSE)
  expect_true(runs$endless$capped)
  expect_false(runs$prior$capped)
  # ZeroR adds 1 to each class's weight.
  expect_equal(runs$prior$prob[[1L]][2L, ], c(n = 5, y = 3) / 8)
  expect_equal(runs$prior$prob[[2L]][1L, ], c(n = 2, y = 4) / 6)
})
