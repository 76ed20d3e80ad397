limits_of <- function(data) {
  task <- suppressMessages(new_task(label ~ bag, data))
  learn_recipe(task, "none", task_targets(task))[c("lower", "upper")]
}

test_that("ordinary features of many shapes have no wild values", {
  withr::local_seed(1L)
  shapes <- list(
    stats::rnorm, stats::runif, stats::rexp, function(n) stats::rpois(n, 0.3),
    function(n) stats::rbinom(n, 1L, 0.02), function(n) stats::rexp(n) * (stats::runif(n) < 0.1),
    function(n) stats::rnorm(n, sample(c(0, 100), n, TRUE, 2:1)), function(n) rep(3, n),
    function(n) sample(c(rep(0:1, 10L), 20 * 1:5), n, TRUE)
  )
  for (shape in rep(shapes, 5L)) {
    data <- alternating_bags(40L, function(class) matrix(shape(30L), 10L))
    expect_null(unlist(limits_of(data)))
  }
})

test_that("a wild value of any size, on either side, goes to just beyond the rest", {
  withr::local_seed(2L)
  for (wild in c(99, -999, 1e9, -1e300)) {
    data <- noise_bags(30L)
    rest <- range(do.call(rbind, data$bag[-1L])[, 2L])
    data$bag[[1L]][, 2L] <- c(wild, NA, 0, 0)
    limits <- limits_of(data)
    expected <- matrix(c(-Inf, Inf), 2L, 6L)
    side <- if (wild < 0) 1L else 2L
    expected[side, 2L] <- rest[side] + sign(wild) * diff(rest) / 10
    expect_equal(rbind(limits$lower, limits$upper), expected)
  }
})

test_that("a code is found among counts and indicators, and a fit says so", {
  withr::local_seed(3L)
  data <- alternating_bags(60L, function(class) {
    x <- cbind(
      flag = stats::rbinom(8L, 1L, 0.3), grade = sample(5L, 8L, TRUE), z = stats::rnorm(8L)
    )
    replace(x, stats::runif(24L) < 0.1, 999)
  })
  expect_equal(limits_of(data)$upper[1:2], c(1.1, 5.4))
  expect_message(fit <- fit_bags(label ~ bag, data, mi_auto()), "'flag', 'grade' and 'z'")
  expect_output(print(summary(fit)), "Wild values pulled in")
  expect_no_message(fit_bags(label ~ bag, data, mi_simple(robust = FALSE)))
})

test_that("several codes are found in one feature of few values", {
  withr::local_seed(5L)
  coded <- function(values, codes) sample(c(rep(values, 30L), codes), 10L, TRUE)
  data <- alternating_bags(100L, function(class) {
    cbind(coded(0:1, c(998, 999)), coded(1:5, 997:999), coded(0:1, c(-999, 999)))
  })
  expect_equal(limits_of(data), list(lower = c(-Inf, -Inf, -0.1), upper = c(1.1, 5.4, 1.1)))
})

test_that("a rare key instance is left as it is, even beside a wild value", {
  withr::local_seed(4L)
  keyed <- function(n) {
    alternating_bags(
      n, function(class) matrix(stats::rnorm(400L) + 80 * class * (1:400 == 1L), 200L)
    )
  }
  train <- keyed(40L)
  expect_null(unlist(limits_of(train)))
  train$bag[[1L]][5L, 1L] <- 1e5
  expect_gt(limits_of(train)$upper[1L], 80)
  expect_gt(test_auc(quiet_fit(mi_simple(base_ridge()), train), keyed(100L)), 0.99)
})

test_that("the indicators of a factor count as one feature, and are at most 100", {
  withr::local_seed(5L)
  data <- shifted_bags(200L, change = function(x) {
    data.frame(x, site = sample(letters, 6L, TRUE), code = paste0("c", sample(5000L, 6L)))
  })
  task <- new_task(label ~ bag, data)
  recipe <- learn_recipe(task, "sd", task_targets(task))
  variances <- apply(task_instances(apply_recipe(recipe, task)), 2L, stats::var)
  expect_equal(c(rowsum(variances, recipe$source)), rep(1, 6L))
  expect_identical(tabulate(recipe$source), c(1L, 1L, 1L, 1L, 26L, 100L))
})

test_that("a damaged recipe is refused", {
  task <- new_task(label ~ bag, easy_bags())
  recipe <- learn_recipe(task, "sd")
  for (change in list(list(spread = 1), list(source = c(1L, 2L, 3L, 9L)), list(source = 0:3))) {
    expect_error(
      task_instances(apply_recipe(modifyList(recipe, change), task)), class = "multinst_error"
    )
  }
})
