# fit_bags() for the frameworks, which hand over predictors and labels separately.
fit_predictors <- function(x, y, learner, weights, positive, group) {
  check_class(x, "data.frame", "a data frame with a column of bags, such as data[\"bag\"]")
  if (any(vapply(x, identical, NA, y))) {
    abort("data", "The labels are among the predictors. Leave that column out.")
  }
  data <- new_frame(c(as.list(x), list(.label = y)))
  fit_bags(.label ~ ., data, learner, if (!is.null(weights)) as.double(weights), positive, group)
}
