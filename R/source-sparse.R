# The source for a list that has sparse bags (R/bags-sparse.R). Its blocks are sparse, which it
# shows by having the number of `entries` of each bag.
sparse_source <- function(bags, ids, shape, by_name) {
  if (length(shape$levels) > 0L) {
    abort("data", "The feature ", enumerate(names(shape$levels)), " is numeric in the sparse ",
          "bags, but a factor in the training data.")
  }
  bags <- unname(as_sparse_bags(bags, ids))
  matched <- match_sparse_layouts(bags, ids, shape$features, by_name)
  new_source(
    "sparse_source", bag_sizes(bags), matched$features,
    complete = !any(vapply(bags, function(bag) anyNA(bag$values), NA)),
    matrices = bags, layouts = matched$layouts, columns = matched$columns,
    entries = vapply(bags, function(bag) length(bag$values), 0L)
  )
}

# list(features, layouts, columns) as in a dense source, where a column that is NA is all zeros.
# Without `wanted` features, the bags must all have those of the first.
match_sparse_layouts <- function(bags, ids, wanted = NULL, by_name = FALSE) {
  headers <- lapply(bags, `[[`, "header")
  widths <- vapply(bags, `[[`, 0L, "width")
  count <- length(bags)
  same <- mapply(identical, c(list(NULL), headers[-count]), headers) & c(0L, diff(widths)) == 0L
  firsts <- which(!same)
  open <- vapply(headers[firsts], `[[`, NA, "open")
  features <- wanted %||%
    if (open[1L]) default_feature_names(max(widths)) else colnames(bags[[1L]])
  numbered <- any(open) && are_default_names(features)
  columns <- Map(function(i, open) {
    if (open && numbered && (!is.null(wanted) || widths[i] <= length(features))) {
      return(seq_len(widths[i])[seq_along(features)])
    }
    heading <- matrix(0, 1L, widths[i], dimnames = dimnames(bags[[i]]))
    if (!is.null(wanted)) check_unnamed_widths(list(heading), ids[i], features, by_name)
    match_features(heading, ids[i], features, is.null(wanted))
  }, firsts, open)
  list(features = features, layouts = cumsum(!same), columns = columns)
}

# The shape that holds all the features of two arguments, if their files stated no width; or NULL.
common_open_shape <- function(x, y) {
  column <- function(x) unclass(if (is.data.frame(x)) x[["bag"]] else x)
  bags <- c(column(x), column(y))
  is_open <- function(bag) is_sparse_bag(bag) && bag$header$open
  if (is.null(y) || length(bags) == 0L || !all(vapply(bags, is_open, NA))) return(NULL)
  list(features = default_feature_names(max(vapply(bags, ncol, 0L))), levels = list())
}

#' @export
source_read.sparse_source <- function(source, bags) {
  layouts <- source$layouts[bags]
  sizes <- source$sizes[bags]
  parts <- lapply(unname(split(bags, layouts)), function(alike) {
    part <- cpp_sparse_bind(source$matrices[alike])
    columns <- source$columns[[source$layouts[alike[1L]]]]
    if (identical(columns, seq_len(part$width))) part else part[, columns]
  })
  values <- if (length(parts) == 1L) parts[[1L]] else cpp_sparse_bind(parts)
  if (is.unsorted(layouts)) values <- values[order(order(rep.int(layouts, sizes))), ]
  new_stack(with_column_names(values, source$features), sizes, complete = source$complete)
}
