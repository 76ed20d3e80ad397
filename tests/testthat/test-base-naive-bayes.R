plain_naive_bayes <- function(rows, new_x) {
  scores <- vapply(levels(rows$label), function(class) {
    w <- rows$weights * (rows$label == class)
    terms <- vapply(seq_len(ncol(rows$x)), function(j) {
      step <- diff(range(rows$x[, j])) / (length(unique(rows$x[, j])) - 1)
      x <- round(rows$x[, j] / step)
      mean <- stats::weighted.mean(x, w)
      sd <- max(sqrt(stats::weighted.mean((x - mean)^2, w)), 1 / 6)
      below <- -abs(round(new_x[, j] / step) - mean)
      log(pmax(stats::pnorm(below + 0.5, 0, sd) - stats::pnorm(below - 0.5, 0, sd), 1e-75))
    }, new_x[, 1L])
    rowSums(terms) + log(sum(w) + 1)
  }, new_x[, 1L])
  unname(exp(scores) / rowSums(exp(scores)))
}

test_that("naive Bayes equals plain R on fine, coarse and 0/1 columns", {
  for (classes in 2:3) {
    rows <- overlapping_rows(400L, classes = classes)
    rows$x <- cbind(rows$x, round(rows$x[, 1L]), rows$label == "a" & rows$x[, 1L] > 3)
    expect_equal(row_probabilities(base_naive_bayes(), rows), plain_naive_bayes(rows, rows$x))
  }
})

test_that("values far above the mean count as much as those far below", {
  rows <- overlapping_rows()
  rows$x <- rows$x[, 1L, drop = FALSE]
  far <- matrix(c(-11, 13))
  margins <- function(sign) {
    model <- fit_rows(base_naive_bayes(), replace(rows, "x", list(sign * rows$x)))
    predict_base(model, sign * far)$margin
  }
  expect_equal(margins(-1), margins(1))
  expect_equal(margins(1), apply(log(plain_naive_bayes(rows, far)), 1L, diff))
})

test_that("weightless rows, constant columns and absent classes have no effect", {
  expect_ignores_weightless_rows(base_naive_bayes())
  rows <- overlapping_rows()
  padded <- list(
    x = cbind(rows$x, 2), label = factor(rows$label, c("a", "b", "none")), weights = rows$weights
  )
  expect_identical(used_columns(fit_rows(base_naive_bayes(), padded), 6L), 1:5)
  expect_equal(
    row_probabilities(base_naive_bayes(), padded),
    cbind(row_probabilities(base_naive_bayes(), rows), 0)
  )
})

test_that("columns that share memory count once each", {
  rows <- overlapping_rows()
  columns <- c(2L, 1L, 2L)
  expect_identical(
    row_probabilities(base_naive_bayes(), replace(rows, "x", list(new_table(rows$x, columns)))),
    row_probabilities(base_naive_bayes(), replace(rows, "x", list(rows$x[, columns])))
  )
})

test_that("naive Bayes equals WEKA's", {
  skip_without_weka()
  rows <- overlapping_rows(90L, classes = 3L)
  expect_weka_probabilities(base_naive_bayes(), "@bayes.NaiveBayes", rows, 1e-8)
})
