# A recipe turns a stack into complete numbers. It is learned from training bags alone.
#
# Output column j comes from feature source[j]: its value, or if level[j] > 0 whether it has that
# level. A missing value first becomes fill[j], and the result is (value - centre[j]) / spread[j].
# Scaling drops the columns that are constant, which have no scale. "robust" is "sd" followed by a
# squash of the far values.
learn_recipe <- function(x, scale = "none") {
  features <- stack_features(x)
  recipe <- list(source = seq_along(features), level = integer(length(features)), names = features)
  moments <- cpp_column_moments(x, scale != "none", runtime())
  recipe$fill <- moments$mean
  if (length(x$levels) > 0L) recipe <- expand_factors(recipe, x)
  recipe$centre <- numeric(length(recipe$source))
  recipe$spread <- rep(1, length(recipe$source))
  if (scale == "none") return(recipe)

  if (length(x$levels) > 0L) moments <- cpp_column_moments(apply_recipe(recipe, x), TRUE, runtime())
  recipe$centre <- if (scale == "range") moments$min else moments$mean
  recipe$spread <- if (scale == "range") moments$max - moments$min else moments$sd
  varies <- moments$max > moments$min
  # Learners need at least one column. This one is all zeros, for new bags too.
  if (!any(varies)) recipe$spread[1L] <- Inf
  recipe <- lapply(recipe, `[`, if (any(varies)) varies else 1L)
  if (scale == "robust") recipe$squash <- TRUE
  recipe
}

# A bag learner's `scale` argument, and the recipe that it asks for.
check_feature_scale <- function(scale) {
  if (!isTRUE(scale) && !isFALSE(scale) && !identical(scale, "robust")) {
    abort_argument("scale", "TRUE, FALSE or 'robust'", scale)
  }
  scale
}

feature_scale <- function(params) {
  if (is.character(params$scale)) params$scale else if (params$scale) "sd" else "none"
}

# A factor becomes an indicator for each level seen, or one for the second of two. Its fill is the
# commonest level.
expand_factors <- function(recipe, x) {
  rows <- stack_rows(x)
  level <- as.list(recipe$level)
  names <- as.list(recipe$names)
  for (feature in intersect(names(x$levels), recipe$names)) {
    j <- match(feature, recipe$names)
    levels <- x$levels[[feature]]
    counts <- tabulate(x$values[rows, j], max(1L, length(levels)))
    recipe$fill[j] <- which.max(counts)
    seen <- union(which(counts > 0L), recipe$fill[j])
    level[[j]] <- as.integer(if (length(seen) == 2L) seen[2L] else seen)
    names[[j]] <- paste0(feature, "=", levels[level[[j]]])
  }
  source <- rep(recipe$source, lengths(level))
  list(source = source, level = unlist(level), names = unlist(names), fill = recipe$fill[source])
}

changes_nothing <- function(recipe, x) {
  x$complete && length(x$levels) == 0L && length(recipe$source) == ncol(x$values) &&
    all(recipe$centre == 0, recipe$spread == 1, is.null(recipe$squash))
}

apply_recipe <- function(recipe, x) {
  if (changes_nothing(recipe, x)) return(x)
  if (length(recipe$source) > ncol(x$values)) {
    check_memory(8 * sum(x$sizes) * length(recipe$source), "The indicators of the factor features")
  }
  values <- cpp_apply_recipe(x, recipe, runtime())
  prepared <- new_stack(values, x$sizes)
  x[names(prepared)] <- prepared
  x$cache <- NULL
  x
}
