# From a path to UTF-8 bytes, and the errors that every reader shares.

abort_file <- function(file, ...) abort("file", "Cannot read '", file, "'. ", ...)

# Passes the message of a library's error or warning to fail(). A warning counts because it usually
# means that part of a file was skipped.
with_own_errors <- function(code, fail) {
  result <- tryCatch(code, error = identity, warning = identity)
  if (is_explained(result)) stop(result)
  if (inherits(result, "condition")) {
    fail(iconv(conditionMessage(result), "UTF-8", "UTF-8", sub = "byte"))
  }
  result
}

with_file_errors <- function(file, code) {
  with_own_errors(code, function(cause) abort_file(file, cause))
}

# Adds the file's name to an error about the data in it.
in_file <- function(file, code) {
  withCallingHandlers(code, multinst_error_data = function(error) {
    abort_file(file, conditionMessage(error))
  })
}

# Calls write(path) to make a working copy of a file that is being read.
write_temporary <- function(path, write) {
  with_own_errors(write(path), function(cause) {
    abort("file", "Cannot write a working copy in the temporary folder '", tempdir(), "'. ", cause)
  })
  path
}

write_bytes <- function(bytes, path, open = file, mode = "wb") {
  connection <- open(path, mode)
  on.exit(close(connection))
  writeBin(bytes, connection)
}

file_memory_check <- function(file) {
  function(bytes) check_memory(bytes, paste0("The table in '", file, "'"))
}

# The contents of a plain, gzip, bzip2, xz or zip file.
read_bytes <- function(file) {
  size <- check_memory(file.size(file), paste0("Reading '", file, "'"))
  if (is_zip(file)) return(unzip_bytes(file))
  if (with_file_errors(file, is_compressed(file))) return(unpack_bytes(file))
  with_file_errors(file, readBin(normalizePath(file), "raw", size))
}

read_first_bytes <- function(file, size) {
  connection <- if (is_zip(file)) unz(file, zip_member(file)$filename, "rb") else gzfile(file, "rb")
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
