# list(x, id, label): word counts, in which positive bags have one instance on a topic.
sparse_problem <- function(bags = 40L, words = 150L, seed = 1L) {
  with_seed(seed, {
    id <- rep(paste0("b", seq_len(bags)), sample(1:5, bags, TRUE))
    x <- matrix(0, length(id), words, dimnames = list(NULL, paste0("w", seq_len(words))))
    # The last ten words never occur.
    for (i in seq_along(id)) x[i, sample(6:(words - 10L), 6L)] <- stats::rexp(6L)
    label <- factor(rep_len(0:1, bags))
    for (i in which(!duplicated(id))[label == 1]) x[i, sample(5L, 3L)] <- 2 + stats::runif(3L)
    list(x = x, id = id, label = label)
  })
}

as_matrix_package <- function(x) methods::as(Matrix::Matrix(x, sparse = TRUE), "generalMatrix")

# The same problem as list(dense, sparse).
both_storages <- function(problem = sparse_problem()) {
  lapply(list(dense = problem$x, sparse = as_matrix_package(problem$x)), function(x) {
    data.frame(id = unique(problem$id), bag = unname(bags(x, problem$id)), label = problem$label)
  })
}
