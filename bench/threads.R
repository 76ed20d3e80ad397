# What the second thread gains, on calls that take over a second on one. Each time is the best of
# --runs.
source("bench/harness.R")
settings <- bench_options(runs = 3)

# A case is the arguments of simulate_bags() and a function of the data.
fit <- function(learner) function(data) suppressWarnings(fit_bags(label ~ bag, data, learner))
# Random labels keep an optimiser going, as hard data do.
fit_hard <- function(learner) function(data) fit(learner)(transform(data, label = sample(label)))
cases <- list(
  miles_embed = list(list(700, 60, 64), miles_embed),
  miles_embed_tiny_bags = list(list(8000, c(1, 3), 300), miles_embed),
  bag_dist = list(list(1000, 50, 64), bag_dist),
  bag_dist_uneven = list(list(300, c(1, 300), 64), bag_dist),
  relieff_mi = list(list(1000, 40, 64), function(data) relieff_mi(label ~ bag, data)),
  mind = list(list(2000, 50, 100), fit(mi_dissimilarity(prototypes = 200))),
  forest = list(list(800, 25, 20), fit(mi_wrapper(base_forest()))),
  forest_wide = list(list(4000, 2, 20), fit(mi_miles(base_forest(1000)))),
  bag_forest = list(list(8000, 10, 40), fit(mi_forest())),
  miles_stumps = list(list(2000, 5, 20), fit(mi_miles(base_adaboost(rounds = 200)))),
  wide_stumps = list(list(250, 2, 10000), fit(mi_simple(base_adaboost(rounds = 3000)))),
  wide_trees = list(list(500, 5, 20), fit(mi_miles(base_adaboost(base_c45(), 20)))),
  dd = list(list(2000, 30, 100), fit_hard(mi_dd())),
  mdd = list(list(2000, 30, 100), fit_hard(mi_mdd())),
  emdd = list(list(8000, 20, 100), fit_hard(mi_emdd())),
  cce = list(list(2000, 50, 64), fit(mi_cce())),
  auto = list(list(1000, 20, 50), fit(mi_auto()))
)

cases <- chosen(cases, settings$learners)
print(digits = 3L, do.call(rbind, lapply(cases, function(case) {
  data <- withr::with_seed(1L, do.call(simulate_bags, case[[1L]]))
  seconds <- function(threads) {
    withr::local_options(multinst.threads = threads)
    withr::with_seed(1L, system.time(case[[2L]](data))[["elapsed"]])
  }
  best <- apply(replicate(settings$runs, vapply(1:2, seconds, 0)), 1L, min)
  data.frame(one_thread = best[1L], two_threads = best[2L], gain = best[1L] / best[2L])
})))
