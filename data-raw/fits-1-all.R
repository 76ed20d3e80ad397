# Made tests/testthat/fixtures/fits-1-all.rds with multinst 0.2.0: fits of every learner, for every
# kind of label, feature and formula, with their predictions. Never run it with another version.
library(multinst)
stopifnot(packageVersion("multinst") == "0.2.0")
source("tests/testthat/helper-learners.R")

with_extras <- function(data) {
  long <- unnest_bags(data)
  long$ring <- factor(rep_len(c("boat", "chair", "twist"), nrow(long)))
  long$d[c(2L, 7L)] <- NA
  long$ring[3L] <- NA
  rows <- seq_len(nrow(data))
  cbind(nest_bags(long), age = rows %% 5L, site = factor(c("north", "south")[1L + (rows > 2L)]))
}
two <- with_extras(easy_bags(12L))
three <- with_extras(easy_bags(12L, 3L))
numeric <- transform(two, label = vapply(two$bag, function(x) mean(x[, "a"]), 0))
new <- list(nested = with_extras(easy_bags(4L, seed = 2L)))
new$long <- unnest_bags(new$nested)

bases <- c(default_learners("^base_"), list(base_svm("rbf"), base_ridge("rbf")))
defaults <- c(default_learners("^mi_"), lapply(bases, mi_simple))
own <- mi_simple(base_learner(
  function(x, y, weights) rowsum(x * weights, y) / c(rowsum(weights, y)),
  function(model, x) stats::plogis(drop(x %*% (model[2L, ] - model[1L, ])) / 10)
))
tuned <- mi_tuned(mi_selected(mi_simple(), 2L), list(rounds = 1:2), resample_control("cv", 2L))
others <- list(
  own, tuned, mi_selected(mi_citation_knn(), 3L), mi_miles(scale = "robust"),
  mi_dissimilarity(scale = "robust"), mi_wrapper(base_logistic(), "max"),
  mi_simple(summary = c("minmax", "quantiles")), mi_svm("rbf", formulation = "bag"),
  mi_smo("polynomial")
)
can <- function(ability) Filter(function(learner) ability %in% learner$can, defaults)
many <- c(lapply(bases, mi_simple), list(mi_forest(10L), mi_citation_knn(), mi_dd(), tuned))

cases <- function(learners, data, formula, form = "nested") {
  lapply(learners, function(learner) {
    fit <- suppressMessages(withr::with_seed(1L, fit_bags(formula, data, learner)))
    types <- if (is.null(fit$classes)) "numeric" else c("class", "prob")
    if (length(fit$classes) == 2L) types <- c(types, "score")
    predictions <- suppressMessages(lapply(setNames(nm = types), predict, object = fit,
                                           newdata = new[[form]]))
    list(fit = fit, form = form, predictions = predictions)
  })
}
saved <- c(
  cases(c(defaults, others), two, label ~ bag + site),
  cases(many, three, label ~ bag),
  cases(can("numeric_labels"), numeric, label ~ bag + age),
  cases(list(mi_miles(), tuned), two, label ~ bag + scale(age) + log(age + 1)),
  cases(
    list(mi_simple(base_logistic()), mi_wrapper()), unnest_bags(two),
    mi(label, id) ~ scale(a) + poly(b, 2) + abs(c) + d + ring, "long"
  )
)
saveRDS(list(cases = saved, new = new), "tests/testthat/fixtures/fits-1-all.rds", compress = "xz")
