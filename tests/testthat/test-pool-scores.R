test_that("pooled probabilities equal plain R on every SIMD path", {
  sizes <- c(1L, 4L, 2L, 11L, 3L)
  owners <- rep(seq_along(sizes), sizes)
  scores <- withr::with_seed(1L, -stats::rexp(21L, 0.4))
  plain <- list(noisy_or = function(q) 1 - prod(1 - q), mean = mean, max_score = max)
  for (path in state$simd_paths) {
    withr::local_options(multinst.simd = path)
    for (pool in names(plain)) {
      pooled <- function(scores, curve) pool_scores(scores, sizes, curve, pool)$values[, 2L]
      expected <- function(q) as.vector(tapply(q, owners, plain[[pool]]))
      expect_equal(pooled(scores, "exponential"), expected(exp(scores)), tolerance = 1e-12)
      expect_equal(pooled(scores + 2, "logistic"), expected(plogis(scores + 2)), tolerance = 1e-12)
    }
  }
})

test_that("a lone instance's log-odds survive pooling, however extreme", {
  scores <- c(-1e5, -745, -400, -30, -1e-3, 0.4, 30, 400, 745, 1e5)
  for (pool in c("noisy_or", "mean")) {
    margins <- pool_scores(scores, rep(1L, 10L), "logistic", pool)$margin
    expect_equal(margins / scores, rep(1, 10L), tolerance = 1e-11)
  }
  expect_equal(pool_scores(c(-2000, -2000), 2L, "exponential", "noisy_or")$margin, log(2) - 2000)
  expect_true(is.finite(pool_scores(c(-Inf, -Inf), 2L, "exponential", "mean")$margin))
})

test_that("an infinite result for one instance makes its bag's mean infinite", {
  means <- pool_rows(c(1, Inf, 2, -Inf, 3, 4, 6), c(3L, 2L, 2L), "mean")
  expect_identical(as.vector(means), c(Inf, -Inf, 5))
})
