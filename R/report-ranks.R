#' Critical-difference diagram
#'
#' Places each learner at its mean rank, best first. Without a baseline, a thick bar joins each
#' group of learners that Nemenyi's test cannot tell apart. With one, a single bar spans the
#' Bonferroni-Dunn critical difference on either side of the baseline, and the learners outside it
#' differ from the baseline.
#'
#' These comparisons count only if the Friedman test itself rejects, so the subtitle gives its
#' p-value.
#'
#' @param x A result of [compare_friedman()].
#' @param ... Must be empty.
#' @return A ggplot.
#' @references `r reference("demsar2006")`
#' @family reports
#' @examples
#' scores <- xtabs(accuracy ~ dataset + base_learner, published_results("foulds_table2"))
#' plot(compare_friedman(scores))
#' @export
plot.compare_friedman <- function(x, ...) {
  check_dots_empty(...)
  ranks <- sort(x$mean_ranks)
  k <- length(ranks)
  test <- if (is.null(x$baseline)) "nemenyi" else "bonferroni_dunn"
  critical <- x$critical_difference[[test]]
  bars <- if (is.null(x$baseline)) {
    rank_groups(ranks, critical)
  } else {
    centre <- ranks[[x$baseline]]
    data.frame(from = max(centre - critical, 1), to = min(centre + critical, k))
  }
  bars$depth <- -0.4 * seq_len(nrow(bars))
  leaders <- rank_leaders(ranks, min(bars$depth, 0))
  ggplot2::ggplot(leaders, ggplot2::aes(.data$rank, .data$depth)) +
    ggplot2::annotate("segment", x = 1, xend = k, y = 0, yend = 0) +
    ggplot2::annotate("segment", x = seq_len(k), xend = seq_len(k), y = 0, yend = 0.15) +
    ggplot2::annotate("text", x = seq_len(k), y = 0.5, label = seq_len(k), size = 3.3) +
    ggplot2::geom_segment(ggplot2::aes(xend = .data$rank, yend = 0), colour = "grey45") +
    ggplot2::geom_segment(ggplot2::aes(xend = .data$end, yend = .data$depth), colour = "grey45") +
    ggplot2::geom_text(
      ggplot2::aes(.data$end, label = .data$text, hjust = .data$hjust), size = 3.5
    ) +
    ggplot2::geom_segment(
      ggplot2::aes(.data$from, xend = .data$to, yend = .data$depth), bars,
      linewidth = 1.8, lineend = "round", colour = accent_colour
    ) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(label_room(leaders$text))) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(add = 0.5)) +
    ggplot2::coord_cartesian(clip = "off") +
    ggplot2::labs(subtitle = rank_subtitle(x, critical), caption = left_out_note(x$left_out)) +
    ggplot2::theme_void() +
    ggplot2::theme(
      plot.subtitle = ggplot2::element_text(hjust = 0.5, size = 10),
      plot.margin = ggplot2::margin(6, 6, 6, 6)
    )
}

# The longest runs of sorted `ranks` whose ends are less than `critical` apart.
rank_groups <- function(ranks, critical) {
  last <- findInterval(ranks + critical, ranks, left.open = TRUE)
  keep <- last > seq_along(ranks) & !duplicated(last)
  data.frame(from = unname(ranks[keep]), to = unname(ranks[last[keep]]))
}

# The better half is named on the left and the rest on the right, so that no lines cross.
rank_leaders <- function(ranks, top) {
  k <- length(ranks)
  left <- seq_len(k) <= ceiling(k / 2)
  text <- sprintf("%s (%.2f)", names(ranks), ranks)
  data.frame(
    rank = unname(ranks), depth = top - 0.7 * ifelse(left, seq_len(k), rev(seq_len(k))),
    end = ifelse(left, 1 - 0.03 * k, 1.03 * k), hjust = as.double(left),
    text = ifelse(left, paste0(text, " "), paste0(" ", text))
  )
}

# The margin for the names, as a share of the axis, on a page that is some 85 characters wide.
label_room <- function(text) {
  share <- min(max(nchar(text, "width")) / 85, 0.38)
  share / (1 - 2 * share)
}

rank_subtitle <- function(x, critical) {
  test <- if (is.null(x$baseline)) "Nemenyi" else paste("Bonferroni-Dunn, against", x$baseline)
  sprintf(
    "Mean rank (Friedman %s)\nCritical difference %.2f at level %s (%s)", p_clause(x$p.value),
    critical, x$alpha, test
  )
}
