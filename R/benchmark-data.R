#' The benchmark data sets
#'
#' Reads a data set from the folder in the environment variable `MULTINST_DATA`.
#'
#' @param name String, the data set's name.
#' @return A data frame with one row per bag: `id`, `bag` and `label`.
#' @family data functions
#' @export
benchmark_data <- function(name) {
  read_bags(file.path(Sys.getenv("MULTINST_DATA"), paste0(check_string(name), ".arff.gz")))
}
