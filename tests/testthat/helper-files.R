# A temporary file with these lines, or these bytes.
local_text_file <- function(contents, extension = ".csv", eol = "\n", env = parent.frame()) {
  file <- withr::local_tempfile(fileext = extension, .local_envir = env)
  if (!is.raw(contents)) contents <- charToRaw(paste0(enc2utf8(contents), eol, collapse = ""))
  writeBin(contents, file)
  file
}

read_text <- function(contents, ..., extension = ".csv", eol = "\n") {
  suppressMessages(read_bags(local_text_file(contents, extension, eol), ...))
}

# A path in a folder that lies beside the benchmark data.
sample_file <- function(folder, ...) {
  path <- file.path(dirname(Sys.getenv("MULTINST_DATA")), folder)
  skip_without(
    nzchar(Sys.getenv("MULTINST_DATA")) && dir.exists(path),
    paste0("There is no folder '", folder, "' beside MULTINST_DATA")
  )
  file.path(path, ...)
}

# Bags, positive bags, instances and features.
data_shape <- function(data) {
  c(nrow(data), sum(data$label == "1"), sum(bag_sizes(data$bag)), ncol(data$bag[[1L]]))
}

# A data set with everything that a bag can carry, and text that needs care.
awkward_bags <- function() {
  table <- data.frame(
    id = rep(c("007", "7", "=1+1", "a, \"b\" 'c' \\ %", "NA", "\u00e9?"), each = 2L),
    label = factor(rep(c("active", "inactive"), each = 2L, times = 3L)),
    patient = rep(c("01", "02", "1"), each = 4L),
    weight = rep(c(1, 2.5, 3), each = 4L),
    name = c(paste0("@c", 1:10), "two\nlines", "'-x"),
    key = rep(c(TRUE, FALSE), 6L),
    x = c(0.1, 1 / 3, -1e-300, 1e300, NA, 2^53, 0, 5e-324, pi, -7, 1e15, 123456.789),
    `ring {size}` = factor(c(5, 6, NA, 5, 6, 6, 5, 5, 6, 5, 6, 5)),
    check.names = FALSE
  )
  nest_bags(table, annotations = c("name", "key"), keep = c("patient", "weight"))
}

# Cuts the bytes short, swaps two, changes one, drops a stretch, or inserts something hazardous.
damage_bytes <- function(bytes) {
  insertions <- c("999999999", "1e999", "-1", "\\", "'", "\"", "{", "}", ",", "\n", "?", ":")
  at <- sample.int(length(bytes), 2L)
  switch(sample.int(5L, 1L),
    bytes[seq_len(at[1L])],
    replace(bytes, at, bytes[rev(at)]),
    replace(bytes, at[1L], as.raw(sample.int(256L, 1L) - 1L)),
    bytes[-(at[1L]:at[2L])],
    append(bytes, charToRaw(sample(insertions, 1L)), at[1L])
  )
}

# read(bytes) must give bags or one of our own conditions. MULTINST_MUTATIONS asks for more rounds.
expect_survives_damage <- function(lines, read) {
  withr::local_seed(1)
  withr::local_options(multinst.max_memory = 1e7)
  bytes <- if (is.raw(lines)) lines else charToRaw(paste0(lines, "\n", collapse = ""))
  outcomes <- replicate(as.integer(Sys.getenv("MULTINST_MUTATIONS", "100")), tryCatch(
    class(read(damage_bytes(bytes))$bag)[1L],
    multinst_error = function(error) "refused", multinst_warning = function(warning) "bags",
    error = conditionMessage, warning = conditionMessage
  ))
  testthat::expect_identical(sort(unique(outcomes)), c("bags", "refused"))
}
