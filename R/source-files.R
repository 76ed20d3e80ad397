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
  source <- new_source(
    "files_source", bag_sizes(bags), heading$features,
    bags = unname(bags), width = width, columns = heading$columns[[1L]]
  )
  source$is_large <- !is_small(source_stack(source))
  # A bag's moments take as much memory as six instances, and twice that with limits.
  source$keeps_moments <- source$is_large && identical(source$columns, seq_len(width)) &&
    96 * length(bags) * width <= cache_room()
  source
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
  if (!read$complete) report_missing_once(source)
  if (!identical(source$columns, seq_len(source$width))) {
    read$values <- read$values[, source$columns, drop = FALSE]
  }
  new_stack(read$values, sizes, complete = read$complete)
}

# report_missing() counts the missing values of data that are small enough to read first.
report_missing_once <- function(source) {
  memo <- source$memo
  if (!source$is_large || isTRUE(memo$reported)) return(invisible())
  memo$reported <- TRUE
  inform("missing", "The files have missing values (NaN), which get the training mean.")
}

#' @export
source_prefetch.files_source <- function(source, bags) {
  for (matrix in feature_matrices(source$bags[bags])) cpp_prefetch_file(matrix$path, matrix$bytes)
}

# Each bag is read once. Limits need it again only if it has a value beyond them.
#' @export
source_moments.files_source <- function(source, bags, limits) {
  moments <- remembered_moments(source, bags, NULL)
  if (isTRUE(source$memo$is_extreme)) return(NULL)
  if (is.null(limits)) return(moments)
  beyond <- vapply(moments, function(bag) {
    any(bag$present > 0 & (bag$min < limits$lower | bag$max > limits$upper))
  }, NA)
  replace(moments, beyond, remembered_moments(source, bags[beyond], limits[c("lower", "upper")]))
}

# The source remembers its bags' moments without limits, and within the last limits.
remembered_moments <- function(source, bags, limits) {
  memo <- source$memo
  name <- if (is.null(limits)) "moments" else "limited"
  kept <- memo[[name]]
  if (is.null(kept) || !identical(kept$limits, limits)) {
    kept <- list(limits = limits, bags = vector("list", length(source$sizes)))
  }
  unread <- unique(bags[lengths(kept$bags[bags]) == 0L])
  if (length(unread) > 0L) kept$bags[unread] <- read_moments(source, unread, limits)
  memo[[name]] <- kept
  kept$bags[bags]
}

read_moments <- function(source, bags, limits) {
  step <- new_progress(length(bags), "bags read", transient = TRUE)
  needs_memory <- function(bag) any(vapply(feature_matrices(list(bag)), is_held_whole, NA))
  # A batch keeps all threads busy for a moment, unless its files must first be unpacked in memory.
  most <- ifelse(vapply(source$bags[bags], needs_memory, NA), 1e7, 2.5e8 * thread_count())
  batches <- split(bags, cumsum(as.double(source$sizes[bags]) * source$width / most) %/% 1)
  moments <- unlist(recursive = FALSE, lapply(unname(batches), function(batch) {
    on.exit(step(length(batch)))
    owners <- rep.int(seq_along(batch), lengths(lapply(source$bags[batch], .subset2, "files")))
    with_matrices(feature_matrices(source$bags[batch]), function(ready) {
      cpp_disk_moments(
        split(ready, owners), source$width, as.double(limits$lower), as.double(limits$upper),
        runtime()
      )
    })
  }))
  if (any(vapply(moments, function(bag) any(bag$present < bag$rows), NA))) {
    report_missing_once(source)
  }
  # The squares of such differences would overflow or vanish.
  is_extreme <- function(bag) {
    range <- bag$max - bag$min
    any(range > 1e140, range[range < 1e-140] > 0)
  }
  if (any(vapply(moments, is_extreme, NA))) assign("is_extreme", TRUE, source$memo)
  moments
}

# Copies of a file have other paths and times, so only their contents show them. Bags are compared
# by size, then by four rows, and are read in full only if those agree too.
#' @export
source_fingerprint.files_source <- function(source) {
  stamps <- file_stamps(source$bags)
  distinct <- which(!duplicated(stamps))
  with_twin <- function(bags, keys) bags[keys %in% keys[duplicated(keys)]]
  alike <- with_twin(distinct, source$sizes[distinct])
  fingerprints <- stamps
  if (length(alike) > 0L) {
    rows <- ceiling(outer(c(0.1, 0.4, 0.7, 1), source$sizes[alike]))
    blocks <- split_into_blocks(seq_along(alike), rep(4 * source$width, length(alike)))
    samples <- unlist(lapply(blocks, function(i) {
      stack_fingerprint(source_read_rows(source, alike[i], rep(4L, length(i)), c(rows[, i])))
    }))
    alike <- with_twin(alike, first_alike(list(source$sizes[alike], samples)))
  }
  if (length(alike) > 0L) {
    whole <- subset_bags(source_stack(source), alike)
    fingerprints[alike] <- unlist(map_blocks(whole, stack_fingerprint))
  }
  fingerprints[match(stamps, stamps)]
}

#' @export
source_key.files_source <- function(source, bags) file_stamps(source$bags[bags])

# A number for each bag, from the paths, sizes and times of its files.
file_stamps <- function(bags) {
  vapply(bags, function(bag) {
    stamps <- lapply(feature_matrices(list(bag)), `[`, c("path", "bytes", "time"))
    digits <- substring(hash(stamps), c(1L, 7L), c(6L, 13L))
    sum(strtoi(digits, 16L) * c(16^7, 1))
  }, 0)
}
