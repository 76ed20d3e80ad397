# base_svm() against e1071, and MI-SVM against mildsvm if that is installed: the same model at the
# same tolerance, without calibration on either side.
source("bench/harness.R")

# The embedding is ours on both sides.
embeddings <- function(train, test) {
  prototypes <- do.call(rbind, unclass(train$bag))
  list(lapply(list(train, test), multinst::miles_embed, prototypes, sqrt(8e5)))
}

svm_cases <- function(name, wrap, tables, gamma) {
  kernels <- c(linear = "linear", rbf = "radial")
  cases <- lapply(names(kernels), function(kernel) {
    base <- base_svm(kernel, scale = "range", calibrate = FALSE, gamma = gamma)
    peer <- over_tables(tables, e1071_svm(kernels[[kernel]], by_range, gamma = gamma))
    list(learner = wrap(base), peer = peer)
  })
  stats::setNames(cases, paste0(name, "_", names(kernels)))
}

mildsvm_case <- function(kernel, their_kernel) {
  list(
    learner = mi_svm(kernel, 1, "bag", "range", calibrate = FALSE, gamma = 0.1),
    peer = mildsvm_misvm(their_kernel, by_range)
  )
}

settings <- bench_options(parts = c("tables", "instances", "mildsvm"))
parts <- list(
  tables = function() {
    miles <- function(base) mi_miles(base, sqrt(8e5), scale = FALSE, prototypes = Inf)
    side_by_side(settings = settings, c(
      svm_cases("simple", mi_simple, mean_tables, 0.1), svm_cases("miles", miles, embeddings, 0.01)
    ))
  },
  # e1071 has no row weights, so instances go in as bags of their own.
  instances = function() {
    load <- function(set) as_singletons(benchmark_data(set))
    side_by_side(svm_cases("instances", mi_simple, mean_tables, 0.1), settings, load)
  },
  mildsvm = function() {
    if (!requireNamespace("mildsvm", quietly = TRUE)) stop("Install mildsvm, or set --parts.")
    side_by_side(settings = settings, list(
      mildsvm_linear = mildsvm_case("linear", "linear"), mildsvm_rbf = mildsvm_case("rbf", "radial")
    ))
  }
)
for (part in chosen(parts, settings$parts)) print_ratios(part())
