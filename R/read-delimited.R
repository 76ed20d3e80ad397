# Delimited text. data.table parses it, but is told the layout: left to itself it would pass over
# irregular lines at the start without a word.

separators <- function() c("\t", ";", ",", "|", " ")

read_delimited <- function(file, options) sheet_table(delimited_sheet(file, options), options)

delimited_sheet <- function(file, options) {
  copy <- tempfile()
  on.exit(unlink(copy))
  parse_sheet(plain_text(file, copy, options$encoding), file, options)
}

# `source` is the path of the text of `file`, as plain UTF-8.
parse_sheet <- function(source, file, options) {
  above <- options$skip %||% count_comment_lines(source, file, options$sep)
  start <- first_lines(source, above, file)
  sep <- options$sep %||% guess_separator(start)
  counts <- count_cells(start, sep)
  grid <- cell_grid(start, counts, sep, file)
  at <- find_header(grid$cells, file, options)
  if (at$data > nrow(grid$cells)) abort_file(file, "It has no rows of data.")
  data <- grid$cells[at$data:nrow(grid$cells), , drop = FALSE]
  skip <- above + c(0L, grid$lines)[at$data]
  layout <- list(file = file, sep = sep, skip = skip, encoding = options$encoding)
  width <- check_cell_counts(counts, c(0L, grid$lines)[at$data], layout, skip)

  names <- if (!is.na(at$header)) header_names(grid, at$header, counts, data, width)
  file_memory_check(file)(8 * width * file.size(source) / mean(nchar(start, "bytes") + 1))
  spelled <- spelled_columns(names, data, width, options)
  numbers <- data[, !seq_len(ncol(data)) %in% spelled$text, drop = FALSE]
  dec <- options$dec %||% guess_decimal_mark(numbers)
  # Where semicolons separate cells, a point often separates thousands.
  layout$doubt_points <- sep == ";" && is.null(options$dec) && dec == "." &&
    !any(has_decimal_point(numbers))
  columns <- parse_delimited(source, layout, dec, spelled, options)
  sheet <- new_sheet(columns, names, file, function(row) locate_line(row, layout))
  if (dec == ",") sheet$dec <- dec
  sheet$doubt_points <- layout$doubt_points
  sheet
}

# The number of lines at the start that are comments, marked by # or %. A header or an id may start
# so too, so such lines that have the table's width and lead up to it are left to find_header().
count_comment_lines <- function(source, file, sep) {
  wanted <- 1L
  repeat {
    lines <- readLines(source, wanted, warn = FALSE, encoding = "UTF-8")
    count <- match(FALSE, grepl("^\\s*([#%]|$)", lines, useBytes = TRUE)) - 1L
    if (!is.na(count) || length(lines) < wanted) break
    wanted <- 16 * wanted
  }
  if (count %in% c(0L, NA)) return(0L)
  table <- first_lines(source, count, file)
  sep <- sep %||% guess_separator(table)
  counts <- count_cells(table, sep)
  width <- most_common(counts[which(counts > 0L)])
  could_be_row <- function(line) {
    validUTF8(line) && count_cells(line, sep) %in% c(0L, width, setdiff(width - 1L, 1L))
  }
  while (count > 0L && could_be_row(lines[count])) count <- count - 1L
  if (count > 0L) report_skipped(count, file)
  count
}

# The path of the file's text as plain UTF-8 with line feeds. That is `copy`, written here, unless
# the file is so already: copying would take several times as long as parsing.
plain_text <- function(file, copy, encoding) {
  is_plain <- encoding == "UTF-8" && with_file_errors(file, is_plain_text(file))
  if (is_plain) return(normalizePath(file))
  bytes <- read_text_bytes(file, encoding)
  if (length(grepRaw("\n", bytes, fixed = TRUE)) == 0L) bytes[bytes == 13L] <- as.raw(10L)
  write_temporary(copy, function(path) write_bytes(bytes, path))
}

# data.table would try to unpack a file with some other extensions.
is_plain_text <- function(file) {
  tolower(tools::file_ext(file)) %in% c("csv", "tsv", "txt", "data") && !is_compressed(file) &&
    !has_byte_order_mark(read_first_bytes(file, 3L)) && has_byte(file, 10L) && !has_byte(file, 0L)
}

# data.table looks for the table's start in the first 100 lines.
first_lines <- function(source, skip, file) {
  lines <- check_utf8(readLines(source, skip + 200L, warn = FALSE, encoding = "UTF-8"), file)
  lines[seq_along(lines) > skip]
}

# The number of cells in each line: 0 if it is blank, NA if a quoted cell runs on to the next.
count_cells <- function(lines, sep) {
  lines[grepl(if (sep == "\t") "^ *$" else "^[ \t]*$", lines, perl = TRUE)] <- ""
  # A quote inside a word, as in 5", opens nothing.
  inner_quote <- paste0("(?<=[^\"", sep, " ])\"(?=[^\"", sep, "])")
  quoted <- grepl("\"", lines, fixed = TRUE)
  lines[quoted] <- gsub(inner_quote, "", lines[quoted], perl = TRUE)
  connection <- textConnection(lines, encoding = "bytes")
  on.exit(close(connection))
  counts <- tryCatch(
    utils::count.fields(connection, sub(" ", "", sep), "\"", 0L, FALSE, ""),
    error = function(unclosed_quote) NA
  )
  as.integer(counts)[seq_along(lines)]
}

most_common <- function(x) unique(x)[which.max(tabulate(match(x, unique(x))))]

# The separator that splits the most lines alike. A tie goes to the rarer character, since commas
# and spaces also occur within cells.
guess_separator <- function(lines) {
  lines <- utils::head(lines, 40L)
  agreement <- vapply(separators(), function(sep) {
    counts <- if (any(grepl(sep, lines, fixed = TRUE))) count_cells(lines, sep)
    counts <- counts[!is.na(counts) & counts > 1L]
    max(0L, tabulate(as.integer(counts))) * if (sep == " ") 0.5 else 1
  }, 0)
  if (max(agreement) <= 1 && sum(nzchar(lines)) > 2L) "," else separators()[which.max(agreement)]
}

# The first records as a character matrix, and the line on which each ends.
cell_grid <- function(lines, counts, sep, file) {
  ends <- utils::head(which(counts > 0L), 40L)
  # A few long lines tell as much as many short ones, and a folder may hold thousands of files.
  ends <- ends[seq_along(ends) <= 4L | cumsum(nchar(lines[ends], "bytes")) < 1e4]
  if (length(ends) == 0L) abort_file(file, "It has no table, or a quote that is never closed.")
  cells <- matrix("", length(ends), max(counts[ends]))
  for (i in seq_along(ends)) {
    span <- (c(0L, ends)[i] + 1L):ends[i]
    record <- paste(lines[span[!counts[span] %in% 0L]], collapse = "\n")
    row <- suppressWarnings(scan(
      text = record, what = "", sep = sub(" ", "", sep), quote = "\"",
      na.strings = character(), quiet = TRUE, blank.lines.skip = FALSE
    ))
    row <- utils::head(row, ncol(cells))
    cells[i, seq_along(row)] <- row
  }
  cells[] <- trim_cells(cells)
  list(cells = cells, lines = ends)
}

# Returns the number of cells that the lines after the first `from` have. `skip` is the number in
# the file of line `from`.
check_cell_counts <- function(counts, from, layout, skip = from) {
  counts <- counts[seq_along(counts) > from]
  width <- most_common(counts[which(counts > 0L)])
  line <- match(TRUE, counts > 0L & counts != width)
  if (!is.na(line)) {
    abort_file(
      layout$file, "Line ", skip + line, " has ", count_of(counts[line], "cell"),
      ", but most lines have ", width, ".",
      if (line == max(which(counts > 0L))) " Is the file cut off, or is that line a note?"
    )
  }
  width
}

# write.table() leaves the column of row names out of the header.
header_names <- function(grid, row, counts, data, width) {
  count <- counts[grid$lines[row]]
  names <- grid$cells[row, seq_len(count)]
  if (count == width - 1L && any(data[, width] != "")) names <- c("", names)
  names
}

# Columns whose spelling matters. Without a header the id is among the first two unless it is given,
# and the label may also be third or last. Returns the positions of those to read as `text`, of the
# `verbatim` ones, and of possible codes that start as plain `integers`, which parse much faster.
spelled_columns <- function(names, data, width, options) {
  plain <- strip_markers(names)
  margin <- match(TRUE, colSums(data != "") > 0L) - 1L
  given <- function(roles) {
    positions <- unlist(Filter(is.numeric, options[roles]))
    c(positions, positions + margin, which(plain %in% unlist(Filter(is.character, options[roles]))))
  }
  certain <- c(
    1:2, given(c("id", "factors", "keep", "annotations")),
    which(plain != names | tolower(plain) %in% usual_id_names())
  )
  possible <- intersect(seq_len(ncol(data)), c(
    given("label"), if (is.null(names)) c(1:3 + margin, width),
    which(plain == "" | may_name_codes(plain))
  ))
  is_measured <- vapply(possible, function(j) any(has_fraction(data[, j])), NA)
  is_integer <- vapply(possible, function(j) all(grepl("^-?[0-9]{0,9}$", data[, j])), NA)
  list(
    text = intersect(seq_len(width), c(certain, possible[!is_measured & !is_integer])),
    verbatim = which(is_verbatim(names)), integers = possible[is_integer]
  )
}

parse_delimited <- function(source, layout, dec, spelled, options) {
  if (dec == layout$sep) dec <- "."
  read <- function(na, text) {
    classes <- list(character = text)
    unname(as.list(call_fread(source, layout, dec = dec, na.strings = na, colClasses = classes)))
  }
  missing <- options$na[is.na(parse_numbers(options$na)) & options$na == trimws(options$na)]
  columns <- read(c("", missing), spelled$text)
  # Read again as text what may be wrong: an id spelt NA, a number that `na` lists, a code such as
  # 1E5, a point that may group thousands, and Excel's error values, such as #DIV/0!, which
  # data.table takes for missing values.
  incomplete <- which(vapply(columns, anyNA, TRUE))
  doubtful <- incomplete
  if (length(doubtful) > 0L && !has_byte(source, utf8ToInt("#"))) {
    doubtful <- intersect(doubtful, spelled$text)
  }
  real <- which(vapply(columns, is.double, TRUE))
  doubtful <- union(doubtful, if (layout$doubt_points) real else intersect(real, spelled$integers))
  if (any(!is.na(parse_numbers(options$na)))) doubtful <- seq_along(columns)
  doubtful <- setdiff(doubtful, spelled$verbatim)
  if (length(doubtful) > 0L) columns[doubtful] <- read(NULL, doubtful)[doubtful]
  # In these only a cell with nothing in it, not even quotes, is missing.
  verbatim <- intersect(spelled$verbatim, incomplete)
  if (length(verbatim) > 0L) columns[verbatim] <- read("", verbatim)[verbatim]
  lapply(columns, function(x) {
    if (is.character(x)) gsub("\"\"", "\"", check_utf8(x, layout$file), fixed = TRUE) else x
  })
}

call_fread <- function(source, layout, ...) {
  problem <- NULL
  # Leaving fread() at a warning would skip its clean-up.
  result <- with_file_errors(layout$file, withCallingHandlers(
    data.table::fread(
      file = source, sep = layout$sep, skip = layout$skip, header = FALSE, blank.lines.skip = TRUE,
      integer64 = "double", encoding = "UTF-8", logical01 = FALSE, keepLeadingZeros = TRUE,
      data.table = FALSE, showProgress = FALSE, nThread = thread_count(), ...
    ),
    warning = function(warning) {
      problem <<- warning
      invokeRestart("muffleWarning")
    }
  ))
  if (is.null(problem)) return(result)
  lines <- readLines(source, warn = FALSE, encoding = "UTF-8")
  counts <- count_cells(check_utf8(lines, layout$file), layout$sep)
  check_cell_counts(counts, layout$skip, layout)
  # data.table stops at some blank lines, such as those that hold spaces.
  is_blank <- counts %in% 0L & seq_along(lines) > layout$skip
  if (!any(is_blank)) with_file_errors(layout$file, stop(problem))
  copy <- tempfile()
  on.exit(unlink(copy))
  write_temporary(copy, function(path) writeLines(lines[!is_blank], path, useBytes = TRUE))
  call_fread(copy, layout, ...)
}

locate_line <- function(row, layout) {
  lines <- which(count_cells(read_lines(layout$file, layout$encoding), layout$sep) > 0L)
  paste("line", lines[lines > layout$skip][row])
}
