#' Rank features with ReliefF-MI
#'
#' Weighs each feature by how much more it differs between neighbouring bags of different classes
#' than between neighbouring bags of one class. It needs no model, and it notices features that
#' matter only together or only in a few instances. Use it to see which features matter; to train on
#' the best of them, use [mi_selected()], which repeats the ranking inside each fold.
#'
#' For each of \eqn{m} sampled bags \eqn{R}, take the \eqn{k} nearest bags of its own class (hits)
#' and of the other (misses), by [bag_dist()] with `metric = "relief"`. Then
#' \deqn{W_f = \frac{1}{mk} \sum_R \left( \sum_{M} \mathrm{diff}(f, R, M) -
#'   \sum_{H} \mathrm{diff}(f, R, H) \right).}{W_f = sum(diff(miss) - diff(hit)) / (m k).}
#' Between instances, diff is the absolute difference over the feature's range, or for a factor
#' whether the levels differ. With more classes there are \eqn{k} misses from each, weighted by its
#' share of the bags outside the class of \eqn{R}. On bags of one instance this is ordinary ReliefF.
#'
#' @section Which parts are whose:
#' The weight update, the diff between instances and the four bag distances are those of Zafra,
#' Pechenizkiy and Ventura's conference slides. The slides do not define the diff between bags, nor
#' give \eqn{m} or \eqn{k}, so these are ours and the weights need not equal theirs. Our bag diff is
#' that of the pairs of instances which make up the bag distance: the closest pair (minimal), the
#' farthest of the nearest-neighbour pairs (maximal), or the mean over all of those (average). The
#' diffs of all features thus add up to the distance. The rules below and the extension to many
#' classes are ours too.
#'
#' @section Reading the weights:
#' * Compare weights with each other, not with 0. The adapted distance measures misses by their
#'   farthest pair and hits by nearer ones, which lifts every weight, relevant or not.
#' * Constant features have weight 0 and rank last, below negative weights.
#' * Distances that agree to eight digits are ties, which go to the earlier bag or instance. Equal
#'   weights rank in feature order. A class with fewer than \eqn{k} candidates gives all it has.
#' * Missing values get the mean or commonest level, with a message.
#'
#' @section Size:
#' With every bag sampled, time grows with the square of the number of instances, and memory with
#' the square of the number of bags. With a fixed number of `samples`, both grow linearly.
#'
#' @inheritParams fit_bags
#' @param formula A formula as for [fit_bags()], with classes as labels and no bag-level covariates.
#' @param distance String: `"adapted"`, `"average"`, `"minimal"` or `"maximal"`. `NULL` means
#'   adapted for two classes and average for more.
#' @param neighbors Whole number \eqn{k}: the hits, and the misses from each other class.
#' @param samples Whole number \eqn{m}: how many bags to draw, without replacement. Neighbours are
#'   still sought among all bags. `NULL` takes each bag once, so that nothing is random.
#' @param positive The positive class, which the adapted distance must be told unless the labels are
#'   logical, 0/1 or -1/1.
#' @return A `bag_ranking`. `$weights` is a named vector in feature order, and `$ranking` the
#'   features' names from best to worst. `as.data.frame()` gives `rank`, `feature`, `weight` and
#'   `constant`, and `plot()` a ggplot.
#' @references `r reference("zafra2010", "kononenko1994")`
#' @examples
#' set.seed(1)
#' data <- simulate_bags(features = 20)
#' attr(data, "relevant")
#' ranking <- relieff_mi(label ~ bag, data)
#' ranking
#' plot(ranking)
#' @export
relieff_mi <- function(formula, data, distance = NULL, neighbors = 10, samples = NULL,
                       positive = NULL) {
  params <- check_relief_params(distance, neighbors, samples)
  task <- new_task(formula, data, positive = positive)
  if (!is.factor(task$label)) {
    abort("argument", "relieff_mi() needs classes, but the labels are numeric. Use factor(label) ",
          "if they are classes.")
  }
  if (!is.null(task$covariates)) {
    abort("argument", "relieff_mi() ranks the features of instances, so leave the covariate ",
          enumerate(stack_features(task$covariates)), " out of the formula.")
  }
  if (identical(distance, "adapted")) check_two_classes(task$label)
  if (may_adapt(distance)) check_knows_positive(task, "The adapted distance")
  structure(c(rank_features(params, task), list(data = describe_task(task))), class = "bag_ranking")
}

check_relief_params <- function(distance, neighbors, samples) {
  list(
    distance = if (!is.null(distance)) check_choice(distance, hausdorff_methods),
    neighbors = check_count(neighbors), samples = check_count(samples, null_ok = TRUE)
  )
}

may_adapt <- function(distance) is.null(distance) || distance == "adapted"

rank_features <- function(params, x) {
  count <- length(x$sizes)
  # A fold of a many-class task may have two classes, but neither is then the positive one.
  two_sided <- nlevels(x$label) == 2L && x$knows_positive
  distance <- params$distance %||% if (two_sided) "adapted" else "average"
  samples <- min(params$samples, count)
  check_memory(
    8 * count * samples,
    paste("Ranking with", format_count(samples), "`samples` of", count_of(count, "bag"))
  )
  sampled <- if (samples < count) sort(sample.int(count, samples)) else seq_len(count)
  recipe <- metric_recipe(x, "relief")
  by_column <- cpp_relieff(
    apply_recipe(recipe, x), bag_targets(x), sampled, distance, params$neighbors, runtime()
  )
  features <- stack_features(x)
  weights <- stats::setNames(numeric(length(features)), features)
  weights[unique(recipe$source)] <- rowsum(by_column, recipe$source, reorder = FALSE)
  constant <- !seq_along(features) %in% recipe$source[is.finite(recipe$spread)]
  list(
    # Weights lie between -1 and 1 whatever the units, so rounding them only removes noise.
    weights = weights, ranking = features[order(constant, -round(weights * 1e12))],
    constant = features[constant], distance = distance, neighbors = params$neighbors,
    samples = samples
  )
}

#' @export
as.data.frame.bag_ranking <- function(x, ...) {
  new_frame(list(
    rank = seq_along(x$ranking), feature = x$ranking,
    weight = unname(x$weights[match(x$ranking, names(x$weights))]),
    constant = x$ranking %in% x$constant
  ))
}

#' @rdname relieff_mi
#' @param x A `bag_ranking`.
#' @param top Whole number: how many of the best features to show.
#' @param ... Unused.
#' @export
print.bag_ranking <- function(x, top = 10, ...) {
  shown <- utils::head(as.data.frame(x), check_count(top))
  cat("ReliefF-MI ranking\n")
  cat_fields(
    Data = format_data(x$data),
    Search = paste0(
      x$distance, " Hausdorff distance, ", count_of(x$neighbors, "neighbour"), " per class, ",
      if (x$samples < x$data$bags) count_of(x$samples, "sampled bag") else "every bag"
    ),
    Constant = if (length(x$constant) > 0L) paste0(enumerate(x$constant), ", ranked last")
  )
  cat("\n")
  print(shown[c("rank", "feature", "weight")], digits = 3L, row.names = FALSE)
  more <- length(x$ranking) - nrow(shown)
  if (more > 0L) cat(" and ", format_count(more), " more\n", sep = "")
  invisible(x)
}

#' @rdname relieff_mi
#' @export
plot.bag_ranking <- function(x, top = 25, ...) {
  check_dots_empty(...)
  all <- as.data.frame(x)
  shown <- utils::head(all, check_count(top))
  shown$feature <- factor(shown$feature, rev(shown$feature))
  # Where most features are noise, their median is the level to stand out from; 0 is not.
  usual <- stats::median(if (all(all$constant)) 0 else all$weight[!all$constant])
  ggplot2::ggplot(shown, ggplot2::aes(.data$weight, .data$feature)) +
    ggplot2::geom_vline(xintercept = usual, colour = "grey50", linetype = "dashed") +
    ggplot2::geom_segment(ggplot2::aes(xend = usual, yend = .data$feature), colour = "grey70") +
    ggplot2::geom_point(colour = "#0072B2", size = 2) +
    ggplot2::labs(
      x = paste0("ReliefF-MI weight (", x$distance, " distance)"), y = NULL,
      caption = paste0(
        "The best ", nrow(shown), " of ", count_of(nrow(all), "feature"),
        ". Dashed: the median of all that vary."
      )
    ) +
    ggplot2::theme_minimal()
}
