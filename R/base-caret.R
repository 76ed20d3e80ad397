#' Use a caret model as a base learner
#'
#' Makes any of caret's models a base learner, for [mi_miles()], [mi_simple()], [mi_wrapper()] or
#' [base_adaboost()]. Choose it for a model that this package lacks. It runs in R, on one thread.
#'
#' The model is fitted once, without caret's own resampling, which would split the instances of a
#' bag or the bags of a group. To tune it, give [mi_tuned()] a list of such learners for `base`.
#' A model that takes no case weights gets a weighted resample of the rows, and one without
#' probabilities gives 0 or 1.
#'
#' @param method String, the name of a model in caret, such as `"rpart"` or `"glmnet"`.
#' @param ... Values of the model's tuning parameters (see `caret::modelLookup()`); one that you
#'   leave out takes the middle of caret's default grid. Other named arguments go to
#'   `caret::train()`, and through it to the model.
#' @return A base learner, as from [base_learner()].
#' @seealso [as_caret()] for the reverse.
#' @family base learners
#' @examples
#' \donttest{
#' if (requireNamespace("caret", quietly = TRUE)) {
#'   fit_bags(label ~ bag, musk1, mi_simple(base_caret("knn", k = 3)))
#' }
#' }
#' @export
base_caret <- function(method, ...) {
  check_installed("caret", "to use its models")
  info <- caret::getModelInfo()[[check_string(method)]]
  if (is.null(info)) abort("argument", "caret has no model '", method, "'.")
  # Some models call caret's own functions as if the package were attached.
  info <- rapply(info, `environment<-`, "function", how = "replace", value = asNamespace("caret"))
  arguments <- list(...)
  if (sum(nzchar(names(arguments))) < length(arguments)) {
    abort("argument", "Every argument after `method` must have a name.")
  }
  weighted <- function(x, y, weights) train_caret(x, y, weights, method, info, arguments)
  unweighted <- function(x, y) weighted(x, y, NULL)
  base_learner(if ("Accepts Case Weights" %in% info$tags) weighted else unweighted, predict_caret)
}

# Many of caret's models put the names of features and classes into formulas.
caret_table <- function(x) {
  stats::setNames(as.data.frame(unname(x)), make.names(colnames(x), unique = TRUE))
}

train_caret <- function(x, y, weights, method, info, arguments) {
  for (package in info$library) check_installed(package, paste0("for caret's '", method, "'"))
  x <- caret_table(x)
  outcome <- outcome_of(y)
  if (has_probabilities(outcome)) y <- factor(paste0("class", as.integer(y)))
  is_tuning <- names(arguments) %in% info$parameters$parameter
  grid <- info$grid(x, y, len = 3L, search = "grid")
  grid <- grid[ceiling(nrow(grid) / 2), , drop = FALSE]
  grid[names(arguments)[is_tuning]] <- arguments[is_tuning]
  gives_probabilities <- has_probabilities(outcome) && !is.null(info$prob)
  control <- caret::trainControl("none", classProbs = gives_probabilities, returnData = FALSE)
  train <- function(...) {
    caret::train(x, y, info, weights = weights, trControl = control, tuneGrid = grid, ...)
  }
  list(
    model = do.call(train, arguments[!is_tuning]), classes = outcome$classes,
    type = if (gives_probabilities) "prob" else "raw"
  )
}

predict_caret <- function(fitted, x) {
  answer <- caret::predict.train(fitted$model, caret_table(x), type = fitted$type)
  if (!has_probabilities(new_outcome(fitted$classes))) return(as.vector(answer))
  names <- paste0("class", seq_along(fitted$classes))
  if (fitted$type == "raw") return(fitted$classes[match(answer, names)])
  # A class that the training rows lacked has no column.
  answer[setdiff(names, names(answer))] <- 0
  stats::setNames(answer[names], fitted$classes)
}
