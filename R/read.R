#' Read bags from a file
#'
#' Reads relational ARFF, flat ARFF and KEEL files, plain or compressed.
#'
#' @param file String, the path of the file.
#' @param id,label String or integer, the name or position of a column, where the format does not
#'   say which it is.
#' @return A data frame with one row per bag: `id`, `bag` and `label`.
#' @family data functions
#' @export
read_bags <- function(file, id = NULL, label = NULL) {
  check_string(file)
  if (!file.exists(file)) abort_file(file, "There is no such file.")
  table <- read_arff(file, list(encoding = "UTF-8"))
  result <- nest_bags(table$data, id %||% table$id, label %||% table$label)
  result$id <- as_text(result$id)
  result
}

instance_table <- function(columns, id, label, ...) {
  list(data = structure(new_frame(columns), bag_roles = list(...)), id = id, label = label)
}
