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
stack_instances <- function(x, features = NULL) {
  whole <- sum(x$sizes) == nrow(x$values) && all(x$starts == cumsum(x$sizes) - x$sizes)
  if (whole && is.null(features)) return(x$values)
  columns <- stats::setNames(seq_len(ncol(x$values)), stack_features(x))[features %||% TRUE]
  stopifnot(!anyNA(columns))
  check_stack_size(sum(as.double(x$sizes)), length(columns))
  values <- cpp_gather_instances(x, columns, runtime())
  dimnames(values) <- list(NULL, names(columns))
  values
}

# Some instances, by their places among those of all the bags in turn.
take_instances <- function(x, instances) x$values[stack_rows(x)[instances], , drop = FALSE]

# Each instance as a bag of its own.
instances_as_bags <- function(x) {
  list(values = x$values, starts = stack_rows(x) - 1L, sizes = rep(1L, sum(x$sizes)))
}

# A function of the places of some instances, which gives for each its bag without it.
instance_remover <- function(x) {
  owners <- stack_owners(x)
  # With each bag written twice in a row, the bag without an instance is the rows that follow it.
  ring <- stack_instances(subset_bags(x, rep(seq_along(x$sizes), each = 2L)))
  starts <- 2L * (cumsum(x$sizes) - x$sizes)[owners] + sequence(x$sizes)
  function(instances) {
    reduced <- subset_bags(x, owners[instances])
    reduced[c("values", "starts", "sizes")] <- list(ring, starts[instances], reduced$sizes - 1L)
    reduced
  }
}

bare_stack <- function(x) x[c("values", "starts", "sizes")]

# Whether the features are complete numbers as they stand.
is_plain_stack <- function(x) x$complete && length(x$levels) == 0L

# Whether nine values in ten are zero, judged on evenly spaced instances.
is_mostly_zero <- function(x) {
  instances <- unique(round(seq(1, sum(x$sizes), length.out = 500L)))
  isTRUE(mean(take_instances(x, instances) == 0, na.rm = TRUE) >= 0.9)
}

# The task with its covariates, which must be complete numbers, as features of every instance.
covariates_as_features <- function(x) {
  x$shares <- join_shares(x$shares, ncol(x$values), x$covariates)
  repeated <- stack_instances(x$covariates)[stack_owners(x), , drop = FALSE]
  joined <- new_stack(cbind(stack_instances(x), repeated), x$sizes)
  x[names(joined)] <- joined
  x[c("covariates", "cache")] <- NULL
  x
}

# Some bags of a stack or task.
subset_bags <- function(x, rows) {
  for (field in c("starts", "sizes", "id", "label", "weights", "group", "origin", "rows")) {
    if (!is.null(x[[field]])) x[[field]] <- x[[field]][rows]
  }
  if (!is.null(x$covariates)) x$covariates <- subset_bags(x$covariates, rows)
  x
}

# Some features of a stack or task. What a run has cached no longer describes it.
subset_features <- function(x, features) {
  x$values <- stack_instances(x, features)
  x$starts <- cumsum(x$sizes) - x$sizes
  x$levels <- x$levels[intersect(names(x$levels), colnames(x$values))]
  x$cache <- NULL
  x
}

# Stacks a list of bags, matching features and factor levels by name. With `shape` (from
# stack_shape()) the bags are held to the features and levels of the training data, and a level that
# is not among them becomes missing. Further features are ignored, unless they are known only by
# position; `picked` says that the shape's names were chosen, even if they are f1, f2 and so on.
stack_bags <- function(bags, ids = seq_along(bags), shape = NULL, picked = FALSE) {
  bags <- unclass(bags)
  if (length(bags) == 0L) abort("data", "There are no bags.")
  features <- shape$features %||% bag_features(bags[[1L]], ids[1L])
  irregular <- cpp_irregular_bags(bags, features)
  if (!is.null(shape)) check_unnamed_widths(bags[irregular], ids[irregular], features, picked)
  rows <- lengths(bags) / length(features)
  rows[irregular] <- bag_sizes(bags[irregular])
  check_stack_size(sum(rows), length(features))
  levels <- if (is.null(shape)) pooled_levels(bags[irregular]) else shape$levels
  if (length(levels) > 0L) irregular <- seq_along(bags)
  for (i in irregular) {
    bags[[i]] <- conform_bag(bags[[i]], ids[i], features, levels, exact = is.null(shape))
  }
  bound <- cpp_bind_bags(bags, features, runtime())
  if (bound$finite == 0L) check_no_infinite(bags, ids, features)
  new_stack(bound$values, bound$sizes, levels, complete = bound$finite == 1L)
}

check_unnamed_widths <- function(bags, ids, features, picked) {
  if (length(bags) == 0L) return(invisible())
  numbered <- !picked && are_default_names(features)
  for (i in which(vapply(bags, NCOL, 0L) > length(features))) {
    own <- colnames(bags[[i]])
    if (is.null(own) || (numbered && numbers_go_on(features, own))) {
      abort_unnamed_width(paste0("Bag '", ids[i], "'"), ncol(bags[[i]]), length(features))
    }
  }
}

# A matrix has at most this many rows, so sums of a stack's sizes cannot overflow.
check_stack_size <- function(rows, width) {
  check_memory(8 * rows * width, paste("The table of", count_of(rows, "instance")))
  if (rows > .Machine$integer.max) {
    abort("data", "The bags have ", count_of(rows, "instance"), ", but R's matrices hold at most ",
          format_count(.Machine$integer.max), ".")
  }
}

check_no_infinite <- function(bags, ids, features) {
  found <- cpp_find_infinite(bags)
  if (length(found) == 0L) return(invisible())
  abort_infinite(ids[found[2L]], features[ceiling(found[1L] / nrow(bags[[found[2L]]]))])
}

stack_shape <- function(x) list(features = stack_features(x), levels = x$levels)

bag_features <- function(bag, id) {
  if (!is.matrix(bag) || !(is.numeric(bag) || is.logical(bag))) {
    abort("data", "Bag '", id, "' must be a numeric matrix, not ", describe_value(bag), ".")
  }
  if (nrow(bag) == 0L) abort_empty_bag(id)
  if (ncol(bag) == 0L) abort("data", "Bag '", id, "' has no features.")
  features <- colnames(bag) %||% default_feature_names(ncol(bag))
  check_column_names(features, paste0("Bag '", id, "'"))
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
  groups <- consecutive_groups(ids, rep(1L, length(ids)))
  stack_bags(split_into_bags(columns, list(), groups), ids, shape)
}

# Consecutive runs of `bags`, each with at most about 2,000 of them and 4 million values, or fewer
# under a low memory limit.
split_into_blocks <- function(bags, values) {
  block <- cumsum(values / min(4e6, memory_limit() / 16) + 1 / 2000) %/% 1
  if (length(bags) > 0L && block[length(bags)] == 0) list(bags) else unname(split(bags, block))
}
