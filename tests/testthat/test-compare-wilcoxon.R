zafra_pairs <- function() {
  cells <- published_results("zafra_reduced_vs_full")
  split(cells$accuracy, cells$features)
}

test_that("the rank-sum test gives the slides' figures", {
  test <- compare_wilcoxon(zafra_pairs()$full, zafra_pairs()$reduced, paired = FALSE)
  expect_identical(unname(test$rank_sums), c(2344.5, 2908.5))
  expect_equal(round(unname(test$mean_ranks), 2L), c(45.97, 57.03))
  expect_equal(round(c(test$z, test$p.value), 3L), c(-1.888, 0.059))
})

test_that("the signed-rank test sees the ties that floating point hides", {
  test <- compare_wilcoxon(zafra_pairs()$reduced, zafra_pairs()$full)
  expect_identical(test$statistic, c(V = 1089))
  expect_identical(test$counts, c(wins = 39L, ties = 1L, losses = 11L))
  expect_equal(round(test$z, 4L), 4.3608)
  expect_equal(signif(test$p.value, 4L), 1.296e-5)
  corrected <- compare_wilcoxon(zafra_pairs()$reduced, zafra_pairs()$full, correct = TRUE)
  expect_equal(signif(corrected$p.value, 4L), 1.325e-5)
})

test_that("both tests equal wilcox.test(), exactly if small and approximately if large", {
  withr::local_seed(1)
  parts <- c("statistic", "p.value")
  for (paired in c(TRUE, FALSE)) {
    x <- runif(12L)
    y <- runif(12L)
    expect_equal(compare_wilcoxon(x, y, paired)[parts], wilcox.test(x, y, paired = paired)[parts])
    x <- sample(5L, 60L, replace = TRUE)
    y <- x + sample(c(-2L, -1L, 1L, 3L), 60L, replace = TRUE)
    test <- compare_wilcoxon(x / 10, y / 10, paired)
    expected <- wilcox.test(x, y, paired = paired, exact = FALSE, correct = FALSE)
    expect_equal(test[parts], expected[parts])
    expect_equal(2 * pnorm(-abs(test$z)), test$p.value)
    expect_identical(compare_wilcoxon(rep(0.3, 4L), rep(0.1 + 0.2, 4L), paired)$p.value, 1)
  }
})

test_that("a benchmark is compared by its means, and a lower error wins", {
  set <- list(small = c(1, 2), large = c(3, 4), other = c(1, NaN))
  runs <- scored_benchmark(list(a = set, b = lapply(set, `*`, 2)), "rmse")
  test <- compare_wilcoxon(runs, c("small", "large"))
  expect_identical(test$counts, c(wins = 2L, ties = 0L, losses = 0L))
  expect_equal(test$estimate[[1L]], -3)
  expect_error(compare_wilcoxon(runs), "two of the learners")
  expect_error(compare_wilcoxon(runs, c("small", "other")), "No data set")
})

test_that("small samples get the p-value of enumeration, with ties that rounding hides", {
  expect_equal(compare_wilcoxon(c(.85, .75, .95, .65), c(.8, .7, .9, .6))$p.value, 0.125)
  withr::local_seed(1)
  tails <- function(all, seen) min(1, 2 * mean(all <= seen), 2 * mean(all >= seen))
  for (n in rep(1:8, 3L)) {
    x <- sample(6L, n, replace = TRUE)
    gain <- sample(c(-2L, -1L, 1L, 2L, 3L), n, replace = TRUE)
    ranks <- rank(abs(gain))
    all <- as.matrix(expand.grid(rep(list(0:1), n))) %*% ranks
    test <- compare_wilcoxon(c(x / 10 + gain / 10, 0.3), c(x / 10, 0.1 + 0.2))
    expect_equal(test$p.value, tails(all, sum(ranks[gain > 0])))

    y <- sample(6L, sample(6L, 1L), replace = TRUE)
    ranks <- rank(c(x, y))
    test <- compare_wilcoxon(x / 10, y * 0.1, paired = FALSE)
    expect_equal(test$p.value, tails(combn(ranks, n, sum), sum(ranks[seq_len(n)])))
  }
})
