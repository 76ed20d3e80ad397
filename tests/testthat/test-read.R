test_that("every layout of Musk1 reads as the same bags without arguments", {
  skip_without_package("R.matlab")
  raw <- c(
    "uci/clean1.data.gz", "c45/musk1.data.gz", "arff/musk1_flat.arff.gz", "mill/example.data.gz",
    "mill/sparse_example.data.gz", "csv/musk1.csv.gz", "mat/musk1.mat"
  )
  scaled <- c("svm/musk1norm.svm.gz", "mat/musk1norm_matlab.mat", "mat/musk1+.mat")
  expected <- do.call(rbind, musk1$bag)
  for (file in c(raw, scaled)) {
    data <- suppressMessages(read_bags(sample_file("formats", file)))
    expect_equal(data_shape(data), c(92, 47, 476, 166), info = file)
    expect_identical(data$label == "1", musk1$label == "1", info = file)
    values <- do.call(rbind, data$bag)
    if (file %in% raw) expect_identical(values, expected, info = file)
    expect_gt(min(diag(cor(values, expected))), 0.9999)
  }
})

test_that("the other published files read to their shapes", {
  trains <- c(
    "c45/eastWest.data", "c45/eastWest.names", "keel/eastWest.dat",
    "arff/eastWest_trailing_commas.arff", "arff/westEast_bag_weights.arff"
  )
  for (file in trains) {
    data <- read_bags(sample_file("formats", file))
    expect_equal(data_shape(data), c(20, 10, 213, 24), info = file)
  }
  expect_equal(data$weight, bag_sizes(data$bag))
  atoms <- read_bags(sample_file("formats", "keel/mutagenesis-atoms.dat.gz"))
  expect_equal(data_shape(atoms), c(188, 125, 1618, 10))
})

test_that("a missing, empty or cut-off file is an error that names it", {
  expect_error(read_bags("no-such.arff"), "no-such.arff", class = "multinst_error_file")
  expect_error(read_text(raw()), "is empty")
  for (extension in c(".csv.gz", ".arff.gz")) {
    file <- withr::local_tempfile(fileext = extension)
    write_bags(musk1[1:9, ], file)
    bytes <- readBin(file, "raw", file.size(file))
    expect_error(read_text(head(bytes, -900L), extension = extension), "cut off|incomplete")
  }
  expect_error(read_bags(file, lable = 1), "'lable'")
})

test_that("a table too large for the memory limit is refused with its size", {
  refuses <- function(code, size) expect_error(code, size, class = "multinst_error_memory")
  refuses(read_text("0:0:1 1000000000:1", extension = ".svm"), "500 GB.*multinst.max_memory")
  withr::local_options(multinst.max_memory = 1e6)
  wide <- c(sprintf("@attribute a%d real", 1:500), "@data", rep("{}", 500L))
  refuses(read_text(wide, extension = ".arff"), "2 MB")
  file <- withr::local_tempfile(fileext = ".csv.gz")
  connection <- gzfile(file, "wb")
  writeLines(rep(strrep("1,", 500L), 5000L), connection)
  close(connection)
  refuses(read_bags(file), "Unpacking")
})

test_that("damaged files give bags or one of our errors", {
  arff <- withr::local_tempfile(fileext = ".arff")
  write_bags(awkward_bags(), arff)
  csv <- withr::local_tempfile(fileext = ".csv")
  write_bags(awkward_bags(), csv)
  samples <- list(
    .arff = readLines(arff), .csv = readLines(csv),
    .arff = c(
      "@attribute id {a,b}", "@attribute bag relational", "@attribute x real [0, 9]",
      "@attribute y {u,v}", "@end bag", "@attribute c {0,1}", "@data", "a,'{0 2}\\n{1 v},{2}',1",
      "{0 b,1 '1,u'},{3}"
    ),
    .svm = c("# note", "0:0:1 1:0.5 3:2", "1:0:-1 2:1e3", "2:1:-1 1:4"),
    .svm = c("i1,b1,1,0.5,2", "i2,b1,1,3,4", "i3,b2,0,5,6")
  )
  for (i in seq_along(samples)) {
    expect_survives_damage(samples[[i]], function(x) read_text(x, extension = names(samples)[i]))
  }
})
