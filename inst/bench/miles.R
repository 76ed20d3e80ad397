# MILES with 100 boosted stumps: our 10 x 10 cross-validation, embedding included, against WEKA's
# AdaBoostM1 on the ready-made tables of the first --folds splits. Times are per fold.
source(system.file("bench", "harness.R", package = "multinst", mustWork = TRUE))

settings <- bench_options(
  sets = c("musk1", "musk2", "elephant", "muta_chains", "thioredoxin"),
  folds = 2, cap = 300, repeats = 10
)
stumps <- base_adaboost(base_stump(), rounds = 100)
sigma <- sqrt(8e5)
learners <- chosen(
  list(paper = mi_miles(stumps, sigma = sigma, scale = FALSE), default = mi_miles(stumps)),
  settings$learners
)

with_miles_table <- function(split, data) {
  prototypes <- do.call(rbind, data$bag[split$train])
  c(split, list(data = weka_table(miles_embed(data$bag, prototypes, sigma), data$label)))
}

print_ratios(do.call(rbind, lapply(settings$sets, function(set) {
  data <- benchmark_data(set)
  splits <- bench_splits(data, 10 * settings$repeats)
  tables <- lapply(splits[seq_len(settings$folds)], with_miles_table, data)
  weka <- weka_run("@meta.AdaBoostM1 -I 100 -W @trees.DecisionStump", NULL, tables, settings$cap)
  do.call(rbind, lapply(names(learners), function(name) {
    ours <- run_ours(learners[[name]], data, splits, share = TRUE)
    row <- compare_runs(ours, weka[[1L]], data$label, splits)
    # By default the table is another one, so only the times compare.
    if (name == "default") row[c("agreement", "max_gap")] <- NA
    cbind(set = set, learner = name, row)
  }))
})))
