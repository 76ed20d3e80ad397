first <- c(0.9, 0.8, 0.85, 0.95, 0.9, 0.8)
second <- c(0.7, 0.75, 0.7, 0.8, 0.85, 0.6)

test_that("without overlap it is the paired t-test, and overlap shrinks t by a known factor", {
  withr::local_seed(1)
  for (n in c(2L, 10L, 100L)) {
    x <- runif(n)
    y <- runif(n)
    plain <- t.test(x, y, paired = TRUE)
    parts <- c("statistic", "parameter", "p.value", "conf.int")
    expect_equal(compare_t(x, y, ratio = 0)[parts], plain[parts], ignore_attr = "class")
    expect_equal(compare_t(x, y)$statistic, plain$statistic / sqrt(1 + n / 9))
  }
})

test_that("rounding error is no difference, in any units", {
  for (unit in c(1e-20, 1, 1e20)) {
    expect_identical(compare_t(unit * rep(0.1 + 0.2, 5), unit * rep(0.3, 5))$p.value, 1)
    expect_identical(compare_t(unit * (first + 0.01), unit * first)$p.value, 0)
    expect_equal(compare_t(unit * first, unit * second)$p.value, compare_t(first, second)$p.value)
  }
})

test_that("a benchmark's outcomes follow the direction of the metric", {
  scores <- list(
    a = list(old = second, new = first), b = list(old = first, new = rev(first)),
    c = list(old = second, new = first)
  )
  higher <- compare_t(scored_benchmark(scores))
  expect_s3_class(higher, "htest")
  expect_identical(higher$table$outcome, c(NA, "win", NA, "tie", NA, "win"))
  expect_equal(higher$p.value[["a: new"]], compare_t(first, second)$p.value)
  expect_equal(unlist(higher$counts[-1L]), c(wins = 2, ties = 1, losses = 0, untested = 0))
  for (metric in c("rmse", "log_loss", "train_cpu")) {
    expect_identical(compare_t(scored_benchmark(scores, metric))$counts$losses, 2L)
  }
  expect_identical(compare_t(scored_benchmark(scores), baseline = "new")$counts$losses, 2L)
  adjusted <- compare_t(scored_benchmark(scores), adjust = "bonferroni")
  expect_equal(adjusted$p.value, pmin(3 * higher$p.value, 1))
})

test_that("an undefined score drops its fold, but a failure withholds the verdict", {
  test <- compare_t(scored_benchmark(list(
    undefined = list(old = second, new = replace(first, 2L, NA)),
    failed = list(old = second, new = replace(first, 2L, NaN)),
    baseline_failed = list(old = replace(second, 2L, NaN), new = first)
  )))
  expect_equal(unname(test$p.value), c(compare_t(first[-2L], second[-2L])$p.value, NA, NA))
  expect_identical(test$counts$untested, 2L)
})

test_that("two resampling results are compared only on the same folds", {
  run <- function(seed, learner) {
    withr::with_seed(seed, resample_bags(label ~ bag, musk1, learner, resample_control("cv", 4)))
  }
  x <- run(1, two_learners()$stump)
  y <- run(1, two_learners()$wrapper)
  expected <- compare_t(x$resample$auc, y$resample$auc, ratio = 1 / 3)
  expect_equal(compare_t(x, y, metric = "auc")$p.value, expected$p.value)
  expect_error(compare_t(x, run(2, two_learners()$stump)), "same folds")
})

test_that("bad input is an error that names the cause", {
  runs <- scored_benchmark(list(a = list(old = second, new = first)))
  expect_error(compare_t(first, second[-1L]), "equal lengths", class = "multinst_error_data")
  expect_error(compare_t(first, replace(second, 3L, NA)), "`y[3]` is NA", fixed = TRUE)
  expect_error(compare_t(1, 2), "at least two folds")
  expect_error(compare_t(runs, baseline = "older"), "'old' or 'new'")
  expect_error(compare_t(runs, metric = "rmse"), "accuracy", class = "multinst_error_argument")
  expect_error(compare_t(runs, "old"), "`baseline`")
})
