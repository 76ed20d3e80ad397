# Parquet and .rds, whose columns have their own types.

read_parquet <- function(file, options) frame_table(read_parquet_frame(file), file, options)

# An .rds file may hold a table of instances, a data set, or a list of bags.
read_rds <- function(file, options) {
  x <- read_object(file)
  if (inherits(x, "mi_df")) x <- unnest_bags(nest_bags(x))
  if (is.data.frame(x) && any(vapply(x, inherits, NA, "bags"))) {
    check_unused(options, c("id", "features", "annotations", "keep", "factors"), "a saved data set")
    return(saved_data_set(x, options[["label"]]))
  }
  if (is.list(x) && !is.data.frame(x)) {
    check_unused(options, c("id", "label", "keep", "factors"), "a list of bags")
    ids <- names(x) %||% as.character(seq_along(x))
    if (length(x) == 0L) abort_file(file, "Its list has no bags.")
    if (anyNA(ids) || !all(nzchar(ids))) abort_file(file, "Only some of its bags have names.")
    check_distinct_ids(ids)
    x <- unclass(in_file(file, bags(x)))
    bag <- in_file(file, bags(lapply(x, matrix_bag, file, options)))
    return(new_frame(list(id = ids, bag = unname(bag))))
  }
  frame_table(as_frame(x, file), file, options)
}

saved_data_set <- function(x, label) {
  columns <- as.list(x)
  if (isFALSE(label)) columns[["label"]] <- NULL
  if (!is.null(label) && !isFALSE(label)) {
    label <- select_column(label, names(columns), "label")
    columns <- c(list(label = as_label(columns[[label]])), columns[names(columns) != label])
  }
  at <- match(TRUE, vapply(columns, inherits, NA, "bags"))
  others <- columns[-at]
  others <- others[order(names(others) != "label")]
  new_bag_frame(c(
    list(id = as_text(bag_ids(x)), bag = columns[[at]]), others[names(others) != "id"]
  ))
}

# Unlike readRDS(), this checks the file's checksum and its unpacked size.
read_object <- function(file) {
  bytes <- read_bytes(file)
  with_own_errors(unserialize(bytes), function(cause) {
    if (identical(bytes[1:2], charToRaw("RD"))) {
      abort_file(file, "It was written by save(), not saveRDS(). Open it with load().")
    }
    abort_file(file, "It is not an .rds file, or it is cut off or damaged: ", cause, ".")
  })
}

read_frame <- function(file) {
  if (file_extension(file) == "rds") as_frame(read_object(file), file) else read_parquet_frame(file)
}

as_frame <- function(x, file) {
  if (is.matrix(x)) {
    if (is.null(colnames(x))) colnames(x) <- default_feature_names(ncol(x))
    x <- as.data.frame(x, optional = TRUE)
  }
  if (!is.data.frame(x)) abort_file(file, "It holds ", describe_value(x), ", not a table.")
  x
}

read_parquet_frame <- function(file) {
  check_installed("nanoparquet", "to read parquet files")
  path <- normalizePath(file)
  with_own_errors(fail = function(cause) {
    abort_file(file, "It is not a parquet file that nanoparquet can read, or it is cut off or ",
               "damaged: ", cause)
  }, {
    chunks <- nanoparquet::read_parquet_metadata(path)$column_chunks
    file_memory_check(file)(8 * sum(chunks$num_values))
    nanoparquet::read_parquet(path)
  })
}

# A data frame as a sheet (R/read-table.R), whose cells need no reading.
frame_sheet <- function(frame, file, options) {
  if (nrow(frame) == 0L) abort_file(file, "It has no rows of data.")
  check_column_names(names(frame), paste0("'", file, "'"))
  columns <- lapply(frame, as_plain_column)
  factors <- in_file(file, select_columns(options$factors, names(columns), "factors"))
  columns[factors] <- lapply(columns[factors], function(x) {
    if (is.factor(x)) x else as_text_factor(as_text(x))
  })
  marked <- as.list(attr(frame, "bag_roles"))
  # pandas saves its row names under such a name.
  marked$nameless <- grep("^__index_level_[0-9]+__$", names(columns), value = TRUE)
  list(file = file, columns = columns, header = TRUE, marked = marked)
}

# An embedding is often saved as a list with a vector for each row.
as_plain_column <- function(x) {
  if (inherits(x, "integer64")) return(from_integer64(x))
  if (!is.list(x) || is.data.frame(x)) return(x)
  width <- unique(lengths(x))
  if (length(width) != 1L || width == 0L || !all(are_plain_numbers(x))) return(x)
  matrix(unlist(x, use.names = FALSE), ncol = width, byrow = TRUE)
}

# Numbers, or text if a double cannot hold them all.
from_integer64 <- function(x) {
  check_installed("bit64", "to read 64-bit integers")
  numbers <- suppressWarnings(as.double(x))
  if (any(abs(numbers) >= 2^53, na.rm = TRUE)) as.character(x) else numbers
}

frame_table <- function(frame, file, options) {
  sheet <- frame_sheet(frame, file, options)
  # A table from unnest_bags() marks its id and label as bag-level columns.
  sheet$marked$keep <- setdiff(sheet$marked$keep, c("id", "label"))
  key <- in_file(file, key_columns(sheet, options))
  id <- sheet$columns[[key$id]]
  if (is.double(id) && any(abs(id) >= 2^53, na.rm = TRUE)) {
    abort_file(file, "The ids in '", key$id, "' are too long to be exact. Save them as text.")
  }
  position <- function(name) if (!is.null(name)) match(name, names(sheet$columns))
  table <- known_table(sheet$columns, position(key$id), position(key$label), sheet$marked)
  in_file(file, as_data_set(table, options))
}

read_frame_files <- function(files, options, frames = read_each(files, read_frame)) {
  sheets <- Map(frame_sheet, frames, files, list(options))
  tables <- lapply(sheets, function(sheet) split_matrices(sheet$columns))
  label <- folder_label(names(tables[[1L]]), options)
  if (is.null(label) && are_all_features(tables, sheets[[1L]]$marked, options)) {
    # Joining the tables only to split them again would take longer than reading them.
    return(matrices_data_set(lapply(tables, columns_as_bag), files))
  }
  files_table(tables, files, label, sheets[[1L]], options)
}

# Whether the tables have the same columns of numbers, none of which could get another role.
are_all_features <- function(tables, marked, options) {
  names <- names(tables[[1L]])
  is_plain <- function(table) identical(names(table), names) && all(are_plain_numbers(table))
  length(unlist(c(marked, options[c("features", "annotations", "keep")]))) == 0L &&
    !any(is_named_as_label(names), is_named_as_instance(names)) && all(vapply(tables, is_plain, NA))
}

columns_as_bag <- function(columns) {
  size <- length(columns[[1L]])
  cpp_split_bags(lapply(columns, as.double), seq_len(size), size, NULL, list(), runtime())[[1L]]
}

read_rds_files <- function(files, options) {
  objects <- read_each(files, read_object)
  is_table <- function(x) is.data.frame(x) || any(is_named_as_label(colnames(x)))
  has_roles <- !is.null(folder_label(colnames(objects[[1L]]), options)) ||
    length(c(options$keep, options$factors)) > 0L
  if (has_roles || any(vapply(objects, is_table, NA))) {
    return(read_frame_files(files, options, Map(as_frame, objects, files)))
  }
  matrices_data_set(Map(matrix_bag, objects, files, list(options)), files)
}
