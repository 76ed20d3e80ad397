read_excel <- function(file, options) sheet_table(excel_sheet(file, options), options)

excel_sheet <- function(file, options) {
  check_installed("readxl", "to read Excel files")
  skip <- options$skip %||% 0L
  columns <- with_file_errors(file, read_excel_cells(file, options$sheet, skip))
  rows <- length(columns[1L][[1L]])
  if (rows == 0L) abort_file(file, "The sheet is empty. Choose another with `sheet`.")
  columns <- lapply(columns, excel_column)
  start <- seq_len(min(rows, 40L))
  grid <- matrix(vapply(columns, function(x) as_text(x[start]), character(length(start))), max(start))
  grid[] <- ifelse(is.na(grid), "", trim_cells(grid))
  at <- find_header(grid, file, options)
  new_sheet(
    lapply(columns, function(x) as_text(x[seq_len(rows) >= at$data])),
    if (!is.na(at$header)) grid[at$header, ], file,
    function(row) paste("row", skip + at$data - 1L + row)
  )
}

# A list of cells per column, counted from the sheet's corner so that messages can name rows.
read_excel_cells <- function(file, sheet, skip) {
  if (identical(readxl::format_from_signature(file), "xlsx")) {
    # readxl holds the unpacked XML and a tree of it.
    check_memory(8 * sum(utils::unzip(file, list = TRUE)$Length), paste0("Reading '", file, "'"))
  }
  sheets <- readxl::excel_sheets(file)
  if (is.null(sheet) && length(sheets) > 1L) {
    inform("file", "Reading the first of the sheets ", enumerate(sheets), ". See `sheet`.")
  }
  cells <- readxl::read_excel(
    file, sheet, readxl::cell_limits(c(skip + 1L, NA), c(NA, NA)),
    col_names = FALSE, col_types = "list", progress = FALSE, .name_repair = "minimal"
  )
  unname(as.list(cells))
}

# Cells have their own types. As text, a date that Excel made of a number shows up as a stray word.
excel_column <- function(cells) {
  is_date <- vapply(cells, is.object, TRUE)
  is_number <- vapply(cells, is.double, TRUE) & !is_date
  text <- character(length(cells))
  text[is_number] <- as_text(as.double(unlist(cells[is_number])))
  text[is_date] <- vapply(cells[is_date], format, "")
  text[!is_number & !is_date] <- vapply(cells[!is_number & !is_date], as.character, "")
  text
}
