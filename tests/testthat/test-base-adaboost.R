test_that("boosted stumps give the margins of a plain R AdaBoost", {
  withr::local_seed(1)
  data <- noisy_table(60, 17, digits = 1)
  new_x <- noisy_table(30, 17)$x
  weights <- stats::runif(60)
  weak <- function(weights) {
    stump <- plain_stump(data$x, data$y, weights)
    side <- function(x) 1 + (x[, stump$column] > stump$threshold)
    class <- max.col(rowsum(diag(2)[data$y, ] * weights, side(data$x)), "first")
    function(x) class[side(x)]
  }
  margin <- plain_boosted_margin(weak, data$x, data$y, weights, 15, new_x)
  prediction <- predict_base(fit_table(base_adaboost(rounds = 15), data$x, data$y, weights), new_x)
  expect_equal(prediction$margin, margin)
  expect_equal(prediction$values[, 2], stats::plogis(margin))
})

test_that("a first model without error stands alone", {
  x <- matrix(c(1, 2, 3, 4))
  model <- fit_table(base_adaboost(), x, factor(c(1, 1, 2, 2)))
  expect_length(model$votes, 1)
  expect_equal(predict_base(model, x)$values[, 2], c(0, 0, 1, 1))
})

test_that("a path of rounds equals separate fits, on any number of threads", {
  withr::local_seed(2)
  data <- noisy_table(150, 4000)
  bases <- lapply(c(5, 1, 12), function(rounds) base_adaboost(rounds = rounds))
  withr::local_options(multinst.threads = 2)
  together <- fit_bases(bases, data$x, new_targets(data$y))
  withr::local_options(multinst.threads = 1)
  expect_identical(together, lapply(bases, fit_table, data$x, data$y))
})

test_that("the terms of stumps and boosted stumps add up to the score", {
  withr::local_seed(3)
  data <- noisy_table(50, 6)
  for (table in list(new_table(data$x, c(3L, 1L, 1L, 2L, 5L)), matrix(1, 50, 2))) {
    for (base in list(base_stump(), base_adaboost(rounds = 1), base_adaboost(rounds = 30))) {
      model <- fit_table(base, table, data$y, stats::runif(50))
      terms <- base_terms(base, model, table)
      expect_equal(
        terms$intercept + rowSums(terms$values), prediction_score(predict_base(model, table))
      )
      expect_equal(terms$columns, used_columns(model, 5))
    }
  }
})

test_that("a learner written in R is boosted like a built-in one", {
  withr::local_seed(4)
  data <- noisy_table(40, 3)
  own <- base_learner(
    function(x, y, weights) fit_table(base_stump(), x, y, weights),
    function(model, x) predict_base(model, x)$values
  )
  predictions <- lapply(list(own, base_stump()), function(base) {
    predict_base(fit_table(base_adaboost(base, 8), data$x, data$y), data$x)
  })
  expect_equal(predictions[[1]], predictions[[2]])
})
