#' What tuning found
#'
#' The inner score of each candidate of [mi_tuned()], as a table or a profile. The winner's score is
#' optimistic, since it was chosen for being high: use [resample_bags()] for an honest estimate.
#'
#' @param fit,x A `bag_fit` of [mi_tuned()].
#' @param ... Must be empty.
#' @return `tuning_results()` returns a data frame with a row per candidate: its settings, its mean
#'   score under the metric's name, `sd` and `se` over the inner folds (or the 10-fold score of the
#'   paper's second stage), and whether it was `chosen`. `plot()` returns a ggplot of the score
#'   against the first parameter, with a line for each setting of the others, bars of one standard
#'   error and a ring around the winner.
#' @examples
#' set.seed(1)
#' fit <- fit_bags(label ~ bag, musk1, mi_tuned(mi_simple(), list(rounds = c(1, 10, 100))))
#' tuning_results(fit)
#' plot(fit)
#' @export
tuning_results <- function(fit) {
  model <- find_trained(fit, "mi_tuned", "tuning results")$model
  model$results$chosen <- seq_len(nrow(model$results)) == model$best
  model$results
}

#' @rdname tuning_results
#' @export
plot.bag_fit <- function(x, ...) {
  check_dots_empty(...)
  model <- find_trained(x, "mi_tuned", "a profile to plot")$model
  results <- model$results
  others <- model$tuned[-1L]
  line <- if (length(others) > 0L) do.call(paste, c(unname(results[others]), sep = ", ")) else ""
  points <- data.frame(
    value = results[[1L]], score = results[[model$metric]], se = results[["se"]] %||% NA_real_,
    line = factor(line, unique(line))
  )
  if (!is.numeric(points$value)) points$value <- factor(points$value, unique(points$value))
  span <- if (is.numeric(points$value)) range(points$value) else c(0, 0)
  wide <- span[1L] > 0 && span[2L] > 10 * span[1L]
  mapping <- ggplot2::aes(.data$value, .data$score, colour = .data$line, group = .data$line)
  ggplot2::ggplot(points, mapping) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$score - .data$se, ymax = .data$score + .data$se),
      alpha = 0.4, na.rm = TRUE
    ) +
    (if (anyDuplicated(points$line) > 0L) ggplot2::geom_line(na.rm = TRUE)) +
    ggplot2::geom_point(na.rm = TRUE) +
    ggplot2::geom_point(data = points[model$best, ], shape = 1L, size = 5, colour = "black") +
    (if (wide) ggplot2::scale_x_log10()) +
    ggplot2::guides(colour = if (length(others) > 0L) "legend" else "none") +
    ggplot2::labs(
      x = model$tuned[1L], y = paste("Inner", chartr("_", " ", model$metric)),
      colour = paste(others, collapse = ", ")
    ) +
    ggplot2::theme_minimal()
}
