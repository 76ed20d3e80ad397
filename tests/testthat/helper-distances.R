# Slow and obvious versions of what is built on bag distances.

uneven_bags <- function(count, features = 4L, most = 7L, draw = stats::rnorm) {
  lapply(sample.int(most, count, replace = TRUE), function(size) {
    matrix(as.double(draw(size * features)), size, dimnames = list(NULL, paste0("f", 1:features)))
  })
}

labelled_bags <- function(x, label = factor(seq_along(x) %% 2L)) {
  data.frame(id = paste0("b", seq_along(x)), bag = bags(x), label = label)
}

# The instances of `a` by those of `z`.
plain_cross <- function(a, z, metric = "euclidean") {
  all <- as.matrix(stats::dist(rbind(a, z), metric))
  unname(all[seq_len(nrow(a)), nrow(a) + seq_len(nrow(z)), drop = FALSE])
}

plain_hausdorff <- function(a, z, method, metric = "euclidean") {
  cross <- plain_cross(a, z, metric)
  nearest <- c(apply(cross, 1L, min), apply(cross, 2L, min))
  switch(method, maximal = max(nearest), minimal = min(nearest), average = mean(nearest))
}

plain_adapt <- function(method, a, z) {
  if (method != "adapted") return(method)
  if (a != z) "maximal" else if (a == "1") "minimal" else "average"
}

over_pairs <- function(x, y, f) {
  outer(seq_along(x), seq_along(y), Vectorize(function(i, j) f(x[[i]], y[[j]])))
}

# Divides the features of the bags `x` by spread(feature) over the instances of `by`.
plain_scale <- function(x, by = x, spread = function(values) diff(range(values))) {
  divisors <- apply(do.call(rbind, by), 2L, spread)
  lapply(x, function(bag) t(t(bag) / ifelse(divisors > 0, divisors, Inf)))
}

# A base learner that reports the tables that it is given.
table_spy <- function() {
  seen <- new.env()
  seen$base <- base_learner(
    fit = function(x, y, weights) {
      seen$train <- c(seen$train, list(unname(x)))
      levels(y)
    },
    predict = function(model, x) {
      seen$test <- c(seen$test, list(unname(x)))
      factor(model[1L + (x[, 1L] > 0.5)], model)
    }
  )
  seen
}
