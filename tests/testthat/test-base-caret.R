# Loading caret asks the system for its time zone, which draws a warning in containers.
withr::local_envvar(TZ = "UTC")

test_that("a caret model as a base learner equals the model on the bags' means", {
  skip_without_package("caret")
  skip_without_package("rpart")
  means <- as.data.frame(t(vapply(musk1$bag, colMeans, numeric(166L))))
  tree <- rpart::rpart(musk1$label ~ ., means, cp = 0.05)
  fit <- fit_bags(label ~ bag, musk1, mi_simple(base_caret("rpart", cp = 0.05), calibrate = FALSE))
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
