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
  if (is.character(sheet)) sheet <- match(check_choice(sheet, sheets), sheets)
  sheet <- check_number(sheet %||% 1L, 1L, length(sheets), name = "sheet")
  xml <- if (is_xlsx) excel_sheet_xml(file, sheet) else ""
  # One stray cell in a far corner makes the table that large.
  places <- cell_places(find_all(xml, "(?<= r=\")[A-Z]+[0-9]+(?=\"[^>/]*>)"))
  file_memory_check(file)(64 * max(0, places$row) * max(0, places$column))
  cells <- readxl::read_excel(
    file, sheet, readxl::cell_limits(c(skip + 1L, 1L), c(NA, NA)),
    col_names = FALSE, col_types = "list", progress = FALSE, .name_repair = "minimal"
  )
  restore_error_values(unname(as.list(cells)), xml, skip)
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

# "AB12" is row 12 and column 28.
cell_places <- function(references) {
  letters <- sub("[0-9]+", "", references, perl = TRUE)
  digits <- lapply(strsplit(unique(letters), ""), match, LETTERS)
  columns <- vapply(digits, function(x) sum(x * 26^(rev(seq_along(x)) - 1)), 0)
  list(
    row = as.double(substring(references, nchar(letters) + 1L)),
    column = columns[match(letters, unique(letters))]
  )
}

# readxl gives #DIV/0! and the like as empty cells, so they are looked up in the sheet's XML.
restore_error_values <- function(cells, xml, skip) {
  found <- find_all(xml, "(?s)<(\\w+:)?c\\s[^>]*\\bt=\"e\"[^>/]*>.*?>#[^<]*")
  text <- sub("(?s).*>", "", found, perl = TRUE)
  at <- cell_places(xml_attribute(found, "r"))
  for (i in which(at$row > skip & at$row <= skip + lengths(cells)[at$column])) {
    cells[[at$column[i]]][[at$row[i] - skip]] <- text[i]
  }
  cells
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
