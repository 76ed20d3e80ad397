#' SimpleMI: summarise each bag as one row
#'
#' Replaces each bag by summaries of its features and fits a base learner to that table. It is the
#' quickest learner here and often hard to beat, so it makes a good baseline.
#'
#' The summaries take time in proportion to the data. Features are not scaled; a base learner that
#' is sensitive to scale does that itself.
#'
#' @param base A base learner, such as [base_adaboost()].
#' @param summary Character vector with one or more of `"mean"`, `"midrange"` (halfway between the
#'   minimum and the maximum), `"minmax"` (both), `"min"`, `"max"`, `"median"`, `"quantiles"` and
#'   `"unit_mean"` (the mean instance scaled to length 1, as is usual for text), each of which adds
#'   one column per feature and statistic; and `"size"`, the number of instances.
#' @param probs Numeric vector: the probabilities of `"quantiles"`, as in [stats::quantile()].
#'   `NULL` means 0.1, 0.25, 0.5, 0.75 and 0.9.
#' @inheritParams mi_miles
#' @return A bag learner.
#' @references `r reference("foulds2008")`
#' @family bag learners
#' @examples
#' fit_bags(label ~ bag, musk1, mi_simple(summary = c("mean", "minmax")))
#' @export
mi_simple <- function(base = base_adaboost(), summary = "mean", probs = NULL, calibrate = NULL,
                      robust = NULL) {
  base <- check_base(base)
  choices <- c(
    "mean", "midrange", "minmax", "min", "max", "median", "quantiles", "unit_mean", "size"
  )
  if (length(summary) == 0L) check_choice(summary, choices)
  for (each in summary) check_choice(each, choices, "summary")
  for (each in probs) check_number(each, 0, 1, name = "probs")
  params <- list(base = base, summary = summary, probs = probs)
  new_table_learner("mi_simple", params, calibrate, robust)
}

#' @export
learner_traits.mi_simple <- function(learner) {
  # A word that no training bag has still adds to the length of a new bag's mean.
  keeps_empty <- "unit_mean" %in% learner$params$summary
  c(NextMethod(), sparse = TRUE, keeps_empty = keeps_empty, summarises = TRUE)
}

#' @export
table_steps.mi_simple <- function(learner) {
  list(
    title = "SimpleMI",
    learn = function(params, x) {
      map <- simple_map(params)
      list(map = map, table = simple_table(map, x))
    },
    apply = simple_table,
    names = function(map, features) {
      statistics <- rep(names(map$statistics), each = length(features))
      if (length(map$statistics) != 1L) features <- sprintf("%s(%s)", statistics, features)
      c(features, if (map$size) "(size)")
    },
    column_weights = function(map, weights) {
      c(rep(weights, length(map$statistics)), if (map$size) 1)
    }
  )
}

#' @export
fixed_rows.mi_simple <- function(learner, x) {
  x <- new_stack(simple_table(simple_map(learner$params), x), rep(1L, length(x$sizes)))
  list(x = x, targets = bag_targets, pool = function(prediction, sizes) prediction)
}

simple_map <- function(params) {
  list(statistics = bag_statistics(params$summary, params$probs), size = "size" %in% params$summary)
}

simple_table <- function(map, x) {
  table <- summarise_bags(x, map$statistics)
  unit <- names(map$statistics) == "unit_mean"
  if (any(unit)) table <- with_unit_rows(table, rep(unit, each = length(stack_features(x))))
  if (map$size) cbind(table, x$sizes) else table
}
