# C4.5's and UCI's pair of files: .names declares the classes and the columns, .data has the rows.
read_c45 <- function(file, options) {
  names_file <- sibling_file(file, "names")
  if (is.na(names_file)) abort_file(file, "There is no .names file beside it.")
  if (file_extension(file) == "names") file <- sibling_file(file, "data")
  if (is.na(file)) abort_file(names_file, "There is no .data file beside it.")
  types <- read_c45_names(names_file, options$encoding)

  is_text <- !startsWith(types, "continuous")
  layout <- list(sep = ",", dec = ".", header = FALSE, skip = 0L, factors = which(is_text))
  sheet <- delimited_sheet(file, c(layout, options[c("na", "encoding")]))
  if (length(sheet$columns) != length(types)) {
    abort_file(
      file, "It has ", count_of(length(sheet$columns), "column"), ", but '", names_file,
      "' declares ", length(types), " with the class."
    )
  }
  last <- length(types)
  sheet$columns[[last]] <- sub("\\s*[.]$", "", sheet$columns[[last]])
  columns <- Map(c45_column, sheet$columns, types, names(types), list(sheet))
  names(columns) <- names(types)
  instance_table(columns, 1L, last, annotations = names(types)[types %in% c("ignore", "label")])
}

# Each column's declaration, by name, with the classes last.
read_c45_names <- function(file, encoding) {
  lines <- read_lines(file, encoding)
  text <- paste0(sub("[|].*", "", lines), "\n", collapse = "")
  # An entry ends at a full stop that ends a line, or where the next starts.
  entries <- trimws(strsplit(text, "[.][ \t]*\n|\n(?=[^:\n]+:)", perl = TRUE)[[1L]])
  entries <- entries[nzchar(entries)]
  declared <- entries[-1L]
  if (length(declared) == 0L || !all(grepl(":", declared, fixed = TRUE))) {
    abort_file(file, "It must list the classes, then declare each column as 'name: type.'")
  }
  types <- c(trimws(sub("^[^:]*:", "", declared)), entries[1L])
  stats::setNames(types, make.unique(c(trimws(sub(":.*", "", declared)), "class")))
}

c45_column <- function(x, type, name, sheet) {
  if (is.character(x)) x[x %in% "?"] <- NA
  if (grepl("^(ignore|label|discrete)\\b", type)) return(x)
  is_continuous <- startsWith(type, "continuous")
  if (is_continuous && !is.character(x)) return(x)
  levels <- unique(trimws(strsplit(type, ",", fixed = TRUE)[[1L]]))
  result <- if (is_continuous) parse_numbers(x) else factor(x, levels)
  row <- match(TRUE, is.na(result) & !is.na(x))
  if (!is.na(row)) {
    abort_file(
      sheet$file, "The column '", name, "' has '", x[row], "' in ", sheet$locate(row),
      ", which the .names file does not allow."
    )
  }
  result
}
