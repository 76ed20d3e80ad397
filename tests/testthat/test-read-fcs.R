read_events <- function(bytes, ...) read_text(bytes, ..., extension = ".fcs")$bag[[1L]]

test_that("a file written by FlowIO is one bag, with its time set aside", {
  file <- test_path("fixtures", "flowio.fcs")
  data <- read_bags(file)
  expect_identical(data$id, "flowio")
  expect_identical(data$bag[[1L]], structure(
    cbind(`FSC-A` = c(1.5, 1000), `CD4/CD8` = c(-2, 4)),
    annotations = data.frame(Time = c(0.25, 0.5))
  ))
  chosen <- read_bags(file, features = c("Time", "FL1-A"))$bag[[1L]]
  expect_identical(chosen, cbind(Time = c(0.25, 0.5), `CD4/CD8` = c(-2, 4)))
  expect_error(read_bags(file, features = "CD3"), "flowio.fcs.*no column 'CD3'")
})

test_that("every type and byte order gives the numbers that writeBin() wrote", {
  withr::local_seed(1)
  x <- matrix(sample(0:127, 80000L, TRUE) + 0, ncol = 2L, dimnames = list(NULL, c("A", "B")))
  for (endian in c("big", "little")) {
    for (type in list(list("F", 4L), list("D", 8L), list("I", 1L), list("I", 2L), list("I", 4L))) {
      values <- if (type[[1L]] == "I") as.integer(t(x)) else as.double(t(x))
      bytes <- fcs_bytes(
        writeBin(values, raw(), size = type[[2L]], endian = endian),
        `$TOT` = nrow(x), `$DATATYPE` = type[[1L]], `$P1B` = 8L * type[[2L]],
        `$P2B` = 8L * type[[2L]], `$BYTEORD` = if (endian == "big") "4,3,2,1" else "1,2,3,4"
      )
      expect_identical(read_events(bytes), x)
    }
  }
})

test_that("integers of mixed widths are masked, and logarithmic ones made linear", {
  bytes <- fcs_bytes(
    as.raw(c(0xfc, 0x05, 0, 2, 0, 0x03, 0xff, 0, 0, 0)),
    `$DATATYPE` = "I", `$P1B` = 16, `$P2B` = 24, `$P2E` = "4,0"
  )
  expect_equal(read_events(bytes), cbind(A = c(5, 1023), B = c(100, 1)))
})

test_that("the quirks of instruments are accepted", {
  expected <- cbind(A = c(1, 3), B = c(2, 4))
  packed <- withr::local_tempfile(fileext = ".fcs.gz")
  write_bytes(fcs_bytes(), packed, gzfile)
  expect_identical(read_bags(packed)$bag[[1L]], expected)
  expect_identical(read_events(fcs_bytes(offsets_in_header = FALSE)), expected)
  expect_identical(read_events(fcs_bytes(`$TOT` = NULL, `$BEGINDATA` = NULL)), expected)
  expect_identical(read_events(fcs_bytes(`$ENDDATA` = 1014, offsets_in_header = FALSE)), expected)
  expect_identical(read_events(fcs_bytes(`$P1S` = "x", `$P2S` = "x")), expected)
  names <- colnames(read_events(fcs_bytes(`$P1S` = "", `$p2s` = "IFN\xb5")))
  expect_identical(names, c("A", "IFN\u00b5"))
})

test_that("a bad file is named with its fault", {
  fails <- function(bytes, cause) {
    expect_error(read_events(bytes), paste0("[.]fcs'.*", cause), class = "multinst_error_file")
  }
  fails(charToRaw("a,b\n1,2\n"), "not an FCS file")
  for (size in c(30L, 100L, 1015L)) fails(fcs_bytes()[seq_len(size)], "cut off")
  fails(fcs_bytes(`$TOT` = 0), "no events")
  fails(fcs_bytes(`$TOT` = 1e14), "does not hold")
  fails(fcs_bytes(`$PAR` = 1e9), "lacks the keyword [$]P3B")
  fails(fcs_bytes(`$DATATYPE` = "A"), "type 'A'")
  fails(fcs_bytes(`$BYTEORD` = "3,4,1,2"), "byte order")
  fails(fcs_bytes(`$BEGINDATA` = 996), "disagree")
  fails(fcs_bytes(`$MODE` = "C"), "histograms")
  fails(fcs_bytes(writeBin(c(1, Inf, 3, 4), raw(), size = 4L, endian = "big")), "infinite.*'B'")
})

test_that("a folder's files are matched by channel, and find the table among them", {
  folder <- withr::local_tempdir()
  writeBin(fcs_bytes(), file.path(folder, "a.fcs"))
  writeBin(fcs_bytes(`$P1N` = "B", `$P2N` = "A"), file.path(folder, "b.FCS"))
  writeLines(c("file,ill", "b.fcs,yes", "a.fcs,no"), file.path(folder, "info.csv"))
  expect_message(data <- read_bags(folder, label = "ill"), "'info.csv' as the table")
  expect_identical(data$label, factor(c("no", "yes")))
  expect_identical(data$bag[[2L]], cbind(A = c(2, 4), B = c(1, 3)))
  expect_message(read_bags(folder), "Not read as bags: 'info.csv'")
  writeBin(fcs_bytes(`$P2N` = "C"), file.path(folder, "c.fcs"))
  expect_error(suppressMessages(read_bags(folder)), "c.fcs' lacks 'B'")
})

test_that("damaged files are read or refused", {
  for (bytes in list(fcs_bytes(), fcs_bytes(`$DATATYPE` = "I", `$P1E` = "4,1", `$TOT` = NULL))) {
    expect_survives_damage(bytes, function(bytes) read_text(bytes, extension = ".fcs"))
  }
})

test_that("CytoDx's samples are read", {
  data <- suppressMessages(read_bags(sample_file("formats", "fcs"), "fcsName", "Label"))
  expect_identical(data_shape(data)[-2L], c(20L, 10000L, 7L))
  expect_identical(levels(data$label), c("aml", "normal"))
})
