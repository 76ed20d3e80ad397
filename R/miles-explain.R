# Each prototype's term goes to the bag's nearest instance, shared equally if several tie. The terms
# of covariates belong to no instance and join the intercept.
#' @export
learner_explain.mi_miles <- function(learner, model, x) {
  map <- model$map
  terms <- base_terms(learner$params$base, model$base, bag_table(learner, map, x))
  if (is.null(terms)) return(NULL)
  slots <- map$slots[match(terms$columns, map$used)]
  own <- !is.na(slots)
  intercepts <- terms$intercept + rowSums(terms$values[, !own, drop = FALSE])
  prototypes <- map$prototypes[slots[own], , drop = FALSE]
  blocks <- split_into_blocks(seq_along(x$sizes), x$sizes * as.double(nrow(prototypes)))
  shares <- lapply(blocks, function(bags) {
    values <- terms$values[bags, own, drop = FALSE]
    share_terms(subset_bags(x, bags), prototypes, values, intercepts[bags])
  })
  part <- function(name) unlist(lapply(shares, `[[`, name), use.names = FALSE)
  list(
    contribution = part("contribution"), method = "additive",
    columns = list(
      intercept = rep(intercepts, x$sizes),
      instance_label = factor(part("label"), c("negative", "positive", "void"))
    )
  )
}

# `terms` has a row per bag and a column per prototype.
share_terms <- function(x, prototypes, terms, intercepts) {
  sizes <- x$sizes
  owners <- stack_owners(x)
  squares <- embed_new(instances_as_bags(as_block(x)), prototypes, 0)
  least <- pool_rows(squares, sizes, "min")
  nearest <- (squares == least[owners, , drop = FALSE]) + 0
  contribution <- rowSums(nearest * (terms / rowsum(nearest, owners))[owners, , drop = FALSE])
  counted <- rowSums(nearest) > 0
  sums <- rowsum(cbind(contribution, counted), owners)
  positive <- (sums[, 1L] + intercepts > 0)[owners] &
    contribution > (-intercepts / sums[, 2L])[owners]
  label <- c("void", "negative", "positive")[1L + counted + (counted & positive)]
  list(contribution = contribution, label = label)
}
