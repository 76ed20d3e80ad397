# From a path to UTF-8 bytes, and the errors that every reader shares.

abort_file <- function(file, ...) abort("file", "Cannot read '", file, "'. ", ...)

# Turns a library's errors and warnings about a file into our own error. A warning counts because
# it usually means that part of the file was skipped.
with_file_errors <- function(file, code) {
  result <- tryCatch(code, error = identity, warning = identity)
  if (inherits(result, "multinst_error")) stop(result)
  if (inherits(result, "condition")) {
    abort_file(file, iconv(conditionMessage(result), "UTF-8", "UTF-8", sub = "byte"))
  }
  result
}

file_memory_check <- function(file) {
  function(bytes) check_memory(bytes, paste0("The table in '", file, "'"))
}

# The contents of a plain, gzip, bzip2 or xz file. Large contents are measured before they are kept,
# so that a file that expands hugely is refused without filling the memory.
read_bytes <- function(file) {
  check_memory(file.size(file), paste0("Reading '", file, "'"))
  with_file_errors(file, {
    chunks <- list(raw())
    size <- 0
    most_kept <- 2^27
    connection <- gzfile(file, "rb")
    on.exit(close(connection))
    repeat {
      chunk <- readBin(connection, "raw", 2^22)
      if (length(chunk) == 0L) break
      size <- size + length(chunk)
      check_memory(size, paste0("The part of '", file, "' that is unpacked so far"))
      chunks <- if (size <= most_kept) c(chunks, list(chunk))
    }
    if (size <= most_kept) unlist(chunks) else read_known_bytes(file, size)
  })
}

read_known_bytes <- function(file, size) {
  connection <- gzfile(file, "rb")
  on.exit(close(connection))
  readBin(connection, "raw", size)
}

read_text_bytes <- function(file, encoding) {
  bytes <- read_bytes(file)
  if (encoding != "UTF-8") {
    bytes <- with_file_errors(file, iconv(list(bytes), encoding, "UTF-8", toRaw = TRUE)[[1L]])
    if (is.null(bytes)) abort_file(file, "It is not text in the encoding '", encoding, "'.")
  }
  if (identical(bytes[1:3], as.raw(c(0xef, 0xbb, 0xbf)))) bytes <- bytes[-(1:3)]
  if (length(bytes) == 0L) abort_file(file, "It is empty.")
  if (length(grepRaw(as.raw(0L), bytes, fixed = TRUE)) > 0L) abort_encoding(file)
  bytes
}

abort_encoding <- function(file) {
  abort_file(
    file, "It is not UTF-8 text. If it is text, give its `encoding`, such as \"windows-1252\" or ",
    "\"UTF-16\"."
  )
}

check_utf8 <- function(text, file) {
  if (!all(validUTF8(as.character(text)))) abort_encoding(file)
  text
}
