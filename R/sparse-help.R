#' Sparse bags
#'
#' Text and single cells have thousands of features, nearly all of them zero in any one instance.
#' [bags()] keeps the sparse matrices of the Matrix package sparse.
#'
#' `d$bag[[i]]`, [lapply()] and its relatives give ordinary matrices, one bag at a time. A `for`
#' loop, [do.call()] and purrr see the stored bags, which [as.matrix()] converts.
#'
#' @name sparse_bags
NULL
