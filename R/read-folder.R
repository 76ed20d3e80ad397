# A folder with one file per bag: which files are bags, and which reader takes them.

# `read` is function(files, options), and returns an instance_table() or a finished data set. Files
# that are `tables` can hold their own labels.
bag_file_kinds <- function() {
  list(
    arrays = list(extensions = array_extensions, read = read_array_files),
    fcs = list(extensions = "fcs", read = read_fcs_files),
    h5ad = list(extensions = "h5ad", read = read_h5ad_files, tables = TRUE),
    parquet = list(extensions = c("parquet", "pq"), read = read_frame_files, tables = TRUE),
    rds = list(extensions = "rds", read = read_rds_files, tables = TRUE),
    text = list(
      extensions = c("csv", "tsv", "txt", "tab", "xlsx", "xls"), read = read_sheet_files,
      tables = TRUE
    )
  )
}

# A file of these kinds is always one bag, and is read as a folder that holds nothing else.
lone_bag_extensions <- function() {
  unlist(lapply(Filter(function(kind) is.null(kind$tables), bag_file_kinds()), `[[`, "extensions"))
}

read_array_files <- function(files, options) {
  unused <- c("label", "keep", "factors", "features", "annotations")
  check_unused(options, unused, "bags that stay on disk")
  new_frame(list(id = file_ids(files), bag = disk_bags(files)))
}

read_folder <- function(folder, options) {
  found <- find_bag_files(folder, options)
  options <- share_options(found$options, found$format == "text", named_by_file = TRUE)
  if (!is.null(options$id)) {
    abort("argument", "The ids are the names of the files, so `id` needs a table of `labels`.")
  }
  if (found$format != "h5ad") check_unused(options, "layer", "files other than .h5ad")
  kind <- bag_file_kinds()[[found$format]]
  read <- function(files) as_data_set(kind$read(files, options), options)
  if (is.null(options$labels)) return(read(found$files))
  # The labels come first, so that a file that is left out is never opened.
  matched <- match_labels(file_ids(found$files), options)
  add_labels(read(found$files[matched$bags]), matched)
}

file_ids <- function(files) trim_cells(enc2utf8(file_stem(basename(files))))

# The commonest kind of file as `format`, its `files`, and the `options`, which gain `labels` if
# they need a table and the folder has just one.
find_bag_files <- function(folder, options) {
  files <- list_folder(folder, options[["labels"]])
  kinds <- file_kinds(files)
  is_candidate <- !is.na(kinds) & !grepl("[.]zip$", files, ignore.case = TRUE) &
    !is_heat_map(files) & matches_pattern(files, options$pattern)
  if (!any(is_candidate)) abort_no_bag_files(folder, files, options$pattern)
  counts <- table(kinds[is_candidate])
  # Text wins a tie, unless it is one file, which is more likely the table of labels.
  kind <- names(which.max(counts + (names(counts) == "text") * ifelse(counts > 1L, 0.5, -0.5)))
  is_bag <- is_candidate & kinds == kind
  if (kind == "arrays") is_bag[is_bag] <- !is_second_format(files[is_bag])
  is_table <- !is_bag & kinds %in% "text"
  if (wants_table(kind, options) && sum(is_table) == 1L) {
    options$labels <- files[is_table]
    inform("file", "Took '", basename(options$labels), "' as the table of `labels`.")
  }
  unread <- !is_bag & matches_pattern(files, options$pattern)
  if (is.character(options$labels)) unread <- unread & files != options$labels
  if (any(unread)) inform("file", "Not read as bags: ", enumerate(basename(files[unread])), ".")
  check_distinct_ids(file_ids(files[is_bag]))
  list(format = kind, files = files[is_bag], options = options)
}

list_folder <- function(folder, labels) {
  if (!dir.exists(folder)) return(folder)
  files <- sort(list.files(folder, full.names = TRUE), method = "radix")
  # slideflow keeps a bag's positions in a file of their own, which is read with the bag.
  files <- files[!endsWith(files, ".index.npz")]
  if (!is.character(labels)) return(files)
  files[normalizePath(files, mustWork = FALSE) != normalizePath(labels)]
}

# CLAM saves a slide's attention scores beside its features.
is_heat_map <- function(files) endsWith(files, "_blockmap.h5") & length(files) > 1L

# CLAM also saves the features twice. HDF5 is preferred, because it has the positions.
is_second_format <- function(files) {
  preference <- order(match(file_extension(files), array_extensions))
  duplicated(file_ids(files)[preference])[order(preference)]
}

# The name in bag_file_kinds() of each file's kind, or NA.
file_kinds <- function(files) {
  extensions <- lapply(bag_file_kinds(), `[[`, "extensions")
  kinds <- rep(names(extensions), lengths(extensions))
  kinds <- kinds[match(file_extension(files), unlist(extensions))]
  # Excel keeps a lock file beside an open one.
  replace(kinds, startsWith(basename(files), "~$") | dir.exists(files), NA)
}

matches_pattern <- function(files, pattern) {
  with_own_errors(grepl(pattern %||% "", basename(files)), function(cause) {
    abort_argument("pattern", "a regular expression", pattern)
  })
}

wants_table <- function(kind, options) {
  has_label <- !is.null(options[["label"]]) && !isFALSE(options[["label"]])
  is.null(options$labels) &&
    (!is.null(options$id) || (has_label && is.null(bag_file_kinds()[[kind]]$tables)))
}

abort_no_bag_files <- function(folder, files, pattern) {
  extensions <- unlist(lapply(bag_file_kinds(), `[[`, "extensions"))
  inner <- basename(files[dir.exists(files)])
  abort_file(
    folder, "It holds no files that ", if (!is.null(pattern)) "match `pattern` and ", "end in ",
    enumerate(paste0(".", extensions), Inf, "or"), ".",
    if (length(inner) > 0L) paste0(" The folders in it are not searched: ", enumerate(inner), ".")
  )
}

# `bytes` is what the first `count` of the files take.
check_folder_memory <- function(bytes, files, count) {
  folder <- dirname(files[1L])
  check_memory(bytes, paste0("The first ", count_of(count, "file"), " in '", folder, "'"))
}

# Calls read(file) on each file, within the limit on memory.
read_each <- function(files, read) {
  step <- new_progress(length(files), "files")
  results <- vector("list", length(files))
  bytes <- 0
  for (i in seq_along(files)) {
    results[[i]] <- read(files[i])
    bytes <- check_folder_memory(bytes + as.double(utils::object.size(results[[i]])), files, i)
    step()
  }
  results
}

# Refuses arguments that would otherwise be ignored.
check_unused <- function(options, names, what) {
  given <- Filter(function(x) !is.null(x) && !isFALSE(x), options[intersect(names, names(options))])
  if (length(given) == 0L) return(invisible())
  name <- names(given)[1L]
  abort(
    "argument", "`", name, "` does not apply to ", what, ".",
    if (name %in% c("id", "label", "keep")) " Give bag-level columns in a table of `labels`."
  )
}
