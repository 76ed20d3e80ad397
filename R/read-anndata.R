# The parts of an .h5ad file, as anndata has written them since version 0.7.

# list(obs, values): see split_observations() for the latter.
read_anndata <- function(file, options) {
  check_installed("hdf5r", "to read .h5ad files")
  in_file(file, with_own_errors(fail = function(cause) abort_anndata(file, cause), {
    root <- hdf5r::H5File$new(normalizePath(file), "r")
    on.exit(root$close())
    if (!root$exists("obs")) {
      abort("data", "It has no 'obs', so it is not AnnData. It holds ", enumerate(names(root)), ".")
    }
    path <- find_layer(root, file, options)
    obs <- at_node(root, "obs", read_h5ad_frame)
    values <- at_node(root, path, function(node) read_h5ad_matrix(node, nrow(obs)))
    list(obs = obs, values = select_genes(values, gene_names(root, path), options$features))
  }))
}

# The HDF5 library's message is a stack of C calls.
abort_anndata <- function(file, cause) {
  if (grepl("truncated file", cause, fixed = TRUE)) abort_file(file, "It is cut off.")
  if (grepl("signature not found", cause, fixed = TRUE)) abort_file(file, "It is not an HDF5 file.")
  reason <- utils::tail(find_all(cause, "line [0-9]+: \\K.*"), 1L)
  abort_file(file, "It is damaged, or not laid out as AnnData: ", c(reason, cause)[1L], ".")
}

# Calls read(node) and closes the node. hdf5r's own way to close everything collects garbage, which
# takes longer than reading a small file.
at_node <- function(parent, name, read) {
  node <- parent[[name]]
  on.exit(node$close())
  read(node)
}

h5ad_attribute <- function(node, name) {
  if (!node$attr_exists(name)) return(NULL)
  attribute <- node$attr_open(name)
  on.exit(attribute$close())
  # An empty list of names is saved as an array of no numbers.
  if (attribute$get_storage_size() > 0L) as_utf8(attribute$read())
}

as_utf8 <- function(x) {
  if (!is.character(x)) return(x)
  if (!all(validUTF8(x))) abort("data", "It has text that is not UTF-8.")
  `Encoding<-`(x, "UTF-8")
}

# The path in the file of the matrix that `options$layer` names.
find_layer <- function(root, file, options) {
  inside <- function(group) {
    if (root$exists(group)) sprintf("%s/%s", group, at_node(root, group, names))
  }
  layer <- options$layer %||% "X"
  if (layer == "X" && root$exists("X")) return("X")
  paths <- c(
    if (root$exists("X")) "X", inside("obsm"), inside("layers"), intersect("raw/X", inside("raw"))
  )
  found <- paths[paths == layer | sub("^(obsm|layers)/", "", paths) == layer]
  if (length(found) == 1L) return(found)
  abort_file(
    file, "It has ", if (length(found) == 0L) "no" else "more than one", " matrix '", layer, "'.",
    if (length(paths) > 0L) paste0(" Choose ", enumerate(paths, 10L, "or"), " with `layer`.")
  )
}

gene_names <- function(root, path) {
  if (startsWith(path, "obsm/")) return(NULL)
  var <- if (path == "raw/X") "raw/var" else "var"
  names <- at_node(root, var, function(node) {
    as.character(at_node(node, h5ad_attribute(node, "_index"), read_h5ad_column))
  })
  # Without names, anndata numbers the genes from 0. Two genes can share a symbol.
  if (!identical(names, as.character(seq_along(names) - 1L))) make.unique(names, "-")
}

select_genes <- function(values, names, features) {
  width <- if (is_sparse(values)) ncol(values) else nrow(values)
  if (width == 0L) abort("data", "It has no features.")
  names <- names %||% rownames(values) %||% default_feature_names(width)
  if (length(names) != width) {
    abort("data", "Its matrix has ", width, " columns, but 'var' names ", length(names), ".")
  }
  check_column_names(names, "It")
  if (is_string(features) && startsWith(features, "X_") && !features %in% names) {
    abort("argument", "Choose an embedding with `layer = \"", features, "\"`, not with `features`.")
  }
  features <- select_columns(features, names, "features")
  check_one_role(features)
  if (is_sparse(values)) {
    values <- with_column_names(values, names)
    return(if (is.null(features)) values else values[, features])
  }
  dimnames(values) <- list(names, NULL)
  if (is.null(features)) values else values[features, , drop = FALSE]
}

# The row names come first, under their own name or as `cell`.
read_h5ad_frame <- function(node) {
  index <- h5ad_attribute(node, "_index")
  if (is.null(index)) abort("data", "It was written by anndata before 0.7. Save it again.")
  names <- union(index, h5ad_attribute(node, "column-order"))
  columns <- lapply(stats::setNames(nm = names), function(name) {
    at_node(node, name, function(column) read_h5ad_column(column, node, name))
  })
  if (any(lengths(columns) != length(columns[[1L]]))) {
    abort("data", "The columns of its table '", node$get_obj_name(), "' differ in length.")
  }
  if (index == "_index" && !"cell" %in% names) names(columns)[1L] <- "cell"
  new_frame(columns)
}

read_h5ad_column <- function(node, table = NULL, name = NULL) {
  part <- function(name) at_node(node, name, read_h5ad_column)
  if (inherits(node, "H5D")) {
    values <- as.vector(as_plain_column(read_h5ad_array(node)))
    if (!node$attr_exists("categories")) return(values)
    # Version 0.7 keeps the categories apart from their codes.
    return(at_node(table, paste0("__categories/", name), function(levels) {
      as_categories(values, read_h5ad_column(levels), h5ad_attribute(levels, "ordered"))
    }))
  }
  if (node$exists("codes")) {
    return(as_categories(part("codes"), part("categories"), h5ad_attribute(node, "ordered")))
  }
  replace(part("values"), as.logical(part("mask")), NA)
}

# Codes count from 0, and -1 is a missing value.
as_categories <- function(codes, levels, ordered) {
  levels <- as_text(levels)
  if (anyDuplicated(levels) > 0L || !all(codes >= -1L & codes < length(levels))) {
    abort("data", "One of its categorical columns is damaged.")
  }
  x <- new_factor(replace(as.integer(codes) + 1L, codes < 0L, NA), levels)
  if (isTRUE(as.logical(ordered))) class(x) <- c("ordered", "factor")
  x
}

# The axes come out in reverse. `copies` of the array must fit in memory.
read_h5ad_array <- function(node, copies = 1) {
  dims <- node$dims
  check_memory(8 * copies * prod(dims), describe_node(node))
  if (any(dims == 0L)) return(array(0, dims))
  as_utf8(node$read_low_level())
}

describe_node <- function(node) paste0("'", node$get_obj_name(), "' in '", node$get_filename(), "'")

read_h5ad_matrix <- function(node, cells) {
  if (cells == 0L) abort("data", "It has no cells.")
  values <- if (inherits(node, "H5D")) {
    x <- as_h5ad_numbers(read_h5ad_array(node, copies = 2))
    dim(x) <- c(if (length(node$dims) == 1L) 1L, node$dims)
    x
  } else if (node$attr_exists("_index")) {
    do.call(rbind, lapply(read_h5ad_frame(node)[-1L], as_h5ad_numbers))
  } else {
    read_h5ad_sparse(node)
  }
  if (length(dim(values)) != 2L || dim(values)[if (is_sparse(values)) 1L else 2L] != cells) {
    abort("data", "'", node$get_obj_name(), "' is not a matrix with a row for each row of 'obs'.")
  }
  values
}

as_h5ad_numbers <- function(x) {
  x <- as_plain_column(x)
  if (!is.numeric(x) && !is.logical(x)) abort("data", "Its matrix does not hold numbers.")
  if (is.double(x)) x else as.double(x)
}

read_h5ad_sparse <- function(node) {
  layout <- h5ad_attribute(node, "encoding-type") %||% ""
  if (!layout %in% c("csr_matrix", "csc_matrix")) {
    abort("data", "'", node$get_obj_name(), "' is not a dense, CSR or CSC matrix.")
  }
  shape <- as.double(h5ad_attribute(node, "shape"))
  if (layout == "csc_matrix") shape <- rev(shape)
  check_memory(64 * sum(shape), describe_node(node))
  part <- function(name, copies = 1) at_node(node, name, function(x) read_h5ad_array(x, copies))
  values <- as_h5ad_numbers(part("data", copies = 3))
  x <- compressed_rows(as.integer(part("indptr")), as.integer(part("indices")), values, shape)
  if (layout == "csc_matrix") cpp_sparse_transpose(x) else x
}

# SciPy allows a row's entries in any order, and adds up those in one place.
compressed_rows <- function(starts, columns, values, shape) {
  is_valid <- isTRUE(all(
    length(shape) == 2L, length(starts) == shape[1L] + 1, starts[1L] == 0L, !is.unsorted(starts),
    starts[length(starts)] == length(values), length(columns) == length(values),
    min(columns, 0L) == 0L, max(columns, -1L) < shape[2L]
  ))
  if (!is_valid) abort("data", "Its sparse matrix is damaged.")
  x <- new_sparse(starts, columns, as.vector(values), as.integer(shape[2L]))
  if (cpp_rows_are_sorted(starts, columns)) return(x)
  rows <- entry_rows(x)
  order <- order(rows, columns, method = "radix")
  x$columns <- columns[order]
  x$values <- x$values[order]
  if (cpp_rows_are_sorted(starts, x$columns)) return(x)
  is_first <- c(TRUE, diff(x$columns) != 0L | diff(rows) != 0L)
  new_sparse(
    c(0L, cumsum(tabulate(rows[is_first], shape[1L]))), x$columns[is_first],
    as.vector(rowsum(x$values, cumsum(is_first), reorder = FALSE)), x$width
  )
}
