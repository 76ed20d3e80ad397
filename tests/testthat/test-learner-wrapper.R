test_that("each bag weighs the same, and the pooling rules equal plain R", {
  data <- easy_bags()
  seen <- NULL
  spy <- base_learner(
    function(x, y, weights) seen <<- weights, function(model, x) stats::plogis(3 * x[, "b"])
  )
  pooled <- function(pool) {
    probabilities(fit_bags(label ~ bag, data, mi_wrapper(spy, pool, calibrate = FALSE)), data)[, 2L]
  }
  p <- lapply(data$bag, function(bag) stats::plogis(3 * bag[, "b"]))
  geometric <- function(q) exp(mean(log(pmin(pmax(q, 0.001), 0.999))))
  expect_equal(pooled("mean"), vapply(p, mean, 0))
  expect_equal(pooled("max"), vapply(p, max, 0))
  expect_equal(
    pooled("geometric"), vapply(p, function(q) geometric(q) / (geometric(q) + geometric(1 - q)), 0)
  )
  expect_equal(seen, rep(sum(lengths(p)) / (30 * lengths(p)), lengths(p)))
})

test_that("the three wrappers over 100 stumps reproduce Table 3 of Foulds and Frank on musk1", {
  skip_without_data()
  data <- benchmark_data("musk1")
  learners <- list(mi_miles(
    sigma = sqrt(8e5), scale = FALSE, calibrate = FALSE
  ), mi_simple(calibrate = FALSE), mi_wrapper(calibrate = FALSE))
  found <- vapply(learners, function(learner) {
    run <- resample_bags(label ~ bag, data, learner, resample_control("weka", 10, 10))
    100 * mean(run$resample$accuracy)
  }, 0)
  expect_lt(max(abs(found - c(88.0, 83.2, 84.7))), 0.4)
})
