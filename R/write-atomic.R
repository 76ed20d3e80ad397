# Calls write(path) on a temporary file beside `file` and then renames it, so that `file` is whole
# or untouched whatever happens to the process.
write_atomically <- function(file, write) {
  if (file.access(dirname(file), 2L) != 0L) {
    abort("file", "Cannot write '", file, "': its folder is missing or read-only.")
  }
  draft <- tempfile(".partial-", dirname(file))
  on.exit(unlink(draft))
  write(draft)
  if (!file.rename(draft, file)) abort("file", "Cannot write '", file, "'.")
  invisible(file)
}
