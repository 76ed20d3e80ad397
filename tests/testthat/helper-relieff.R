# `each` columns of noise in each of six shapes: normal, uniform, two-valued, rare, skewed and wild.
shaped_noise <- function(size, each = 4L) {
  n <- size * each
  values <- c(rnorm(n), runif(n), rbinom(n, 1, 0.5), rbinom(n, 1, 0.03), rlnorm(n, 0, 2), rt(n, 1))
  matrix(values, size)
}

# Bags whose first features are signal(label), and whose other 24 are noise.
signal_bags <- function(label, signal) {
  labelled_bags(lapply(label, function(y) cbind(signal(y), shaped_noise(8L))), label)
}

# Three features that show the label in two of eight instances.
key_signal <- function(y) matrix(rnorm(24L) + 2.5 * y * (1:8 <= 2L), 8L)

# Two features that show the label only together.
paired_signal <- function(y) {
  side <- sample(c(-1, 1), 8L, replace = TRUE)
  cbind(rnorm(8L, side, 0.5), rnorm(8L, side * (2 * y - 1), 0.5))
}
