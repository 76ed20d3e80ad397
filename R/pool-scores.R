# A prediction for bags from the scores of their instances, which are log-odds (`curve` "logistic")
# or log-probabilities ("exponential"). The pools "noisy_or" and "mean" combine probabilities;
# "mean_score" and "max_score" let one score stand for the bag. The margin is the bag's log-odds.
pool_scores <- function(scores, sizes, curve, pool) {
  if (endsWith(pool, "_score")) {
    statistic <- bag_statistics(sub("_score", "", pool, fixed = TRUE))
    scores <- summarise_bags(new_stack(matrix(scores), sizes), statistic)
    sizes <- rep(1L, length(sizes))
    pool <- "mean"
  }
  cpp_pool_scores(scores, sizes, curve, pool, runtime())
}
