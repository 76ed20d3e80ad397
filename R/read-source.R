# From a path to UTF-8 bytes, and the errors that every reader shares.

abort_file <- function(file, ...) abort("file", "Cannot read '", file, "'. ", ...)

# Turns a library's errors and warnings about a file into our own error. A warning counts because
# it usually means that part of the file was skipped.
with_file_errors <- function(file, code) {
  result <- tryCatch(code, error = identity, warning = identity)
  if (is_explained(result)) stop(result)
  if (inherits(result, "condition")) {
    abort_file(file, iconv(conditionMessage(result), "UTF-8", "UTF-8", sub = "byte"))
  }
  result
}

file_memory_check <- function(file) {
  function(bytes) check_memory(bytes, paste0("The table in '", file, "'"))
}

# The contents of a plain, gzip, bzip2 or xz file.
read_bytes <- function(file) {
  size <- check_memory(file.size(file), paste0("Reading '", file, "'"))
  if (with_file_errors(file, is_compressed(file))) return(unpack_bytes(file))
  with_file_errors(file, readBin(normalizePath(file), "raw", size))
}

# A connection that is not yet open looks at the file's first bytes to choose its class.
is_compressed <- function(file) {
  connection <- file(normalizePath(file))
  on.exit(close(connection))
  summary(connection)$class != "file"
}

# Large contents are measured before they are kept, so that a file that expands hugely is refused
# without filling the memory.
unpack_bytes <- function(file) {
  stated <- with_file_errors(file, gzip_stated_size(file))
  connection <- with_file_errors(file, gzfile(file, "rb"))
  on.exit(close(connection))
  chunks <- list(raw())
  size <- 0
  repeat {
    chunk <- with_file_errors(file, readBin(connection, "raw", 2^20))
    if (length(chunk) == 0L) break
    size <- size + length(chunk)
    # The stated size is believed only once the contents prove large: in a cut-off file it is noise.
    at_least <- if (size > 2^25) max(size, stated) else size
    check_memory(at_least, paste0("Unpacking '", file, "', or even a part of it,"))
    chunks <- if (size <= 2^27) c(chunks, list(chunk))
  }
  # R reads a gzip file that ends early without complaint.
  if (size < stated) abort_file(file, "It is cut off or damaged.")
  if (is.null(chunks)) read_first_bytes(file, size) else unlist(chunks)
}

# A gzip file ends with the size of its last member modulo 2^32. Other files give 0.
gzip_stated_size <- function(file) {
  connection <- file(file, "rb", raw = TRUE)
  on.exit(close(connection))
  if (!identical(readBin(connection, "raw", 2L), as.raw(c(0x1f, 0x8b)))) return(0)
  seek(connection, max(0, file.size(file) - 4))
  sum(as.integer(readBin(connection, "raw", 4L))[1:4] * 256^(0:3), na.rm = TRUE)
}

read_first_bytes <- function(file, size) {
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
  bytes <- drop_byte_order_mark(bytes)
  if (length(bytes) == 0L) abort_file(file, "It is empty.")
  if (length(grepRaw(as.raw(0L), bytes, fixed = TRUE)) > 0L) abort_encoding(file)
  bytes
}

has_byte <- function(file, byte) cpp_file_has_byte(enc2native(normalizePath(file)), byte)

has_byte_order_mark <- function(bytes) identical(bytes[1:3], as.raw(c(0xef, 0xbb, 0xbf)))

drop_byte_order_mark <- function(bytes) {
  if (!has_byte_order_mark(bytes)) return(bytes)
  # Indexing would build an integer for every byte.
  connection <- rawConnection(bytes)
  on.exit(close(connection))
  seek(connection, 3L)
  readBin(connection, "raw", length(bytes) - 3L)
}

read_lines <- function(file, encoding = "UTF-8") {
  connection <- rawConnection(read_text_bytes(file, encoding))
  on.exit(close(connection))
  check_utf8(readLines(connection, warn = FALSE, encoding = "UTF-8"), file)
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
