test_that("the fit is that of the learner on the best features", {
  set.seed(1)
  data <- simulate_bags(60, features = 100)
  train <- data[1:40, ]
  best <- relieff_mi(label ~ bag, train)$ranking[1:7]
  cut <- labelled_bags(lapply(data$bag, function(bag) bag[, best, drop = FALSE]), data$label)
  learner <- mi_citation_knn(3, 3, calibrate = FALSE)
  expected <- predict(fit_bags(label ~ bag, cut[1:40, ], learner), cut[41:60, ], "prob")
  for (features in c(7, 0.07, 0.061)) {
    fit <- fit_bags(label ~ bag, train, mi_selected(learner, features))
    expect_equal(predict(fit, data[41:60, ], "prob")[-1L], expected[-1L])
  }
  expect_output(print(fit), "Keeps 7 of 100 features")
  expect_output(print(fit_bags(label ~ bag, train, mi_selected(learner, 500))), "Keeps 100 of 100")
})

test_that("on 2,000 features of noise it stays at chance, where selecting first does not", {
  accuracy <- function(...) mean(resample_bags(label ~ bag, ...)$resample$accuracy)
  learner <- mi_citation_knn(3, 5)
  scores <- rowMeans(vapply(1:4, function(seed) {
    set.seed(seed)
    data <- labelled_bags(uneven_bags(60L, 2000L, 2L))
    best <- relieff_mi(label ~ bag, data)$ranking[1:30]
    leaked <- labelled_bags(lapply(data$bag, function(bag) bag[, best, drop = FALSE]))
    c(nested = accuracy(data, mi_selected(learner, 30)), leaked = accuracy(leaked, learner))
  }, numeric(2L)))
  expect_lt(abs(scores[["nested"]] - 0.5), 0.1)
  expect_gt(scores[["leaked"]], 0.7)
})

test_that("a grid shares one ranking and predicts as separate fits do", {
  set.seed(2)
  task <- new_task(label ~ bag, simulate_bags(50, features = 20))
  train <- subset_bags(task, 1:35)
  test <- subset_bags(task, 36:50)
  grid <- list(features = c(2, 5, 20), references = c(1, 4))
  learners <- candidate_learners(
    mi_selected(mi_citation_knn(calibrate = FALSE)), all_candidates(grid)
  )
  separate <- lapply(learners, function(each) predict_learner(train_learner(each, train), test))
  rankings <- 0L
  counting <- learner_fit_grid.mi_selected
  environment(counting) <- list2env(parent = environment(learner_fit_grid.mi_selected), list(
    rank_for_selection = function(params, x) {
      rankings <<- rankings + 1L
      rank_for_selection(params, x)
    }
  ))
  expect_equal(counting(learners[[1L]], learners, train, test), separate)
  expect_identical(rankings, 1L)
})

test_that("mi_tuned() chooses few features when few are relevant", {
  set.seed(3)
  data <- simulate_bags(features = 100)
  tuned <- mi_tuned(mi_selected(mi_citation_knn(3, 5, "maximal")), list(features = c(100, 3)))
  expect_output(print(fit_bags(label ~ bag, data, tuned)), "Chose features = 3")
})

test_that("only the adapted distance needs the positive class", {
  set.seed(4)
  data <- labelled_bags(uneven_bags(10L), rep(c("case", "control"), 5L))
  expect_error(fit_bags(label ~ bag, data, mi_selected(mi_simple())), "positive")
  expect_s3_class(fit_bags(label ~ bag, data, mi_selected(mi_simple(), 2, "average")), "bag_fit")
  expect_error(mi_selected(mi_simple(), 2.5), "`features` must be a whole number")
  expect_error(mi_selected(base_stump()), "bag learner")
})

kept_by_default <- function(data, formula = label ~ bag, ...) {
  fit <- fit_bags(formula, data, mi_selected(mi_simple(base_ridge(), calibrate = FALSE), ...))
  fit$trained$model$kept
}

test_that("by default it keeps the relevant features and little noise, for classes and numbers", {
  set.seed(5)
  for (label in list(rep(0:1, 50L), runif(100L, 0, 1.5))) {
    kept <- kept_by_default(signal_bags(label, key_signal))
    expect_identical(kept[1:3], 1:3)
    expect_lt(length(kept), 9L)
  }
  expect_length(kept_by_default(signal_bags(rep(0:1, 20L), key_signal), correct = FALSE), 7L)
})

test_that("many relevant features are all kept, unless they repeat each other", {
  set.seed(6)
  label <- rep(0:1, 50L)
  apart <- signal_bags(label, function(y) matrix(rnorm(8L * 30L, 0.6 * y), 8L))
  expect_identical(kept_by_default(apart)[1:30], 1:30)
  x <- lapply(label, function(y) {
    cbind(rnorm(8L, 0.4 * y), rnorm(8L, y) + matrix(rnorm(8L * 40L, sd = 0.05), 8L))
  })
  x[[1L]][1L, ] <- 999
  kept <- suppressMessages(kept_by_default(labelled_bags(x, label)))
  expect_identical(kept[1L], 1L)
  expect_length(kept, ceiling(2 * sqrt(41)))
})

test_that("a feature that matters only together with a covariate is kept", {
  set.seed(7)
  label <- rep(0:1, 60L)
  sex <- sample(c(-1, 1), 120L, replace = TRUE)
  data <- signal_bags(sex * (2 * label - 1), function(y) rnorm(8L, y))
  data[c("label", "sex")] <- list(factor(label), sex)
  expect_identical(kept_by_default(data, label ~ bag + sex, features = 1), 1L)
})

test_that("with only constant features it keeps one", {
  expect_identical(kept_by_default(labelled_bags(rep(list(cbind(a = 1, b = 2)), 6L))), 1L)
})
