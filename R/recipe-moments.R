# What a recipe needs to know about the training bags, gathered block by block.

# list(mean, sd, min, max, nonzero), each with an entry per feature (see src/bags/recipe.h), and the
# number of `rows`.
column_moments <- function(x, with_sd, limits = NULL) {
  parts <- bag_moments(x, limits) %||% map_blocks(x, function(block) {
    if (is_sparse_stack(block)) return(sparse_moments(block, limits))
    cpp_column_moments(block, with_sd, as.double(limits$lower), as.double(limits$upper), runtime())
  })
  if (length(parts) == 1L) parts[[1L]] else merge_moments(parts)
}

merge_moments <- function(parts) {
  field <- function(name) do.call(cbind, lapply(parts, `[[`, name))
  present <- field("present")
  seen <- rowSums(present) > 0
  extreme <- function(name, f, none) {
    ifelse(seen, Reduce(f, lapply(parts, function(x) replace(x[[name]], x$present == 0, none))), 0)
  }
  least <- extreme("min", pmin, Inf)
  most <- extreme("max", pmax, -Inf)
  mean <- rowSums(field("mean") * (present / pmax(rowSums(present), 1)))
  mean <- pmin(pmax(mean, least), most)
  # In units of the range, where a square can neither overflow nor vanish.
  unit <- pmax(most - least, .Machine$double.xmin)
  rows <- drop(field("rows"))
  within <- (field("sd") / unit)^2 %*% (rows - 1)
  between <- rowSums(ifelse(present > 0, present * ((field("mean") - mean) / unit)^2, 0))
  sd <- unit * sqrt((drop(within) + between) / (sum(rows) - 1))
  list(mean = mean, sd = sd, min = least, max = most, nonzero = rowSums(field("nonzero")),
       rows = sum(rows))
}

# Limits move zeros too. Only common features have them, so those are taken as dense.
sparse_moments <- function(block, limits) {
  moments <- cpp_sparse_moments(block, rep(1, length(block$sizes)))
  limited <- which(is.finite(limits$lower) | is.finite(limits$upper))
  if (length(limited) == 0L) return(moments)
  dense <- new_stack(stack_instances(block, limited), block$sizes)
  dense <- column_moments(dense, TRUE, lapply(limits, `[`, limited))
  for (name in c("mean", "sd", "min", "max")) moments[[name]][limited] <- dense[[name]]
  moments
}

# For each factor feature, how often each level occurs.
count_levels <- function(x) {
  factors <- intersect(names(x$levels), stack_features(x))
  parts <- map_blocks(x, function(block) {
    sapply(factors, simplify = FALSE, function(feature) {
      as.double(tabulate(stack_instances(block, feature), max(1L, length(x$levels[[feature]]))))
    })
  })
  Reduce(function(sums, part) Map(`+`, sums, part), parts)
}

# list(lower, upper) for each feature, or NULL if no value is wild.
find_limits <- function(x, moments, targets) {
  numeric <- which(!stack_features(x) %in% names(x$levels))
  # Large data are thinned even where a run holds them as a block, so that storage changes nothing.
  is_large <- sum(as.double(x$sizes)) * length(stack_features(x)) > whole_values()
  if (is_large || !is_block(x)) x <- thin_bags(x)
  limits <- cpp_find_limits(x, numeric, moments$min, moments$max, targets, runtime())
  if (any(is.finite(limits$lower), is.finite(limits$upper))) limits
}

# A sample of each bag, in which two rows are replaced by the bag's least and greatest value of each
# feature. So no wild value is missed, and each stays in its own bag. At least 16 rows are kept, so
# that those two do not make wild values seem common.
thin_bags <- function(x) {
  values <- sum(as.double(x$sizes)) * length(stack_features(x))
  # A power of two, so that the folds of a run mostly take the same rows.
  share <- 2^floor(log2(min(4e6, memory_limit() / 16) / values))
  thinned <- function(sizes) as.integer(pmin(sizes, pmax(16, ceiling(share * sizes))))
  sizes <- thinned(x$sizes)
  thin <- function(block) cpp_thin_bags(block, thinned(block$sizes), runtime())
  thin_from_moments(x, thinned) %||% new_stack(bind_blocks(x, thin, sizes), sizes)
}
