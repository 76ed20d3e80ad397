# The calls that releases.R times. They use only what every release since 0.2.0 exports.

# Calls `f` with those extra steps turned off that this release has, so all do the same work.
plainly <- function(f, ...) {
  off <- list(calibrate = FALSE, robust = FALSE, correct = FALSE)
  do.call(f, c(list(...), off[names(off) %in% names(formals(f))]))
}

# A case runs as call(prepare(data())), and only `call` is timed.
release_case <- function(data, call, prepare = identity) {
  list(data = data, prepare = prepare, call = call)
}

simulated <- function(...) function() simulate_bags(...)
shipped <- function() multinst::musk1

# The label is the largest value of the first feature, with noise.
with_numbers <- function(...) {
  function() {
    data <- simulate_bags(...)
    data$label <- vapply(data$bag, function(x) max(x[, 1L]), 0) + stats::rnorm(nrow(data), sd = 0.1)
    data
  }
}

fitting <- function(...) function(data) fit_bags(label ~ bag, data, plainly(...))

resampling <- function(repeats, ...) {
  function(data) {
    resample_bags(label ~ bag, data, plainly(...), resample_control("weka", 10L, repeats))
  }
}

# A `prepare` that fits on the first bags.
fitted_on <- function(count, ...) {
  function(data) list(fit = fitting(...)(data[seq_len(count), ]), data = data)
}

predicting <- function(input) stats::predict(input$fit, input$data, type = "prob")

written_as <- function(extension) {
  function(data) {
    file <- tempfile(fileext = extension)
    write_bags(data, file)
    file
  }
}

release_cases <- list(
  fit_miles = release_case(simulated(600, 20, 64), fitting(mi_miles)),
  fit_wrapper_forest = release_case(simulated(500, 25, 20), fitting(mi_wrapper, base_forest())),
  fit_svm = release_case(simulated(450, 20, 20), fitting(mi_svm, "rbf")),
  fit_milr = release_case(simulated(8000, 30, 50), fitting(mi_logistic, penalty = 1)),
  fit_auto_classes = release_case(simulated(600, 15, 30, 6, classes = 5), fitting(mi_auto)),
  fit_forest_numbers = release_case(with_numbers(3000, 10, 30), fitting(mi_forest)),
  predict_mind = release_case(
    simulated(2000, 30, 64), predicting, fitted_on(300, mi_dissimilarity)
  ),
  predict_one_by_one = release_case(shipped, prepare = fitted_on(92, mi_miles), function(input) {
    for (row in rep(seq_len(92), 30L)) stats::predict(input$fit, input$data[row, ])
  }),
  resample_miles_small = release_case(shipped, resampling(30L, mi_miles)),
  resample_simple_small = release_case(shipped, resampling(100L, mi_simple, base_c45())),
  resample_citation = release_case(
    simulated(600, 20, 30), resampling(1L, mi_citation_knn, 1, 1, "minimal", scale = "range")
  ),
  resample_ridge_numbers = release_case(
    with_numbers(2000, 20, 100), resampling(10L, mi_simple, base_ridge())
  ),
  tune_miles_classes = release_case(simulated(210, 10, 20, 6, classes = 3), function(data) {
    grid <- list(rounds = c(10, 30, 100), sigma = c(3, 6))
    fitting(mi_tuned, plainly(mi_miles), grid, resample_control("cv", 5L))(data)
  }),
  key_instances = release_case(
    simulated(5000, 30, 30), function(input) key_instances(input$fit, input$data),
    fitted_on(200, mi_miles)
  ),
  relieff_mi = release_case(simulated(800, 30, 64), function(data) {
    plainly(relieff_mi, label ~ bag, data, "adapted")
  }),
  read_arff = release_case(simulated(4000, 40, 64), read_bags, written_as(".arff"))
)
