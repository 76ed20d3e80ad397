# C4.5's and UCI's pair of files: .names declares the classes and the columns, .data has the rows.
read_c45 <- function(file, options) {
  names_file <- sibling_file(file, "names")
  if (is.na(names_file)) abort_file(file, "There is no .names file beside it.")
  if (file_extension(file) == "names") file <- sibling_file(file, "data")
  if (is.na(file)) abort_file(names_file, "There is no .data file beside it.")
  types <- read_c45_names(names_file, options$encoding)

  sheet <- c45_sheet(file, types, options)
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

# A backslash makes one of these an ordinary character. While the text is split, each escaped one is
# replaced by a stand-in from Unicode's private area.
c45_specials <- "\\,:.|? "
c45_stand_ins <- intToUtf8(0xF8F0 + 0:6)

# The lines without their comments, and with stand-ins for the escaped characters.
c45_lines <- function(file, encoding) {
  lines <- read_lines(file, encoding)
  escaped <- grepl("\\", lines, fixed = TRUE)
  for (special in strsplit(c45_specials, "")[[1L]]) {
    stand_in <- chartr(c45_specials, c45_stand_ins, special)
    lines[escaped] <- gsub(paste0("\\", special), stand_in, lines[escaped], fixed = TRUE)
  }
  sub("[|].*", "", lines, perl = TRUE)
}

c45_text <- function(x) {
  values <- unique(x)
  chartr(c45_stand_ins, c45_specials, values)[match(x, values)]
}

c45_sheet <- function(file, types, options) {
  text <- which(!startsWith(types, "continuous"))
  layout <- list(sep = ",", dec = ".", header = FALSE, skip = 0L, factors = text)
  options <- c(layout, options[c("na", "encoding")])
  bytes <- read_text_bytes(file, options$encoding)
  has <- function(text) length(grepRaw(text, bytes, fixed = TRUE)) > 0L
  if (!any(vapply(c("|", "\\", ". ", ".\t"), has, NA))) return(delimited_sheet(file, options))

  cases <- as.list(c45_lines(file, options$encoding))
  crowded <- grep("[.][ \t]+\\S", cases, perl = TRUE)
  cases[crowded] <- lapply(cases[crowded], split_c45_cases, length(types))
  line <- rep.int(seq_along(cases), lengths(cases))
  cases <- unlist(cases)
  copy <- tempfile()
  on.exit(unlink(copy))
  write_temporary(copy, function(path) writeLines(cases, path, useBytes = TRUE))
  sheet <- parse_sheet(copy, file, options)
  sheet$locate <- function(row) paste("line", line[grepl("[^,[:space:]]", cases)][row])
  sheet
}

# A full stop and a space after the class end a case, and another may follow on the same line.
split_c45_cases <- function(line, width) {
  cells <- strsplit(line, ",", fixed = TRUE)[[1L]]
  is_class <- seq_along(cells) %in% (seq_along(cells) * (width - 1L) + 1L)
  is_class[length(cells)] <- FALSE
  if (!any(is_class)) return(line)
  cells[is_class] <- sub("[.][ \t]+", "\n", cells[is_class])
  strsplit(paste(cells, collapse = ","), "\n", fixed = TRUE)[[1L]]
}

# Each column's declaration, by name, with the classes last.
read_c45_names <- function(file, encoding) {
  text <- paste0(c45_lines(file, encoding), "\n", collapse = "")
  # An entry ends at a full stop that ends a line, or where the next starts.
  entries <- trimws(strsplit(text, "[.][ \t]*\n|(?<!,)\n(?=[^:\n]+:)", perl = TRUE)[[1L]])
  entries <- entries[nzchar(entries)]
  # The next may start on the same line. Within a name or a value, a full stop ends nothing.
  before_next <- "[^:]*?\\K[.][ \t]+(?=(?:[^:,.]|[.](?!\\s))+:)"
  is_first <- seq_along(entries) == 1L
  entries[is_first] <- sub(paste0("^", before_next), "\r", entries[is_first], perl = TRUE)
  entries <- gsub(paste0(":", before_next), "\r", entries, perl = TRUE)
  entries <- trimws(unlist(strsplit(entries, "\r", fixed = TRUE)))
  entries <- entries[nzchar(entries)]
  declared <- entries[-1L]
  if (length(declared) == 0L || !all(grepl(":", declared, fixed = TRUE))) {
    abort_file(file, "It must list the classes, then declare each column as 'name: type.'")
  }
  types <- c(trimws(sub("^[^:]*:", "", declared)), entries[1L])
  stats::setNames(types, make.unique(c(c45_text(trimws(sub(":.*", "", declared))), "class")))
}

c45_column <- function(x, type, name, sheet) {
  if (is.character(x)) x[x %in% "?"] <- NA
  if (grepl("^(ignore|label|discrete)\\b", type)) return(c45_text(as_text(x)))
  is_continuous <- startsWith(type, "continuous")
  if (is_continuous && !is.character(x)) return(x)
  x <- c45_text(as_text(x))
  levels <- unique(c45_text(trimws(strsplit(type, ",", fixed = TRUE)[[1L]])))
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
