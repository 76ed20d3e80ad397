test_that("C4.5 and PART give WEKA's probabilities, with weights, ties, repeats and many classes", {
  skip_without_weka()
  withr::local_seed(1)
  splits <- lapply(list(c(5, 8), c(2, 0), c(6, 1), c(3, 8)), function(shape) {
    data <- noisy_table(400, shape[1], classes = 3L, digits = shape[2])
    weights <- if (shape[1] == 6) rep(1, 400) else stats::runif(400, 0.1, 3)
    # In the last table the absolute gap rules out most cuts.
    x <- if (shape[1] == 3) data$x / 1000 else data$x
    list(train = 1:300, test = 301:400, data = weka_table(x, data$y, weights))
  })
  bases <- list(
    "@trees.J48" = base_c45(1e-5),
    "@trees.J48 -U" = base_c45(1e-5, prune = FALSE),
    "@trees.J48 -C 0.1 -M 5" = base_c45(1e-5, min_leaf = 5, confidence = 0.1),
    "@rules.PART" = base_part(1e-5)
  )
  weka <- weka_run(names(bases), NULL, splits, warmup = 0)
  for (scheme in names(bases)) {
    ours <- lapply(splits, function(split) {
      data <- split$data
      model <- fit_table(bases[[scheme]], data$x[1:300, ], data$label[1:300], data$weights[1:300])
      predict_base(model, data$x[301:400, ])$values
    })
    expect_equal(ours, lapply(weka[[scheme]]$prob, unname), info = scheme)
  }
})

test_that("carrying bins from node to node changes nothing, on tied and sparse columns", {
  withr::local_seed(5)
  data <- noisy_table(1500, 10, digits = 1)
  x <- cbind(data$x, pmax(data$x[, 1:3] + stats::rnorm(4500), 0.5))
  weights <- stats::rexp(1500)^2
  # Weightless rows make every column too varied for its bins to be kept.
  padded <- rbind(x, matrix(stats::rnorm(13 * 2000), 2000))
  for (base in list(base_c45(), base_part())) {
    model <- fit_table(base, x, data$y, weights)
    expect_gt(length(model$weights), 10)
    expect_equal(model, fit_table(base, padded, rep_len(data$y, 3500), c(weights, rep(0, 2000))))
  }
})

test_that("only `min_gap` makes a tree depend on the features' units", {
  withr::local_seed(2)
  data <- noisy_table(150, 4)
  tiny <- data$x * 1e-9
  for (base in list(base_c45(), base_part())) {
    expect_identical(
      predict_base(fit_table(base, tiny, data$y), tiny),
      predict_base(fit_table(base, data$x, data$y), data$x)
    )
  }
  expect_length(fit_table(base_c45(min_gap = 1e-5), tiny, data$y)$weights, 1)
})

test_that("a whole weight counts as that many rows, and a weight of 0 as none", {
  withr::local_seed(3)
  data <- noisy_table(120, 4, digits = 2)
  copies <- stats::rpois(120, 1)
  rows <- rep(1:120, copies)
  for (base in list(base_c45(), base_part(), base_reptree(prune = FALSE), base_stump())) {
    expect_equal(
      fit_table(base, data$x, data$y, as.double(copies)),
      fit_table(base, data$x[rows, ], data$y[rows])
    )
  }
})

test_that("columns that share their numbers count as often as they appear", {
  withr::local_seed(4)
  data <- noisy_table(80, 12)
  table <- new_table(data$x, sample(12L, 60L, replace = TRUE, prob = 1:12))
  for (base in list(base_c45(), base_part(), base_reptree(), base_forest(5), base_adaboost())) {
    models <- lapply(list(table, table_values(table)), function(x) {
      withr::with_seed(1, fit_table(base, x, data$y))
    })
    expect_equal(models[[1]], models[[2]])
  }
})

test_that("trees and rules print legibly", {
  x <- cbind(rep(1:4, each = 10), rep(c(1, 2), 20))
  y <- factor(ifelse(x[, 1] > 1 & x[, 2] > 1, "yes", "no"))
  labels <- list(features = c("size", "charge"), classes = levels(y))
  describe <- function(base) learner_describe(base, fit_table(base, x, y), labels)
  expect_identical(describe(base_c45()), c(
    "A tree with 3 leaves, of depth 2",
    "charge <= 1: no (100%, weight 20)",
    "charge > 1",
    "|  size <= 1: no (100%, weight 5)",
    "|  size > 1: yes (100%, weight 15)"
  ))
  expect_identical(describe(base_part()), c(
    "3 rules; the first that matches decides",
    "if charge <= 1: no (100%, weight 20)",
    "if size > 1: yes (100%, weight 15)",
    "otherwise: no (100%, weight 5)"
  ))
})
