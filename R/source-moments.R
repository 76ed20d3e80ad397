# Work that needs only each bag's mean, spread and extremes. A source that keeps those (see
# source_moments()) is then read once for all the folds and learners of a run. Each function returns
# NULL where the instances themselves must be read.

keeps_moments <- function(x) !is_block(x) && isTRUE(x$bag_source$keeps_moments)

# A list with column_moments() of each bag.
bag_moments <- function(x, limits = NULL) {
  if (keeps_moments(x) && length(x$pending) == 0L) source_moments(x$bag_source, x$source_bags, limits)
}

# summarise_bags(). A recipe that fills, limits and scales moves a bag's mean and extremes as it
# would move instances, so it is applied to three rows for each bag.
summarise_from_moments <- function(x, statistics) {
  codes <- bag_statistics(c("mean", "minmax", "midrange"))
  recipe <- if (keeps_moments(x) && all(statistics %in% codes)) pending_linear_recipe(x)
  if (is.null(recipe)) return(NULL)
  by_feature <- function(values, otherwise) {
    replace(rep(otherwise, length(x$bag_source$features)), recipe$source, values)
  }
  limits <- if (!is.null(recipe$lower)) {
    list(lower = by_feature(recipe$lower, -Inf), upper = by_feature(recipe$upper, Inf))
  }
  moments <- source_moments(x$bag_source, x$source_bags, limits)
  if (is.null(moments)) return(NULL)
  fill <- by_feature(recipe$fill, 0)
  rows <- lapply(moments, function(bag) {
    if (all(bag$present == bag$rows)) return(rbind(bag$mean, bag$min, bag$max))
    share <- bag$present / bag$rows
    filled <- function(values, f) ifelse(share == 1, values, ifelse(share > 0, f(values, fill), fill))
    rbind(share * bag$mean + (1 - share) * fill, filled(bag$min, pmin), filled(bag$max, pmax))
  })
  rows <- prepare_block(new_stack(do.call(rbind, rows), rep(3L, length(rows))), recipe)
  kinds <- lapply(1:3, function(k) unname(rows[seq.int(k, nrow(rows), 3L), , drop = FALSE]))
  kinds[[4L]] <- (kinds[[2L]] + kinds[[3L]]) / 2
  do.call(cbind, c(list(matrix(0, length(x$sizes), 0L)), kinds[match(statistics, codes)]))
}

# The recipe that is a stack's only pending transform, if it is linear within its limits.
pending_linear_recipe <- function(x) {
  if (length(x$pending) != 1L || !identical(x$pending[[1L]]$f, prepare_block)) return(NULL)
  recipe <- x$pending[[1L]]$argument
  if (is.null(recipe$squash) && all(recipe$level == 0L) && !is_sparse_stack(x)) recipe
}

# What cpp_thin_bags() gives for these `sizes`, for which only the sampled rows are read.
thin_from_moments <- function(x, sizes) {
  moments <- bag_moments(x)
  if (is.null(moments)) return(NULL)
  samples <- sampled_rows(x$bag_source, x$source_bags, sizes)
  do.call(rbind, Map(function(sample, bag) {
    if (nrow(sample) == bag$rows) return(sample)
    seen <- bag$present > 0
    cpp_with_extremes(sample, replace(bag$min, !seen, Inf), replace(bag$max, !seen, -Inf))
  }, samples, moments))
}

# For each of `bags`, a matrix of `counts` evenly spaced instances. The source remembers the last
# ones, because the next fold mostly wants the same.
sampled_rows <- function(source, bags, counts) {
  kept <- source$memo$samples %||% vector("list", length(source$sizes))
  samples <- kept[bags]
  wanted <- which(vapply(samples, NROW, 0L) != counts)
  values <- as.double(counts[wanted]) * length(source$features)
  for (part in split_into_blocks(wanted, values)) {
    owners <- rep.int(part, counts[part])
    rows <- 1 + ((sequence(counts[part]) - 1) * source$sizes[bags[owners]]) %/% counts[owners]
    block <- source_read_rows(source, bags[part], counts[part], rows)
    samples[part] <- lapply(seq_along(part), function(i) stack_instances(subset_bags(block, i)))
  }
  kept[bags] <- samples
  memo <- source$memo
  memo$samples <- kept
  samples
}
