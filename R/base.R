# R's side of the base-learner contract in src/core/learner.h.

# A table that stands for values[, columns] without storing it: columns may repeat, and NA marks one
# that the model does not use. A plain double matrix is a table too.
new_table <- function(values, columns) {
  attr(values, "columns") <- columns
  values
}

table_columns <- function(table) attr(table, "columns") %||% seq_len(ncol(table))

# The chosen columns as an ordinary matrix.
table_values <- function(table, columns = TRUE) table[, table_columns(table)[columns], drop = FALSE]

# The labels, weights and groups of a table's rows.
new_sample <- function(label, weights = rep(1, length(label)), group = seq_along(label)) {
  list(label = label, weights = weights, group = match(group, unique(group)))
}

# One row per bag.
bag_sample <- function(x) new_sample(x$label, x$weights, x$group)

# One row per instance, with its bag's label. Every bag weighs the same whatever its size, and the
# weights add up to the number of instances.
instance_sample <- function(x) {
  weights <- x$weights * sum(x$sizes) / (as.double(length(x$sizes)) * x$sizes)
  new_sample(rep(x$label, x$sizes), rep(weights, x$sizes), rep(x$group, x$sizes))
}

# Returns the model as plain data. `features` names the columns; it is evaluated only for a learner
# written in R.
fit_base <- function(base, table, sample, features = colnames(table)) {
  base <- with_labels(base, features, levels(sample$label))
  cpp_fit_base(base, table, sample, NULL, draw_seed(), runtime())[[1L]]
}

# A model for each of `bases`. Those that differ only along their method's path are fitted together.
fit_bases <- function(bases, table, sample, features = colnames(table)) {
  if (length(bases) == 1L) return(list(fit_base(bases[[1L]], table, sample, features)))
  seed <- draw_seed()
  paths <- lapply(bases, function(base) learner_method(base)$path)
  off_path <- Map(
    function(base, path) list(base$name, base$params[setdiff(names(base$params), path)]),
    bases, paths
  )
  map_alike(off_path, function(members) {
    first <- members[1L]
    path <- NULL
    if (length(members) > 1L && !is.null(paths[[first]])) {
      path <- lapply(bases[members], function(base) base$params[[paths[[first]]]])
      path <- as.double(unlist(path))
    }
    base <- with_labels(bases[[first]], features, levels(sample$label))
    rep_len(cpp_fit_base(base, table, sample, path, seed, runtime()), length(members))
  })
}

# Calls f(indices) for each set of identical keys, and returns its results in the order of the keys.
map_alike <- function(keys, f) {
  first <- vapply(keys, function(key) Position(function(other) identical(key, other), keys), 1L)
  results <- vector("list", length(keys))
  for (members in split(seq_along(keys), first)) results[members] <- f(members)
  results
}

predict_base <- function(model, table) cpp_predict_base(model, table, runtime())

# Whether fitting goes back to R, and so must stay on the main thread.
calls_r <- function(base) {
  inner <- base$params[["base"]]
  if (!is.null(inner)) return(calls_r(inner))
  base$name == "base_learner" || identical(base$params[["solver"]], "lpSolve")
}

# Which of a table's `width` columns the model reads.
used_columns <- function(model, width) cpp_used_columns(model, width)

describe_base <- function(base, model, labels) {
  describe <- learner_method(base)$describe
  if (!is.null(describe)) describe(model, base$params, labels)
}

coef_base <- function(base, model, features) {
  coef <- learner_method(base)$coef
  weights <- if (!is.null(coef)) coef(model, length(features))
  if (is.null(weights)) return(NULL)
  inputs <- c("(Intercept)", features)
  if (is.matrix(weights)) rownames(weights) <- inputs else names(weights) <- inputs
  weights
}
