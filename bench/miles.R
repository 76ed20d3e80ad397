# MILES with 100 boosted stumps: our 10 x 10 cross-validation, embedding included, against WEKA's
# AdaBoostM1 on the ready-made tables of the first --folds splits. Times are per fold.
# The case "default" is mi_miles() as users get it, calibration included.
# --learners can also name the base learners c45, part, forest and svm.
source("bench/harness.R")

settings <- bench_options(
  sets = c("musk1", "musk2", "elephant", "muta_chains", "thioredoxin"),
  learners = c("paper", "default"), folds = 2, cap = 300, repeats = 10
)
sigma <- sqrt(8e5)
as_paper <- function(base, peer) {
  list(learner = mi_miles(base, sigma, scale = FALSE, calibrate = FALSE), peer = peer)
}
stumps <- "@meta.AdaBoostM1 -I 100 -W @trees.DecisionStump"
cases <- chosen(names = settings$learners, list(
  paper = as_paper(base_adaboost(base_stump(), rounds = 100), stumps),
  default = list(learner = mi_miles(), peer = stumps),
  c45 = as_paper(base_c45(min_gap = 1e-5), "@trees.J48"),
  part = as_paper(base_part(min_gap = 1e-5), "@rules.PART"),
  forest = as_paper(base_forest(), "@trees.RandomForest -I 100"),
  svm = as_paper(base_svm(scale = "range", calibrate = FALSE), "@functions.SMO")
))

with_miles_table <- function(split, data) {
  prototypes <- do.call(rbind, data$bag[split$train])
  c(split, list(data = weka_table(miles_embed(data$bag, prototypes, sigma), data$label)))
}

print_ratios(do.call(rbind, lapply(settings$sets, function(set) {
  data <- benchmark_data(set)
  splits <- bench_splits(data, 10 * settings$repeats)
  tables <- lapply(splits[seq_len(settings$folds)], with_miles_table, data)
  schemes <- unique(vapply(cases, `[[`, "", "peer"))
  weka <- stats::setNames(weka_run(schemes, NULL, tables, settings$cap), schemes)
  do.call(rbind, lapply(names(cases), function(name) {
    ours <- run_ours(cases[[name]]$learner, data, splits, share = TRUE)
    row <- compare_runs(ours, weka[[cases[[name]]$peer]], data$label, splits)
    # By default the table is another one, so only the times compare.
    if (name == "default") row[c("agreement", "max_gap")] <- NA
    cbind(set = set, learner = name, row)
  }))
})))
