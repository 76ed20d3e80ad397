# MILES with the tuned 1-norm SVM on WEKA's 10 x 10 folds, beside Foulds and Frank's Table 1.
source("bench/harness.R")

learner <- published_learners("foulds")$miles_svm1norm
published <- subset(published_results("foulds_table1"), base_learner == "svm1norm")
for (set in bench_options(sets = benchmark_sets)$sets) {
  run <- resample_bags(label ~ bag, benchmark_data(set), learner, resample_control("weka", 10, 10))
  accuracy <- 100 * run$resample$accuracy
  cell <- published[chartr("-", "_", published$dataset) == set, ]
  cat(sprintf(
    "%-12s %5.1f +- %4.1f   published %5.1f +- %4.1f   %.1f CPU seconds\n",
    set, mean(accuracy), stats::sd(accuracy), cell$accuracy, cell$sd, sum(run$resample$cpu)
  ))
}
