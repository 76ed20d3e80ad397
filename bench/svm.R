# The SVMs against WEKA's SMO, MISMO and MISVM, at WEKA's settings: agreement and time per fold.
source("bench/harness.R")

# WEKA stops at twice its default -L of 1e-3.
as_weka <- function(learner, ...) learner(..., scale = "range", calibrate = FALSE, tolerance = 2e-3)
smo <- "-W @functions.SMO"
smo_rbf <- paste(smo, "-- -K \"@functions.supportVector.RBFKernel -G 0.01\"")
linear <- as_weka(base_svm, "linear")
rbf <- as_weka(base_svm, "rbf", gamma = 0.01)

# WEKA's set kernels skip the third feature, so they get a dummy there.
with_dummy <- function(data) {
  data$bag <- bags(lapply(data$bag, function(x) {
    cbind(x[, 1:2, drop = FALSE], dummy = 0, x[, -(1:2), drop = FALSE])
  }))
  data
}

simple_case <- function(base, peer) {
  list(learner = mi_simple(base), peer = paste("@mi.SimpleMI", peer), peer_data = as_means)
}

cases <- list(
  simple_linear = simple_case(linear, smo),
  simple_rbf = simple_case(rbf, smo_rbf),
  wrapper_linear = list(learner = mi_wrapper(linear), peer = paste("@mi.MIWrapper -P 1", smo)),
  wrapper_rbf = list(learner = mi_wrapper(rbf), peer = paste("@mi.MIWrapper -P 1", smo_rbf)),
  mismo_linear = list(
    learner = as_weka(mi_smo, "linear", normalise = FALSE), peer_data = with_dummy,
    peer = "@mi.MISMO -K \"@mi.supportVector.MIPolyKernel -E 1\""
  ),
  mismo_rbf = list(
    learner = as_weka(mi_smo, "rbf", normalise = FALSE, gamma = 0.01), peer_data = with_dummy,
    peer = "@mi.MISMO -K \"@mi.supportVector.MIRBFKernel -G 0.01\""
  ),
  misvm = list(learner = as_weka(mi_svm, "linear"), peer = "@mi.MISVM -N 0")
)

table <- print_ratios(side_by_side(cases, bench_options()))
compared <- table[table$splits > 0L, ]
cat("\nMean agreement of the predicted classes:\n")
print(round(tapply(compared$agreement, compared$learner, mean), 4L))
