# The layouts in which multiple-instance data is published for MATLAB.
read_mat <- function(file, options) {
  check_installed("R.matlab", "to read MATLAB files")
  check_memory(with_file_errors(file, mat_unpacked_size(file)), paste0("Unpacking '", file, "'"))
  with_file_errors(file, mat_table(R.matlab::readMat(file, fixNames = FALSE), file, options))
}

# After a header of 128 bytes that ends with the byte order, each variable starts with its type and
# size. A compressed one is a zlib stream whose contents start in the same way.
mat_unpacked_size <- function(file) {
  connection <- file(file, "rb", raw = TRUE)
  on.exit(close(connection))
  order <- readBin(connection, "raw", 128L)[127:128]
  endian <- if (identical(order, charToRaw("MI"))) "big" else "little"
  read_tag <- function(from) readBin(from, "integer", 2L, endian = endian)[1:2] %% 2^32
  types <- c(plain = 14, compressed = 15)
  size <- file.size(file)
  at <- 128
  while (!anyNA(tag <- read_tag(connection)) && tag[1L] %in% types) {
    if (tag[1L] == types[["compressed"]]) {
      inner <- with_inflated(readBin(connection, "raw", min(tag[2L], 4096)), read_tag)
      size <- sum(size, inner[2L], na.rm = TRUE)
    }
    at <- at + 8 + tag[2L]
    if (at > file.size(file)) abort_file(file, "It is cut off.")
    seek(connection, at)
  }
  size
}

# Calls read(connection) on the start of a zlib stream. R unpacks a part of a stream only if it is
# gzip, which differs in its header.
with_inflated <- function(bytes, read) {
  connection <- gzcon(rawConnection(c(as.raw(c(0x1f, 0x8b, 8, rep(0, 7L))), bytes[-(1:2)])))
  on.exit(close(connection))
  read(connection)
}

mat_table <- function(variables, file, options) {
  if (all(c("features", "labels", "bag_ids") %in% names(variables))) {
    return(andrews_table(variables, file))
  }
  layouts <- vapply(variables, mat_layout, "", variables)
  found <- which(layouts %in% c("prtools", "bags", "pairs"))
  if (length(found) == 0L) found <- which(layouts == "matrix" & length(variables) == 1L)
  if (length(found) != 1L) {
    abort_file(
      file, "It must hold one PRTools data set, one cell array of bags with their labels, a ",
      "single matrix, or 'features', 'labels' and 'bag_ids'. Its variables are ",
      enumerate(names(variables)), "."
    )
  }
  x <- variables[[found]]
  switch(layouts[[found]],
    prtools = prtools_table(x, file),
    pairs = cell_table(x[, 1L], x[, 2L], file),
    bags = labelled_cells_table(x, label_vectors(x, variables), file, options),
    matrix = plain_matrix_table(variables, file, options)
  )
}

mat_layout <- function(x, variables) {
  if (all(c("data", "nlab", "ident") %in% names(x))) return("prtools")
  if (length(dim(x)) != 2L) return("other")
  if (!is.list(x)) return("matrix")
  if (is_cell_of_bags(x) && length(label_vectors(x, variables)) > 0L) return("bags")
  if (ncol(x) == 2L) "pairs" else "other"
}

is_cell_of_bags <- function(x) {
  is.list(x) && min(dim(x)) == 1L && any(vapply(x, function(cell) length(unlist(cell)) > 1L, NA))
}

# The variables with one value for each of the cells.
label_vectors <- function(cells, variables) {
  Filter(function(x) {
    length(x) == length(cells) && max(dim(x), 0L) == length(x) && !is_cell_of_bags(x)
  }, variables)
}

labelled_cells_table <- function(cells, vectors, file, options) {
  name <- if (is.character(options[["label"]])) options[["label"]]
  name <- name %||% find_column(names(vectors), c(usual_label_names(), "labels", "bag_labels"))
  if (is.null(name) && length(vectors) > 1L) {
    abort_file(file, "Say with `label` which variable to use: ", enumerate(names(vectors)), ".")
  }
  name <- check_choice(name %||% names(vectors), names(vectors), "label")
  table <- cell_table(cells, as.list(as.vector(vectors[[name]])), file)
  names(table$data)[table$label] <- if (is.character(options[["label"]])) name else "label"
  table
}

# One row per instance, like a table without a header.
plain_matrix_table <- function(variables, file, options) {
  if (is.null(options$id)) {
    abort_file(
      file, "Its variables are ", enumerate(names(variables)), " alone, a matrix. If that has a ",
      "row per instance, give the positions of the columns `id` and `label`."
    )
  }
  x <- mat_matrix(variables[[1L]], file)
  columns <- mat_features(x, nrow(x), file)
  rows <- function(row) paste("row", row)
  names(columns) <- paste0("column", seq_along(columns))
  sheet_table(list(file = file, columns = columns, header = FALSE, locate = rows), options)
}

# R.matlab wraps each cell's contents in a list, and gives sparse matrices in Matrix's classes.
mat_matrix <- function(x, file) {
  while (is.list(x) && length(x) == 1L) x <- x[[1L]]
  file_memory_check(file)(8 * prod(dim(x)))
  as.matrix(x)
}

mat_features <- function(x, instances, file) {
  x <- mat_matrix(x, file)
  if (!is.numeric(x) || any(instances != nrow(x))) {
    abort_file(file, "It must have a row of numbers, a label and a bag for every instance.")
  }
  cpp_join_bags(list(x + 0))
}

andrews_table <- function(variables, file) {
  id <- as.vector(mat_matrix(variables$bag_ids, file))
  labels <- as.double(mat_matrix(variables$labels, file))
  features <- mat_features(variables$features, c(length(id), length(labels)), file)
  set_label_column_aside(labelled_instances(id, labels, features))
}

prtools_table <- function(x, file) {
  if (!"milbag" %in% rownames(x$ident)) abort_file(file, "Its data set has no 'ident.milbag'.")
  id <- as.vector(mat_matrix(x$ident[[match("milbag", rownames(x$ident))]], file))
  codes <- mat_matrix(x$nlab, file)[, 1L]
  classes <- trimws(mat_matrix(if (is.list(x$lablist)) x$lablist[[1L]] else x$lablist, file))
  labels <- c(NA, if (setequal(classes, c("negative", "positive"))) {
    as.double(classes == "positive")
  } else {
    classes
  })[codes + 1L]
  features <- mat_features(x$data, c(length(id), length(labels)), file)
  build <- if (is.numeric(labels)) labelled_instances else matrix_table
  set_label_column_aside(build(if (is.character(id)) trimws(id) else id, labels, features))
}

cell_table <- function(cells, labels, file) {
  x <- unclass(bags(lapply(cells, mat_matrix, file)))
  labels <- lapply(labels, mat_matrix, file)
  if (any(lengths(labels) != 1L)) {
    abort_file(file, "Bag ", which(lengths(labels) != 1L)[1L], " does not have exactly one label.")
  }
  bag <- rep.int(seq_along(x), bag_sizes(x))
  set_label_column_aside(matrix_table(bag, unlist(labels)[bag], cpp_join_bags(x)))
}

# Some files append the label to each bag's matrix, where it would give the answer away.
set_label_column_aside <- function(table) {
  data <- table$data
  roles <- attr(data, "bag_roles")
  last <- names(data)[ncol(data)]
  if (length(roles$features) == 1L || !encodes_label(data[[last]], data$label, data$id)) {
    return(table)
  }
  name <- utils::tail(make.unique(c(names(data), "instance_label"), "_"), 1L)
  inform(
    "columns", "The last column of each bag gives its label, so it is set aside as the ",
    "annotation '", name, "' and is not a feature."
  )
  names(data)[ncol(data)] <- name
  instance_table(
    as.list(data), 1L, 2L,
    annotations = c(roles$annotations, name), features = setdiff(roles$features, last)
  )
}

# The column may code the classes differently, as -1 and 1 for 0 and 1.
encodes_label <- function(x, label, id) {
  largest <- stats::ave(x, match(id, id), FUN = max)
  classes <- length(unique(label))
  if (identical(largest, as.vector(label))) return(TRUE)
  classes < length(unique(id)) && length(unique(x)) == classes &&
    identical(match(largest, largest), match(label, label))
}
