# What is built on bag distances, beside WEKA. --parts chooses among:
#   citation  Citation-kNN against WEKA's
#   relieff   the plain ranking against the bag_dist() that it needs, and WEKA on single instances
source("bench/harness.R")

settings <- bench_options(parts = c("citation", "relieff"))

for_sets <- function(f) {
  do.call(rbind, lapply(settings$sets, function(set) cbind(set = set, f(benchmark_data(set)))))
}

# WEKA is an oracle only without features that are always 0, and for bags inside the training range.
# So constant features are dropped, and every split trains on one more bag that holds the extremes.
citation_part <- function() {
  print_ratios(for_sets(function(data) {
    splits <- lapply(bench_splits(data, settings$folds), function(split) {
      list(train = c(split$train, nrow(data) + 1L), test = split$test)
    })
    extremes <- apply(do.call(rbind, data$bag), 2L, range)
    varies <- extremes[2L, ] > extremes[1L, ]
    all <- lapply(c(unclass(data$bag), list(extremes)), function(x) x[, varies, drop = FALSE])
    data <- data.frame(bag = bags(all), label = data$label[c(seq_len(nrow(data)), 1L)])
    weka <- weka_run("@mi.CitationKNN -R 1 -C 1 -H 1", data, splits, settings$cap)[[1L]]
    ours <- run_ours(mi_citation_knn(1, 1, scale = "weka", calibrate = FALSE), data, splits)
    cbind(learner = "citation", compare_runs(ours, weka, data$label, splits))
  }))
}

relieff_part <- function() {
  cat("The peer is the bag_dist() that the ranking needs; the aim is a ratio of 0.5 or more.\n")
  print_ratios(for_sets(function(data) {
    do.call(rbind, lapply(c("adapted", "average", "minimal", "maximal"), function(distance) {
      time_pair(
        distance, function() relieff_mi(label ~ bag, data, distance, correct = FALSE),
        function() bag_dist(data, NULL, distance, "relief", data$label)
      )
    }))
  }))
  cat("\nAgainst WEKA's ReliefFAttributeEval, on up to 2,000 instances as bags of their own:\n")
  print_ratios(for_sets(function(data) {
    singles <- as_singletons(data, 2000L)
    weka <- weka_relieff(weka_table(instances_of(singles), singles$label), warmup = 1)
    rank <- function() relieff_mi(label ~ bag, singles, correct = FALSE)
    ours <- time_call(rank)
    data.frame(
      learner = "relieff", ours = ours[["elapsed"]], peer = weka$elapsed,
      ratio = weka$elapsed / ours[["elapsed"]], cpu_ratio = weka$cpu / ours[["cpu"]],
      max_gap = max(abs(rank()$weights - weka$weights))
    )
  }))
}

for (part in settings$parts) {
  cat("\n==", part, "\n")
  match.fun(paste0(part, "_part"))()
}
