test_that("text, logical and two-valued labels become factors in a fixed order", {
  expect_identical(levels(as_label(c("b", "a", "B"))), c("B", "a", "b"))
  expect_identical(levels(as_label(c("10", "9", "2"))), c("2", "9", "10"))
  expect_identical(as_label(c(TRUE, NA)), factor(c(TRUE, NA), c(FALSE, TRUE)))
  expect_identical(as_label(c(1e5, -1, NA)), factor(c("100000", "-1", NA), c("-1", "100000")))
})

test_that("other numbers mean regression, with a message if they may be classes", {
  expect_identical(expect_silent(as_label(c(0.5, 1, 2))), c(0.5, 1, 2))
  expect_message(as_label(rep(1:3, 4L)), "factor\\(label\\)", class = "multinst_message_label")
  expect_error(as_label(c(1, 2, Inf)), "bag 3 is infinite")
  expect_error(as_label(list(1)), "Labels must be")
})
