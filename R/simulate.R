#' Simulate bags with a known answer
#'
#' Draws bags in which the instances and the features that decide the label are known. Use it to
#' try a learner, to check a feature ranking or [key_instances()], or to see how time grows.
#'
#' Every value is standard normal, except in the relevant features of key instances, which are
#' drawn with standard deviation 0.5 around a centre:
#'
#' * With two classes, a bag of class `1` has key instances centred at `shift` in every relevant
#'   feature, and a bag of class `0` has none.
#' * With more classes, every bag has key instances, and each class has its own corner of the cube
#'   whose coordinates are `shift` or `-shift`.
#' * With numeric labels, every bag has key instances, centred at `shift * (1 + u)` for a uniform
#'   `u` between 0 and 1. The label is `10 * u` plus normal noise of standard deviation 0.5.
#'
#' The centres and the relevant features depend on the arguments alone, so a second call gives new
#' bags from the same problem. Classes are as equal in size as they can be, in random order.
#'
#' @param bags Integer, the number of bags.
#' @param instances Integer, the size of every bag, or two integers, the smallest and largest size.
#' @param features Integer, the number of features.
#' @param relevant Integer, how many of the features matter. They are spread evenly among the rest.
#' @param classes Integer, the number of classes, at most `2^relevant`; or 0 for numeric labels.
#' @param key_share Number from 0 to 1, the share of a bag's instances that are key instances, in
#'   a bag that has any. There is always at least one.
#' @param shift Positive number, how far key instances lie from the others. Smaller is harder.
#' @return A data frame with `id`, `bag` and `label`. The features are `f1`, `f2` and so on, and the
#'   data frame's attribute `relevant` names those that matter. Each bag has the logical annotation
#'   `key`. The classes are `0`, `1` and so on.
#' @family data functions
#' @examples
#' set.seed(1)
#' simulated <- simulate_bags(6, instances = c(3, 5), features = 4, relevant = 2)
#' simulated
#' attr(simulated, "relevant")
#' head(unnest_bags(simulated))
#' @export
simulate_bags <- function(bags = 100, instances = c(5, 15), features = 10,
                          relevant = min(features, max(3, ceiling(log2(classes)))), classes = 2,
                          key_share = 0.2, shift = 3) {
  check_count(bags)
  check_count(features)
  check_count(classes, min = 0L)
  check_count(relevant)
  check_number(key_share, 0, 1)
  check_positive(shift)
  if (relevant > features) abort_argument("relevant", "at most `features`", relevant)
  if (classes == 1 || classes > 2^relevant) {
    abort_argument("classes", "0 for numeric labels, or from 2 to 2^relevant", classes)
  }
  if (!length(instances) %in% 1:2) abort_argument("instances", "one size or two", instances)
  limits <- range(vapply(instances, check_count, 0L, name = "instances"))
  check_memory(8 * bags * mean(limits) * features, "The simulated bags")

  sizes <- limits[1L] - 1L + sample.int(diff(limits) + 1L, bags, replace = TRUE)
  truth <- if (classes == 0) draw_targets(bags, relevant) else draw_classes(bags, relevant, classes)
  keys <- pmax(1, round(key_share * sizes)) * truth$has_keys
  names <- list(NULL, default_feature_names(features))
  columns <- ceiling(seq_len(relevant) * as.double(features) / relevant)
  centres <- shift * truth$centres
  x <- lapply(seq_len(bags), function(i) draw_bag(sizes[i], names, keys[i], columns, centres[i, ]))
  structure(
    new_frame(list(id = paste0("bag", seq_len(bags)), bag = new_bags(x), label = truth$label)),
    relevant = names[[2L]][columns]
  )
}

draw_classes <- function(bags, relevant, classes) {
  class <- rep_len(seq_len(classes) - 1L, bags)[sample.int(bags)]
  # The binary digits of the class, repeated over the relevant features, choose the corner.
  digit <- (seq_len(relevant) - 1L) %% ceiling(log2(classes))
  list(
    label = factor(class, seq_len(classes) - 1L),
    centres = 2 * (outer(class, 2^digit, `%/%`) %% 2) - 1,
    has_keys = classes > 2 | class == 1L
  )
}

draw_targets <- function(bags, relevant) {
  strength <- stats::runif(bags)
  list(
    label = 10 * strength + stats::rnorm(bags, sd = 0.5),
    centres = matrix(1 + strength, bags, relevant),
    has_keys = TRUE
  )
}

draw_bag <- function(size, names, keys, columns, centre) {
  x <- stats::rnorm(as.double(size) * length(names[[2L]]))
  dim(x) <- c(size, length(names[[2L]]))
  dimnames(x) <- names
  key <- logical(size)
  if (keys > 0) {
    rows <- sample.int(size, keys)
    x[rows, columns] <- 0.5 * x[rows, columns] + rep(centre, each = keys)
    key[rows] <- TRUE
  }
  attr(x, "annotations") <- new_frame(list(key = key))
  x
}
