# mi_auto()'s members for values that are mostly zero. `used` is how many features ever occur.
sparse_members <- function(x, robust, used) {
  bags <- length(x$sizes)
  member <- function(constructor, ...) constructor(..., calibrate = FALSE, robust = robust)
  # Forests need a dense table. They lose nothing by leaving the rare features to the other members.
  most <- min(used, 1000, max(250, 5e6 %/% bags))
  forest <- function(...) {
    learner <- member(...)
    learner$params$most_features <- most
    learner
  }
  trees <- base_forest(300L, ceiling(2 * sqrt(most)), out_of_bag = TRUE)
  # Ridge regression holds out bags for free, but sees only as many directions as it has landmarks.
  linear <- base_ridge(scale = "none")
  if (min(bags, used) > linear$params$landmarks && has_probabilities(x$outcome)) {
    linear <- base_logistic()
  }
  prototypes <- min(200, prototype_bag_budget(x))
  # About 10,000 prototype instances at most keep the time linear in the size of the bags.
  instances <- max(16, bag_size_within(x$sizes, 1e4 * bags / min(prototypes, bags)))
  distances <- function(base, symmetric) {
    member(mi_dissimilarity, base, "none", prototypes, symmetric, instances = instances)
  }
  list(
    "linear mean" = member(mi_simple, linear, "unit_mean"),
    distances = distances(base_ridge("laplacian"), symmetric = FALSE),
    "symmetric distances" = distances(base_ridge(scale = "none"), symmetric = TRUE),
    "summary forest" = forest(mi_simple, trees, c("mean", "max")),
    "bag forest" = forest(mi_forest, 100L, out_of_bag = TRUE)
  )
}

# The members, trained and with their held-out predictions.
train_auto_members <- function(x, robust) {
  survey <- if (length(stack_features(x)) >= 100L) survey_values(x, FALSE)
  if (!isTRUE(survey$sparse)) {
    return(lapply(auto_members(x, robust), train_learner, x, hold_out = TRUE))
  }
  members <- sparse_members(x, robust, sum(survey$moments$nonzero > 0))
  lapply(members, train_learner, as_block_if_small(survey$x), hold_out = TRUE)
}
