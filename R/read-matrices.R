# Files that hold one matrix per bag, and are read into memory.

# The bag of a numeric matrix, dense or sparse, in `file`. The columns `set_aside` become
# annotations unless `features` asks for them.
matrix_bag <- function(x, file, options, set_aside = NULL) {
  if (length(c(options$features, options$annotations, set_aside)) == 0L) return(x)
  if (is.null(colnames(x))) colnames(x) <- default_feature_names(ncol(x))
  chosen <- in_file(file, {
    check_column_names(colnames(x), "It")
    Map(select_columns, options[c("features", "annotations")], list(colnames(x)),
        c("features", "annotations"))
  })
  aside <- union(chosen$annotations, setdiff(set_aside, chosen$features))
  check_one_role(c(chosen$features, aside))
  bag <- x[, chosen$features %||% setdiff(colnames(x), aside), drop = FALSE]
  levels <- attr(x, "feature_levels")
  levels <- levels[names(levels) %in% colnames(bag)]
  if (length(levels) > 0L) attr(bag, "feature_levels") <- levels
  annotations <- c(
    attr(x, "annotations"), lapply(stats::setNames(nm = aside), function(name) unname(x[, name]))
  )
  if (length(annotations) > 0L) attr(bag, "annotations") <- new_frame(annotations)
  bag
}

# Errors name each bag by its file.
matrices_data_set <- function(matrices, files) {
  bag <- withCallingHandlers(
    bags(stats::setNames(matrices, files)),
    multinst_error_data = function(error) abort("file", conditionMessage(error))
  )
  new_frame(list(id = file_ids(files), bag = unname(bag)))
}
