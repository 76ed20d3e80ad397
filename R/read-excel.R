read_excel <- function(file, options) sheet_table(excel_sheet(file, options), options)

excel_sheet <- function(file, options) {
  check_installed("readxl", "to read Excel files")
  skip <- options$skip %||% 0L
  columns <- with_file_errors(file, read_excel_cells(file, options$sheet, skip))
  rows <- length(columns[1L][[1L]])
  if (rows == 0L) abort_file(file, "The sheet is empty. Choose another with `sheet`.")
  columns <- lapply(columns, excel_column)
  start <- seq_len(min(rows, 40L))
  grid <- do.call(cbind, lapply(columns, `[`, start))
  grid[] <- ifelse(is.na(grid), "", trim_cells(grid))
  at <- find_header(grid, file, options)
  new_sheet(
    lapply(columns, `[`, seq_len(rows) >= at$data),
    if (!is.na(at$header)) grid[at$header, ], file,
    function(row) paste("row", skip + at$data - 1L + row)
  )
}

# A list of cells per column, counted from the sheet's corner so that messages can name rows.
read_excel_cells <- function(file, sheet, skip) {
  is_xlsx <- identical(readxl::format_from_signature(file), "xlsx")
  if (is_xlsx) {
    # readxl holds the unpacked XML and a tree of it.
    check_memory(8 * sum(utils::unzip(file, list = TRUE)$Length), paste0("Reading '", file, "'"))
  }
  sheets <- readxl::excel_sheets(file)
  if (is.null(sheet) && length(sheets) > 1L) {
    inform("file", "Reading the first of the sheets ", enumerate(sheets), ". See `sheet`.")
  }
  cells <- readxl::read_excel(
    file, sheet, readxl::cell_limits(c(skip + 1L, 1L), c(NA, NA)),
    col_names = FALSE, col_types = "list", progress = FALSE, .name_repair = "minimal"
  )
  cells <- unname(as.list(cells))
  if (!is_xlsx) return(cells)
  if (is.character(sheet)) sheet <- match(sheet, sheets)
  errors <- excel_error_cells(file, sheet %||% 1L)
  inside <- errors$row > skip & errors$row <= skip + lengths(cells)[errors$column]
  for (i in which(inside)) cells[[errors$column[i]]][[errors$row[i] - skip]] <- errors$text[i]
  cells
}

# readxl gives #DIV/0! and the like as empty cells, so they are looked up in the sheet's XML.
excel_error_cells <- function(file, sheet) {
  find <- function(part, pattern) {
    connection <- unz(file, part, "rb")
    on.exit(close(connection))
    parts <- utils::unzip(file, list = TRUE)
    xml <- readChar(connection, parts$Length[parts$Name == part], useBytes = TRUE)
    regmatches(xml, gregexpr(pattern, xml, perl = TRUE, useBytes = TRUE))[[1L]]
  }
  attribute <- function(tags, name) {
    sub(paste0("(?s).*\\s", name, "=\"([^\"]*)\".*"), "\\1", tags, perl = TRUE)
  }
  id <- attribute(find("xl/workbook.xml", "<(\\w+:)?sheet\\s[^>]*>")[sheet], "\\w+:id")
  links <- find("xl/_rels/workbook.xml.rels", "<Relationship\\s[^>]*>")
  part <- sub("^(/xl/)?", "xl/", attribute(links[attribute(links, "Id") == id], "Target"))
  found <- find(part, "(?s)<(\\w+:)?c\\s[^>]*\\bt=\"e\"[^>/]*>.*?#[^<]*")
  place <- attribute(sub("(?s)>.*", "", found, perl = TRUE), "r")
  digits <- lapply(strsplit(gsub("[0-9]", "", place), ""), match, LETTERS)
  list(
    row = as.integer(gsub("[^0-9]", "", place)), text = sub("(?s).*>", "", found, perl = TRUE),
    column = vapply(digits, function(x) sum(x * 26^(rev(seq_along(x)) - 1)), 0)
  )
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
