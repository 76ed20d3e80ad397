# Loading caret asks the system for its time zone, which draws a warning in containers.
withr::local_envvar(TZ = "UTC")

named_musk <- transform(musk1, label = factor(label, 0:1, c("other", "musk")))

test_that("caret tunes a bag learner, and gets the accuracies of resample_bags()", {
  skip_without_package("caret")
  withr::local_seed(1)
  index <- caret::createFolds(named_musk$label, 3L, returnTrain = TRUE)
  control <- caret::trainControl(index = index, classProbs = TRUE, returnResamp = "final")
  train <- function(model, ...) {
    suppressPackageStartupMessages(
      caret::train(named_musk["bag"], named_musk$label, model, trControl = control, ...)
    )
  }
  tuned <- train(as_caret(mi_miles()), tuneGrid = data.frame(rounds = c(1, 20)))
  for (i in 1:2) {
    learner <- mi_miles(base_adaboost(rounds = tuned$results$rounds[i]))
    ours <- resample_bags(label ~ bag, named_musk, learner, resample_control(index = index))
    expect_equal(tuned$results$Accuracy[i], mean(ours$resample$accuracy))
  }
  best <- fit_bags(label ~ bag, named_musk, set_params(mi_miles(), tuned$bestTune))
  expect_equal(
    predict(tuned, named_musk["bag"], type = "prob")$musk,
    predict(best, named_musk, "prob")$.pred_musk
  )
  plain <- train(as_caret(mi_wrapper(pool = "max"), tune = character(), positive = "musk"))
  expect_identical(nrow(caret::resamples(list(miles = tuned, wrapper = plain))$values), 3L)
})

test_that("caret fits numeric labels, and may not be given them as a predictor", {
  skip_without_package("caret")
  withr::local_seed(1)
  data <- simulate_bags(60, classes = 0)
  model <- as_caret(mi_simple(base_ridge(penalty = 1), "max"))
  trained <- caret::train(data["bag"], data$label, model, trControl = caret::trainControl("cv", 2L))
  expect_equal(trained$results$penalty, c(0.25, 1, 4))
  expect_gt(max(trained$results$Rsquared), 0.5)
  expect_error(model$fit(data, data$label, NULL, data.frame(penalty = 1)), "among the predictors")
  expect_error(as_caret(mi_simple(), tune = "ronds"), "no parameter 'ronds'")
})

test_that("a caret model as a base learner equals the model on the bags' means", {
  skip_without_package("caret")
  skip_without_package("rpart")
  means <- as.data.frame(t(vapply(musk1$bag, colMeans, numeric(166L))))
  tree <- rpart::rpart(musk1$label ~ ., means, cp = 0.05)
  fit <- fit_bags(label ~ bag, musk1, mi_simple(base_caret("rpart", cp = 0.05)))
  expect_equal(predict(fit, musk1, "prob")$.pred_1, unname(predict(tree, means)[, "1"]))
  expect_error(base_caret("no such"), "no model 'no such'")
})

test_that("caret models work without weights, with many classes and with numeric labels", {
  skip_without_package("caret")
  withr::local_seed(1)
  data <- simulate_bags(60, features = 3, classes = 3, key_share = 0.8)
  fit <- fit_bags(label ~ bag, data[1:45, ], mi_wrapper(base_caret("knn")))
  expect_gt(mean(predict(fit, data[46:60, ])$.pred_class == data$label[46:60]), 0.9)
  data <- simulate_bags(30, features = 3, classes = 0)
  fit <- fit_bags(label ~ bag, data, mi_simple(base_caret("lm")))
  means <- t(vapply(data$bag, colMeans, numeric(3L)))
  expect_equal(predict(fit, data)$.pred, unname(fitted(lm(data$label ~ means))))
})

test_that("a caret model works where caret is not attached", {
  skip_without_package("caret")
  accuracy <- callr::r(function() {
    library(multinst)
    fit <- fit_bags(label ~ bag, musk1, mi_simple(base_caret("knn", k = 1)))
    mean(predict(fit, musk1)$.pred_class == musk1$label)
  })
  expect_identical(accuracy, 1)
})
