# A table whose first two columns decide the class, with some overlap.
toy_table <- function(rows, cols, classes = 2L, seed = 1L) {
  with_seed(seed, {
    x <- matrix(stats::rnorm(rows * cols), rows, dimnames = list(NULL, paste0("x", seq_len(cols))))
    signal <- x[, 1L] + x[, 2L]^2 / 2 + stats::rnorm(rows, sd = 0.5)
    label <- factor(letters[ceiling(rank(signal) * classes / rows)])
    list(x = x, signal = signal, label = label, weights = stats::runif(rows, 0.5, 2))
  })
}

plain_kernel <- function(a, b, kernel, gamma = 1, degree = 2L, offset = 1) {
  products <- tcrossprod(a, b)
  switch(kernel,
    linear = products,
    polynomial = (gamma * products + offset)^degree,
    rbf = exp(-gamma * (outer(rowSums(a^2), rowSums(b^2), "+") - 2 * products))
  )
}

base_margin <- function(model, x) predict_base(model, x)$margin
