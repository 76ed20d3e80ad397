# Files from data-raw/array-fixtures.py.
array_fixture <- function(...) test_path("fixtures", "arrays", ...)

fixture_values <- function() {
  values <- ((0:349 * 37) %% 201 - 100) / 8
  matrix(values, 70L, byrow = TRUE, dimnames = list(NULL, paste0("f", 1:5)))
}

fixture_positions <- function() data.frame(x = 0:69 * 256, y = 0:69 %% 7 * 256)

# Writes a matrix as NumPy does, with `size` bytes for each number.
write_npy <- function(x, path, size = 8L) {
  header <- sprintf(
    "{'descr': '<f%d', 'fortran_order': False, 'shape': (%d, %d), }", size, nrow(x), ncol(x)
  )
  connection <- file(path, "wb")
  on.exit(close(connection))
  writeBin(c(as.raw(0x93), charToRaw("NUMPY"), as.raw(c(1, 0, 118, 0))), connection)
  writeBin(charToRaw(sprintf("%-117s\n", header)), connection)
  writeBin(as.double(t(x)), connection, size, "little")
  path
}

# The same data set with its bags in files, which last until the calling test ends.
on_disk <- function(data, size = 8L, env = parent.frame()) {
  paths <- file.path(withr::local_tempdir(.local_envir = env), paste0(seq_len(nrow(data)), ".npy"))
  data$bag <- disk_bags(unlist(Map(write_npy, data$bag, paths, size)))
  data
}

# Slides whose positive ones have a few far instances.
slide_problem <- function(count = 24L, sizes = 20:60, width = 11L, seed = 1L) {
  with_seed(seed, {
    label <- factor(rep_len(c("no", "yes"), count))
    slides <- lapply(label, function(label) {
      x <- matrix(stats::rnorm(width * sizes[sample.int(length(sizes), 1L)], 3), ncol = width)
      if (label == "yes") x[1:4, 1:3] <- x[1:4, 1:3] + 3
      x
    })
    data.frame(id = paste0("s", seq_len(count)), bag = bags(slides), label = label)
  })
}

# A copy of `bytes` with some of them changed, or cut off.
damage_bytes <- function(bytes) {
  # Headers and directories are at the ends of a file.
  ends <- c(utils::head(seq_along(bytes), 400L), utils::tail(seq_along(bytes), 400L))
  places <- sample(if (stats::runif(1L) < 0.5) ends else which(bytes != 0), sample(4L, 1L))
  run <- pmin(places[1L] + 0:sample(7L, 1L), length(bytes))
  switch(sample(4L, 1L, prob = c(1, 4, 4, 2)),
    utils::head(bytes, places[1L] - 1L),
    replace(bytes, places, as.raw(sample(0:255, length(places)))),
    replace(bytes, places, xor(bytes[places], as.raw(2^sample(0:7, 1L)))),
    replace(bytes, run, as.raw(sample(c(0, 255), 1L)))
  )
}

# What comes of reading a damaged copy of a file: "read", or the class of the error.
read_damaged <- function(file, folder) {
  path <- file.path(folder, basename(file))
  writeBin(damage_bytes(readBin(file, "raw", file.size(file))), path)
  result <- tryCatch(disk_bags(path)[[1L]], error = identity)
  if (is.matrix(result)) return("read")
  is_named <- grepl(basename(file), conditionMessage(result), fixed = TRUE)
  if (is_named) class(result)[1L] else paste("unnamed:", conditionMessage(result))
}
