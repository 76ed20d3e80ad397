test_that("probabilities are matched to the classes by name", {
  swapped <- base_learner(
    function(x, y) NULL,
    function(model, x) data.frame(`1` = rep(3, nrow(x)), `0` = 1, check.names = FALSE)
  )
  data <- easy_bags()
  expect_equal(
    probabilities(
      fit_bags(label ~ bag, data, mi_simple(swapped, calibrate = FALSE)), data
    )[1L, ], c(0.25, 0.75)
  )
})

test_that("a learner without weights gets a weighted resample", {
  share <- base_learner(function(x, y) mean(y == "1"), function(model, x) rep(model, nrow(x)))
  data <- easy_bags(400L)
  fit <- seeded_fit(mi_simple(share, calibrate = FALSE), data, weights = c("0" = 1, "1" = 9))
  expect_equal(probabilities(fit, data[1L, ])[2L], 0.9, tolerance = 0.05)
})

test_that("a user's learner can do regression", {
  linear <- base_learner(
    function(x, y, weights) stats::lm.wfit(cbind(1, x), y, weights)$coefficients,
    function(model, x) cbind(1, x) %*% model
  )
  data <- transform(easy_bags(), label = vapply(bag, function(x) 2 * mean(x[, "c"]), 0))
  expect_equal(predict(fit_bags(label ~ bag, data, mi_simple(linear)), data)$.pred, data$label)
})

test_that("its errors come through, and a malformed prediction is refused", {
  data <- easy_bags()
  failing <- base_learner(function(x, y) stop("no licence"), identity)
  expect_error(fit_bags(label ~ bag, data, mi_simple(base_adaboost(failing))), "no licence")
  for (answer in list(0.5, rep(2, 30L), rep("maybe", 30L), rep(NA, 30L))) {
    fit <- fit_bags(
      label ~ bag, data, mi_simple(
        base_learner(function(x, y) 1, function(model, x) answer), calibrate = FALSE
      )
    )
    expect_error(predict(fit, data), "`predict` function", class = "multinst_error_fit")
  }
})

test_that("weights go only to an argument that asks for them", {
  received <- function(fit) {
    learner <- mi_simple(
      base_learner(fit, function(model, x) rep(model, nrow(x))), calibrate = FALSE
    )
    probabilities(fit_bags(label ~ bag, easy_bags(), learner), easy_bags(2L))[1L, 2L]
  }
  expect_equal(received(function(x, y, k = 0.25) k[1L]), 0.25)
  expect_equal(received(function(x, y, ...) ...length()), 0)
  expect_equal(received(function(x, y, w) sum(w) / 100), 0.3)
  expect_equal(received(function(x, y, k = 100, weights = NULL) sum(weights) / k), 0.3)
})
