skip_if_not_installed("Matrix")

test_that("sparse text reads back as it was written, from either storage", {
  problem <- sparse_problem()
  problem$x <- unname(problem$x)
  problem$x[3L, ] <- 0
  problem$x[1L, 150L] <- -1 / 3
  withr::local_options(multinst.block_values = 500)
  for (data in both_storages(problem)) {
    file <- withr::local_tempfile(fileext = ".svm.gz")
    write_bags(data[-1L, ], file)
    expect_identical(ncol(read_bags(file)$bag[[1L]]), 150L)
    write_bags(data, file)
    back <- read_bags(file)
    expect_identical(back[c("id", "label")], data[c("id", "label")])
    expect_identical(unname(do.call(rbind, back$bag)), problem$x)
    lines <- readLines(file)
    write_bags(back, file)
    expect_identical(readLines(file), lines)
  }
})

test_that("what sparse text cannot hold is refused", {
  file <- withr::local_tempfile(fileext = ".svm")
  good <- data.frame(id = "a", bag = bags(list(matrix(1:2, 1L))), label = 1)
  refuses <- function(data, what) expect_error(write_bags(data, file), paste("cannot hold", what))
  refuses(both_storages()$sparse, "named features")
  refuses(transform(good, label = "x"), "labels")
  refuses(transform(good, id = "a b"), "names with")
  refuses(transform(good, age = 3), "columns other")
  good$bag[[1L]][1L, 1L] <- NA
  refuses(good, "missing values")
  attr(good$bag[[1L]], "annotations") <- data.frame(x = 1)
  refuses(good, "annotations")
  expect_false(file.exists(file))
})
