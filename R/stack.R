# A stack holds the instances of many bags in one matrix, `values`. Bag i is the sizes[i] rows after
# row starts[i], so a subset of the bags copies no numbers. A factor feature is a column of codes
# into levels[[feature]]. `complete` says that no value is missing, and `covariates` is NULL or a
# stack with one instance per bag.
new_stack <- function(values, sizes, levels = list(), complete = TRUE) {
  list(
    values = values, starts = cumsum(sizes) - sizes, sizes = sizes, levels = levels,
    complete = complete
  )
}

stack_features <- function(x) colnames(x$values)

# The row of `values` for each instance, bag after bag.
stack_rows <- function(x) sequence(x$sizes, from = x$starts + 1L)

# The number of its bag for each instance.
stack_owners <- function(x) rep.int(seq_along(x$sizes), x$sizes)

# The instances-by-features matrix, bag after bag.
stack_instances <- function(x) {
  whole <- sum(x$sizes) == nrow(x$values) && all(x$starts == cumsum(x$sizes) - x$sizes)
  if (whole) x$values else x$values[stack_rows(x), , drop = FALSE]
}

# Some bags of a stack or task.
subset_bags <- function(x, rows) {
  for (field in c("starts", "sizes", "id", "label", "weights", "group", "origin")) {
    if (!is.null(x[[field]])) x[[field]] <- x[[field]][rows]
  }
  if (!is.null(x$covariates)) x$covariates <- subset_bags(x$covariates, rows)
  x
}

# Some features of a stack or task. What a run has cached no longer describes it.
subset_features <- function(x, features) {
  x$values <- x$values[stack_rows(x), features, drop = FALSE]
  x$starts <- cumsum(x$sizes) - x$sizes
  x$levels <- x$levels[intersect(names(x$levels), colnames(x$values))]
  x$cache <- NULL
  x
}

# Stacks a list of bags, matching features and factor levels by name. With `shape` (from
# stack_shape()) the bags are held to the features and levels of the training data, and a level that
# is not among them becomes missing.
stack_bags <- function(bags, ids = seq_along(bags), shape = NULL) {
  bags <- unclass(bags)
  if (length(bags) == 0L) abort("data", "There are no bags.")
  features <- shape$features %||% bag_features(bags[[1L]], ids[1L])
  irregular <- cpp_irregular_bags(bags, features, length(shape$levels) > 0L)
  levels <- if (is.null(shape)) pooled_levels(bags[irregular]) else shape$levels
  if (length(levels) > 0L) irregular <- seq_along(bags)
  for (i in irregular) {
    bags[[i]] <- conform_bag(bags[[i]], ids[i], features, levels, exact = is.null(shape))
  }
  bound <- cpp_bind_bags(bags, features)
  if (length(bound$infinite) > 0L) {
    abort(
      "data", "Bag '", ids[bound$infinite[1L]], "' has an infinite value in feature '",
      features[bound$infinite[2L]], "'. Replace it with a finite number or NA."
    )
  }
  new_stack(bound$values, bound$sizes, levels, bound$complete)
}

stack_shape <- function(x) list(features = stack_features(x), levels = x$levels)

bag_features <- function(bag, id) {
  if (!is.matrix(bag) || !(is.numeric(bag) || is.logical(bag))) {
    abort("data", "Bag '", id, "' must be a numeric matrix, not ", describe_value(bag), ".")
  }
  if (nrow(bag) == 0L) abort("data", "Bag '", id, "' is empty: it has no instances.")
  if (ncol(bag) == 0L) abort("data", "Bag '", id, "' has no features.")
  features <- colnames(bag) %||% paste0("V", seq_len(ncol(bag)))
  if (anyDuplicated(features)) {
    repeated <- unique(features[duplicated(features)])
    abort("data", "Bag '", id, "' has more than one feature named ", enumerate(repeated), ".")
  }
  features
}

# Sorted, so that the order of the bags does not matter.
pooled_levels <- function(bags) {
  declared <- unlist(unique(lapply(bags, attr, "feature_levels")), recursive = FALSE)
  if (length(declared) == 0L) return(list())
  lapply(split(declared, names(declared)), function(sets) {
    sort(unique(unlist(sets, use.names = FALSE)), method = "radix")
  })
}

conform_bag <- function(bag, id, features, levels, exact) {
  own <- bag_features(bag, id)
  absent <- setdiff(features, own)
  if (length(absent) > 0L) {
    abort(
      "data", "Bag '", id, "' lacks the feature", if (length(absent) > 1L) "s", " ",
      enumerate(absent), ". It has ", count_of(length(own), "feature"), ", but ",
      if (exact) "the first bag has " else "the model was fitted on ", length(features), "."
    )
  }
  if (exact && length(own) > length(features)) {
    abort("data", "Bag '", id, "' has ", enumerate(setdiff(own, features)), ", which the first ",
          "bag lacks. All bags need the same features.")
  }
  values <- bag[, match(features, own), drop = FALSE]
  storage.mode(values) <- "double"
  recode_factors(values, attr(bag, "feature_levels"), id, features, levels)
}

recode_factors <- function(values, own, id, features, levels) {
  for (feature in intersect(features, c(names(own), names(levels)))) {
    column <- match(feature, features)
    if (all(is.na(values[, column]))) next
    if (is.null(own[[feature]]) || is.null(levels[[feature]])) {
      kinds <- if (is.null(own[[feature]])) c("numeric", "a factor") else c("a factor", "numeric")
      abort("data", "Feature '", feature, "' is ", kinds[1L], " in bag '", id, "', but ",
            kinds[2L], " in the training data.")
    }
    values[, column] <- match(own[[feature]], levels[[feature]])[values[, column]]
  }
  values
}

# Bag-level columns as a stack with one instance per bag.
stack_columns <- function(columns, ids, shape = NULL) {
  is_text <- !vapply(columns, function(x) is.numeric(x) || is.logical(x), NA)
  columns[is_text] <- lapply(columns[is_text], as.factor)
  bag <- matrix(as.double(unlist(lapply(columns, unclass))), length(ids))
  colnames(bag) <- names(columns)
  infinite <- which(is.infinite(bag), arr.ind = TRUE)
  if (nrow(infinite) > 0L) {
    abort("data", "Bag '", ids[infinite[1L, 1L]], "' has an infinite value in '",
          names(columns)[infinite[1L, 2L]], "'.")
  }
  attr(bag, "feature_levels") <- lapply(columns[is_text], levels)
  x <- stack_bags(list(bag), ids[1L], shape)
  new_stack(x$values, rep(1L, length(ids)), x$levels, x$complete)
}
