# A block's matrix is dense or sparse (R/sparse-matrix.R). That follows the storage until a recipe
# has been applied, and from then on only the values (R/recipe-sparse.R). Only learners with the
# trait `sparse` meet sparse blocks after that.

# Whether the blocks of a stack are sparse.
is_sparse_stack <- function(x) {
  if (is_block(x)) return(is_sparse(x$stacked))
  if (length(x$pending) == 0L) return(!is.null(x$bag_source$entries))
  x$pending[[length(x$pending)]]$sparse
}

# The same values in sparse or in dense blocks.
stack_in_form <- function(x, sparse) {
  if (sparse == is_sparse_stack(x)) return(x)
  convert <- if (sparse) sparse_instances else stack_instances
  transform_stack(x, convert, NULL, stack_features(x), x$levels, x$complete, sparse)
}

sparse_instances <- function(x, argument = NULL) as_sparse(stack_matrix(x))

# How many numbers of 8 bytes an instance takes in a block. Where a sparse block is yet to be made
# from dense values, this is an upper bound.
stored_width <- function(x) {
  width <- length(stack_features(x))
  if (!is_sparse_stack(x)) return(width)
  if (is_block(x)) return(1 + 1.5 * length(x$stacked$values) / nrow(x$stacked))
  entries <- x$bag_source$entries[x$source_bags]
  1 + 1.5 * if (is.null(entries)) width / 10 else sum(as.double(entries)) / sum(as.double(x$sizes))
}

# A sparse block that is too large to be made dense at once is read in parts, like any source.
block_as_stack <- function(x) {
  starts <- x$stacked$starts
  entries <- starts[x$stacked_at + x$sizes + 1L] - starts[x$stacked_at + 1L]
  source <- new_source(
    "block_source", x$sizes, stack_features(x), x$levels, x$complete,
    block = x[c("stacked", "stacked_at", "sizes")], entries = entries
  )
  c(with_stack(x, source_stack(source)), x[intersect("appended", names(x))])
}

#' @export
source_read.block_source <- function(source, bags) {
  block <- subset_bags(source$block, bags)
  new_stack(stack_matrix(block), block$sizes, source$levels, source$complete)
}

# Each row of a matrix as a bag.
rows_as_bags <- function(values) new_stack(values, rep.int(1L, nrow(values)))

# map_blocks(), with sparse blocks cut so that they stay small if `recipe` makes them dense.
map_recipe_blocks <- function(x, recipe, f) {
  if (is.null(recipe) || gives_sparse(recipe) || !is_sparse_stack(x)) return(map_blocks(x, f))
  do.call(c, map_blocks(x, function(block) {
    values <- as.double(block$sizes) * length(recipe$source)
    parts <- split_into_blocks(seq_along(values), values)
    lapply(parts, function(bags) f(subset_bags(block, bags)))
  }))
}
