# Oversampling and the bootstraps of other packages repeat rows, and a copy in the training set
# would give a test bag away. Both functions return, for each bag, the first of its copies.

copies_by_id <- function(extracted) {
  id <- unclass(extracted$id)
  if (anyDuplicated(id) == 0L) return(seq_along(id))
  first_alike(list(id, first_equal_bags(extracted$bags)))
}

# Without ids only the contents show a copy. A few whole numbers, though, often agree by chance, and
# to part such bags from their likes would hide what a learner can do.
copies_by_contents <- function(extracted, label) {
  first <- first_equal_bags(extracted$bags)
  repeats <- which(first != seq_along(first))
  if (length(repeats) == 0L) return(first)
  is_plain <- function(bag) length(bag) <= 16L && all(bag == round(bag), na.rm = TRUE)
  by_chance <- repeats[vapply(unclass(extracted$bags)[repeats], is_plain, NA)]
  first[by_chance] <- by_chance
  first_alike(c(list(first, label), extracted$covariates))
}

first_equal_bags <- function(bags) {
  bags <- unclass(bags)
  other <- !vapply(bags, is.double, NA)
  bags[other] <- lapply(bags[other], as.double)
  cpp_first_equal_bags(bags)
}

first_alike <- function(columns) {
  codes <- lapply(unname(columns), function(x) match(unclass(x), unclass(x)))
  rows <- data.table::frankv(codes, ties.method = "dense")
  match(rows, rows)
}
