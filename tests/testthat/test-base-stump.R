test_that("a stump takes the split of the plain search, whatever the shape, ties and weights", {
  withr::local_seed(1)
  # The sizes cross each change of method: of ranking, of screening and of looking up weights.
  for (rows in c(5, 31, 33, 90, 129, 200, 256, 257, 450)) {
    for (cols in c(3, 37)) {
      data <- noisy_table(rows, cols, sample(c(2, 2, 2, 4), 1), digits = sample(c(0, 1, 8), 1))
      y <- sample(data$y)
      weights <- stats::rexp(rows)^sample(0:4, 1) * c(1, 1, 1, stats::rbinom(rows - 3, 1, 0.9))
      expected <- plain_stump(data$x, y, weights)
      for (simd in cpp_simd_paths()) {
        withr::local_options(multinst.simd = simd)
        stump <- fit_table(base_stump(), data$x, y, weights)
        expect_equal(
          c(stump$columns[1] + 1, stump$thresholds[1]), c(expected$column, expected$threshold),
          tolerance = 1e-7
        )
      }
    }
  }
})

test_that("screening columns by a bound never changes a round of boosting", {
  withr::local_seed(2)
  for (share in c(0.5, 0.1, 0.02)) {
    x <- matrix(stats::rnorm(120), 120, 200) + stats::rnorm(120 * 200, sd = 0.3)
    y <- sample(rep(1:2, round(120 * c(share, 1 - share))))
    screened <- fit_table(base_adaboost(), x, factor(y, 1:2))
    # Only two classes are screened, so an empty third one forces the full search.
    searched <- fit_table(base_adaboost(), x, factor(y, 1:3))
    expect_identical(screened$trees$columns, searched$trees$columns)
    expect_identical(screened$trees$thresholds, searched$trees$thresholds)
  }
})

test_that("searching a tall table by histograms never changes a round of boosting", {
  withr::local_seed(4)
  for (rows in c(257, 1000, 5000, 32768, 32769)) {
    for (share in c(0.5, 0.1, 0.004)) {
      x <- cbind(
        matrix(stats::rnorm(3 * rows), rows), round(stats::rexp(rows)), stats::rbinom(rows, 1, 0.1),
        seq_len(rows)
      )
      x <- cbind(x, -x[, 1L])
      y <- 1 + (rank(x[, 1L]^2 + x[, 4L] + stats::rnorm(rows)) > rows * (1 - share) - 1)
      weights <- stats::rexp(rows) * stats::rbinom(rows, 1, 0.8)
      searched <- fit_table(base_adaboost(rounds = 40), x, factor(y, 1:3), weights)
      for (simd in cpp_simd_paths()) {
        withr::local_options(multinst.simd = simd, multinst.threads = 2L)
        found <- fit_table(base_adaboost(rounds = 40), x, factor(y, 1:2), weights)
        expect_identical(found$trees$columns, searched$trees$columns)
        expect_identical(found$trees$thresholds, searched$trees$thresholds)
        expect_equal(leaf_values(found$trees), leaf_values(searched$trees)[, 1:2, drop = FALSE])
      }
    }
  }
})

test_that("the first column and then the lowest cut win a tie, in any order of the rows", {
  withr::local_seed(3)
  x <- cbind(0, 6:1, matrix(1:6, 6, 20))
  y <- factor(c(1, 1, 2, 2, 1, 1))
  weights <- c(0.1, 0.2, 0.7, 0.7, 0.15, 0.15)
  for (order in replicate(5, sample(6), simplify = FALSE)) {
    stump <- fit_table(base_stump(), x[order, ], y[order], weights[order])
    expect_equal(c(stump$columns[1], stump$thresholds[1]), c(1, 2.5))
  }
})

test_that("a stump separates neighbouring doubles and the largest ones", {
  y <- factor(c("a", "b"))
  for (values in list(1 + c(1, 2) * 2^-52, c(-1.7e308, 1.7e308), c(0, 5e-324))) {
    x <- matrix(values)
    expect_equal(predicted_classes(fit_table(base_stump(), x, y), x), 1:2)
  }
})

test_that("a stump without a varying column predicts the class shares", {
  x <- matrix(c(0, -0), 500, 2)
  stump <- fit_table(base_stump(), x, factor(rep(c(1, 2, 2, 2), 125)))
  expect_equal(predict_base(stump, x)$values[1, ], c(0.25, 0.75))
  expect_length(used_columns(stump, 2), 0)
})

test_that("damaged trees and missing columns are errors", {
  x <- cbind(0, 1:4)
  stump <- fit_table(base_stump(), x, factor(c(1, 1, 2, 2)))
  expect_error(predict_base(stump, x[, 1, drop = FALSE]), "lacks a column")
  stump$links[1] <- 7L
  expect_error(predict_base(stump, x), "damaged")
})
