# Labels and other bag-level columns from a table of their own.

# Adds the columns of `options$labels` to a data set.
join_labels <- function(data, label, options) {
  table <- label_table(options$labels, label, options)
  ids <- as_text(table$columns[[table$id]])
  # A table may name each bag's file in full.
  if (!any(ids %in% data$id)) ids <- ifelse(file_stem(ids) %in% data$id, file_stem(ids), ids)
  groups <- group_instances(ids, table$id)
  check_ids_match(data$id, groups$ids)
  per_bag <- function(name) {
    what <- paste0("values of '", name, "' in `labels`")
    bag_values(table$columns[[name]], groups, what)[match(data$id, groups$ids)]
  }
  others <- setdiff(names(table$columns), c(table$id, table$label))
  new_bag_frame(c(
    data[c("id", "bag")], list(label = as_label(per_bag(table$label))),
    data[setdiff(names(data), c("id", "bag", "label"))],
    lapply(stats::setNames(nm = others), per_bag)
  ))
}

label_table <- function(labels, label, options) {
  named_id <- if (is.character(options$id)) options$id
  own <- c(list(id = named_id, label = label), options[c("na", "encoding")])
  sheet <- if (!is.data.frame(labels)) read_sheet(check_path(labels), own)
  names <- names(sheet$columns %||% labels)
  id <- c(intersect(named_id, names), find_column(names, usual_id_names()), names)[1L]
  others <- setdiff(names, id)
  label <- label %||% find_column(others, usual_label_names()) %||% others
  if (length(label) != 1L) {
    abort("argument", "Say with `label` which column of `labels` to use: ", enumerate(others), ".")
  }
  label <- select_column(label, names, "label")
  if (is.null(sheet)) return(list(columns = as.list(labels), id = id, label = label))
  # Read again, now that it is known which columns' spelling matters.
  own[c("id", "header", "keep")] <- list(id, sheet$header, setdiff(others, label))
  sheet <- suppressMessages(read_sheet(labels, own))
  list(columns = read_cells(sheet, own, id, label), id = id, label = label)
}

check_ids_match <- function(bags, labelled) {
  unlabelled <- setdiff(bags, labelled)
  unknown <- setdiff(labelled, bags)
  if (length(unlabelled) + length(unknown) == 0L) return(invisible())
  abort(
    "data", "The ids do not match.",
    if (length(unlabelled) > 0L) paste0(" `labels` has no row for ", enumerate(unlabelled), "."),
    if (length(unknown) > 0L) paste0(" There is no bag for ", enumerate(unknown), ".")
  )
}
