# Made tests/testthat/fixtures/benchmark-1, a folder in format 1 that every later version must open,
# and the table of folds that it gives. Do not run it again: a new format gets a new folder.
library(multinst)
source("tests/testthat/helper-benchmark.R")

folder <- "tests/testthat/fixtures/benchmark-1"
stopifnot(!dir.exists(folder))
runs <- fixture_benchmark(folder)
columns <- c("data_set", "learner", "fold", "accuracy", "log_loss", "elapsed")
write.csv(as.data.frame(runs)[columns], paste0(folder, ".csv"), row.names = FALSE)
