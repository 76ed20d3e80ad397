test_that("the eigensolver agrees with eigen(), also on singular and badly scaled matrices", {
  withr::local_seed(1L)
  for (n in c(1L, 2L, 3L, 17L, 33L, 300L)) {
    x <- matrix(stats::rnorm(n * n), n)
    cases <- list(
      indefinite = x + t(x), zero = 0 * x, identity = diag(n), ones = 0 * x + 1,
      low_rank = tcrossprod(x[, seq_len(min(n, 2L))]), huge = 1e300 * (x + t(x)),
      tiny = 1e-300 * (x + t(x)), kernel = exp(-as.matrix(stats::dist(x[, 1L]))^2),
      graded = crossprod(x * rep(10^-seq(0, 150, length.out = n), each = n)),
      path = 1 * (abs(row(x) - col(x)) == 1L)
    )
    for (a in cases) {
      found <- cpp_symmetric_eigen(replace(a, upper.tri(a), NaN), runtime())
      size <- max(abs(a), 1e-305)
      expected <- rev(eigen(a / size, symmetric = TRUE, only.values = TRUE)$values)
      rebuilt <- found$vectors %*% (found$values / size * t(found$vectors))
      expect_lt(max(abs(found$values / size - expected)), 1e-13 * n)
      expect_lt(max(abs(rebuilt - a / size)), 1e-13 * n)
      expect_lt(max(abs(crossprod(found$vectors) - diag(n))), 1e-13 * n)
    }
  }
})

test_that("the number of threads changes no bit of an eigensystem", {
  a <- withr::with_seed(1L, crossprod(matrix(stats::rnorm(4e4), 200L)))
  on <- function(threads) {
    withr::with_options(list(multinst.threads = threads), cpp_symmetric_eigen(a, runtime()))
  }
  expect_identical(on(8L), on(1L))
})
