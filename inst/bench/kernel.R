# The distance kernel on one thread, against the processor's peak rate for a subtraction plus a
# fused multiply-add. Rates are in 1e9 terms a second, each the best of several runs.
source(system.file("bench", "harness.R", package = "multinst", mustWork = TRUE))
settings <- bench_options(sets = c("musk2", "thioredoxin"), threads = 1)

Sys.setenv(PKG_CXXFLAGS = "-march=native")
peak_source <- file.path(tempdir(), "peak.cpp")
file.copy(system.file("bench", "peak.cpp", package = "multinst"), peak_source)
Rcpp::sourceCpp(peak_source)

fastest <- function(f) min(replicate(9L, system.time(f())[["elapsed"]]))

rows <- lapply(settings$sets, function(set) {
  data <- benchmark_data(set)
  x <- multinst:::stack_bags(data$bag)
  terms <- nrow(x$values)^2 * ncol(x$values) / 1e9
  rate <- function(f) terms / fastest(f)
  # Packing the points, and allocating and writing the table, are timed with the kernel.
  kernel <- rate(function() multinst:::cpp_miles_new(x, x$values, 0, multinst:::runtime()))
  peak <- run_peak_loop(2e7) / 1e9 / fastest(function() run_peak_loop(2e7))
  # With symmetry fewer terms are summed, so this rate can exceed the peak.
  embed <- rate(function() miles_embed(data, sigma = sqrt(8e5)))
  data.frame(set, peak, kernel, share_of_peak = kernel / peak, miles_embed = embed)
})
print(do.call(rbind, rows), digits = 3L, row.names = FALSE)
