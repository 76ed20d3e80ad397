# The distance kernel on one thread, against the processor's peak rate for a subtraction plus a
# fused multiply-add. Rates are in 1e9 terms a second, each the best of several runs.
source("bench/harness.R")
settings <- bench_options(sets = c("musk2", "thioredoxin"), threads = 1)

run_kernel <- compile_bench("kernel.cpp", paste0("-I", shQuote(normalizePath("src"))))$run_kernel
peak <- peak_rate() / 1e9

rows <- lapply(settings$sets, function(set) {
  data <- benchmark_data(set)
  x <- multinst:::as_block(multinst:::stack_bags(data$bag))
  terms <- nrow(x$stacked)^2 * ncol(x$stacked) / 1e9
  table <- numeric(nrow(data) * nrow(x$stacked))
  kernel <- terms / least_seconds(function() run_kernel(x$stacked, x, table))
  # The whole call also allocates the table and takes exponentials, but symmetry spares it terms.
  embed <- terms / least_seconds(function() miles_embed(data, sigma = sqrt(8e5)))
  data.frame(set, peak, kernel, share_of_peak = kernel / peak, miles_embed = embed)
})
print(do.call(rbind, rows), digits = 3L, row.names = FALSE)
