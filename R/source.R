# A source is where bags are stored. Learners never see one: they get a stack (R/stack.R), which
# reads its source through the generics below. A new kind of storage is a file with a method of
# as_source() for its column of bags and a method of source_read(). The others have defaults.

# `sizes` has the number of instances in each bag, and `features` the features' names. A factor
# feature is a column of codes into levels[[feature]]. `complete` says that no value is missing, and
# is NA if only reading would tell. `...` are the fields of the `class`.
new_source <- function(class, sizes, features, levels = list(), complete = NA, ...) {
  source <- list(
    sizes = sizes, features = features, levels = levels, complete = complete,
    memo = new.env(parent = emptyenv()), ...
  )
  class(source) <- c(class, "bag_source")
  source
}

# Checks a column of bags, which errors name by their `ids`, and returns its source.
#
# With `shape` (from stack_shape()) the bags are held to the features and levels of the training
# data, and a level that is not among them becomes missing. Further features are ignored, unless
# they are known only by position; `by_name` says that a formula named the features, so that even
# f1, f2 and so on are real names.
as_source <- function(bags, ids, shape, by_name) UseMethod("as_source")

# The bags at these positions, which may repeat and come in any order, as a block: see new_stack().
source_read <- function(source, bags) UseMethod("source_read")

# Some instances as a block: `counts[i]` of them from bag `bags[i]`. `rows` has their positions
# within their bags, bag after bag.
source_read_rows <- function(source, bags, counts, rows) UseMethod("source_read_rows")

#' @export
source_read_rows.default <- function(source, bags, counts, rows) {
  block <- source_read(source, bags)
  values <- block$stacked[rep.int(block$stacked_at, counts) + rows, , drop = FALSE]
  new_stack(values, counts, block$levels, block$complete)
}

# A list with column_moments() of each of `bags` within `limits`, or NULL if the blocks must be
# read after all. Only a source whose field `keeps_moments` is TRUE is asked, by the
# functions in R/source-moments.R.
source_moments <- function(source, bags, limits) UseMethod("source_moments")

# A hint that these bags will be read next.
source_prefetch <- function(source, bags) UseMethod("source_prefetch")

#' @export
source_prefetch.default <- function(source, bags) NULL

# A number for each bag, which is the same for duplicates and almost surely differs otherwise.
source_fingerprint <- function(source) UseMethod("source_fingerprint")

#' @export
source_fingerprint.default <- function(source) {
  unlist(map_blocks(source_stack(source), stack_fingerprint))
}

# What stands for the values of these bags in the key of a saved benchmark.
source_key <- function(source, bags) UseMethod("source_key")

#' @export
source_key.default <- function(source, bags) kept_fingerprint(source)[bags]

kept_fingerprint <- function(source) {
  memo <- source$memo
  if (is.null(memo$fingerprint)) memo$fingerprint <- source_fingerprint(source)
  memo$fingerprint
}

# source_fingerprint() and source_key() for the bags of a stack that has not been transformed.
stack_fingerprint <- function(x) {
  if (is_sparse(x[["stacked"]])) return(cpp_sparse_hashes(x))
  if (is_block(x)) return(cpp_hash_bags(x, runtime()))
  stopifnot(length(x$pending) == 0L)
  kept_fingerprint(x$bag_source)[x$source_bags]
}

stack_values_key <- function(x) {
  if (is_sparse_stack(x)) return(sparse_values_key(x))
  if (is_block(x)) return(vapply(seq_along(x$features), hash_feature, "", x = x))
  stopifnot(length(x$pending) == 0L)
  source_key(x$bag_source, x$source_bags)
}

# Saved benchmarks of data in memory are keyed by a hash of each feature's values.
hash_feature <- function(j, x) hash(as.double(stack_instances(x, j)))

# Sparse values have the key of the same values stored dense, if those could be held in memory.
sparse_values_key <- function(x) {
  rows <- sum(as.double(x$sizes))
  if (rows * length(x$features) > 1e9) return(stack_fingerprint(x))
  stored <- stack_matrix(as_block(x))
  row <- rep.int(seq_len(rows), diff(stored$starts))
  entries <- split(seq_along(row), stored$columns)
  keys <- rep(hash(numeric(rows)), length(x$features))
  keys[as.integer(names(entries)) + 1L] <- vapply(entries, function(at) {
    hash(replace(numeric(rows), row[at], stored$values[at]))
  }, "")
  keys
}
