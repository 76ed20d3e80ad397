# fit_bags() for the frameworks, which hand over predictors and labels separately.
fit_predictors <- function(x, y, learner, weights, positive, group) {
  check_class(x, "data.frame", "a data frame with a column of bags, such as data[\"bag\"]")
  if (any(vapply(x, identical, NA, y))) {
    abort("data", "The labels are among the predictors. Leave that column out.")
  }
  data <- new_frame(c(as.list(x), list(.label = y)))
  if (is.null(group) && !"id" %in% names(x)) group <- copied_rows(data)
  fit_bags(.label ~ ., data, learner, if (!is.null(weights)) as.double(weights), positive, group)
}

# A number for each row that only its copies share, or NULL if there are none. A bootstrap repeats
# rows, and without ids only their contents show it. An inner fold must not test on a training
# bag's copy, while keeping together two bags that merely agree in everything does no harm.
copied_rows <- function(data) {
  keys <- lapply(split_matrices(as.list(data)), function(column) {
    if (is.list(column)) cpp_first_equal_bags(bags(column)) else column
  })
  rows <- data.table::frankv(unname(keys), ties.method = "dense")
  if (anyDuplicated(rows) > 0L) match(rows, rows)
}
