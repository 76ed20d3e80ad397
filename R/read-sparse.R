# Andrews' and MILL's text, which label instances, not bags.
read_sparse <- function(file, options) {
  bytes <- read_text_bytes(file, options$encoding)
  parsed <- with_file_errors(file, cpp_parse_sparse(bytes, file_memory_check(file), runtime()))
  if (length(parsed$features) == 0L) abort_file(file, "It has no features.")
  labelled_instances(
    check_utf8(parsed$bags, file), parsed$labels, parsed$features,
    list(instance = check_utf8(parsed$instances, file))
  )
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
