local_rds <- function(x, env = parent.frame()) {
  file <- withr::local_tempfile(fileext = ".rds", .local_envir = env)
  saveRDS(x, file)
  file
}

test_that("a parquet file written by pyarrow is read, with its list column as features", {
  skip_if_not_installed("nanoparquet")
  data <- suppressMessages(read_bags(test_path("fixtures", "pyarrow.parquet"), "slide"))
  expect_identical(data$id, c("007", "7"))
  expect_identical(as.character(data$label), c("yes", "no"))
  expect_identical(
    do.call(rbind, data$bag), cbind(area = c(1.5, 3, NA), e1 = c(1, 5, 3), e2 = c(2, 6, 4))
  )
})

test_that("an .rds file may hold a data set, its table or its bags", {
  data <- awkward_bags()
  expect_identical(read_bags(local_rds(data)), data)
  expect_identical(read_bags(local_rds(unnest_bags(data))), data)
  expect_identical(read_bags(local_rds(stats::setNames(data$bag, data$id))), data[1:2])
  expect_named(read_bags(local_rds(data), label = FALSE), c("id", "bag", "patient", "weight"))
  expect_identical(read_bags(local_rds(data), label = "patient")$label, as_label(data$patient))
  plain <- read_bags(local_rds(cbind(c(5, 5, 6), c(0, 0, 1), 1:3 / 2)), 1, 2)
  expect_identical(plain$bag[[1L]], cbind(f3 = c(0.5, 1)))
})

test_that("a folder of tables equals the one table", {
  skip_if_not_installed("nanoparquet")
  data <- musk1[order(musk1$id, method = "radix")[c(1:2, 90:91)], ]
  row.names(data) <- NULL
  data$bag <- bags(lapply(data$bag, function(x) x[, 1:3]))
  table <- unnest_bags(data)
  for (writer in list(list(".rds", saveRDS), list(".parquet", nanoparquet::write_parquet))) {
    folder <- withr::local_tempdir()
    for (id in data$id) {
      writer[[2L]](table[table$id == id, -1L], file.path(folder, paste0(id, writer[[1L]])))
    }
    expect_identical(read_bags(folder), data)
    writer[[2L]](table[table$id == id, -(1:2)], file.path(folder, paste0("odd", writer[[1L]])))
    expect_identical(read_bags(folder, pattern = "odd")$bag, data$bag[4L])
    writer[[2L]](table[1L, -c(1L, 3L)], file.path(folder, paste0("odd", writer[[1L]])))
    expect_error(read_bags(folder), "odd[.].*differs", class = "multinst_error_file")
    whole <- withr::local_tempfile(fileext = writer[[1L]])
    writer[[2L]](table, whole)
    expect_identical(read_bags(whole), data)
    expect_identical(read_bags(whole, labels = local_rds(data[4:1, -2L])), data)
  }
})

test_that("a folder of matrices may be dense or sparse", {
  skip_if_not_installed("Matrix")
  x <- cbind(a = c(0, 1), b = c(2, 0), row = c(7, 8))
  for (convert in list(identity, function(x) Matrix::Matrix(x, sparse = TRUE))) {
    folder <- withr::local_tempdir()
    saveRDS(convert(x), file.path(folder, "p.rds"))
    saveRDS(convert(x[, 3:1]), file.path(folder, "q.rds"))
    data <- read_bags(folder, annotations = "row")
    expect_identical(data$bag[[1L]], structure(x[, 1:2], annotations = data.frame(row = c(7, 8))))
    expect_identical(data$bag[[2L]][, c("a", "b")], x[, 1:2])
    saveRDS(convert(x[, -1L]), file.path(folder, "r.rds"))
    expect_error(read_bags(folder), "r.rds' lacks", class = "multinst_error_file")
  }
})

test_that("a bad file is named with its cause", {
  skip_if_not_installed("nanoparquet")
  fails <- function(file, cause) {
    expect_error(read_bags(file), paste0(basename(file), ".*", cause),
                 class = "multinst_error_file")
  }
  fails(local_rds(sum), "a function, not a table")
  fails(local_rds(data.frame(id = 1, x = 1)[0L, ]), "no rows")
  fails(local_rds(data.frame(id = 1, x = Inf)), "infinite")
  fails(local_rds(data.frame(id = 2^53, x = 1)), "too long to be exact")
  fails(local_rds(list(a = diag(2), b = "x")), "'b' must be a numeric matrix")
  fails(local_text_file(readBin(local_rds(musk1), "raw", 5000L), ".rds"), "cut off")
  fails(local_text_file("a,b", ".rds"), "not an .rds file")
  saved <- withr::local_tempfile(fileext = ".rds")
  save(fails, file = saved)
  fails(saved, "load")
  start <- readBin(test_path("fixtures", "pyarrow.parquet"), "raw", 900L)
  fails(local_text_file(start, ".parquet"), "cut off")
})
