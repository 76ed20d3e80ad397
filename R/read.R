#' Read bags from a file or a folder
#'
#' Reads the formats in which multiple-instance data is published, your own spreadsheets and their
#' exports, and folders with one file per bag. Text files may be compressed with gzip, bzip2 or xz;
#' one that is cut off or damaged is an error.
#'
#' @section Formats:
#' The format follows from the file's extension and first lines, unless you give it.
#'
#' | `format` | Files | Id and label |
#' |---|---|---|
#' | `"arff"` | WEKA's `.arff`, relational or flat; KEEL's `.dat` | The first and last attributes |
#' | `"c45"` | `.data` with a `.names` beside it (C4.5, UCI) | The first and last columns |
#' | `"sparse"` | Andrews' `.svm`; MILL's text | The second and third fields |
#' | `"mat"` | MATLAB version 5 to 7; needs R.matlab | From the layout |
#' | `"delimited"` | `.csv`, `.tsv`, `.txt` | `id` and `label` |
#' | `"excel"` | `.xlsx`, `.xls`; needs readxl | `id` and `label` |
#' | `"folder"` | A delimited or Excel file per bag | The file's name, and `labels` |
#'
#' ARFF may have nominal, missing and sparse values. Bag weights become the column `weight`, and
#' string attributes within a bag become annotations. Where a relational file ends with several 0/1
#' attributes and none is named `class` or `label`, each is a bag-level column under its own name,
#' and `label` picks one. C4.5's files may have `|` comments and backslash escapes; their `scale` is
#' not applied.
#'
#' The MATLAB layouts are:
#'
#' * a PRTools data set with `ident.milbag`;
#' * the variables `features`, `labels` and `bag_ids`;
#' * a cell array with a bag and its label in each row;
#' * a cell array of bags beside a vector of labels, which `label` names if there are several;
#' * a single matrix with a row per instance, given the positions of its columns `id` and `label`.
#'
#' In all but the last, a final column that repeats the bag's label, or holds instance labels whose
#' maximum is the bag's, becomes the annotation `instance_label`. So do the instance labels of a
#' sparse file, if they vary within a bag.
#'
#' @section Tables:
#' A delimited file or a sheet has one row per instance. Its columns get their roles as in
#' [nest_bags()], so an instance name is set aside as an annotation. Without `id` and `label`,
#' columns named `id`, `bag`, `bag_id` or `bag_name` and `label`, `bag_label` or `class` are used.
#' A table without a header is recognised if it starts with label and bag, with bag and label, or
#' with instance, bag and label, or if it starts with the bag and ends with the label. Its features
#' are named `f1`, `f2` and so on.
#'
#' The separator, a decimal comma, a title or lines starting with `#` or `%` above the table, empty
#' rows, a byte-order mark and spaces around cells need no argument. What is ambiguous is an error
#' that names the cell: a word among numbers, `1,234` where the comma could group thousands, a row
#' with too few cells, a formula saved without its result.
#'
#' Ids are text, so `007` and `7` are two bags. Labels, instance names, annotations and bag-level
#' columns stay text if they hold codes: a leading zero, 16 digits or more, or `1E5` beside `10E4`.
#' Otherwise they are numbers, and `1.0` equals `1`. Categories that differ only in case draw a
#' warning.
#' In the old `.xls` format, an error value such as `#DIV/0!` is read as missing.
#'
#' @section Cost:
#' Time is linear in the size of the file, and the peak memory is about the unpacked file plus twice
#' the bags. A file that would need more than `options(multinst.max_memory)` is refused.
#'
#' @param file String, the path of a file or a folder.
#' @param id,label String or integer, the name or position of the column of bag ids and of labels,
#'   where the format does not say. With `label = FALSE` the bags have no labels, and the
#'   file's own become an annotation.
#' @param ... Must be empty.
#' @param labels A data frame, or the path of a delimited or Excel file, with one row per bag: the
#'   id (named as in `file`, or else first), the label (which `label` then names) and any other
#'   bag-level columns. An id that is in only one of `file` and `labels` is an error.
#' @inheritParams nest_bags
#' @param factors Character or integer vector, columns of a table that are categories even though
#'   some or all of their cells are numbers.
#' @param format String, one of the formats below.
#' @param sheet String or integer, the sheet of an Excel file. By default the first.
#' @param header Logical, whether a table starts with column names.
#' @param skip Integer, the number of lines above the table.
#' @param sep String, the separator of a delimited file: `","`, `";"`, `"\t"`, `"|"` or `" "`.
#' @param dec String, the decimal mark: `"."` or `","`.
#' @param na Character vector, the cells that mean a missing value, besides empty ones.
#' @param encoding String, the encoding of a text file, as [iconv()] names it.
#' @return A data frame with one row per bag, in order of first appearance: `id` (character), `bag`
#'   (see [bags()]), `label` if there are labels, and any other bag-level columns.
#' @family data functions
#' @examples
#' file <- tempfile(fileext = ".csv")
#' writeLines(c(
#'   "Conformer search, batch 2",
#'   "molecule;conformer;energy;volume;active",
#'   "007;a;-3,1;210,5;1",
#'   "007;b;-2,8;214,0;1",
#'   "7;a;-1,2;180,2;0"
#' ), file)
#' molecules <- read_bags(file, id = "molecule", label = "active")
#' molecules
#' molecules$bag[[1]]
#' unlink(file)
#' @export
read_bags <- function(file, id = NULL, label = NULL, ..., labels = NULL, features = NULL,
                      annotations = NULL, keep = NULL, factors = NULL, format = NULL, sheet = NULL,
                      header = NULL, skip = NULL, sep = NULL, dec = NULL,
                      na = c("NA", "NaN", "N/A", "n/a", "#N/A", "?"), encoding = "UTF-8") {
  check_dots_empty(...)
  check_path(file)
  options <- check_read_options(list(
    id = id, label = if (is.null(labels)) label, labels = labels, annotations = annotations,
    features = features, keep = keep, factors = factors, sheet = sheet, header = header,
    skip = skip, sep = sep, dec = dec, na = na, encoding = encoding
  ))
  readers <- list(
    arff = read_arff, c45 = read_c45, sparse = read_sparse, mat = read_mat,
    delimited = read_delimited, excel = read_excel, folder = read_folder
  )
  format <- check_choice(format %||% guess_format(file), names(readers), "format")
  table <- readers[[format]](file, options)
  label_column <- options[["label"]] %||% table$label
  if (isFALSE(label_column)) table$data <- as_annotation(table$data, table$label)
  result <- nest_bags(
    table$data, id %||% table$id, label_column %||% FALSE,
    features = features, annotations = annotations, keep = keep
  )
  result$id <- as_text(result$id)
  if (is.null(labels)) result else join_labels(result, label, options)
}

as_annotation <- function(data, column) {
  name <- names(data[column])
  roles <- lapply(attr(data, "bag_roles"), setdiff, name)
  roles$annotations <- c(roles$annotations, name)
  attr(data, "bag_roles") <- roles
  data
}

check_path <- function(file, name = deparse(substitute(file))) {
  if (!file.exists(check_string(file, name))) abort_file(file, "There is no such file or folder.")
  file
}

check_read_options <- function(options) {
  if (!is.null(options$header)) check_flag(options$header, "header")
  if (!is.null(options$sep)) check_choice(options$sep, separators(), "sep")
  if (!is.null(options$dec)) check_choice(options$dec, c(".", ","), "dec")
  if (!is.character(options$na)) abort_argument("na", "a character vector", options$na)
  check_count(options$skip, min = 0L, null_ok = TRUE, name = "skip")
  check_string(options$encoding, "encoding")
  options
}

# What every reader returns: a table with one row per instance, the id and label columns that the
# format states (`label` may be NULL), and in `...` the roles that it states for other columns.
instance_table <- function(columns, id, label, ...) {
  list(data = structure(new_frame(columns), bag_roles = list(...)), id = id, label = label)
}

strip_compression <- function(file) sub("[.](gz|bz2|xz)$", "", file, ignore.case = TRUE)

file_extension <- function(file) tolower(tools::file_ext(strip_compression(file)))

file_stem <- function(file) tools::file_path_sans_ext(strip_compression(file))

guess_format <- function(file) {
  if (dir.exists(file)) return("folder")
  by_extension <- c(
    arff = "arff", svm = "sparse", mat = "mat", xlsx = "excel", xlsm = "excel", xls = "excel",
    csv = "delimited", tsv = "delimited", names = "c45"
  )
  extension <- file_extension(file)
  if (extension %in% names(by_extension)) return(by_extension[[extension]])
  if (!is.na(sibling_file(file, "names"))) return("c45")
  first <- first_line(file)
  if (grepl("^\\s*@(relation|attribute)\\s", first, ignore.case = TRUE, useBytes = TRUE)) {
    return("arff")
  }
  sparse <- "^([^:, ]+:[^:, ]+:[-+0-9.]+\\s|[^,]+,[^,]+,[-+0-9. ]+,\\s*[0-9]+:)"
  if (grepl(sparse, first, useBytes = TRUE)) "sparse" else "delimited"
}

# The first line that is neither blank nor a comment, or "".
first_line <- function(file) {
  start <- with_file_errors(file, read_first_bytes(file, 2^16))
  lines <- strsplit(rawToChar(drop_byte_order_mark(start[start != 0L])), "[\r\n]+", useBytes = TRUE)
  c(grep("^\\s*([%#]|$)", lines[[1L]], value = TRUE, invert = TRUE, useBytes = TRUE), "")[1L]
}

# The file with the same stem and another extension, compressed or not, or NA.
sibling_file <- function(file, extension) {
  candidates <- paste0(file_stem(file), ".", extension, c("", ".gz", ".bz2", ".xz"))
  candidates[file.exists(candidates)][1L]
}
