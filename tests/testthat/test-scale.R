scaled_learners <- function() {
  names <- grep("^(mi|base)_", getNamespaceExports("multinst"), value = TRUE)
  Filter(function(make) "scale" %in% names(formals(make)), sapply(names, get))
}

test_that("every `scale` argument takes the same words, and TRUE and FALSE", {
  expect_gte(length(scaled_learners()), 10L)
  for (make in scaled_learners()) {
    for (word in c("sd", "range", "none")) expect_identical(make(scale = word)$params$scale, word)
    expect_identical(make(scale = TRUE), make(scale = "sd"))
    expect_identical(make(scale = FALSE), make(scale = "none"))
    for (bad in list("unit", NA, 1, NULL, c("sd", "none"))) {
      expect_error(make(scale = bad), "`scale` must be one of", class = "multinst_error_argument")
    }
  }
  expect_error(base_svm(scale = "robust"), "`scale` must be one of")
  expect_error(mi_miles(scale = "weka"), "`scale` must be one of")
})

test_that("a bag learner's \"range\" is the same as mapping the features to [0, 1] beforehand", {
  withr::local_seed(1)
  data <- simulate_bags(20L, instances = c(2L, 5L), features = 3L)
  limits <- apply(do.call(rbind, lapply(data$bag, identity)), 2L, range)
  mapped <- data
  mapped$bag <- bags(lapply(data$bag, function(x) t((t(x) - limits[1L, ]) / c(diff(limits)))))
  scores <- function(data, scale) {
    learner <- mi_miles(base_ridge(penalty = 1), sigma = 0.5, scale = scale, calibrate = FALSE)
    predict(fit_bags(label ~ bag, data, learner), data, "score")$.score
  }
  expect_equal(scores(data, "range"), scores(mapped, "none"))
})

test_that("a scale has the benchmark key of the TRUE or FALSE that a saved learner holds", {
  for (make in list(mi_bartmip, mi_cce, mi_dissimilarity, mi_miles)) {
    expect_true(key_params(make(scale = "sd"))$scale)
    expect_false(key_params(make(scale = "none"))$scale)
    expect_identical(key_params(make(scale = "range"))$scale, "range")
  }
})
