# Each prototype's term goes to the bag's nearest instance, shared equally if several tie. The terms
# of covariates belong to no instance and join the intercept.
explain_miles <- function(model, params, x) {
  map <- model$map
  terms <- additive_terms(params$base, model$base, with_covariates(apply_miles(map, x), x))
  if (is.null(terms)) return(NULL)
  slots <- map$slots[match(terms$columns, map$used)]
  own <- !is.na(slots)
  intercepts <- terms$intercept + rowSums(terms$values[, !own, drop = FALSE])
  prototypes <- map$prototypes[slots[own], , drop = FALSE]
  per_bag <- lapply(seq_along(x$sizes), function(bag) {
    share_terms(subset_bags(x, bag), prototypes, terms$values[bag, own], intercepts[bag])
  })
  part <- function(name) unlist(lapply(per_bag, `[[`, name))
  list(
    contribution = part("contribution"), method = "additive",
    columns = list(
      intercept = rep(intercepts, x$sizes),
      instance_label = factor(part("label"), c("negative", "positive", "void"))
    )
  )
}

share_terms <- function(bag, prototypes, terms, intercept) {
  size <- bag$sizes
  bag[c("starts", "sizes")] <- list(stack_rows(bag) - 1L, rep(1L, size))
  squares <- cpp_miles_new(bag, prototypes, 0, runtime())
  least <- summarise_bags(new_stack(squares, size), bag_statistics("min"))
  nearest <- squares == rep(c(least), each = size)
  contribution <- drop(nearest %*% (terms / colSums(nearest)))
  counted <- rowSums(nearest) > 0
  positive <- sum(contribution) + intercept > 0 & contribution > -intercept / sum(counted)
  label <- ifelse(counted, ifelse(positive, "positive", "negative"), "void")
  list(contribution = contribution, label = label)
}
