read_excel <- function(file, options) sheet_table(excel_sheet(file, options), options)

excel_sheet <- function(file, options) {
  check_installed("readxl", "to read Excel files")
  skip <- options$skip %||% 0L
  columns <- with_file_errors(file, read_excel_cells(file, options$sheet, skip))
  rows <- length(columns[1L][[1L]])
  if (rows == 0L) abort_file(file, "The sheet is empty. Choose another with `sheet`.")
  start <- seq_len(min(rows, 40L))
  grid <- matrix(excel_text(do.call(c, lapply(columns, `[`, start))), length(start))
  grid[] <- ifelse(is.na(grid), "", trim_cells(grid))
  at <- find_header(grid, file, options)
  check_computed(attr(columns, "uncomputed"), skip + min(at$header, at$data, na.rm = TRUE), file)
  # A number that `na` lists is found by its spelling.
  convert <- if (all(is.na(parse_numbers(options$na)))) excel_column else excel_text
  is_data <- seq_len(rows) >= at$data
  new_sheet(
    lapply(columns, function(cells) convert(cells[is_data])),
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
  if (is.character(sheet)) sheet <- match(check_choice(sheet, sheets), sheets)
  sheet <- check_number(sheet %||% 1L, 1L, length(sheets), name = "sheet")
  xml <- if (is_xlsx) excel_sheet_xml(file, sheet) else ""
  # One stray cell in a far corner makes the table that large.
  rows <- as.double(unique(find_all(xml, " r=\"[A-Z]+\\K[0-9]+(?=\"[^>/]*>)")))
  columns <- column_numbers(unique(find_all(xml, " r=\"\\K[A-Z]+(?=[0-9]+\"[^>/]*>)")))
  file_memory_check(file)(64 * max(0, rows) * max(0, columns))
  cells <- readxl::read_excel(
    file, sheet, readxl::cell_limits(c(skip + 1L, 1L), c(NA, NA)),
    col_names = FALSE, col_types = "list", progress = FALSE, .name_repair = "minimal"
  )
  cells <- restore_error_values(unname(as.list(cells)), xml, skip)
  structure(cells, uncomputed = uncomputed_cells(xml))
}

# The places, such as "D4", of formulas that were saved without their results, as programs other
# than spreadsheets save them. readxl gives them as empty cells.
uncomputed_cells <- function(xml) {
  formula <- "<(\\w+:)?c\\s[^>]*>\\s*<(\\w+:)?f\\b[^>]*(/>|>[^<]*</(\\w+:)?f>)\\s*"
  empty_value <- "<(\\w+:)?v\\s*(/>|></(\\w+:)?v>)"
  found <- find_all(xml, paste0(formula, "(", empty_value, "|</(\\w+:)?c>)"))
  is_empty_text <- grepl("\\st=\"str\"", found) & grepl(empty_value, found, perl = TRUE)
  xml_attribute(found[!is_empty_text], "r")
}

check_computed <- function(places, first_row, file) {
  places <- places[as.double(sub("[A-Z]+", "", places, perl = TRUE)) >= first_row]
  if (length(places) > 0L) {
    abort_file(
      file, "The formula in cell ", places[1L], " was saved without its result. Open the file in ",
      "a spreadsheet program and save it again."
    )
  }
}

find_all <- function(xml, pattern) {
  regmatches(xml, gregexpr(pattern, xml, perl = TRUE, useBytes = TRUE))[[1L]]
}

xml_attribute <- function(tags, name) {
  sub(paste0("(?s).*?\\s", name, "=\"([^\"]*)\".*"), "\\1", tags, perl = TRUE)
}

excel_sheet_xml <- function(file, sheet) {
  parts <- utils::unzip(file, list = TRUE)
  read_part <- function(name) {
    connection <- unz(file, name, "rb")
    on.exit(close(connection))
    readChar(connection, parts$Length[parts$Name == name], useBytes = TRUE)
  }
  sheets <- find_all(read_part("xl/workbook.xml"), "<(\\w+:)?sheet\\s[^>]*>")
  links <- find_all(read_part("xl/_rels/workbook.xml.rels"), "<Relationship\\s[^>]*>")
  link <- links[xml_attribute(links, "Id") == xml_attribute(sheets[sheet], "\\w+:id")]
  read_part(sub("^(/xl/)?", "xl/", xml_attribute(link, "Target")))
}

# "AB" is column 28.
column_numbers <- function(letters) {
  digits <- lapply(strsplit(letters, ""), match, LETTERS)
  vapply(digits, function(x) sum(x * 26^(rev(seq_along(x)) - 1)), 0)
}

# readxl gives #DIV/0! and the like as empty cells, so they are looked up in the sheet's XML.
restore_error_values <- function(cells, xml, skip) {
  found <- find_all(xml, "(?s)<(\\w+:)?c\\s[^>]*\\bt=\"e\"[^>/]*>.*?>#[^<]*")
  text <- sub("(?s).*>", "", found, perl = TRUE)
  places <- xml_attribute(found, "r")
  row <- as.double(sub("[A-Z]+", "", places, perl = TRUE)) - skip
  column <- column_numbers(sub("[0-9]+", "", places, perl = TRUE))
  for (i in which(row > 0 & row <= lengths(cells)[column])) cells[[column[i]]][[row[i]]] <- text[i]
  cells
}

# Numbers if every cell is one, and otherwise text.
excel_column <- function(cells) {
  if (all(are_plain_numbers(cells))) as.double(unlist(cells)) else excel_text(cells)
}

# Cells have their own types. As text, a date that Excel made of a number shows up as a stray word.
excel_text <- function(cells) {
  is_date <- vapply(cells, is.object, TRUE)
  is_number <- vapply(cells, is.double, TRUE) & !is_date
  text <- character(length(cells))
  text[is_number] <- as_text(as.double(unlist(cells[is_number])))
  text[is_date] <- vapply(cells[is_date], format, "")
  text[!is_number & !is_date] <- vapply(cells[!is_number & !is_date], as.character, "")
  text
}
