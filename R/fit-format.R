# The version of what a fit stores. Raise it with any change to a learner's parameters or model, and
# teach current_fit() to bring the version before up to date. tests/testthat/fixtures keeps fits of
# every version.
fit_format <- 1L

current_fit <- function(fit, name = deparse(substitute(fit))) {
  check_class(fit, "bag_fit", "a fit from fit_bags()", name)
  if (!isTRUE(fit$format <= fit_format)) {
    abort(
      "fit", "This fit has format ", fit$format, ", but this version of multinst reads formats up ",
      "to ", fit_format, ". Update the package."
    )
  }
  fit
}
