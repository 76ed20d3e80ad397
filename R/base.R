# R's side of the base-learner contract in src/core/learner.h. A base learner has methods of
# learner_traits(), where `path` names the parameter of Trainer::fit_path(); of learner_describe();
# and of the generics below.

# The intercept and `width` weights. For many classes a matrix, with a column per class or per
# column of its attribute `pairs`. NULL if the model is not linear.
base_weights <- function(base, model, width) UseMethod("base_weights")

#' @export
base_weights.default <- function(base, model, width) NULL

# list(intercept, columns, values) if the model's score (or numeric prediction) is a sum with one
# term per column of the table; otherwise NULL.
base_terms <- function(base, model, table) UseMethod("base_terms")

#' @export
base_terms.default <- function(base, model, table) {
  weights <- base_weights(base, model, length(table_columns(table)))
  if (is.null(weights) || is.matrix(weights)) return(NULL)
  columns <- which(weights[-1L] != 0)
  values <- table_values(table, columns) * rep(weights[-1L][columns], each = nrow(table))
  list(intercept = weights[[1L]], columns = columns, values = values)
}

# A prediction for each training row without its group, if the fit gave one for free; or NULL.
base_held_out <- function(base, model, targets) UseMethod("base_held_out")

#' @export
base_held_out.default <- function(base, model, targets) NULL

# The base learner with what this model chose for itself, so that inner folds need not choose again.
base_as_fitted <- function(base, model) UseMethod("base_as_fitted")

#' @export
base_as_fitted.default <- function(base, model) base

# A table that stands for values[, columns] without storing it: columns may repeat, and NA marks one
# that the model does not use. A plain double matrix is a table too, and so is a sparse one
# (R/base-sparse.R).
new_table <- function(values, columns) {
  attr(values, "columns") <- columns
  values
}

table_columns <- function(table) attr(table, "columns") %||% seq_len(ncol(table))

# The chosen columns as a matrix.
table_values <- function(table, columns = TRUE) table[, table_columns(table)[columns], drop = FALSE]

# Some rows and columns of a table, with a column that repeats still stored once.
subset_table <- function(table, rows, columns = TRUE) {
  columns <- table_columns(table)[columns]
  stored <- unique(columns)
  new_table(table[rows, stored, drop = FALSE], match(columns, stored))
}

# The labels, weights and groups of a table's rows.
new_targets <- function(label, weights = rep(1, length(label)), group = seq_along(label)) {
  list(label = label, weights = weights, group = match(group, unique(group)))
}

# One row per bag.
bag_targets <- function(x) new_targets(x$label, x$weights, x$group)

# One row per instance, with its bag's label. Every bag weighs the same whatever its size, and the
# weights add up to the number of instances.
instance_targets <- function(x) {
  weights <- x$weights * sum(x$sizes) / (as.double(length(x$sizes)) * x$sizes)
  new_targets(rep(x$label, x$sizes), rep(weights, x$sizes), rep(x$group, x$sizes))
}

# Returns the model as plain data. `features` names the columns; it is evaluated only for a learner
# written in R.
fit_base <- function(base, table, targets, features = colnames(table)) {
  base <- with_labels(base, features, targets)
  fit_base_path(base, table, targets, NULL, draw_seed())[[1L]]
}

# A model for each of `bases`. Those that differ only along their path are fitted together.
fit_bases <- function(bases, table, targets, features = colnames(table)) {
  if (length(bases) == 1L) return(list(fit_base(bases[[1L]], table, targets, features)))
  seed <- draw_seed()
  paths <- lapply(bases, function(base) learner_traits(base)$path)
  off_path <- Map(
    function(base, path) list(base$name, base$params[setdiff(names(base$params), path)]),
    bases, paths
  )
  map_by_key(off_path, function(members) {
    first <- members[1L]
    path <- NULL
    if (length(members) > 1L && !is.null(paths[[first]])) {
      path <- lapply(bases[members], function(base) base$params[[paths[[first]]]])
      path <- as.double(unlist(path))
    }
    base <- with_labels(bases[[first]], features, targets)
    rep_len(fit_base_path(base, table, targets, path, seed), length(members))
  })
}

predict_base <- function(model, table) {
  if (is_sparse(table)) return(predict_sparse_base(model, table))
  cpp_predict_base(model, table, runtime())
}

# Tells the innermost base learner how much each column counts in a distance (see learn_recipe()).
with_column_weights <- function(base, column_weights) {
  if (is.null(column_weights)) return(base)
  if (is_learner(base$params[["base"]])) {
    base$params$base <- with_column_weights(base$params$base, column_weights)
  } else {
    base$params$column_weights <- column_weights
  }
  base
}

# Asks a base learner to keep its held-out predictions, if they are nearly free.
with_held_out <- function(base) {
  base$params$held_out <- TRUE
  base
}

# Whether fitting goes back to R, and so must stay on the main thread.
calls_r <- function(base) {
  inner <- base$params[["base"]]
  if (!is.null(inner)) return(calls_r(inner))
  base$name == "base_learner" || identical(base$params[["solver"]], "lpSolve")
}

# Which of a table's `width` columns the model reads.
used_columns <- function(model, width) cpp_used_columns(model, width)

coef_base <- function(base, model, features) {
  weights <- base_weights(base, model, length(features))
  if (is.null(weights)) return(NULL)
  inputs <- c("(Intercept)", features)
  if (is.matrix(weights)) rownames(weights) <- inputs else names(weights) <- inputs
  weights
}
