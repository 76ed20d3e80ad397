# mi_auto() against SimpleMI with a forest: accuracy and log loss on WEKA's folds. With --extra, the
# CSV files of that folder (label, bag, features) are run too. With --folder, the run can be
# resumed.
source("bench/harness.R")
settings <- bench_options(sets = sets_over_20_bags, repeats = 10, extra = "", folder = "")

data_sets <- lapply(stats::setNames(nm = settings$sets), benchmark_data)
for (file in dir(settings$extra, "[.]csv([.]gz)?$", full.names = TRUE)) {
  data_sets[[sub("[.]csv.*", "", basename(file))]] <- read_bags(file, id = 2L, label = 1L)
}
set.seed(1L)
runs <- as.data.frame(benchmark_learners(
  data_sets, list(auto = mi_auto(), forest = mi_simple(base_forest())),
  resample_control("weka", 10L, settings$repeats),
  folder = if (nzchar(settings$folder)) settings$folder
))
means <- function(metric) tapply(runs[[metric]], runs[c("data_set", "learner")], mean)
table <- cbind(100 * means("accuracy"), means("log_loss"))[names(data_sets), ]
colnames(table) <- paste(colnames(table), rep(c("accuracy", "log loss"), each = 2L))
print(round(rbind(table, "mean of --sets" = colMeans(table[settings$sets, , drop = FALSE])), 3L))
print(compare_wilcoxon(table[, "auto accuracy"], table[, "forest accuracy"]))
