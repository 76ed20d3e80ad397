# Summaries of each feature within each bag.

# Statistics as src/bags/summary.h numbers them: a quantile's probability, or a negative code.
bag_statistics <- function(summary, probs = NULL) {
  probs <- probs %||% c(0.1, 0.25, 0.5, 0.75, 0.9)
  known <- list(
    mean = c(mean = -1), midrange = c(midrange = -2), minmax = c(min = 0, max = 1),
    min = c(min = 0), max = c(max = 1), median = c(median = 0.5),
    quantiles = stats::setNames(probs, paste0("q", 100 * probs))
  )
  statistics <- c(numeric(), unlist(unname(known[summary])))
  statistics[!duplicated(statistics)]
}

# A bags-by-columns matrix: every feature under the first statistic, then under the second...
summarise_bags <- function(x, statistics) {
  bind_blocks(x, function(block) cpp_summarise_bags(block, statistics, runtime()))
}
