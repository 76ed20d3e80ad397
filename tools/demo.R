# The main job; see demo.sh.
library(multinst)

args <- commandArgs(trailingOnly = TRUE)
columns <- lapply(args[-1L], function(x) if (grepl("^[0-9]+$", x)) as.integer(x) else x)
data <- if (length(args) == 0L) multinst::musk1 else do.call(read_bags, c(args[1L], columns))
data <- data[!is.na(data$label), ]

base <- if (is.factor(data$label)) base_adaboost(base_stump(), rounds = 100) else base_ridge()
learners <- list(MILES = mi_miles(base), SimpleMI = mi_simple(base), MIWrapper = mi_wrapper(base))
control <- resample_control("repeatedcv", number = min(10L, nrow(data)), repeats = 10)

runtime <- multinst:::runtime()
cat(sep = "",
  "\n", basename(c(args, "musk1")[1L]), ": ", nrow(data), " bags, ",
  sum(vapply(data$bag, nrow, 1L)), " instances, ", ncol(data$bag[[1L]]), " features\n",
  "10 x ", min(10L, nrow(data)), " cross-validation over ", format(base), "\n",
  "Threads: ", runtime$threads, ". SIMD: ", runtime$simd, ". Mean (sd) over the folds:\n\n"
)
print(do.call(rbind, lapply(learners, function(learner) {
  set.seed(1L)
  start <- Sys.time()
  results <- resample_bags(label ~ bag, data, learner, control)$results
  seconds <- as.double(Sys.time() - start, units = "secs")
  results <- utils::head(results, 3L)
  cells <- stats::setNames(sprintf("%.3f (%.3f)", results$mean, results$sd), results$metric)
  data.frame(as.list(cells), seconds = round(seconds, 2L))
})))
