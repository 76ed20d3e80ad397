#' Wilcoxon tests for two learners
#'
#' Tests whether two learners differ across several data sets. The default is the signed-rank test,
#' which pairs the two scores of each data set. `paired = FALSE` gives the rank-sum (Mann-Whitney)
#' test, which Zafra et al. used; it ignores the pairing and so misses differences that are small
#' beside those between data sets.
#'
#' The signed-rank test drops equal pairs, ranks the others by the size of their difference, and
#' adds up the ranks of those in which `x` is larger, to give \eqn{V}. The p-value is two-sided:
#' twice the smaller tail. For fewer than 50 unequal pairs, or two samples of fewer than 50 scores
#' each, it is exact given the observed ranks, tied or not. Otherwise it is the normal approximation
#' of [stats::wilcox.test()], with a correction for ties.
#'
#' Scores, and differences, that differ only by rounding error are ties. If everything ties, the
#' p-value is 1. A data set on which either learner failed in any fold is left out, with a warning.
#'
#' @param x A result of [benchmark_learners()], or a numeric vector with one score per data set.
#' @param y For a benchmark, a character vector that names two of its learners, which is needed only
#'   if it has more. Otherwise a second numeric vector.
#' @param paired Logical: the signed-rank test, or else the rank-sum test.
#' @param correct Logical: whether the normal approximation has a continuity correction.
#' @inheritParams compare_t
#' @return An `htest` with `statistic` (\eqn{V}, or \eqn{W} if unpaired), `p.value` and `estimate`
#'   (the difference of the means), and:
#'
#' * `z`, the standardised statistic without continuity correction, positive if `x` is larger;
#' * `rank_sums`: of the positive and the negative differences, or of the two samples if unpaired;
#' * `counts`, if paired: the `wins`, `ties` and `losses` of the first learner;
#' * `mean_ranks`, if unpaired, where rank 1 is the lowest score.
#' @references `r reference("demsar2006", "zafra2010")`
#' @family comparisons
#' @examples
#' scores <- with(published_results("zafra_reduced_vs_full"), split(accuracy, features))
#' compare_wilcoxon(scores$reduced, scores$full)
#' compare_wilcoxon(scores$reduced, scores$full, paired = FALSE)
#' @export
compare_wilcoxon <- function(x, y = NULL, paired = TRUE, metric = NULL, correct = FALSE,
                             lower_is_better = NULL) {
  learners <- c(deparse1(substitute(x)), deparse1(substitute(y)))
  check_flag(paired)
  check_flag(correct)
  rule <- score_rule(x, metric, lower_is_better)
  left_out <- NULL
  if (inherits(x, "bag_benchmark")) {
    learners <- check_two_learners(y, levels(x$resample$learner))
    scores <- mean_scores(x, rule$metric, learners)
    left_out <- attr(scores, "left_out")
    x <- scores[, 1L]
    y <- scores[, 2L]
  }
  x <- as.double(check_scores(x))
  y <- as.double(check_scores(y))
  test <- if (paired) signed_rank_test(x, y, correct, rule$lower) else rank_sum_test(x, y, correct)
  structure(
    c(test, list(
      estimate = c("difference of means" = mean(x) - mean(y)), alternative = "two.sided",
      data.name = paste(learners, collapse = " and "), learners = learners, paired = paired,
      metric = rule$metric, lower_is_better = rule$lower, left_out = left_out
    )),
    class = c("compare_wilcoxon", "htest")
  )
}

check_two_learners <- function(y, learners) {
  y <- y %||% learners
  if (!is.character(y) || length(y) != 2L || anyDuplicated(y) || !all(y %in% learners)) {
    abort("argument", "`y` must name two of the learners ", enumerate(learners, Inf), ".")
  }
  y
}

signed_rank_test <- function(x, y, correct, lower) {
  check_paired(x, y)
  differences <- score_differences(x, y)
  gains <- if (lower) -differences else differences
  differences <- differences[differences != 0]
  ranks <- rank(abs(differences))
  sums <- c(positive = sum(ranks[differences > 0]), negative = sum(ranks[differences < 0]))
  exact <- length(ranks) < 50L
  test <- list(
    statistic = c(V = sums[["positive"]]), p.value = 1, z = 0, rank_sums = sums,
    counts = c(wins = sum(gains > 0), ties = sum(gains == 0), losses = sum(gains < 0)),
    method = wilcoxon_title("signed-rank", exact)
  )
  if (length(ranks) == 0L) return(test)
  test$z <- sum(sign(differences) * ranks) / sqrt(sum(ranks^2))
  test$p.value <- if (exact) {
    two_sided_p(signed_rank_counts(ranks), sums[["positive"]])
  } else {
    stats::wilcox.test(differences, exact = FALSE, correct = correct)$p.value
  }
  test
}

rank_sum_test <- function(x, y, correct) {
  ranks <- rank(merge_ties(c(x, y)))
  sizes <- as.double(c(length(x), length(y)))
  samples <- split(ranks, rep(c("x", "y"), sizes))
  sums <- vapply(samples, sum, 0)
  exact <- all(sizes < 50L)
  test <- list(
    statistic = c(W = sums[["x"]] - sizes[1L] * (sizes[1L] + 1) / 2), p.value = 1, z = 0,
    rank_sums = sums, mean_ranks = sums / sizes, method = wilcoxon_title("rank-sum", exact)
  )
  if (all(ranks == ranks[1L])) return(test)
  test$z <- (test$statistic[[1L]] - prod(sizes) / 2) /
    sqrt(prod(sizes) / sum(sizes) * stats::var(ranks))
  test$p.value <- if (exact) {
    two_sided_p(rank_sum_counts(ranks, min(sizes)), sums[[which.min(sizes)]])
  } else {
    stats::wilcox.test(samples$x, samples$y, exact = FALSE, correct = correct)$p.value
  }
  test
}

# How many subsets of `ranks` add up to 0, 0.5, 1 and so on. Tied ranks may end in a half.
signed_rank_counts <- function(ranks) {
  counts <- 1
  for (step in 2 * ranks) counts <- c(counts, numeric(step)) + c(numeric(step), counts)
  counts
}

# The same for the subsets of `size` ranks. Row k + 1 counts those of k ranks.
rank_sum_counts <- function(ranks, size) {
  steps <- sort(2 * ranks)
  counts <- matrix(0, size + 1L, sum(utils::tail(steps, size)) + 1)
  counts[1L, 1L] <- 1
  for (i in seq_along(steps)) {
    from <- seq_len(sum(utils::tail(steps[seq_len(i - 1L)], size - 1L)) + 1)
    to <- from + steps[i]
    counts[-1L, to] <- counts[-1L, to] + counts[-(size + 1L), from]
  }
  counts[size + 1L, ]
}

two_sided_p <- function(counts, observed) {
  sums <- (seq_along(counts) - 1) / 2
  min(1, 2 * min(sum(counts[sums <= observed]), sum(counts[sums >= observed])) / sum(counts))
}

wilcoxon_title <- function(kind, exact) {
  paste("Wilcoxon", kind, "test", if (exact) "(exact)" else "(normal approximation)")
}
