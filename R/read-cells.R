# From a sheet's text cells to numbers. Nothing that looks like a number becomes a category unless
# the user asks for it.

# Also what people write for numbers: 1,234.5, (12), 15%, $3, 4.2 kcal, <0.1.
looks_numeric <- function(x) {
  before <- "[-+\u2212(<>~$\u20ac\u00a3' ]*"
  digits <- "[.,]?[0-9][0-9.,'\u2019 ]*([eE][-+]?[0-9]+)?"
  after <- "( ?[-%)$\u20ac\u00a3]|\\s\\S+)?"
  grepl(paste0("^", before, digits, after, "$"), x, perl = TRUE) & !is_date_cell(x)
}

parse_numbers <- function(x, dec = ".") {
  x <- gsub("\u2212", "-", x, fixed = TRUE)
  cpp_parse_numbers(if (dec == ",") chartr(",.", ".,", x) else x)
}

as_logical_cells <- function(x) {
  if (all(tolower(unique(x)) %in% c("true", "false", NA))) tolower(x) == "true" else x
}

# For annotations, which may hold anything: numbers if no cell loses by it, as 007 would.
read_if_numbers <- function(x, dec = ".") {
  numbers <- parse_numbers(x, dec)
  if (identical(is.na(numbers), is.na(x)) && !has_leading_zeros(x)) numbers else as_logical_cells(x)
}

has_leading_zeros <- function(x) any(grepl("^0[0-9]", x))

# The sheet's columns with their final types. The column named `id` stays text.
read_cells <- function(sheet, options, id = NULL) {
  columns <- sheet$columns
  chosen <- function(role) {
    which <- options[[role]]
    # A file without a header has no names until its cells are read.
    if (!sheet$header && is.character(which)) which <- intersect(which, names(columns))
    c(select_columns(which, names(columns), role), sheet$marked[[role]])
  }
  factors <- setdiff(chosen("factors"), id)
  keep <- chosen("keep")
  lenient <- c(chosen("annotations"), sheet$marked$nameless)
  if (sheet$header && !is.null(options$features)) {
    label <- c(usual_label_names(), names(columns[options[["label"]]]))
    lenient <- setdiff(names(columns), c(chosen("features"), keep, label))
  }
  text <- setdiff(names(Filter(is.character, columns)), id)
  columns[text] <- lapply(columns[text], function(x) replace(x, x %in% options$na, NA))
  text <- setdiff(text, factors)
  dec <- sheet$dec %||% options$dec %||% guess_decimal_mark(columns[setdiff(text, lenient)])
  for (name in text) {
    x <- columns[[name]]
    is_code <- name %in% lenient || (name %in% keep && has_leading_zeros(x))
    columns[[name]] <- if (is_code) read_if_numbers(x, dec) else read_numbers(x, dec, name, sheet)
  }
  columns[factors] <- lapply(columns[factors], function(x) as_text_factor(as_text(x)))
  columns
}

could_group_thousands <- function(x, mark) {
  grepl(paste0("^[-+]?[1-9][0-9]{0,2}[", mark, "][0-9]{3}$"), x)
}

# A comma is the decimal mark if some number can be read in no other way.
guess_decimal_mark <- function(cells) {
  cells <- unlist(cells, use.names = FALSE)
  if (!any(grepl(",", cells, fixed = TRUE))) return(".")
  with_comma <- cells[grepl("^[-+\u2212]?[0-9]*,[0-9]+([eE][-+]?[0-9]+)?$", cells)]
  with_point <- sum(grepl("^[-+]?[0-9]*[.][0-9]+$", cells) & !could_group_thousands(cells, "."))
  if (sum(!could_group_thousands(with_comma, ",")) > with_point) "," else "."
}

# Numbers, or text if the column is mostly words.
read_numbers <- function(x, dec, name, sheet) {
  values <- unique(x[!is.na(x)])
  numbers <- parse_numbers(values, dec)
  if (!anyNA(numbers)) return(numbers[match(x, values)])
  is_numeric <- looks_numeric(values)
  if (mean(is_numeric) < 0.5 && mean(is_numeric[match(x, values)], na.rm = TRUE) < 0.5) {
    x <- as_logical_cells(x)
    if (is.character(x)) warn_of_misspellings(values, name, sheet$file)
    return(x)
  }
  row <- match(values[is.na(numbers)][1L], x)
  abort_cell(sheet, row, name, x[row])
}

# Case can matter, as in the atom types Ca and CA, so the values stay apart.
warn_of_misspellings <- function(values, name, file) {
  plain <- sub("[.]$", "", utf8::utf8_normalize(values, map_case = TRUE, map_compat = TRUE))
  twin <- anyDuplicated(plain)
  if (twin > 0L) {
    warn(
      "file", "The column '", name, "' of '", file, "' has both ",
      enumerate(values[plain == plain[twin]]), ", which are taken as different values."
    )
  }
}

abort_cell <- function(sheet, row, name, cell) {
  advice <- if (looks_numeric(cell) && grepl("[.,]", cell)) {
    "Write numbers without units or marks between thousands, and give a decimal mark as `dec`."
  } else {
    "Correct it, list it in `na` if it means a missing value, or list the column in `factors`."
  }
  abort_file(
    sheet$file, "The column '", name, "' holds numbers, but has '", cell, "' in ",
    sheet$locate(row), ". ", advice
  )
}
