#' Use a bag learner in caret
#'
#' Describes a bag learner as a custom model for `caret::train()`, so that caret tunes it, resamples
#' it and compares it with `caret::resamples()`. Choose this to stay within a caret study;
#' [mi_tuned()] and [resample_bags()] are faster, because they share work between fits.
#'
#' Call `train(x = data["bag"], y = data$label, method = as_caret(learner))`. caret's formula method
#' cannot carry bags. Other columns of `x`, apart from `id` and `group`, are bag-level covariates.
#' For probabilities caret needs labels that are valid names, so not `0` and `1`.
#'
#' Without a `tuneGrid`, the candidates are `tuneLength` values around each parameter's value in
#' `learner`: in steps of a factor of 2 for counts, and of 4 for other numbers.
#'
#' @param learner A bag learner.
#' @param tune Character vector, the parameters that caret tunes, named as in [mi_tuned()]. They are
#'   the columns of `tuneGrid`. By default the first of `rounds`, `cost`, `references` and `penalty`
#'   that is a number in `learner`. `character()` tunes nothing.
#' @param positive The positive class, as in [fit_bags()].
#' @param group String, a column of `x` whose groups the learner's inner splits keep together. For
#'   caret's own splits, use `caret::groupKFold()`.
#' @return A list for the `method` argument of `caret::train()`.
#' @seealso [base_caret()] for the reverse, and `vignette("frameworks")`.
#' @examples
#' model <- as_caret(mi_simple(), tune = "rounds")
#' model$grid(len = 3)
#' \donttest{
#' if (requireNamespace("caret", quietly = TRUE)) {
#'   control <- caret::trainControl("cv", number = 3)
#'   caret::train(musk1["bag"], musk1$label, method = model, trControl = control)
#' }
#' }
#' @export
as_caret <- function(learner, tune = NULL, positive = NULL, group = NULL) {
  check_learner(learner)
  force(positive)
  if (!is.null(group)) check_string(group)
  tune <- tune %||% default_tuned_param(learner)
  if (!is.character(tune)) abort_argument("tune", "a character vector", tune)
  values <- lapply(stats::setNames(nm = tune), param_value, learner)
  # caret's way to say that a model has no parameters.
  if (length(tune) == 0L) values <- list(parameter = "none")
  # caret calls these functions with its own names for the arguments.
  # nolint start: object_name_linter.
  list(
    label = format(learner), library = "multinst",
    type = c("Classification", "Regression")[c("two_classes", "numeric_labels") %in% learner$can],
    parameters = data.frame(
      parameter = names(values), class = vapply(values, mode, ""), label = names(values)
    ),
    grid = function(x, y, len = 3L, search = "grid") caret_grid(values, len, search),
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      check_dots_empty(...)
      fit_predictors(x, y, set_params(learner, grid_axes(param[tune])), wts, positive, group)
    },
    predict = function(modelFit, newdata, submodels = NULL) stats::predict(modelFit, newdata)[[2L]],
    prob = function(modelFit, newdata, submodels = NULL) {
      stats::setNames(stats::predict(modelFit, newdata, "prob")[-1L], modelFit$classes)
    },
    levels = function(x) x$classes,
    sort = function(x) x[do.call(order, unname(as.list(x[names(values)]))), , drop = FALSE]
  )
  # nolint end
}

param_value <- function(name, learner) {
  Reduce(function(owner, step) owner$params[[step]], find_param(learner, name), learner)
}

default_tuned_param <- function(learner) {
  present <- vapply(param_paths(learner), utils::tail, "", 1L)
  usual <- intersect(c("rounds", "cost", "references", "penalty"), present)
  utils::head(Filter(function(name) is_number(param_value(name, learner)), usual), 1L)
}

caret_grid <- function(values, len, search) {
  axes <- Map(function(value, name) {
    if (is.null(value) || !is.atomic(value)) {
      abort("argument", "The learner has no value of '", name, "' to start from. Give `tuneGrid`.")
    }
    steps <- if (search == "grid") seq_len(len) - ceiling(len / 2) else stats::runif(len, -3, 3)
    switch(typeof(value), integer = ceiling(value * 2^steps), double = value * 4^steps, value)
  }, values, names(values))
  unique(if (search == "grid") expand.grid(axes, stringsAsFactors = FALSE) else data.frame(axes))
}

# fit_bags() for the frameworks, which hand over predictors and labels separately.
fit_predictors <- function(x, y, learner, weights, positive, group) {
  check_class(x, "data.frame", "a data frame with a column of bags, such as data[\"bag\"]")
  if (any(vapply(x, identical, NA, y))) {
    abort("data", "The labels are among the predictors. Leave that column out.")
  }
  data <- new_frame(c(as.list(x), list(.label = y)))
  fit_bags(.label ~ ., data, learner, if (!is.null(weights)) as.double(weights), positive, group)
}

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
  classes <- levels(y)
  if (is.factor(y)) y <- factor(paste0("class", as.integer(y)))
  is_tuning <- names(arguments) %in% info$parameters$parameter
  grid <- info$grid(x, y, len = 3L, search = "grid")
  grid <- grid[ceiling(nrow(grid) / 2), , drop = FALSE]
  grid[names(arguments)[is_tuning]] <- arguments[is_tuning]
  has_probabilities <- is.factor(y) && !is.null(info$prob)
  control <- caret::trainControl("none", classProbs = has_probabilities, returnData = FALSE)
  train <- function(...) {
    caret::train(x, y, info, weights = weights, trControl = control, tuneGrid = grid, ...)
  }
  list(
    model = do.call(train, arguments[!is_tuning]), classes = classes,
    type = if (has_probabilities) "prob" else "raw"
  )
}

predict_caret <- function(fitted, x) {
  answer <- caret::predict.train(fitted$model, caret_table(x), type = fitted$type)
  if (is.null(fitted$classes)) return(as.vector(answer))
  names <- paste0("class", seq_along(fitted$classes))
  if (fitted$type == "raw") return(fitted$classes[match(answer, names)])
  # A class that the training rows lacked has no column.
  answer[setdiff(names, names(answer))] <- 0
  stats::setNames(answer[names], fitted$classes)
}
