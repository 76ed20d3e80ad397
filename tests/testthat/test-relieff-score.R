expect_first <- function(data, count, ...) {
  ranking <- relieff_mi(label ~ bag, data, ...)
  testthat::expect_setequal(ranking$ranking[seq_len(count)], names(ranking$weights)[seq_len(count)])
}

# The shares of the p-values below 0.5, 0.05 and 0.005, over what they should be.
null_rates <- function(p) vapply(c(0.5, 0.05, 0.005), function(level) mean(p < level) / level, 0)

expect_uniform <- function(p) {
  rates <- null_rates(p)
  testthat::expect_true(all(rates > c(0.7, 0.5, 0) & rates < c(1.15, 1.4, 2)), toString(rates))
}

test_that("relevant features rank above noise of any shape, for every kind of label", {
  set.seed(1)
  expect_first(signal_bags(rep(0:1, 50L), key_signal), 3L)
  expect_first(signal_bags(rep(0:1, c(180L, 20L)), key_signal), 3L)
  expect_first(signal_bags(runif(100L, 0, 1.5), key_signal), 3L)
  own_feature <- function(y) key_signal(rep(1:3 == as.integer(y), each = 8L))
  expect_first(signal_bags(factor(rep(1:4, 30L)), own_feature), 3L)
})

test_that("features that matter only together rank first, even after a wild value", {
  set.seed(2)
  data <- signal_bags(rep(0:1, 50L), paired_signal)
  expect_first(data, 2L)
  x <- lapply(data$bag, identity)
  x[[1L]][1L, 1L] <- 1e4
  expect_first(labelled_bags(x, data$label), 2L)
})

test_that("a wild value barely changes a feature's evidence", {
  set.seed(12)
  data <- signal_bags(rep(0:1, 50L), key_signal)
  x <- lapply(data$bag, identity)
  x[[1L]][1L, 1:3] <- c(999, 1e10, -1e10)
  expect_equal(
    relieff_mi(label ~ bag, labelled_bags(x, data$label))$score[1:3],
    relieff_mi(label ~ bag, data)$score[1:3],
    tolerance = 0.1
  )
})

test_that("an interaction is found where all the nearest bags have one's own class", {
  set.seed(3)
  label <- rep(0:1, 150L)
  x <- lapply(label, function(y) cbind(paired_signal(y)[1L, , drop = FALSE], rnorm(1L)))
  p <- relieff_mi(label ~ bag, labelled_bags(x, label))$p_value
  expect_lt(max(p[1:2]), 1e-6)
  expect_gt(p[[3L]], 0.01)
})

test_that("a factor's key level and a rare feature rank above a factor of many levels", {
  set.seed(4)
  long <- data.frame(id = rep(1:100, each = 8L), label = rep(0:1, each = 8L))
  long$kind <- ifelse(runif(800L) < 0.1 * long$label, "key", sample(letters[1:4], 800L, TRUE))
  long$rare <- as.numeric(runif(800L) < 0.01 + 0.1 * long$label)
  long$site <- paste0("s", sample(50L, 800L, replace = TRUE))
  long$coin <- rbinom(800L, 1L, 0.5)
  table <- as.data.frame(relieff_mi(mi(label, id) ~ site + coin + kind + rare, long))
  expect_setequal(table$feature[table$p_adjusted < 0.01], c("kind", "rare"))
})

test_that("p-values of noise are about uniform", {
  set.seed(5)
  labels <- list(rep(0:1, 40L), rep(0:1, c(70L, 10L)), factor(rep(1:4, 20L)), rexp(80L))
  for (label in labels) {
    data <- labelled_bags(replicate(80L, shaped_noise(3L, 300L), simplify = FALSE), label)
    expect_uniform(relieff_mi(label ~ bag, data)$p_value)
  }
})

test_that("p-values of noise stay uniform when the bags of a group are alike", {
  set.seed(6)
  patient <- rep(1:30, rep(2:4, 10L))
  own <- replicate(30L, rnorm(1500L), simplify = FALSE)
  x <- lapply(own[patient], function(centre) matrix(rnorm(3000L, rep(centre, each = 2L)), 2L))
  data <- labelled_bags(x, patient %% 2L)
  expect_uniform(relieff_mi(label ~ bag, data, group = patient)$p_value)
  expect_gt(null_rates(relieff_mi(label ~ bag, data)$p_value)[2L], 3)
})

test_that("noise does not look relevant because one class has larger bags", {
  set.seed(7)
  label <- rep(0:1, 50L)
  x <- lapply(sample(3:8, 100L, TRUE) + 4L * label, function(size) matrix(rnorm(size * 500L), size))
  expect_lt(null_rates(relieff_mi(label ~ bag, labelled_bags(x, label))$p_value)[2L], 2)
})

test_that("p-values follow the rank-sum test far beyond the number of shuffles", {
  set.seed(8)
  label <- rep(0:1, 100L)
  x <- matrix(rnorm(200L * 300L), 200L) + outer(label, seq(0, 0.8, length.out = 300L))
  p <- relieff_mi(label ~ bag, labelled_bags(lapply(1:200, function(i) t(x[i, ])), label))$p_value
  exact <- apply(x, 2L, function(values) wilcox.test(values ~ label)$p.value)
  expect_gt(cor(log(p), log(exact)), 0.95)
  expect_equal(median((log(p) / log(exact))[exact < 1e-4]), 1, tolerance = 0.25)
})

test_that("the score is the same on every call and leaves R's generator alone", {
  set.seed(9)
  data <- signal_bags(rep(0:1, 40L), key_signal)
  before <- .Random.seed
  ranking <- withr::with_options(list(multinst.threads = 1), relieff_mi(label ~ bag, data))
  expect_identical(.Random.seed, before)
  withr::local_options(multinst.threads = 2)
  expect_identical(withr::with_seed(1, relieff_mi(label ~ bag, data)), ranking)
  moved <- labelled_bags(lapply(data$bag, function(bag) bag[8:1, ] * 1e-7 + 3e-7), data$label)
  expect_equal(relieff_mi(label ~ bag, moved)$p_value[1:11], ranking$p_value[1:11])
})

test_that("the score orders the ranking, and `correct = FALSE` ranks by the same weights", {
  set.seed(10)
  data <- signal_bags(rep(0:1, 40L), key_signal)
  ranking <- relieff_mi(label ~ bag, data)
  table <- as.data.frame(ranking)
  expect_false(is.unsorted(-table$score))
  expect_equal(table$p_adjusted, p.adjust(table$p_value, "BH"))
  expect_identical(ggplot2::layer_data(plot(ranking, top = 4), 3L)$x, table$score[1:4])
  expect_output(print(ranking), paste(sum(table$p_adjusted <= 0.05), "features at a false"))
  plain <- relieff_mi(label ~ bag, data, correct = FALSE)
  expect_identical(plain$weights, ranking$weights)
  expect_identical(plain$ranking, names(sort(plain$weights, decreasing = TRUE)))
})

test_that("two bags or one group give finite scores and no finding", {
  set.seed(11)
  x <- uneven_bags(6L)
  rankings <- list(
    relieff_mi(label ~ bag, labelled_bags(x[1:2])),
    relieff_mi(label ~ bag, labelled_bags(x), group = rep(1L, 6L))
  )
  for (ranking in rankings) {
    expect_true(all(is.finite(c(ranking$score, ranking$weights)), ranking$p_value > 0.02))
  }
})

test_that("rare words do not get tiny p-values when a class is rare too", {
  set.seed(21)
  for (positives in c(2L, 4L)) {
    x <- replicate(200L, matrix(stats::rbinom(4000L, 1L, 0.003), 2L), simplify = FALSE)
    data <- labelled_bags(x, rep(1:0, c(positives, 200L - positives)))
    expect_gt(min(relieff_mi(label ~ bag, data)$p_value), 0.05 / 2000)
  }
})

test_that("a feature that only the few positive bags lack ranks first, in any order of rows", {
  set.seed(22)
  label <- rep(1:0, c(4L, 196L))
  for (rows in list(1:2, 2:1)) {
    x <- lapply(label, function(y) cbind(c(0, 1 - y), matrix(stats::rnorm(200L), 2L))[rows, ])
    expect_first(labelled_bags(x, label), 1L)
  }
})

test_that("values too far apart to subtract are refused", {
  data <- easy_bags()
  data$bag[[1L]][1:2, "a"] <- c(-1e308, 1e308)
  expect_error(relieff_mi(label ~ bag, data), "'a' lie too far apart", class = "multinst_error")
})
