# WEKA as an oracle and as a peer, through WekaDriver.java. README.md shows the use.

weka_jar <- function() Sys.getenv("WEKA_JAR", "/usr/share/java/weka.jar")

# This file is read with its own folder as the working directory (`chdir = TRUE`).
weka_driver <- normalizePath("WekaDriver.java", mustWork = TRUE)

has_weka <- function() file.exists(weka_jar()) && all(nzchar(Sys.which(c("java", "javac"))))

# A flat table: a numeric matrix with a label and a weight for each row.
weka_table <- function(x, label, weights = NULL) list(x = x, label = label, weights = weights)

# Trains and tests each of `schemes` on each of `splits`, and returns for each scheme:
#   prob    a matrix of probabilities for each finished split, with rows in the order of its `test`
#   times   a row for each finished split: elapsed, cpu, train_elapsed, train_cpu
#   capped  whether a split was cut off after `cap` seconds. None starts after that long in all.
#   error   WEKA's exception, or NULL
#   model   the first split's model as WEKA prints it
# `data` is a data frame with `bag`, `label` and optionally `weights`, or a weka_table(). A split is
# list(train, test), in row numbers, and may bring `data` of its own. In a scheme, "@" stands for
# "weka.classifiers.". With `warmup = 0` the answers come sooner and the times are not fair.
weka_run <- function(schemes, data, splits, cap = 120, warmup = 1,
                     cache = Sys.getenv("MULTINST_WEKA_CACHE")) {
  folder <- weka_folder()
  on.exit(unlink(folder, recursive = TRUE))
  write_weka_splits(data, splits, folder)
  classes <- levels((data %||% splits[[1L]]$data)$label)
  run <- function(schemes) run_weka_schemes(schemes, folder, classes, cap, warmup)
  if (nzchar(cache)) {
    inputs <- c(tools::md5sum(dir(folder, full.names = TRUE)), classes, cap, warmup)
    saved <- file.path(cache, vapply(schemes, function(scheme) hash_text(c(inputs, scheme)), ""))
    dir.create(cache, showWarnings = FALSE, recursive = TRUE)
    absent <- !file.exists(saved)
    if (any(absent)) Map(saveRDS, run(schemes[absent]), saved[absent])
    results <- lapply(saved, readRDS)
  } else {
    results <- run(schemes)
  }
  stats::setNames(results, names(schemes) %||% schemes)
}

# The probabilities of one scheme on one split.
weka_predict <- function(scheme, data, train, test) {
  result <- weka_run(scheme, data, list(list(train = train, test = test)), warmup = 0)[[1L]]
  if (result$capped || !is.null(result$error)) stop("WEKA failed: ", result$error %||% "capped")
  result$prob[[1L]]
}

# WEKA's own cross-validation splits for seeds 1 to `repeats`.
weka_folds <- function(label, folds = 10L, repeats = 1L) {
  rows <- weka_once("folds", weka_table(matrix(seq_along(label)), label), "", folds, repeats)
  rows <- lapply(rows, as.integer)
  Map(list, train = rows[c(TRUE, FALSE)], test = rows[c(FALSE, TRUE)])
}

# ReliefFAttributeEval on a weka_table(): weights, elapsed, cpu.
weka_relieff <- function(table, options = "-M -1 -K 10", warmup = 0) {
  result <- weka_once("relieff", table, options, warmup)
  weights <- stats::setNames(result[[2L]], colnames(table$x))
  list(weights = weights, elapsed = result[[1L]][1L], cpu = result[[1L]][2L])
}

# ArffLoader on a file: rows, elapsed, cpu.
weka_load <- function(file, warmup = 2) {
  result <- weka_once("load", NULL, normalizePath(file), warmup)
  list(rows = result[[2L]], elapsed = result[[1L]][1L], cpu = result[[1L]][2L])
}

`%||%` <- function(x, y) if (is.null(x)) y else x

hash_text <- function(text) {
  file <- tempfile()
  on.exit(unlink(file))
  writeLines(text, file)
  unname(tools::md5sum(file))
}

weka_folder <- function() {
  folder <- tempfile("weka")
  dir.create(folder)
  folder
}

# Every file is a series of vectors of doubles, each after its length.
write_vectors <- function(vectors, file) {
  connection <- file(file, "wb")
  on.exit(close(connection))
  for (vector in vectors) {
    writeBin(as.double(length(vector)), connection, endian = "big")
    writeBin(as.double(vector), connection, endian = "big")
  }
}

read_vectors <- function(file) {
  numbers <- readBin(file, "double", file.size(file) / 8, endian = "big")
  vectors <- list()
  at <- 1
  while (at <= length(numbers) && at + numbers[at] <= length(numbers)) {
    vectors <- c(vectors, list(numbers[at + seq_len(numbers[at])]))
    at <- at + numbers[at] + 1
  }
  vectors
}

# The number of classes, each feature's number of levels, the bags' sizes, labels, weights, and the
# values by row. WEKA counts levels from 0.
write_weka_data <- function(data, file) {
  bags <- if (is.null(data[["bag"]])) list(data[["x"]]) else unclass(data[["bag"]])
  values <- do.call(rbind, bags)
  factors <- attr(bags[[1L]], "feature_levels")
  levels <- integer(ncol(values))
  levels[match(names(factors), colnames(values))] <- lengths(factors)
  label <- data$label
  write_vectors(list(
    nlevels(label), levels, if (!is.null(data[["bag"]])) vapply(bags, nrow, 1L),
    as.double(label) - is.factor(label), data[["weights"]] %||% rep(1, length(label)),
    t(values) - (levels > 0L)
  ), file)
}

# The number of each split's data file, then each split's training rows and test rows.
write_weka_splits <- function(data, splits, folder) {
  own <- !vapply(splits, function(split) is.null(split$data), NA)
  sources <- ifelse(own, seq_along(splits), 0L)
  for (i in which(!duplicated(sources))) {
    write_weka_data(splits[[i]]$data %||% data, file.path(folder, paste0("data", sources[i])))
  }
  rows <- unlist(lapply(splits, `[`, c("train", "test")), recursive = FALSE)
  write_vectors(c(list(sources), rows), file.path(folder, "splits"))
}

# Returns whether the driver finished, as against being capped.
call_weka <- function(command, folder, text, ...) {
  if (!has_weka()) stop("WEKA 3.6 and a JDK are needed. Set WEKA_JAR to the path of weka.jar.")
  classes <- file.path(tempdir(), "weka-driver")
  path <- shQuote(paste(weka_jar(), classes, sep = .Platform$path.sep))
  if (!dir.exists(classes)) {
    stopifnot(system2("javac", c("-cp", path, "-d", shQuote(c(classes, weka_driver)))) == 0L)
  }
  writeLines(text, file.path(folder, "text"))
  log <- file.path(folder, "log")
  options <- c("-XX:MaxRAMPercentage=50", "-Xss64m", "-XX:+UseSerialGC", "-cp", path)
  status <- system2("java", c(options, "WekaDriver", command, shQuote(folder), ...), FALSE, log)
  if (!status %in% c(0L, 3L)) stop(paste(c("WEKA failed:", readLines(log)), collapse = "\n"))
  status == 0L
}

weka_once <- function(command, data, text, ...) {
  folder <- weka_folder()
  on.exit(unlink(folder, recursive = TRUE))
  if (!is.null(data)) write_weka_data(data, file.path(folder, "data1"))
  call_weka(command, folder, text, ...)
  read_vectors(file.path(folder, "result1"))
}

run_weka_schemes <- function(schemes, folder, classes, cap, warmup) {
  text <- gsub("@", "weka.classifiers.", schemes, fixed = TRUE)
  capped <- logical(length(schemes))
  started <- 0L
  while (started < length(schemes)) {
    finished <- call_weka("classify", folder, text, started + 1L, min(cap, 1e9), warmup)
    started <- length(dir(folder, "^result"))
    capped[started] <- !finished
  }
  lapply(seq_along(schemes), function(i) {
    c(read_weka_result(folder, i, classes), capped = capped[i], cap = cap)
  })
}

# For each finished split, four times and then the probabilities by row.
read_weka_result <- function(folder, index, classes) {
  path <- function(kind) file.path(folder, paste0(kind, index))
  lines <- function(kind) if (file.exists(path(kind))) readLines(path(kind))
  vectors <- read_vectors(path("result"))
  second <- 2L * seq_len(length(vectors) %/% 2L)
  times <- matrix(as.double(unlist(vectors[second - 1L])), ncol = 4L, byrow = TRUE)
  colnames(times) <- c("elapsed", "cpu", "train_elapsed", "train_cpu")
  prob <- lapply(
    vectors[second], matrix,
    ncol = max(1L, length(classes)), byrow = TRUE, dimnames = list(NULL, classes)
  )
  list(prob = prob, times = as.data.frame(times), error = lines("error"), model = lines("model"))
}
