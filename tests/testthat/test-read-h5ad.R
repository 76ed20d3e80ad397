skip_if_not_installed("hdf5r")

# What data-raw/h5ad.py wrote.
genes <- cbind(
  CD4 = c(1, 0, 0, 4, 0, 7), CD8 = c(0, 0, 3.5, 0, 6, 8), CD19 = c(2, 0, 0, -5, 0, 0.25)
)
genes <- genes[c(1L, 3L, 6L, 2L, 5L, 4L), ]
h5ad_file <- function(name = "dense") test_path("fixtures", "h5ad", paste0(name, ".h5ad"))
read_values <- function(..., file = h5ad_file()) {
  do.call(rbind, lapply(read_bags(file, "donor", ...)$bag, identity))
}

# A copy of the dense file after change(root).
local_changed_h5ad <- function(change, env = parent.frame()) {
  file <- withr::local_tempfile(fileext = ".h5ad", .local_envir = env)
  file.copy(h5ad_file(), file, copy.mode = FALSE)
  root <- hdf5r::H5File$new(file, "r+")
  change(root)
  root$close_all()
  file
}

test_that("obs gives ids, ordered labels, bag-level columns and annotations", {
  data <- read_bags(h5ad_file(), "donor", "grade")
  expect_identical(as.list(data[-2L]), list(
    id = c("b", "007", "\u00e9"), label = ordered(c("low", "high", "mid"), c("low", "mid", "high")),
    age = c(50L, NA, 70L), smoker = c(TRUE, FALSE, TRUE)
  ))
  expect_identical(attr(data$bag[[1L]], "annotations"), data.frame(
    cell = c("c1", "c3", "c6"), type = factor(c("T", NA, "B")),
    barcode = paste0("11529215046068469", c(76, 78, 81))
  ))
  expect_named(read_bags(h5ad_file(), "donor", annotations = 3:4), c("id", "bag", "smoker"))
})

test_that("every layout gives the same numbers, and sparse ones stay sparse", {
  for (layer in c("X", "csc", "layers/unsorted", "half")) {
    expect_identical(read_values(layer = layer), genes)
    expect_identical(read_values(layer = layer, features = c("CD19", "CD4")), genes[, c(3L, 1L)])
  }
  expect_identical(read_values(layer = "counts"), ceiling(abs(genes)))
  expect_equal(read_values(layer = "gaps"), replace(genes, genes == 6, NA))
  expect_identical(read_values(layer = "X_pca"), cbind(f1 = genes[, 1L], f2 = genes[, 2L]) / 4)
  expect_identical(read_values(layer = "one"), cbind(f1 = genes[, 1L]))
  expect_identical(read_values(layer = "table"), cbind(u = genes[, 1L], v = genes[, 3L]))
  expect_identical(read_values(file = h5ad_file("csr")), genes[, 1:2])
  expect_identical(read_values(file = h5ad_file("csr"), layer = "raw/X"), genes)
  expect_true(is_sparse_bag(unclass(read_bags(h5ad_file("csr"), "donor")$bag)[[1L]]))
})

test_that("a folder has a sample in each file", {
  folder <- withr::local_tempdir()
  file.copy(h5ad_file("csr"), file.path(folder, c("a.h5ad", "b.h5ad")))
  data <- read_bags(folder, labels = data.frame(id = c("b", "a"), y = 0:1), layer = "raw/X")
  expect_identical(data$label, factor(1:0))
  expect_identical(data$bag[[2L]][c(1L, 3L, 6L, 2L, 5L, 4L), ], genes)
  expect_error(read_bags(folder, label = "grade"), "a.h5ad.*two values of 'grade'")
})

test_that("a bad file or choice is named with its cause", {
  fails <- function(file, cause, ..., id = "donor") {
    expect_error(read_bags(file, id, ...), paste0("h5ad'.*", cause), class = "multinst_error_file")
  }
  fails(h5ad_file(), "'007' has an infinite value in the feature 'CD8'", layer = "infinite")
  fails(h5ad_file(), "no matrix 'umap'. Choose 'X', 'obsm/X_pca'", layer = "umap")
  fails(h5ad_file(), "no column 'patient'.*'donor'", id = "patient")
  fails(h5ad_file(), "two values of 'type'", label = "type")
  fails(local_text_file(readBin(h5ad_file(), "raw", 3e4), ".h5ad"), "cut off")
  fails(local_text_file("a,b", ".h5ad"), "not an HDF5 file")
  fails(local_changed_h5ad(function(root) root$link_delete("obs")), "not AnnData. It holds 'X'")
  broken <- local_changed_h5ad(function(root) {
    indices <- root[["layers/csc/indices"]]
    indices[2L] <- 6L
  })
  fails(broken, "sparse matrix is damaged", layer = "csc")
  expect_error(read_bags(h5ad_file(), "donor", features = "X_pca"), "layer = \"X_pca\"")
  withr::local_options(multinst.max_memory = 200)
  expect_error(read_bags(h5ad_file(), "donor"), class = "multinst_error_memory")
})

test_that("entries in any order add up as in Matrix", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  for (count in c(0L, 3L, 10L, 60L)) {
    rows <- sort(sample.int(5L, count, TRUE))
    columns <- sample.int(7L, count, TRUE)
    values <- stats::rnorm(count)
    x <- compressed_rows(c(0L, cumsum(tabulate(rows, 5L))), columns - 1L, values, c(5, 7))
    expected <- Matrix::sparseMatrix(rows, columns, x = values, dims = c(5L, 7L))
    expect_equal(as_dense(x), as.matrix(expected), ignore_attr = "dimnames")
  }
})

test_that("PILOT's kidney biopsies are read", {
  data <- read_bags(sample_file("ordinal", "Kidney_IgAN_G.h5ad"), "sampleID", "status")
  expect_identical(data_shape(data)[-2L], c(634L, 24227L, 14L))
})
