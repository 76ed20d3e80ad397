#' Find the instances that decide a bag's prediction
#'
#' Gives each instance a contribution, with any learner. A high one speaks for the positive class
#' (with many classes, for the class predicted; with numeric labels, for a high value). The column
#' `method` says what the number is:
#'
#' * `"additive"`: [mi_miles()] over a linear model or stumps. Each prototype's term goes to the
#'   bag's nearest instance, or equally to several that tie. The contributions and the `intercept`
#'   add up to the bag's score exactly. `instance_label` is the rule of Chen, Bi and Wang: an
#'   instance that is nearest to no prototype is `"void"`, and in a bag with a positive score one of
#'   the \eqn{u} others is `"positive"` if its contribution exceeds -intercept / \eqn{u}.
#'   [mi_boost()] and, for two classes, [mi_smo()] are additive too, without `instance_label`.
#' * `"probability"`, `"score"` or `"prediction"`: the model's answer for the instance itself, from
#'   the learners that work on instances, such as [mi_wrapper()].
#' * `"leave-one-out"`: for every other learner, how far the bag's score (or probability, or
#'   prediction) falls without the instance. Two instances that stand in for each other can both get
#'   little. A bag of one instance is compared with a score of 0, equal probabilities or the mean
#'   label. The cost grows with the square of a bag's size.
#'
#' @param fit A `bag_fit` from [fit_bags()].
#' @param newdata A data frame, as for [predict()][predict.bag_fit].
#' @param x The result of `key_instances()`.
#' @param bags Whole number: how many of the first bags to plot.
#' @param ... Must be empty.
#' @return A data frame of class `key_instances` with a row per instance, bag after bag:
#'   `id`, `instance` (its position in the bag), `contribution`, `rank` (1 for the bag's highest),
#'   `method`, and the instance's annotations (see [nest_bags()]). For a table with a row per
#'   instance, those are the columns that the model does not use. `plot()` returns a ggplot with a
#'   row of points per bag, in which the top instance is named.
#' @references `r reference("chen2006")`
#' @seealso [miles_prototypes()]
#' @examples
#' fit <- fit_bags(label ~ bag, musk1, mi_miles())
#' keys <- key_instances(fit, musk1[c(1:4, 89:92), ])
#' keys[keys$rank == 1, ]
#' plot(keys)
#' @export
key_instances <- function(fit, newdata) {
  fit <- current_fit(fit)
  if (missing(newdata)) abort_no_new_data()
  extracted <- extract_new_bags(fit, newdata, annotate = TRUE)
  if (length(extracted$id) == 0L) abort("data", "`newdata` has no bags.")
  parts <- map_blocks(stack_new_bags(fit, extracted), function(x) {
    explanation <- explain_trained(fit$trained, x)
    contribution <- as.vector(explanation$contribution)
    if (anyNA(contribution)) abort_no_answer(rep(x$id, x$sizes)[is.na(contribution)])
    rank <- integer(length(contribution))
    rank[order(stack_owners(x), -contribution)] <- sequence(x$sizes)
    if (!has_probabilities(fit$trained$outcome)) explanation$columns$instance_label <- NULL
    c(
      list(
        id = rep(x$id, x$sizes), instance = sequence(x$sizes), contribution = contribution,
        rank = rank, method = rep(explanation$method, length(rank))
      ),
      explanation$columns
    )
  })
  columns <- c(do.call(Map, c(list(c), parts)), annotation_columns(unclass(extracted$bags)))
  keys <- new_bag_frame(columns)
  class(keys) <- c("key_instances", class(keys))
  keys
}

#' @rdname key_instances
#' @export
plot.key_instances <- function(x, bags = 20, ...) {
  check_dots_empty(...)
  ids <- utils::head(unique(x$id), check_count(bags))
  points <- x[x$id %in% ids, c("id", "instance", "contribution", "rank")]
  points$id <- factor(points$id, rev(ids))
  top <- points[points$rank == 1L, ]
  ggplot2::ggplot(points, ggplot2::aes(.data$contribution, .data$id)) +
    ggplot2::geom_vline(
      xintercept = if (x$method[1L] == "probability") 0.5 else 0, colour = "grey70"
    ) +
    ggplot2::geom_point(colour = "grey40", alpha = 0.5) +
    ggplot2::geom_point(data = top, colour = "#D55E00", size = 2.5) +
    ggplot2::geom_text(
      ggplot2::aes(
        label = paste0("#", .data$instance)
      ), top, colour = "#D55E00", hjust = -0.35, size = 3
    ) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(mult = c(0.05, 0.1))) +
    ggplot2::labs(x = paste0("Contribution of each instance (", x$method[1L], ")"), y = "Bag") +
    ggplot2::theme_minimal()
}
