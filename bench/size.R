# Time, peak memory and accuracy on new bags as the data grow tenfold. Each case runs in a process
# of its own, whose peak includes the data. Linux only.
source("bench/harness.R")
settings <- bench_options(bags = c(1000, 10000), instances = 100, features = 64)

run_case <- function(name, bags, settings) {
  source("bench/harness.R")
  if (settings$threads > 0) options(multinst.threads = settings$threads)
  set.seed(1L)
  data <- simulate_bags(bags + 500, settings$instances, settings$features)
  train <- data[seq_len(bags), ]
  new <- data[-seq_len(bags), ]
  started <- proc.time()[["elapsed"]]
  if (name == "relieff_mi") {
    relevant <- attr(data, "relevant")
    best <- relieff_mi(label ~ bag, train, samples = 100L)$ranking[seq_along(relevant)]
    seconds <- proc.time()[["elapsed"]] - started
    accuracy <- mean(best %in% relevant)
  } else {
    fit <- fit_bags(label ~ bag, train, match.fun(name)())
    predict(fit, train)
    seconds <- proc.time()[["elapsed"]] - started
    accuracy <- mean(predict(fit, new)$.pred_class == new$label)
  }
  data.frame(case = name, bags, seconds, peak_gb = peak_memory() / 1e9, accuracy)
}

cases <- c("mi_simple", "mi_miles", "mi_dissimilarity", "mi_forest", "mi_auto", "relieff_mi")
names(cases) <- cases
rows <- lapply(chosen(cases, settings$learners), function(name) {
  rows <- lapply(settings$bags, function(bags) callr::r(run_case, list(name, bags, settings)))
  rows <- do.call(rbind, rows)
  cbind(rows, growth = rows$seconds / rows$seconds[1L])
})
cat("For relieff_mi(), accuracy is the share of the planted features that rank first.\n")
print(do.call(rbind, rows), digits = 3L, row.names = FALSE)
