# Work that needs only each bag's mean, spread and extremes. A source that keeps those (see
# source_moments()) is then read once for all the folds and learners of a run. Each function returns
# NULL where the instances themselves must be read.

keeps_moments <- function(x) !is_block(x) && isTRUE(x$bag_source$keeps_moments)

# A list with column_moments() of each bag.
bag_moments <- function(x, limits = NULL) {
  if (!keeps_moments(x) || length(x$pending) > 0L) return(NULL)
  source_moments(x$bag_source, x$source_bags, limits)
}

# summarise_bags(). A recipe that fills, limits and scales moves a bag's mean and extremes as it
# would move instances, so it is applied to those.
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
  moments <- lapply(moments, fill_moments, fill)
  prepared <- function(name) {
    rows <- t(do.call(cbind, lapply(moments, `[[`, name)))
    prepare_block(new_stack(rows, rep.int(1L, nrow(rows))), recipe)
  }
  parts <- lapply(names(codes)[match(statistics, codes)], function(name) {
    if (name == "midrange") (prepared("min") + prepared("max")) / 2 else prepared(name)
  })
  matrix(as.double(unlist(parts)), length(x$sizes))
}

# A bag's mean and extremes once its missing values have become `fill`.
fill_moments <- function(bag, fill) {
  share <- bag$present / bag$rows
  if (all(share == 1)) return(bag)
  filled <- function(values, f) ifelse(share == 1, values, ifelse(share > 0, f(values, fill), fill))
  list(
    mean = share * bag$mean + (1 - share) * fill, min = filled(bag$min, pmin),
    max = filled(bag$max, pmax)
  )
}

# The recipe that is a stack's only pending transform, if it is linear within its limits.
pending_linear_recipe <- function(x) {
  if (length(x$pending) != 1L || !identical(x$pending[[1L]]$f, prepare_block)) return(NULL)
  recipe <- x$pending[[1L]]$argument
  if (is.null(recipe$squash) && all(recipe$level == 0L) && !is_sparse_stack(x)) recipe
}

# thin_bags(), for which only the sampled rows are read. thinned(sizes) gives their numbers. A stack
# with most of its source's bags samples them all, because the next fold will want the same.
thin_from_moments <- function(x, thinned) {
  if (!keeps_moments(x) || length(x$pending) > 0L) return(NULL)
  source <- x$bag_source
  has_most <- 2 * sum(as.double(x$sizes)) >= sum(as.double(source$sizes))
  bags <- if (has_most) seq_along(source$sizes) else unique(x$source_bags)
  counts <- thinned(source$sizes[bags])
  memo <- source$memo
  if (!identical(memo$thinned$key, list(bags, counts))) {
    moments <- source_moments(source, bags, NULL)
    if (is.null(moments)) return(NULL)
    owners <- rep.int(seq_along(bags), counts)
    rows <- 1 + ((sequence(counts) - 1) * source$sizes[bags[owners]]) %/% counts[owners]
    block <- source_read_rows(source, bags, counts, rows)
    cpp_place_extremes(block$stacked, counts, moments)
    memo$thinned <- list(key = list(bags, counts), block = block)
  }
  subset_bags(memo$thinned$block, match(x$source_bags, bags))
}
