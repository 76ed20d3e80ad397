zafra_blocks <- function() {
  cells <- published_results("zafra_metrics")
  cells$block <- paste(cells$dataset, cells$method, cells$variant)
  xtabs(accuracy ~ block + distance, cells)[, c("maximal", "minimal", "average", "adapted")]
}

test_that("the slides' table gives the slides' mean ranks and statistic", {
  test <- compare_friedman(zafra_blocks(), correct_ties = FALSE)
  expect_equal(
    round(test$mean_ranks, 3L), c(maximal = 2.676, minimal = 2.52, average = 2.794, adapted = 2.01)
  )
  expect_equal(round(test$statistic[[1L]], 3L), 10.965)
  expect_equal(round(test$p.value, 4L), 0.0119)
  expect_equal(round(test$iman_davenport$statistic[[1L]], 4L), 3.8599)
  expect_equal(round(test$iman_davenport$p.value, 4L), 0.0107)
  expect_equal(round(compare_friedman(zafra_blocks())$statistic[[1L]], 4L), 11.9232)
})

test_that("Bonferroni-Dunn separates the adapted distance from all but the minimal one", {
  test <- compare_friedman(zafra_blocks(), baseline = "adapted")
  expect_equal(round(test$critical_difference[["bonferroni_dunn"]], 4L), 0.612)
  against <- test$against_baseline
  expect_equal(round(against$difference, 3L), c(0.667, 0.51, 0.784))
  expect_equal(signif(against$p_bonferroni_dunn, 2L), c(0.027, 0.14, 0.0065))
  expect_equal(against$p_holm, against$p_value * c(2, 1, 3))
})

test_that("Nemenyi's critical difference is Demsar's, and agrees with its p-values", {
  withr::local_seed(1)
  test <- compare_friedman(matrix(runif(56L), 14L) + rep(0:3 / 4, each = 14L))
  expect_equal(round(test$critical_difference[["nemenyi"]], 2L), 1.25)
  apart <- abs(test$pairs$difference) > test$critical_difference[["nemenyi"]]
  expect_setequal(apart, c(TRUE, FALSE))
  expect_identical(test$pairs$p_nemenyi < 0.05, apart)
})

test_that("it equals friedman.test() on exact ties, whatever noise and units are added", {
  withr::local_seed(2)
  for (k in 2:6) {
    exact <- matrix(sample(4L, 9L * k, replace = TRUE), 9L)
    noisy <- exact * (1 + 1e-15 * rnorm(9L * k)) * 10^(5 * (-4:4))
    expect_equal(compare_friedman(noisy)$p.value, friedman.test(exact)$p.value)
  }
})

test_that("complete ties and complete agreement have definite answers", {
  expect_identical(compare_friedman(matrix(1, 4L, 3L))$p.value, 1)
  agreed <- compare_friedman(matrix(1:3, 3L, 3L, byrow = TRUE))
  expect_equal(agreed$iman_davenport$p.value, 1 / 36)
})

test_that("a benchmark ranks errors upwards and leaves out failures aloud", {
  set <- list(small = c(1, 2), large = c(3, 4))
  runs <- scored_benchmark(list(a = set, b = set, c = list(small = 5:6, large = c(1, NaN))), "rmse")
  expect_warning(test <- compare_friedman(runs), "'c'", class = "multinst_warning_incomplete")
  expect_identical(test$mean_ranks, c(small = 1, large = 2))
  expect_output(print(test), "Left out")
  expect_identical(glance(test)$left_out, 1L)
})

test_that("bad input is an error that names the cause", {
  expect_error(compare_friedman(matrix(1:3, 1L)), "at least two data sets")
  expect_error(compare_friedman(matrix(c(1, 2, NA, 4), 2L)), "`x[1, 2]` is NA", fixed = TRUE)
  expect_error(compare_friedman(data.frame(set = "a", score = 1)), "numeric matrix")
  expect_error(compare_friedman(zafra_blocks(), baseline = "best"), "'adapted'")
})
