# The main job; see demo.sh.
library(multinst)

args <- commandArgs(trailingOnly = TRUE)
argument <- function(i) if (i <= length(args)) args[i]
column <- function(i) if (grepl("^[0-9]+$", args[i])) as.integer(args[i]) else argument(i)
data <- if (length(args) == 0L) {
  multinst::musk1
} else {
  read_bags(args[1L], column(2L), column(3L), labels = argument(4L), unmatched = "drop")
}
if (!"label" %in% names(data)) stop("The bags have no labels. Give ID and LABEL.", call. = FALSE)
data <- data[!is.na(data$label), ]
group <- argument(5L)
if (!all(group %in% names(data))) stop("There is no column '", group, "' for GROUP.", call. = FALSE)
instances <- sum(multinst:::bag_sizes(data$bag))
features <- ncol(data$bag[[1L]])

# Boosting on every instance, a hundred times over, suits data of the papers' size.
if (as.double(instances) * features <= 2e6) {
  base <- if (is.factor(data$label)) base_adaboost(base_stump(), rounds = 100) else base_ridge()
  learners <- list(MILES = mi_miles(base), SimpleMI = mi_simple(base), MIWrapper = mi_wrapper(base))
  folds <- repeats <- 10L
  over <- format(base)
} else {
  learners <- list(MILES = mi_miles(prototypes = 1000), SimpleMI = mi_simple(), Auto = mi_auto())
  folds <- 5L
  repeats <- 1L
  over <- "the default base learners"
}
folds <- min(folds, if (is.null(group)) nrow(data) else length(unique(data[[group]])))
control <- resample_control("repeatedcv", number = folds, repeats = repeats)

runtime <- multinst:::runtime()
cat(sep = "",
  "\n", basename(c(args, "musk1")[1L]), ": ", nrow(data), " bags, ", instances, " instances, ",
  features, " features\n",
  repeats, " x ", folds, " cross-validation", if (!is.null(group)) paste(" by", group), " over ",
  over, "\n",
  "Threads: ", runtime$threads, ". SIMD: ", runtime$simd, ". Mean (sd) over the folds:\n\n"
)
print(do.call(rbind, lapply(learners, function(learner) {
  set.seed(1L)
  start <- Sys.time()
  results <- resample_bags(label ~ bag, data, learner, control, group = group)$results
  seconds <- as.double(Sys.time() - start, units = "secs")
  results <- utils::head(results, 3L)
  cells <- stats::setNames(sprintf("%.3f (%.3f)", results$mean, results$sd), results$metric)
  data.frame(as.list(cells), seconds = round(seconds, 2L))
})))
