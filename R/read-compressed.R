# Files compressed with gzip, bzip2, xz or zip.

# The function that opens a file of this kind, or NULL for a plain file. A connection that is not
# yet open looks at the file's first bytes to choose its class.
compressor_of <- function(file) {
  connection <- file(normalizePath(file))
  on.exit(close(connection))
  switch(summary(connection)$class, gzfile = gzfile, bzfile = bzfile, xzfile = xzfile)
}

is_compressed <- function(file) !is.null(compressor_of(file))

# Large contents are measured before they are kept, so that a file that expands hugely is refused
# without filling the memory.
unpack_bytes <- function(file) {
  chunks <- list(raw())
  size <- 0
  whole <- with_file_errors(file, unpack_chunks(file, function(chunk) {
    size <<- size + length(chunk)
    check_memory(size, paste0("Unpacking '", file, "', or even a part of it,"))
    chunks <<- if (size <= 2^27) c(chunks, list(chunk))
  }))
  if (!whole) abort_corrupt(file)
  if (is.null(chunks)) read_first_bytes(file, size) else cpp_join_bytes(chunks)
}

is_whole <- function(file) is_compressed(file) && unpack_chunks(file, identity)

# Calls use(bytes) on each part of the contents, and returns whether the file was whole.
#
# R's connections take the place where a gzip or bzip2 file breaks off for its end, and
# memDecompress() reads only the first of a file's streams. So a copy of the file gets one more
# stream, with a known end mark. That comes out only if all before it is complete and intact.
unpack_chunks <- function(file, use) {
  mark <- charToRaw(strrep("end of file ", 8L))
  open <- compressor_of(file)
  copy <- tempfile()
  on.exit(unlink(copy))
  write_temporary(copy, function(path) {
    copied <- file.copy(file, path, copy.mode = FALSE) && file.size(path) == file.size(file)
    if (!copied) stop("Is the disk full?")
    write_bytes(mark, path, open, "ab")
  })
  connection <- gzfile(copy, "rb")
  on.exit(close(connection), add = TRUE, after = FALSE)
  # The mark may straddle two chunks, so the last two are held back.
  held <- list(raw(), raw())
  repeat {
    chunk <- tryCatch(readBin(connection, "raw", 2^20), warning = identity, error = identity)
    if (!is.raw(chunk)) return(FALSE)
    use(held[[1L]])
    held <- list(held[[2L]], chunk)
    # A short chunk is the end or a fault, and another read could carry on past a fault.
    if (length(chunk) < 2^20) break
  }
  rest <- cpp_join_bytes(held)
  use(readBin(rest, "raw", max(0L, length(rest) - length(mark))))
  identical(utils::tail(rest, length(mark)), mark)
}

is_zip <- function(file) {
  tolower(tools::file_ext(file)) == "zip" &&
    identical(with_file_errors(file, readBin(file, "raw", 2L)), charToRaw("PK"))
}

# The row of zip::zip_list() for the one file in an archive. macOS adds hidden files of its own.
zip_member <- function(file) {
  members <- zip_members(file)
  is_extra <- grepl("/$|^__MACOSX/|(^|/)[.]DS_Store$", members$filename, useBytes = TRUE)
  members <- members[!is_extra, ]
  if (nrow(members) != 1L) {
    abort_file(
      file, "It holds ", count_of(nrow(members), "file"), ", not one. Unpack it, and read the ",
      "folder or one of its files."
    )
  }
  members
}

# Nothing is written to disk, so the member's name does not matter. unz() ignores the checksum.
unzip_bytes <- function(file) {
  member <- zip_member(file)
  size <- check_memory(member$uncompressed_size, paste0("Unpacking '", file, "'"))
  bytes <- with_own_errors(read_first_bytes(file, size), function(cause) abort_corrupt(file))
  checksum <- digest::digest(bytes, "crc32", serialize = FALSE)
  # The stored checksum is a signed integer, in which 2^31 is NA.
  stored <- as.double(unclass(member$crc32)) %% 2^32
  if (as.double(paste0("0x", checksum)) != if (is.na(stored)) 2^31 else stored) abort_corrupt(file)
  bytes
}

abort_corrupt <- function(file) abort_file(file, "It is cut off or damaged.")
