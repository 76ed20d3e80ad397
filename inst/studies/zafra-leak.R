# The slides of Zafra et al. do not say whether features were selected inside the folds. This script
# does it the wrong way, once on all bags, to show in vignette("zafra") how much that would flatter.
#
#   Rscript zafra-leak.R [OUTPUT]
library(multinst)
options(multinst.threads = 1L)

kept <- formals(reproduce_zafra)$features
data_sets <- lapply(setNames(nm = c("elephant", "tiger", "fox")), function(name) {
  data <- benchmark_data(name)
  best <- head(relieff_mi(label ~ bag, data, "adapted", correct = FALSE)$ranking, kept)
  data$bag <- bags(lapply(data$bag, function(bag) bag[, colnames(bag) %in% best, drop = FALSE]))
  data
})
runs <- benchmark_learners(
  data_sets, published_learners("zafra"), resample_control("weka", 10L), seed = 1L
)
results <- runs$results[runs$results$metric == "accuracy", ]
stopifnot(results$failed == 0L)
output <- c(commandArgs(trailingOnly = TRUE), "inst/studies")[1L]
write.csv(
  results[c("data_set", "learner", "mean")], file.path(output, "zafra-leak.csv"), row.names = FALSE
)
