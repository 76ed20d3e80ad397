# A benchmark with the given fold scores: a list of data sets, each a list of learners' vectors.
# NaN stands for a fold that failed.
scored_benchmark <- function(scores, metric = "accuracy") {
  cells <- unlist(lapply(names(scores), function(name) {
    lapply(names(scores[[name]]), function(learner) {
      values <- scores[[name]][[learner]]
      data.frame(
        data_set = name, learner = learner, repetition = 1L, fold = seq_along(values),
        score = values, train_size = 90L, test_size = 10L, cpu = 1,
        error = ifelse(is.nan(values), "It broke.", NA_character_)
      )
    })
  }), recursive = FALSE)
  folds <- do.call(rbind, cells)
  names(folds)[names(folds) == "score"] <- metric
  folds[c("data_set", "learner")] <- lapply(folds[c("data_set", "learner")], in_order)
  new_benchmark(folds)
}

# Bags from arithmetic alone, so that no change to a generator or simulation can alter them.
formula_bags <- function(label, n = length(label)) {
  signal <- as.numeric(if (is.numeric(label)) label else factor(label, unique(label)))
  bag <- lapply(seq_len(n), function(i) {
    rows <- seq_len(2L + i %% 3L)
    cbind(a = signal[i] + ((7 * i + 3 * rows) %% 11) / 4, b = ((5 * i + rows) %% 13) / 8)
  })
  data.frame(id = paste0("b", seq_len(n)), bag = bags(bag), label = label)
}

two_sets <- function() {
  list(
    two = formula_bags(rep(c("no", "yes"), 12L)), three = formula_bags(rep(c("x", "y", "z"), 8L))
  )
}

two_learners <- function() {
  list(stump = mi_simple(base_stump()), wrapper = mi_wrapper(base_adaboost(rounds = 5L)))
}

# A benchmark without its times, which are all that may differ between two runs.
without_times <- function(x) {
  x$resample <- x$resample[!is_time(names(x$resample))]
  x[c("resample", "results", "pred", "warnings")]
}

# The call behind the folder fixtures/benchmark-1. It asks for what were then the defaults.
fixture_benchmark <- function(folder) {
  learners <- list(
    stump = mi_simple(base_stump(), summary = "mean", calibrate = FALSE),
    own = mi_simple(base_learner(
      function(x, y, weights) c(rowsum(weights, y)) / sum(weights),
      function(model, x) matrix(model, nrow(x), length(model), byrow = TRUE)
    ), summary = "mean", calibrate = FALSE)
  )
  control <- resample_control(index = list(1:12, 13:24))
  benchmark_learners(two_sets(), learners, control, folder = folder, seed = 1L)
}

# The defaults of 0.2.0, as NEWS.md says to ask for them.
released_defaults <- function() {
  simple <- mi_simple(calibrate = FALSE)
  plain <- c(
    "auto", "ball", "bartmip", "boost", "cce", "dissimilarity", "forest", "miles", "simple", "tlc",
    "wrapper"
  )
  build <- function(names, ...) {
    sapply(names, function(name) match.fun(paste0("mi_", name))(...), simplify = FALSE)
  }
  learners <- c(
    build(plain, calibrate = FALSE), build(c("smo", "svm"), robust = FALSE),
    build(c("dd", "emdd", "mdd"), penalty = 0, calibrate = FALSE),
    list(
      citation_knn = mi_citation_knn(1, 1, "minimal", scale = "range", calibrate = FALSE),
      logistic = mi_logistic(penalty = 1e-6, calibrate = FALSE),
      selected = mi_selected(simple, 0.25, correct = FALSE),
      tuned = mi_tuned(simple, list(rounds = 1:2))
    )
  )
  learners[sort(names(learners))]
}

# The call behind the folder fixtures/benchmark-1-all: see data-raw/benchmark-1-all.R.
defaults_benchmark <- function(folder, learners = released_defaults()) {
  data <- list(two = formula_bags(factor(rep(0:1, 12L))))
  control <- resample_control(index = list(1:12, 13:24))
  benchmark_learners(data, learners, control, folder = folder, seed = 1L)
}
