# Skips a test that lacks something, except in CI, where everything must be there.
skip_without <- function(available, reason) {
  if (available) return(invisible())
  if (identical(Sys.getenv("MULTINST_NO_SKIP"), "true")) stop(reason, call. = FALSE)
  testthat::skip(reason)
}

skip_without_package <- function(package) {
  skip_without(requireNamespace(package, quietly = TRUE), paste(package, "is not installed"))
}

skip_without_data <- function() {
  skip_without(
    dir.exists(Sys.getenv("MULTINST_DATA")),
    "MULTINST_DATA does not name a folder of benchmark data"
  )
}
