# ARFF and KEEL files. Like every reader, this one returns an instance_table().
read_arff <- function(file, options) {
  bytes <- read_text_bytes(file, options$encoding)
  arff <- with_file_errors(file, cpp_parse_arff(bytes, file_memory_check(file), runtime()))
  if (length(arff$outer_weights) == 0L) abort_file(file, "It has no data after @data.")
  outer <- arff_columns(arff$outer, file)
  if (length(arff$inner$names) > 0L) return(relational_table(arff, outer, file))
  names <- names(outer)
  label <- c(intersect(arff$outputs, names), names[length(names)])[1L]
  unused <- if (length(arff$inputs) > 0L) setdiff(names, arff$inputs)
  weights <- c(instance = weight_column(arff$outer_weights))
  instance_table(c(outer, weights), 1L, label, annotations = c(unused, names(weights)))
}

arff_columns <- function(parsed, file) {
  check_utf8(c(parsed$names, unlist(parsed$levels)), file)
  decode <- function(name, kind, levels, values) {
    switch(kind,
      nominal = structure(as.integer(values), levels = levels, class = "factor"),
      text = levels[values],
      values
    )
  }
  Map(decode, parsed$names, parsed$kinds, parsed$levels, parsed$values)
}

weight_column <- function(weights) if (any(weights != 1)) list(weight = weights)

# The first bag-level attribute is the id if it comes before the bag, and the last is the label if
# it comes after.
relational_table <- function(arff, outer, file) {
  place <- match("relational", arff$outer$kinds)
  sizes <- as.integer(outer[[place]])
  has_label <- place < length(outer) && !startsWith(names(outer)[length(outer)], "bag:")
  outer <- outer[-place]
  if (place == 1L) outer <- c(list(id = seq_along(sizes)), outer)
  check_distinct_ids(outer[[1L]])
  if (any(sizes == 0L)) abort_empty_bag(as_text(outer[[1L]][sizes == 0L][1L]))
  names(outer) <- strip_markers(names(outer))

  inner <- arff_columns(arff$inner, file)
  is_note <- arff$inner$kinds == "text"
  notes <- stats::setNames(inner[is_note], strip_markers(names(inner)[is_note]))
  notes <- c(lapply(notes, read_if_numbers), instance = weight_column(arff$inner_weights))
  data <- flatten_parts(c(outer, weight_column(arff$outer_weights)), sizes, inner[!is_note], notes)
  list(data = data, id = 1L, label = if (has_label) length(outer))
}

check_distinct_ids <- function(ids) {
  if (anyDuplicated(ids) > 0L) {
    abort("data", "Two bags have the id '", as_text(ids[anyDuplicated(ids)]), "'.")
  }
}
