test_that("on many bags the curve is a logistic regression on the compressed scores", {
  withr::local_seed(1L)
  score <- stats::rnorm(20000L, -3)
  label <- factor(stats::rbinom(20000L, 1L, stats::plogis(2 * score + 4)))
  weights <- stats::runif(20000L, 0.5, 1.5)
  calibration <- learn_calibration(list(margin = score), list(label = label, weights = weights))
  found <- apply_calibration(calibration, list(margin = score), outcome_of(label))$values[, 2L]
  bent <- asinh((score - stats::median(score)) / calibration$width)
  plain <- stats::glm(label ~ bent, stats::quasibinomial(), weights = weights)
  expect_equal(found, unname(stats::fitted(plain)), tolerance = 0.01)
})

test_that("scores that point the wrong way are never reversed, and say little", {
  label <- gl(2L, 50L)
  score <- withr::with_seed(1L, stats::rnorm(100L) - 2 * as.integer(label) + 3)
  calibration <- learn_calibration(
    list(margin = score), list(label = label, weights = rep(1, 100L))
  )
  p <- apply_calibration(calibration, list(margin = score), outcome_of(label))$values[, 2L]
  expect_identical(order(p), order(score))
  expect_lt(max(abs(p - 0.5)), 0.05)
})

test_that("a bag far beyond the training bags does not get a certain answer", {
  withr::local_seed(4L)
  train <- shifted_bags(120L, shift = 0.6)
  far <- map_bags(train, function(x) x * 1e6)
  for (learner in list(mi_dissimilarity(), mi_svm(), mi_simple(base_ridge()))) {
    p <- predict(seeded_fit(learner, train), far, "prob")$.pred_1
    expect_gt(min(p, 1 - p), 1e-4)
  }
})

test_that("a rare class is found, and its probabilities add up to its count", {
  rare <- function(n) {
    data <- shifted_bags(n, shift = 2.5)
    data[data$label == "0" | seq_len(n) %% 40L == 0L, ]
  }
  withr::local_seed(1L)
  train <- rare(800L)
  test <- rare(2000L)
  for (learner in list(mi_wrapper(), mi_wrapper(base_ridge()), mi_wrapper(base_svm("rbf")))) {
    p <- probabilities(fit_bags(label ~ bag, train, learner), test)[, 2L]
    expect_gt(mean(p[test$label == "1"] > 0.5), 0.6)
    expect_equal(sum(p), sum(test$label == "1"), tolerance = 0.35)
  }
})

test_that("the calibration follows the weights", {
  data <- withr::with_seed(1L, noise_bags(200L))
  fit <- fit_bags(label ~ bag, data, mi_simple(), weights = c("0" = 1, "1" = 4))
  expect_equal(mean(probabilities(fit, data)[, 2L]), 0.8, tolerance = 0.1)
})

test_that("many classes are calibrated, natively and against the rest", {
  sets <- withr::with_seed(1L, lapply(c(240L, 900L), simulate_bags, classes = 3L, shift = 1.2))
  for (learner in list(mi_simple(), mi_wrapper(base_forest(30L)), mi_simple(base_naive_bayes()))) {
    p <- probabilities(seeded_fit(learner, sets[[1L]]), sets[[2L]])
    right <- max.col(p) == as.integer(sets[[2L]]$label)
    expect_lt(abs(mean(apply(p, 1L, max)) - mean(right)), 0.07)
  }
})

test_that("inner folds hold groups out whole, with the prototypes that came from them", {
  data <- withr::with_seed(1L, noise_bags(60L))[rep(1:60, 2L), ]
  data$id <- 1:120
  for (learner in list(mi_miles(), mi_simple(base_forest()), mi_citation_knn(), mi_forest())) {
    sureness <- function(group) {
      mean(abs(probabilities(seeded_fit(learner, data, group = group), data)[, 2L] - 0.5))
    }
    expect_gt(sureness(1:120), sureness(rep(1:60, 2L)) + 0.1)
  }
  columns <- list()
  spy <- base_learner(
    function(x, y) columns[[length(columns) + 1L]] <<- dim(x), function(model, x) x[, 1L]
  )
  fit_bags(label ~ bag, data[1:30, ], mi_miles(spy))
  expect_identical(columns, c(list(c(30L, 120L)), rep(list(c(20L, 80L)), 3L)))
})

test_that("nested learners are calibrated once, and an inner choice is respected", {
  data <- easy_bags()
  selected <- seeded_fit(mi_selected(mi_simple(), 2), data)$trained
  expect_false(is.null(selected$calibration))
  expect_null(selected$model$trained$calibration)
  tuned <- seeded_fit(mi_tuned(mi_simple(), list(rounds = 1:2)), data)$trained
  expect_null(tuned$calibration)
  expect_false(is.null(tuned$model$trained$calibration))

  votes <- base_svm(calibrate = FALSE)
  for (learner in list(mi_simple(votes), mi_tuned(mi_miles(votes), list(cost = 1:2)))) {
    expect_setequal(probabilities(seeded_fit(learner, data), data), c(0, 1))
  }
  expect_false(mi_wrapper(base_bagging(base_svm(calibrate = "training")))$params$calibrate)
  expect_true(mi_simple(votes, calibrate = TRUE)$params$calibrate)
  expect_true(mi_cce()$params$calibrate)
})

test_that("a fit that draws no random numbers is the same from call to call", {
  data <- easy_bags()
  expect_identical(
    fit_bags(label ~ bag, data, mi_simple()), fit_bags(label ~ bag, data, mi_simple())
  )
})

test_that("a summary says when there were too few bags to calibrate", {
  fit <- fit_bags(label ~ bag, easy_bags(2L), mi_simple())
  expect_output(print(summary(fit)), "not calibrated, as too few bags")
})

test_that("tuning scores candidates as they would be after calibration", {
  data <- withr::with_seed(1L, shifted_bags(100L, shift = 1))
  loss <- function(...) {
    learner <- mi_tuned(mi_simple(), list(rounds = 200), metric = "log_loss", ...)
    tuning_results(seeded_fit(learner, data))$log_loss
  }
  expect_lt(loss(), log(2))
  expect_gt(loss(calibrate = FALSE), log(2))
})

test_that("groups that cannot be held out leave the method's own probabilities", {
  for (kind in c("two_classes", "many_classes")) {
    problem <- easy_problem(kind)
    label <- problem$train$label
    for (group in list(rep(1L, length(label)), label == "0")) {
      for (learner in list(mi_citation_knn(), mi_dd(), mi_simple(), mi_wrapper(pool = "max"))) {
        fit <- quiet_fit(learner, problem$train, group = group)
        expect_null(fit$trained$calibration)
        expect_true(is_accurate(fit, problem$test))
      }
    }
  }
  tuned <- mi_tuned(mi_simple(), list(rounds = 1:2), calibrate = FALSE)
  expect_no_match(utils::capture.output(summary(seeded_fit(tuned, easy_bags()))), "too few")
})
