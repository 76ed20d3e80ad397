# Calls write(path) on a temporary file beside `file` and then renames it, so that `file` is whole
# or untouched whatever happens to the process. R does not report a failed write to a compressed
# file, so such a file is read back.
write_atomically <- function(file, write, compressed = FALSE) {
  target <- link_target(file)
  draft <- tempfile(".partial-", dirname(target))
  on.exit(unlink(draft))
  with_write_errors(file, {
    file.create(draft)
    # Before the write, so that private data is never open to others.
    if (file.exists(target)) Sys.chmod(draft, file.mode(target), use_umask = FALSE)
    write(draft)
    if (compressed && !is_whole(draft)) stop("Only a part of it was stored. Is the disk full?")
    file.rename(draft, target)
  })
  invisible(file)
}

# A full disk may show only as a warning when the file is closed.
with_write_errors <- function(file, code) {
  with_own_errors(code, function(cause) abort("file", "Cannot write '", file, "'. ", cause))
}

# The path that symbolic links lead to. Unlike with normalizePath(), it need not exist yet.
link_target <- function(file) {
  path <- file
  for (step in seq_len(40L)) {
    link <- Sys.readlink(path)
    if (link %in% c("", NA)) return(path)
    path <- if (startsWith(link, "/")) link else file.path(dirname(path), link)
  }
  abort("file", "Cannot write '", file, "'. Its symbolic links form a loop.")
}
