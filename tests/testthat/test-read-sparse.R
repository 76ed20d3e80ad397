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

test_that("wide text stays sparse, and files of different widths go together", {
  lines <- function(last) sprintf("i%d:%d:%d %d:2 %d:1", 1:24, 1:12, 1:12 %% 2, 1:12 %% 2 + 1, last)
  data <- read_text(lines(1000 + 1:24), extension = ".svm")
  expect_lt(object.size(data), 8 * 24 * 1024 / 4)
  dense <- read_text(
    lines(1000 + 1:24), extension = ".svm", features = paste0("f", 1:1024), annotations = "instance"
  )
  expect_identical(lapply(data$bag, identity), as.list(dense$bag))
  expect_identical(data[c("id", "label")], dense[c("id", "label")])
  fit <- fit_bags(label ~ bag, data, mi_simple(base_logistic()))
  for (last in c(20, 5000)) {
    other <- read_text(lines(last), extension = ".svm")
    expect_equal(unname(bag_dist(data, other)), unname(t(bag_dist(other, data))))
    expect_identical(predict(fit, other)$.pred_class, other$label)
    expect_identical(ncol(unnest_bags(rbind(data, other))), as.integer(max(1024, last) + 3))
  }
})
