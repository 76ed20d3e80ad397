skip_if_not_installed("Matrix")

test_that("one matrix is split by id, in order of first appearance, whatever its class", {
  x <- cbind(a = c(1, 0, 0, 4), b = c(0, 0, NA, 2))
  id <- c("q", "p", "q", "r")
  expected <- list(q = x[c(1, 3), ], p = x[2, , drop = FALSE], r = x[4, , drop = FALSE])
  sparse <- as_matrix_package(x)
  forms <- lapply(c("RsparseMatrix", "TsparseMatrix"), methods::as, object = sparse)
  for (each in c(list(x, sparse), forms)) {
    expect_identical(lapply(bags(each, id), identity), expected)
  }
  expect_identical(bags(Matrix::Diagonal(2), 1:2)[[2L]], cbind(f1 = 0, f2 = 1))
  symmetric <- Matrix::Matrix(matrix(c(0, 3, 3, 0), 2L) > 0, sparse = TRUE)
  expect_identical(bags(list(symmetric))[[1L]], cbind(f1 = c(0, 1), f2 = c(1, 0)))
})

test_that("bad sparse bags are refused by name", {
  x <- as_matrix_package(cbind(a = c(1, 0), b = c(0, Inf)))
  expect_error(bags(x, c("p", "q")), "Bag 'q' has an infinite value in the feature 'b'")
  expect_error(bags(list(p = x)), "Bag 'p' has an infinite value in the feature 'b'")
  expect_error(bags(x, 1:3), "`id` has 3 values, but `x` has 2 rows")
  expect_error(bags(x, c(1, NA)), "Row 2 has no id")
  expect_error(bags(list(x), 1:2), "a numeric matrix, dense or sparse")
  first <- x[1L, , drop = FALSE]
  expect_error(bags(list(p = first, q = x[0L, ])), "Bag 'q' is empty")
  expect_error(bags(list(p = first, q = first[, 1L, drop = FALSE])), "Bag 'q' lacks .*'b'")
  expect_error(bags(list(first, data.frame(a = "u", b = 1))), "has factor features")
})

test_that("a frame of sparse bags behaves as the dense one does", {
  data <- both_storages()
  plain <- function(frame) lapply(frame$bag, identity)
  expect_identical(plain(data$sparse[c(3, 1, 3), ]), plain(data$dense[c(3, 1, 3), ]))
  expect_identical(plain(rbind(data$sparse[1:5, ], data$dense[-(1:5), ])), plain(data$dense))
  expect_identical(do.call(rbind, data$sparse$bag), do.call(rbind, data$dense$bag))
  expect_identical(capture.output(data$sparse), capture.output(data$dense))
  expect_identical(unnest_bags(data$sparse), unnest_bags(data$dense))
  files <- lapply(data, function(frame) {
    file <- withr::local_tempfile(fileext = ".csv")
    write_bags(frame, file)
    readLines(file)
  })
  expect_identical(files$sparse, files$dense)
})

test_that("sparse bags are matched by name, and share their names when saved", {
  data <- both_storages()
  mixed <- data$sparse
  for (i in c(2L, 7L)) mixed$bag[[i]] <- as_matrix_package(mixed$bag[[i]][, 150:1, drop = FALSE])
  rows <- c(9L, 2L, 1L, 7L, 3L)
  expect_equal(bag_dist(mixed[rows, ]), bag_dist(data$dense[rows, ]))
  wide <- Matrix::sparseMatrix(1:200, 1:200, x = 1, dims = c(200, 1e4))
  colnames(wide) <- paste0("word", 1:1e4)
  expect_lt(length(serialize(bags(wide, 1:200), NULL)), 3e5)
})
