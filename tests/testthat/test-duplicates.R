test_that("each row is matched with the first that has the same values", {
  withr::local_seed(1)
  for (rows in c(1L, 2L, 50L, 3000L)) {
    for (columns in c(1L, 3L, 7L)) {
      x <- matrix(sample(c(-1, 0, 1, 2, 1 + 2^-52), rows * columns, TRUE), rows)
      text <- apply(matrix(sprintf("%a", x), rows), 1L, toString)
      expect_identical(cpp_first_equal_rows(x, runtime()), match(text, text))
    }
  }
})

test_that("0 and -0 are the same value", {
  x <- cbind(c(0, -0, 1, -0), c(-0, 0, 0, -0))
  expect_identical(cpp_first_equal_rows(x, runtime()), c(1L, 1L, 3L, 1L))
})
