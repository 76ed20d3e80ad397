# Made tests/testthat/fixtures/benchmark-1-all with multinst 0.2.0: a folder with a cell for every
# bag learner at its defaults, and the table of folds that it gives. Do not run it again.
library(multinst)
stopifnot(packageVersion("multinst") == "0.2.0")
source("tests/testthat/helper-benchmark.R")

folder <- "tests/testthat/fixtures/benchmark-1-all"
stopifnot(!dir.exists(folder))
runs <- as.data.frame(defaults_benchmark(folder))
stopifnot(is.na(runs$error))
columns <- c("learner", "fold", "accuracy", "log_loss", "elapsed")
write.csv(runs[columns], paste0(folder, ".csv"), row.names = FALSE)
