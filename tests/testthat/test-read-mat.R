read_variables <- function(...) {
  file <- withr::local_tempfile(fileext = ".mat")
  R.matlab::writeMat(file, ..., fixNames = FALSE)
  read_bags(file)
}

test_that("a last column of labels is set aside, and no other", {
  skip_without_package("R.matlab")
  read_with <- function(last) {
    read_variables(
      features = cbind(1:6 / 2, last), labels = c(1, 1, 0, 0, 1, 1), bag_ids = rep(1:3, each = 2L)
    )
  }
  for (last in list(c(1, 1, 0, 0, 1, 1), c(0, 1, 0, 0, 1, 0), c(-1, 1, -1, -1, 1, 1))) {
    expect_message(data <- read_with(last), "not a feature")
    expect_identical(colnames(data$bag[[1L]]), "f1")
    expect_identical(unnest_bags(data)$instance_label, last)
  }
  expect_identical(colnames(read_with(c(0, 1, 1, 0, 1, 0))$bag[[1L]]), c("f1", "f2"))
})

test_that("a MATLAB file in no known layout is an error that lists its variables", {
  skip_without_package("R.matlab")
  expect_error(read_variables(x = diag(2)), "variables are 'x'", class = "multinst_error_file")
  expect_error(read_variables(features = diag(2), labels = 1:3, bag_ids = 1:3), "every instance")
})

test_that("a compressed MATLAB file is measured before it is unpacked", {
  skip_without_package("R.matlab")
  file <- withr::local_tempfile(fileext = ".mat")
  # R.matlab cannot compress, but it writes one variable just as version 7 holds it unpacked.
  variable <- function(...) {
    R.matlab::writeMat(file, ..., fixNames = FALSE)
    bytes <- readBin(file, "raw", file.size(file))
    packed <- memCompress(bytes[-(1:128)], "gzip")
    list(header = bytes[1:128], body = c(writeBin(c(15L, length(packed)), raw()), packed))
  }
  ids <- variable(bag_ids = rep(1:2, each = 50L))
  labels <- variable(labels = rep(0:1, each = 50L))
  features <- variable(features = matrix(1:2 / 4, 100L, 1000L))
  writeBin(c(ids$header, ids$body, labels$body, features$body), file)
  expect_identical(data_shape(read_bags(file)), c(2L, 1L, 100L, 1000L))

  withr::local_options(multinst.max_memory = 5e5)
  expect_lt(file.size(file), 1e4)
  expect_error(read_bags(file), "^Unpacking .* 80[0-9.]+ kB", class = "multinst_error_memory")
})
