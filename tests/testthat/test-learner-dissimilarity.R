mean_nearest <- function(a, z) mean(apply(plain_cross(a, z), 1L, min))

test_that("the tables equal plain R, scaled by the training bags alone", {
  set.seed(1)
  x <- uneven_bags(14L, most = 20L)
  data <- labelled_bags(x)
  spy <- table_spy()
  predict(fit_bags(
    label ~ bag, data[1:10, ], mi_dissimilarity(spy$base, calibrate = FALSE)
  ), data[11:14, ])
  scaled <- plain_scale(x, x[1:10], sd)
  plain <- over_pairs(scaled, scaled[1:10], mean_nearest)
  expect_equal(rbind(spy$train[[1L]], spy$test[[1L]]), plain)
})

test_that("a budget takes a seeded subset of the bags and says so", {
  set.seed(2)
  x <- uneven_bags(12L)
  spy <- table_spy()
  learner <- mi_dissimilarity(spy$base, scale = FALSE, prototypes = 4, calibrate = FALSE)
  fit <- withr::with_seed(7, fit_bags(label ~ bag, labelled_bags(x), learner))
  chosen <- withr::with_seed(7, sort(sample.int(12L, 4L)))
  expect_equal(spy$train[[1L]], over_pairs(x, x[chosen], mean_nearest))
  expect_output(print(fit), "4 prototype bags chosen from 12 bags")
})

test_that("the fit keeps only the bags that its model reads", {
  fit <- fit_bags(label ~ bag, musk1, mi_dissimilarity(base_stump()))
  expect_length(fit$trained$model$map$bags$sizes, 1L)
  expect_gt(mean(predict(fit, musk1)$.pred_class == musk1$label), 0.6)
})

test_that("it predicts numeric labels", {
  set.seed(3)
  data <- simulate_bags(classes = 0, features = 5)
  for (learner in list(mi_dissimilarity(), mi_bartmip(base_ridge()), mi_cce(base_ridge()))) {
    result <- resample_bags(label ~ bag, data, learner, resample_control("cv", 3))
    expect_lt(mean(result$resample$rmse), 0.7 * sd(data$label))
  }
})
