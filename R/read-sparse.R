# Andrews' and MILL's text, which label instances, not bags.
read_sparse <- function(file, options) {
  bytes <- read_text_bytes(file, options$encoding)
  parsed <- with_file_errors(file, cpp_parse_sparse(bytes, file_memory_check(file), runtime()))
  values <- parsed$values
  if (ncol(values) == 0L) abort_file(file, "It has no features.")
  table <- function(features) {
    labelled_instances(
      check_utf8(parsed$bags, file), parsed$labels, features,
      list(instance = check_utf8(parsed$instances, file))
    )
  }
  if (!stays_sparse(values, options)) {
    file_memory_check(file)(8 * nrow(values) * ncol(values))
    values <- as_dense(values)
    return(table(lapply(seq_len(ncol(values)), function(j) values[, j])))
  }
  # The bags are nested around one placeholder feature, which their values then replace.
  data <- as_data_set(table(list(numeric(nrow(values)))), options)
  groups <- group_instances(parsed$bags, "id")
  sparse <- unclass(split_sparse(values, groups, open = parsed$indexed))
  data$bag <- new_bags(Map(function(bag, nested) {
    structure(bag, annotations = attr(nested, "annotations"))
  }, sparse, unclass(data$bag)))
  data
}

# A mostly filled table is as well off dense, and one whose columns get new roles must be.
stays_sparse <- function(values, options) {
  roles <- options[c("id", "label", "features", "annotations", "keep")]
  recast <- !all(vapply(roles, function(role) is.null(role) || isFALSE(role), NA))
  !recast && length(values$values) <= prod(dim(values)) / 2
}

# The instance table for a format with a label per instance, of which the bag's is the largest.
labelled_instances <- function(id, labels, features, annotations = list()) {
  label <- stats::ave(labels, match(id, id), FUN = max)
  if (!identical(label, labels)) {
    report_set_aside("instance_label", "an annotation, of which each bag's label is the maximum")
    annotations$instance_label <- labels
  }
  matrix_table(id, label, features, annotations)
}

# The instance table for a format whose features are all numeric.
matrix_table <- function(id, label, features, annotations = list()) {
  names(features) <- names(features) %||% default_feature_names(length(features))
  instance_table(
    c(list(id = id, label = label), annotations, features), 1L, 2L,
    annotations = names(annotations), features = names(features)
  )
}
