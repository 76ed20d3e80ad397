test_that("omitted values are zero, and a bag's label is its instances' largest", {
  data <- read_text(c("a:7:-1 2:0.5", "b:7:1 1:2 3:4", "c:007:-1"), extension = ".svm")
  expect_identical(data$id, c("7", "007"))
  expect_identical(data$label, factor(c(1, -1)))
  expected <- cbind(f1 = c(0, 2, 0), f2 = c(0.5, 0, 0), f3 = c(0, 4, 0))
  expect_identical(do.call(rbind, data$bag), expected)
  expect_identical(attr(data$bag[[1L]], "annotations")$instance_label, c(-1, 1))
})

test_that("a fault in sparse text names its line", {
  fails <- function(line, message) {
    expect_error(read_text(c("a:1:1 1:2", line), extension = ".svm"), message)
  }
  fails("b:1:1 2:1 1:1", "Line 2 has '1:1', but indices")
  fails("b:1:1 0:1", "Line 2 has '0:1', but indices")
  fails("b:1:1 1:", "Line 2 has '1:'.*cut off")
  fails("b:1", "Line 2 does not start with")
})
