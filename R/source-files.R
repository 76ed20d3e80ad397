# The source for a list of bags on disk (R/bags-disk.R). Feature j is column columns[j] of the
# files, which are `width` wide.
files_source <- function(bags, ids, shape, by_name) {
  if (!all(vapply(bags, is_disk_bag, NA))) {
    return(as_source(bags_in_memory(bags), ids, shape, by_name))
  }
  matrices <- feature_matrices(bags)
  check_same_width(matrices)
  check_unchanged(matrices)
  width <- ncol(bags[[1L]])
  # One row with the same columns is held to the `shape` as a bag in memory would be.
  row <- matrix(0, 1L, width, dimnames = dimnames(bags[[1L]]))
  heading <- as_source(list(row), ids[1L], shape, by_name)
  new_source(
    "files_source", bag_sizes(bags), heading$features,
    bags = unname(bags), width = width, columns = heading$columns[[1L]]
  )
}

#' @export
source_read.files_source <- function(source, bags) {
  read_files_block(source, feature_matrices(source$bags[bags]), list(), source$sizes[bags])
}

#' @export
source_read_rows.files_source <- function(source, bags, counts, rows) {
  matrices <- feature_matrices(source$bags[bags])
  sizes <- source$sizes[bags]
  rows <- rep.int(cumsum(as.double(sizes)) - sizes, counts) + rows
  before <- cumsum(c(0, matrix_sizes(matrices)))
  # A merged bag's rows may come from its files in any order.
  runs <- rle(findInterval(rows - 1, before))
  rows <- as.integer(rows - before[inverse.rle(runs)])
  rows <- split(rows, rep.int(seq_along(runs$lengths), runs$lengths))
  read_files_block(source, matrices[runs$values], rows, counts)
}

read_files_block <- function(source, matrices, rows, sizes) {
  read <- read_matrices(matrices, default_feature_names(source$width), rows)
  if (!identical(source$columns, seq_len(source$width))) {
    read$values <- read$values[, source$columns, drop = FALSE]
  }
  new_stack(read$values, sizes, complete = read$complete)
}

#' @export
source_fingerprint.files_source <- function(source) {
  vapply(source$bags, function(bag) {
    stamps <- lapply(feature_matrices(list(bag)), `[`, c("path", "bytes", "time"))
    digits <- substring(hash(stamps), c(1L, 7L), c(6L, 13L))
    sum(strtoi(digits, 16L) * c(16^7, 1))
  }, 0)
}
