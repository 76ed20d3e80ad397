# The version of what a fit stores. Raise it with any change to a learner's parameters or model, and
# teach current_fit() to bring the version before up to date. tests/testthat/fixtures keeps fits of
# every version.
fit_format <- 2L

current_fit <- function(fit, name = deparse(substitute(fit)), describes = TRUE) {
  check_class(fit, "bag_fit", "a fit from fit_bags()", name)
  if (!is.numeric(fit$format) || !isTRUE(fit$format >= 1L)) abort_damaged("it has no format")
  if (!isTRUE(fit$format <= fit_format)) {
    abort(
      "fit", "This fit has format ", fit$format, ", but this version of multinst reads formats up ",
      "to ", fit_format, ". Update the package."
    )
  }
  check_undamaged(fit, describes)
  if (fit$format == 1L) with_digests(fit_from_format_1(fit)) else fit
}
