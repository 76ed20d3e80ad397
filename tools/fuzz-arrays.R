# (ulimit -v 2000000; Rscript tools/fuzz-arrays.R [ROUNDS [SEED]])
#
# Reads damaged copies of the array fixtures with the installed package, ROUNDS of each. It fails
# unless every copy is read, or refused with an error that names it. Files that go to the HDF5
# library are left out, because its parser is not ours.
args <- replace(c(1000L, 1L), seq_along(commandArgs(TRUE)), as.integer(commandArgs(TRUE)))
helpers <- new.env(parent = asNamespace("multinst"))
sys.source("tests/testthat/helper-arrays.R", helpers)
options(multinst.max_memory = 2e8)
set.seed(args[2L])

files <- list.files("tests/testthat/fixtures/arrays/good", full.names = TRUE)
files <- rep(files[!startsWith(basename(files), "library-")], args[1L])
results <- vapply(files, helpers$read_damaged, "", tempdir())
print(table(tools::file_ext(files), results))
expected <- c("read", "multinst_error_file", "multinst_error_memory")
quit(status = as.integer(!all(results %in% expected)))
