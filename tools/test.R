# Runs the tests against the installed package and counts them; see test.sh.

filter <- c(commandArgs(trailingOnly = TRUE), "")[1L]
if (!nzchar(filter) && !nzchar(system.file(package = "parsnip"))) {
  message("parsnip is not installed, so its tests are left to tools/test-current-r.sh.")
  filter <- "^(?!.*parsnip)"
}
results <- as.data.frame(testthat::test_dir(
  "tests/testthat", filter,
  perl = TRUE, package = "multinst", load_package = "installed", stop_on_failure = FALSE,
  reporter = testthat::SummaryReporter$new(max_reports = 100L)
))

failed <- results$failed > 0L | results$error
if (Sys.getenv("MULTINST_NO_SKIP") == "true") failed <- failed | results$skipped
skipped <- results$skipped & !failed
if (any(skipped)) cat(sum(skipped), "skipped\n")
cat(sum(!failed & !skipped), "passed,", sum(failed), "failed\n")
quit(status = as.integer(any(failed)))
