# Calls write(path) on a temporary file beside `file` and then renames it, so that `file` is whole
# or untouched whatever happens to the process.
write_atomically <- function(file, write) {
  draft <- tempfile(".partial-", dirname(file))
  on.exit(unlink(draft))
  write(draft)
  if (!file.rename(draft, file)) abort("file", "Cannot write '", file, "'.")
  invisible(file)
}
