# read_bags() against WEKA's ArffLoader, both after warm-up, on the same plain and gzipped files.
source("bench/harness.R")

settings <- bench_options(sets = c("musk2", "elephant", "thioredoxin"))

print(digits = 3, row.names = FALSE, do.call(rbind, lapply(settings$sets, function(set) {
  gzipped <- file.path(Sys.getenv("MULTINST_DATA"), paste0(set, ".arff.gz"))
  plain <- tempfile(fileext = ".arff")
  on.exit(unlink(plain))
  writeLines(readLines(gzipped, warn = FALSE), plain)
  times <- lapply(c(plain, gzipped), function(file) {
    weka <- weka_load(file)
    stopifnot(weka$rows == nrow(read_bags(file)))
    ours <- time_call(function() read_bags(file), at_least = 1)
    data.frame(
      ours = ours[["elapsed"]], weka = weka$elapsed, ratio = weka$elapsed / ours[["elapsed"]],
      cpu_ratio = weka$cpu / ours[["cpu"]]
    )
  })
  cbind(set = set, file = c("plain", "gzip"), do.call(rbind, times))
})))
