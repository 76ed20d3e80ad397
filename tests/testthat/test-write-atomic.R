# The value of code() in an R process that cannot make a file larger than a few kB, as on a full
# disk. The process is given its `argument`.
with_small_files <- function(code, argument) {
  testthat::skip_on_os("windows")
  files <- file.path(withr::local_tempdir(), c("job.rds", "result.rds", "job.R"))
  environment(code) <- globalenv()
  saveRDS(list(code, argument), files[1L])
  writeLines(c(
    paste0(".libPaths(", deparse1(.libPaths()), ")"),
    paste0("job <- readRDS(", deparse(files[1L]), ")"),
    "outcome <- function(code) tryCatch({ code; 'done' }, error = function(e) class(e)[1L])",
    paste0("saveRDS(job[[1L]](job[[2L]], outcome), ", deparse(files[2L]), ")")
  ), files[3L])
  rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
  system(paste("trap '' XFSZ; ulimit -f 4; R_TESTS=", rscript, shQuote(files[3L])))
  readRDS(files[2L])
}

test_that("a write that runs out of space is an error and leaves the old file", {
  folder <- withr::local_tempdir()
  names <- outer(c("a.csv", "a.arff"), c("", ".gz", ".bz2", ".xz"), paste0)
  files <- file.path(folder, names)
  for (file in files) writeLines("old", file)
  outcomes <- with_small_files(function(files, outcome) {
    # Little enough to wait in a buffer until the file is closed.
    vapply(files, function(file) outcome(multinst::write_bags(multinst::musk1[1:6, ], file)), "")
  }, files)
  expect_identical(unname(outcomes), rep("multinst_error_file", 8L))
  expect_identical(vapply(files, readLines, "", USE.NAMES = FALSE), rep("old", 8L))
  expect_setequal(dir(folder, all.files = TRUE, no.. = TRUE), names)
})

test_that("a benchmark whose cells cannot be stored stops, and leaves no broken cell", {
  folder <- withr::local_tempdir()
  outcome <- with_small_files(function(folder, outcome) {
    outcome(multinst::benchmark_learners(
      list(a = multinst::simulate_bags(600)), list(b = multinst::mi_simple()),
      multinst::resample_control("cv", 3L), folder, 1L
    ))
  }, folder)
  expect_identical(outcome, "multinst_error_file")
  expect_length(dir(folder, all.files = TRUE, no.. = TRUE), 0L)
})

test_that("a file whose working copy cannot be stored is not read in part", {
  rows <- c("id,label,x", sprintf("b%04d,%d,1.500000", rep(1:20, each = 50L), 1L))
  packed <- withr::local_tempfile(fileext = ".csv.gz")
  connection <- gzfile(packed, "w")
  writeLines(rows, connection)
  close(connection)
  files <- c(
    packed, local_text_file(rows, eol = "\r"), local_text_file(append(rows, "   ", 500L))
  )
  outcomes <- with_small_files(function(files, outcome) {
    vapply(files, function(file) {
      size <- NULL
      paste(outcome(size <- nrow(multinst::read_bags(file))), size)
    }, "")
  }, files)
  expect_identical(setdiff(outcomes, c("multinst_error_file ", "done 20")), character())
})

test_that("a file that is replaced keeps its permissions, and links lead to the new one", {
  skip_on_os("windows")
  withr::local_dir(withr::local_tempdir())
  dir.create("store")
  writeLines("old", "store/a.csv")
  Sys.chmod("store/a.csv", "600")
  file.symlink(c("a.csv", "store/link.csv"), c("store/link.csv", "link.csv"))
  write_bags(musk1[1:3, ], "link.csv")
  expect_identical(Sys.readlink("link.csv"), "store/link.csv")
  expect_identical(read_bags("store/a.csv")$bag, musk1$bag[1:3])
  expect_identical(format(file.mode("store/a.csv")), "600")

  file.symlink(c("store/new.csv", "loop.csv"), c("ahead.csv", "loop.csv"))
  write_bags(musk1[1:3, ], "ahead.csv")
  expect_true(file.exists("store/new.csv"))
  expect_error(write_bags(musk1, "loop.csv"), "loop", class = "multinst_error_file")
})
