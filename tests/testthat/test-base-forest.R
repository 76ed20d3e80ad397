test_that("with every column on offer, a tree's first split is the best by the Gini index", {
  withr::local_seed(1)
  data <- noisy_table(70, 4, classes = 4L, digits = 1)
  weights <- stats::runif(70, 1, 2)
  # One group is drawn once, so the tree sees the weights as they are.
  forest <- base_forest(1, features = 4, out_of_bag = TRUE)
  tree <- fit_table(forest, data$x, data$y, weights, rep(1, 70))
  purity <- function(left) {
    counts <- rowsum(diag(4)[data$y, ] * weights, left)
    sum(counts^2 / rowSums(counts))
  }
  best <- max(mapply(function(j, value) purity(data$x[, j] <= value), col(data$x), data$x))
  expect_equal(purity(data$x[, tree$columns[1] + 1] <= tree$thresholds[1]), best)
  expect_true(all(is.nan(tree$out_of_bag)))
})

test_that("a tree splits until its leaves are pure, on long columns too", {
  withr::local_seed(2)
  data <- noisy_table(6000, 2, classes = 3L)
  x <- cbind(0, 0, data$x, 0)
  forest <- base_forest(1, features = 1, out_of_bag = TRUE)
  tree <- fit_table(forest, x, data$y, rep(1, 6000), rep(1, 6000))
  expect_identical(predicted_classes(tree, x), as.integer(data$y))
})

test_that("the forest is as accurate as ranger, for classes and for numbers", {
  skip_without(requireNamespace("ranger", quietly = TRUE), "ranger is not installed")
  withr::local_seed(3)
  x <- matrix(stats::rnorm(1500 * 6), 1500, dimnames = list(NULL, letters[1:6]))
  signal <- x[, 1] + x[, 2]^2 + stats::rnorm(1500, sd = 0.5)
  train <- 1:500
  for (y in list(signal, cut(signal, c(-Inf, 0, 1.5, Inf)))) {
    truth <- if (is.factor(y)) diag(3)[y[-train], ] else y[-train]
    peer <- ranger::ranger(
      x = x[train, ], y = y[train], num.trees = 100, mtry = 3, probability = is.factor(y),
      min.node.size = if (is.factor(y)) 1 else 5, num.threads = 1
    )
    theirs <- predict(peer, x[-train, ], num.threads = 1)$predictions
    ours <- predict_base(fit_table(base_forest(), x[train, ], y[train]), x[-train, ])$values
    expect_equal(mean((ours - truth)^2) / mean((theirs - truth)^2), 1, tolerance = 0.05)
  }
})

test_that("out-of-bag predictions leave a group out together", {
  withr::local_seed(4)
  group <- rep(1:100, each = 5)
  x <- matrix(stats::rnorm(300), 100)[group, ]
  y <- factor(sample(rep(1:2, 50)))[group]
  accuracy <- function(group) {
    model <- fit_table(base_forest(out_of_bag = TRUE), x, y, group = group)
    mean(max.col(model$out_of_bag, "first") == as.integer(y))
  }
  expect_lt(accuracy(group), 0.65)
  expect_gt(accuracy(seq_along(group)), 0.95)
})

test_that("rows are drawn in proportion to their weights", {
  withr::local_seed(5)
  weights <- c(0, 5, 0.2, 1, 1, 0, 2.8, 0)
  x <- matrix(1, 8)
  for (base in list(base_forest(3000), base_bagging(base_stump(), 3000))) {
    shares <- predict_base(fit_table(base, x, factor(1:8), weights), x)$values[1, ]
    expect_equal(shares, weights / 10, tolerance = 0.03)
    expect_identical(shares == 0, weights == 0)
  }
})
