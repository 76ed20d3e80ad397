#' Plot resampled results
#'
#' Draws the scores, ROC curves or confusion matrices of one learner or of a benchmark. All use
#' held-out bags only.
#'
#' * `"scores"`: a box of the folds' scores, with the mean as a diamond. A benchmark has a panel per
#'   data set; one learner has a panel per metric.
#' * `"roc"`: the average of the folds' ROC curves, whose area is the AUC of `$results`. Scores of
#'   different folds' models are not comparable, so they are pooled only for leave-one-out. With
#'   many classes, one learner gets a curve for each class against the rest, and a benchmark the
#'   average of those curves.
#' * `"confusion"`: the share of each true class that went to each predicted class.
#' * `"predicted"`, for numeric labels: each bag's mean prediction against its label.
#'
#' The caption counts any folds that failed. `ggplot2::autoplot()` does the same as `plot()`.
#'
#' @param x A result of [resample_bags()] or [benchmark_learners()].
#' @param type String, one of the four above.
#' @param metric Character vector: the metrics or times of `"scores"`. A benchmark takes one, by
#'   default accuracy or RMSE.
#' @param data_sets,learners Character vectors: the part of a benchmark to draw. By default all.
#' @param ... Must be empty.
#' @return A ggplot, which you can add to or save.
#' @family reports
#' @examples
#' run <- resample_bags(label ~ bag, musk1, mi_simple(), resample_control("cv", number = 5))
#' plot(run, "roc")
#' @name plot_results
NULL

plot_types <- c("scores", "roc", "confusion", "predicted")

#' @rdname plot_results
#' @export
plot.bag_resample <- function(x, type = "scores", metric = NULL, ...) {
  check_dots_empty(...)
  check_plot_type(type, x$pred)
  if (type == "scores") return(plot_metrics(x, metric))
  switch(type,
    roc = plot_class_curves(class_curves(x$pred, x$positive, x$control)),
    confusion = plot_confusion(confusion_shares(x$pred)),
    predicted = plot_predicted(mean_predictions(x$pred))
  )
}

#' @rdname plot_results
#' @export
plot.bag_benchmark <- function(x, type = "scores", metric = NULL, data_sets = NULL,
                               learners = NULL, ...) {
  check_dots_empty(...)
  folds <- select_cells(x$resample, data_sets, learners)
  failed <- sum(!is.na(folds$error))
  if (failed == nrow(folds)) abort("data", "Every fold failed, so there is nothing to plot.")
  plot <- if (check_plot_type(type, x$pred) == "scores") {
    plot_scores(folds, check_metric_column(folds, metric))
  } else {
    plot_cells(x, select_cells(x$pred, data_sets, learners), type)
  }
  note <- if (failed > 0L) paste("Not shown:", count_of(failed, "failed fold"))
  plot + ggplot2::labs(caption = note)
}

#' @rawNamespace S3method(ggplot2::autoplot, bag_resample, autoplot_result)
#' @rawNamespace S3method(ggplot2::autoplot, bag_benchmark, autoplot_result)
#' @rawNamespace S3method(ggplot2::autoplot, compare_friedman, autoplot_result)
autoplot_result <- function(object, ...) plot(object, ...)

check_plot_type <- function(type, pred) {
  if (check_choice(type, plot_types) == "scores") return(type)
  if (is.null(pred)) abort("data", "These results hold scores but no predictions.")
  traits <- outcome_traits(outcome_of(pred$label))
  if (!type %in% traits$plots) {
    abort(
      "argument", "The plot '", type, "' is not for ", traits$noun, ". Try ",
      enumerate(traits$plots, last = "or"), "."
    )
  }
  type
}

select_cells <- function(table, data_sets, learners) {
  for (each in data_sets) check_choice(each, levels(table$data_set), "data_sets")
  for (each in learners) check_choice(each, levels(table$learner), "learners")
  keep <- table$data_set %in% (data_sets %||% levels(table$data_set)) &
    table$learner %in% (learners %||% levels(table$learner))
  table[keep, ]
}

theme_results <- function() {
  ggplot2::theme_bw() + ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(), panel.spacing = ggplot2::unit(0.9, "lines"),
    strip.background = ggplot2::element_rect(fill = "grey95")
  )
}

accent_colour <- "#0072B2"

# `scores` has a `value` per fold, the `name` of its box and that box's `panel`.
plot_boxes <- function(scores, scales) {
  ggplot2::ggplot(scores[is.finite(scores$value), ], ggplot2::aes(.data$value, .data$name)) +
    ggplot2::geom_boxplot(fill = "grey92", width = 0.6, outlier.size = 0.8, orientation = "y") +
    ggplot2::stat_summary(
      fun = mean, geom = "point", shape = 18L, size = 3, colour = accent_colour, orientation = "y"
    ) +
    ggplot2::facet_wrap("panel", scales = scales) +
    ggplot2::scale_x_continuous(n.breaks = 4L) +
    ggplot2::scale_y_discrete(limits = rev) +
    theme_results()
}

plot_scores <- function(folds, metric) {
  scores <- data.frame(value = folds[[metric]], name = folds$learner, panel = folds$data_set)
  plot_boxes(scores, "free_x") + ggplot2::labs(x = metric_title(metric), y = NULL)
}

plot_metrics <- function(x, metrics) {
  metrics <- metrics %||% Filter(Negate(is_time), x$results$metric)
  for (each in metrics) check_metric_column(x$resample, each)
  titles <- metric_title(metrics)
  scores <- data.frame(
    value = unlist(x$resample[metrics], use.names = FALSE), name = "",
    panel = factor(rep(titles, each = nrow(x$resample)), unique(titles))
  )
  plot_boxes(scores, "free_x") + ggplot2::labs(x = "Score in each fold", y = NULL) +
    ggplot2::theme(axis.ticks.y = ggplot2::element_blank())
}

# One of the plots of predictions, for the cells of a benchmark.
plot_cells <- function(x, pred, type) {
  summarise <- switch(type,
    roc = function(cell, name) mean_curve(class_curves(cell, x$positive[[name]], x$control)),
    confusion = function(cell, name) confusion_shares(cell),
    predicted = function(cell, name) mean_predictions(cell)
  )
  points <- do.call(rbind, lapply(split_cells(pred), function(cell) {
    name <- as.character(cell$data_set[1L])
    for (column in intersect(c("label", ".pred_class"), names(cell))) {
      cell[[column]] <- with_levels(cell[[column]], x$classes[[name]])
    }
    cbind(summarise(cell, name), data_set = cell$data_set[1L], learner = cell$learner[1L])
  }))
  if (type == "roc") return(plot_curves(points, "learner") + ggplot2::facet_wrap("data_set"))
  panels <- ggplot2::facet_wrap(
    c("data_set", "learner"), scales = "free", ncol = min(length(unique(points$learner)), 4L),
    labeller = function(labels) list(paste(labels$data_set, labels$learner, sep = "\n"))
  )
  (if (type == "confusion") plot_confusion(points) else plot_predicted(points)) + panels
}

# Bags with equal scores move the curve together, along a diagonal.
roc_points <- function(score, is_positive) {
  sorted <- order(score, decreasing = TRUE)
  ends <- !duplicated(score[sorted], fromLast = TRUE)
  rate <- function(counted) c(0, cumsum(counted[sorted])[ends] / sum(counted))
  data.frame(false_rate = rate(!is_positive), true_rate = rate(is_positive))
}

# A named list of curves: one for the positive class of two, or else one for each class.
class_curves <- function(pred, positive, control) {
  counts <- table(pred$label)
  if (sum(counts > 0L) < 2L) abort("data", "A ROC curve needs held-out bags of two classes.")
  folds <- split(seq_len(nrow(pred)), pred[c("repetition", "fold")], drop = TRUE)
  lapply(stats::setNames(nm = positive %||% names(counts)[counts > 0L]), function(class) {
    score <- if (is.null(positive)) pred[[paste0(".pred_", class)]] else pred$.score
    is_class <- pred$label == class
    mixed <- Filter(function(rows) any(is_class[rows]) && !all(is_class[rows]), folds)
    if (control$method == "LOOCV" || length(mixed) == 0L) mixed <- list(seq_along(score))
    mean_curve(lapply(mixed, function(rows) roc_points(score[rows], is_class[rows])))
  })
}

mean_curve <- function(curves) {
  if (length(curves) == 1L) return(curves[[1L]])
  grid <- seq(0, 1, length.out = 501L)
  heights <- vapply(curves, function(curve) {
    stats::approx(curve$false_rate, curve$true_rate, grid, ties = "ordered")$y
  }, grid)
  data.frame(false_rate = c(0, grid), true_rate = c(0, rowMeans(heights)))
}

plot_curves <- function(points, by) {
  ggplot2::ggplot(points, ggplot2::aes(.data$false_rate, .data$true_rate, colour = .data[[by]])) +
    ggplot2::geom_abline(colour = "grey70", linetype = "dashed") +
    ggplot2::geom_path(linewidth = 0.6) +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1)) +
    ggplot2::scale_y_continuous(breaks = c(0, 0.5, 1)) +
    ggplot2::coord_equal() +
    ggplot2::labs(x = "False positive rate", y = "True positive rate", colour = metric_title(by)) +
    theme_results()
}

plot_class_curves <- function(curves) {
  points <- do.call(rbind, unname(curves))
  points$class <- factor(rep(names(curves), vapply(curves, nrow, 0L)), names(curves))
  plot_curves(points, "class")
}

confusion_shares <- function(pred) {
  counts <- table(label = pred$label, predicted = pred$.pred_class)
  shares <- as.data.frame(counts, responseName = "count")
  shares$share <- c(counts / pmax(rowSums(counts), 1))
  shares$classes <- nrow(counts)
  shares
}

plot_confusion <- function(shares) {
  # Beyond ten classes the numbers no longer fit their tiles.
  numbered <- shares[shares$classes <= 10L, ]
  numbered$text <- sprintf("%.0f%%", 100 * numbered$share)
  ggplot2::ggplot(shares, ggplot2::aes(.data$predicted, .data$label)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$share), colour = "white") +
    ggplot2::geom_text(ggplot2::aes(label = .data$text), numbered, size = 3) +
    ggplot2::scale_fill_gradient(low = "grey97", high = "#3D9BD5", limits = c(0, 1)) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::scale_y_discrete(limits = rev, guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::labs(x = "Predicted class", y = "True class", fill = "Share of\ntrue class") +
    theme_results() + ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}

mean_predictions <- function(pred) {
  mean_by_bag <- function(values) c(tapply(values, pred$row, mean))
  data.frame(label = mean_by_bag(pred$label), predicted = mean_by_bag(pred$.pred))
}

plot_predicted <- function(points) {
  ggplot2::ggplot(points, ggplot2::aes(.data$label, .data$predicted)) +
    ggplot2::geom_abline(colour = "grey70", linetype = "dashed") +
    ggplot2::geom_point(alpha = 0.5, colour = accent_colour) +
    ggplot2::labs(x = "Label", y = "Held-out prediction") +
    theme_results()
}
