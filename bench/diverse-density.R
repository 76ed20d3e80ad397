# The diverse-density learners against WEKA's. They find other concepts, so compare the accuracies,
# not the agreement. WEKA takes minutes or more for one split of the larger sets: see --cap.
source("bench/harness.R")
cases <- list(
  dd = list(learner = mi_dd(penalty = 0), peer = "@mi.MIDD -N 1"),
  mdd = list(learner = mi_mdd(penalty = 0), peer = "@mi.MDD -N 1"),
  emdd = list(learner = mi_emdd(penalty = 0), peer = "@mi.MIEMDD -N 1 -S 1")
)
table <- print_ratios(side_by_side(cases, bench_options(cap = 60)))

cat("\nMean accuracy over the sets on which WEKA finished a split:\n")
print(stats::aggregate(cbind(accuracy, peer_accuracy) ~ learner, table, mean), row.names = FALSE)
