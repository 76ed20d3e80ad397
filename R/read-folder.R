# A folder with one table per bag, and labels from a table of their own.

read_sheet <- function(file, options) {
  reader <- if (guess_format(file) == "excel") excel_sheet else delimited_sheet
  reader(file, options)
}

read_folder <- function(file, options) {
  files <- bag_files(file, options$labels)
  if (!is.null(options$id)) {
    abort("argument", "A folder's ids are the names of its files, so leave out `id`.")
  }
  tables <- vector("list", length(files))
  bytes <- 0
  for (i in seq_along(files)) {
    sheet <- read_sheet(files[i], options)
    tables[[i]] <- read_cells(sheet, options)
    bytes <- bytes + 8 * sum(lengths(tables[[i]]))
    check_memory(bytes, paste0("The first ", count_of(i, "file"), " in '", file, "'"))
  }
  sizes <- vapply(tables, function(columns) length(columns[[1L]]), 0L)
  columns <- bind_tables(tables, files)
  label <- options[["label"]] %||% find_column(names(columns), usual_label_names())
  label <- if (!is.null(label) && !isFALSE(label)) select_column(label, names(columns), "label")
  label <- if (!is.null(label)) match(label, names(columns))
  if (!sheet$header) columns <- number_features(columns, label, options)
  # The id comes last so that positions count the files' own columns.
  columns$.file <- rep.int(trim_cells(enc2utf8(file_stem(basename(files)))), sizes)
  known_table(columns, length(columns), label, sheet$marked)
}

bag_files <- function(folder, labels) {
  files <- sort(list.files(folder, full.names = TRUE), method = "radix")
  if (is.character(labels)) {
    files <- files[normalizePath(files) != normalizePath(check_path(labels))]
  }
  is_table <- file_extension(files) %in% c("csv", "tsv", "txt", "tab", "xlsx", "xls") &
    !startsWith(basename(files), "~$") & !dir.exists(files)
  if (!any(is_table)) abort_file(folder, "It holds no .csv, .tsv, .txt or Excel files.")
  if (!all(is_table)) {
    inform("file", "Not tables, so not read: ", enumerate(basename(files[!is_table])), ".")
  }
  check_distinct_ids(trim_cells(enc2utf8(file_stem(basename(files[is_table])))))
  files[is_table]
}

# Joins the tables' columns by name.
bind_tables <- function(tables, files) {
  names <- names(tables[[1L]])
  for (i in seq_along(tables)) {
    odd <- c(setdiff(names, names(tables[[i]])), setdiff(names(tables[[i]]), names))
    if (length(odd) > 0L) {
      abort_file(files[i], "It differs from '", files[1L], "' in the column ", enumerate(odd), ".")
    }
    tables[[i]] <- tables[[i]][names]
  }
  columns <- .mapply(list, tables, NULL)
  stats::setNames(Map(bind_pieces, columns, names, list(files)), names)
}

bind_pieces <- function(pieces, name, files) {
  is_text <- vapply(pieces, is.character, TRUE)
  if (!any(is_text)) return(do.call(c, pieces))
  is_number <- !is_text & !vapply(pieces, function(x) all(is.na(x)), TRUE)
  if (any(is_number)) {
    abort_file(
      files[is_text][1L], "Its column '", name, "' has text such as '",
      stats::na.omit(pieces[is_text][[1L]])[1L], "', but that of '", files[is_number][1L],
      "' has numbers. Correct it, or list the column in `factors`."
    )
  }
  unlist(lapply(pieces, as.character))
}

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
  list(columns = read_cells(sheet, own, id), id = id, label = label)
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
