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

# R.matlab cannot write cell arrays. `variables` are numeric matrices, or lists of them.
local_mat_file <- function(variables, env = parent.frame()) {
  bytes <- function(x) writeBin(x, raw(), endian = "little")
  element <- function(type, data) c(bytes(c(type, length(data))), data, raw(-length(data) %% 8L))
  array <- function(x, name = "") {
    element(14L, c(
      element(6L, bytes(c(if (is.list(x)) 1L else 6L, 0L))),
      element(5L, bytes(if (is.matrix(x)) dim(x) else c(1L, length(x)))),
      element(1L, charToRaw(name)),
      if (is.list(x)) unlist(lapply(x, array)) else element(9L, bytes(as.double(x)))
    ))
  }
  header <- c(charToRaw(formatC("MATLAB 5.0", width = -124L)), as.raw(0:1), charToRaw("IM"))
  body <- unlist(Map(array, variables, names(variables)), use.names = FALSE)
  file <- withr::local_tempfile(fileext = ".mat", .local_envir = env)
  writeBin(c(header, body), file)
  file
}

test_that("a cell array of bags takes its labels from a vector beside it", {
  skip_without_package("R.matlab")
  cells <- list(cbind(1:2, c(0.5, 3)), cbind(7, 8), cbind(4:6, 9))
  for (n in 2:3) {
    y <- c(1, -1, 1)[1:n]
    expected <- data.frame(id = as.character(1:n), bag = bags(cells[1:n]), label = factor(y))
    expect_identical(read_bags(local_mat_file(list(x = cells[1:n], y = y))), expected)
  }
  file <- local_mat_file(list(x = matrix(cells), fold = 1:3, y = matrix(y)))
  expect_error(read_bags(file), "`label` .* 'fold' and 'y'")
  expect_identical(read_bags(file, label = "y"), expected)
  expect_identical(read_bags(local_mat_file(list(x = cells, y = as.list(y)))), expected)
  expect_error(read_bags(local_mat_file(list(x = cells, y = 1:4))), "variables are 'x' and 'y'")
  bytes <- readBin(file, "raw", file.size(file))
  for (lost in c(1L, 8L, 30L)) {
    expect_error(read_text(head(bytes, -lost), label = "y", extension = ".mat"), "cut off")
  }
})

test_that("a single matrix is a table without a header", {
  skip_without_package("R.matlab")
  file <- local_mat_file(list(x = cbind(c(5, 5, 9, 2), 1:4, 0.5, c(1.5, 1.5, 2.5, 0))))
  data <- read_bags(file, id = 1, label = 4)
  expect_identical(data$id, c("5", "9", "2"))
  expect_identical(data$label, c(1.5, 2.5, 0))
  expect_identical(data$bag[[1L]], cbind(f1 = c(1, 2), f2 = 0.5))
})
