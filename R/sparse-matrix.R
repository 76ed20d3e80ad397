# The package's own sparse matrix, in compressed rows (src/sparse/matrix.h). Matrix's classes are
# accepted from users but not used inside, because loading that package takes a second.
#
# Row i has the `values` after the first starts[i], up to starts[i + 1], in the `columns` that are
# counted from 0. `names`, if there, has the names of all `width` columns.
new_sparse <- function(starts, columns, values, width) {
  structure(
    list(starts = starts, columns = columns, values = values, width = width), class = "sparse_rows"
  )
}

is_sparse <- function(x) inherits(x, "sparse_rows")

with_column_names <- function(x, names) {
  if (is_sparse(x)) x$names <- names else dimnames(x) <- if (!is.null(names)) list(NULL, names)
  x
}

# From a numeric matrix or any of Matrix's.
as_sparse <- function(x) {
  if (is_sparse(x)) return(x)
  if (!isS4(x)) {
    if (!is.double(x)) storage.mode(x) <- "double"
    return(with_column_names(cpp_to_sparse(x), colnames(x)))
  }
  if (!class(x) %in% c("dgCMatrix", "dgRMatrix")) {
    x <- Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), x)
  }
  rows <- if (class(x) %in% "dgRMatrix") {
    new_sparse(x@p, x@j, x@x, x@Dim[2L])
  } else {
    cpp_sparse_transpose(new_sparse(x@p, x@i, x@x, x@Dim[1L]))
  }
  with_column_names(rows, x@Dimnames[[2L]])
}

# `what` starts the sentence that refuses too large a matrix.
as_dense <- function(x, what = "A dense table of") {
  if (!is_sparse(x)) return(x)
  check_memory(
    8 * nrow(x) * x$width, paste(what, count_of(nrow(x), "row"), "by", count_of(x$width, "column"))
  )
  with_column_names(cpp_to_dense(x), x$names)
}

# The row of each stored value.
entry_rows <- function(x) rep.int(seq_len(nrow(x)), diff(x$starts))

#' @export
dim.sparse_rows <- function(x) c(length(x$starts) - 1L, x$width)

#' @export
dimnames.sparse_rows <- function(x) list(NULL, x$names)

#' @export
`[.sparse_rows` <- function(x, i = TRUE, j = TRUE, drop = FALSE) {
  columns <- if (is.character(j)) match(j, x$names) else seq_len(x$width)[j]
  with_column_names(cpp_sparse_select(x, seq_len(nrow(x))[i], columns), x$names[columns])
}

#' @export
rbind.sparse_rows <- function(...) {
  parts <- lapply(list(...), as_sparse)
  with_column_names(cpp_sparse_bind(parts), parts[[1L]]$names)
}

# The result has column names only if all the parts do.
#' @export
cbind.sparse_rows <- function(...) {
  parts <- lapply(list(...), function(x) as_sparse(if (is.null(dim(x))) matrix(x) else x))
  joined <- cpp_sparse_transpose(cpp_sparse_bind(lapply(parts, cpp_sparse_transpose)))
  names <- unlist(lapply(parts, `[[`, "names"), use.names = FALSE)
  with_column_names(joined, if (length(names) == joined$width) names)
}
