#' Friedman test and critical differences
#'
#' Tests whether several learners differ across several data sets, and says which pairs do. It uses
#' only the order of the learners on each data set, so scores need not be comparable between data
#' sets. `plot()` draws the critical-difference diagram.
#'
#' With \eqn{n} data sets, \eqn{k} learners and mean ranks \eqn{R_j}, where rank 1 is the best and
#' ties share their ranks,
#' \deqn{\chi^2 = \frac{12 n}{k (k + 1)} \sum_j (R_j - (k + 1) / 2)^2.}{
#'   chi^2 = 12 n / (k (k + 1)) sum (R_j - (k + 1) / 2)^2.}
#' Iman and Davenport's less conservative form is
#' \eqn{F = (n - 1) \chi^2 / (n (k - 1) - \chi^2)}. The tests that follow divide a difference of
#' mean ranks by \eqn{\sqrt{k (k + 1) / 6 n}}{sqrt(k (k + 1) / (6 n))}: Nemenyi's for all pairs,
#' Bonferroni-Dunn for each learner against a baseline, and Holm's step-down method for either.
#' Choose the baseline before you see the results.
#'
#' All p-values are large-sample approximations, which are rough with fewer than about ten data
#' sets. If all data sets give the same order, \eqn{F} is infinite and its p-value is the exact
#' chance of that. Scores that differ only by rounding error are ties. A data set on which a learner
#' failed in any fold is left out, with a warning.
#'
#' @param x A result of [benchmark_learners()], or a numeric matrix or data frame with a row per
#'   block (data set) and a column per treatment (learner).
#' @param correct_ties Logical: whether to correct \eqn{\chi^2} for ties, as
#'   [stats::friedman.test()] does. Many papers do not.
#' @param baseline String: a learner with which to compare each of the others, or `NULL`.
#' @inheritParams compare_t
#' @return An `htest` with `statistic`, `parameter` and `p.value`, and:
#'
#' * `mean_ranks`, a named vector, and `ranks`, the matrix behind it;
#' * `iman_davenport`, a list of `statistic`, `parameter` and `p.value`;
#' * `critical_difference`, for `nemenyi` and `bonferroni_dunn`;
#' * `pairs`, a data frame with each pair's `difference` of mean ranks (negative if `learner` ranks
#'   better than `versus`), `z`, `p_value`, `p_nemenyi` and `p_holm`;
#' * `against_baseline`, the same for the pairs with the baseline, with `p_bonferroni_dunn` and
#'   `p_holm`; `NULL` without a baseline.
#' @references `r reference("demsar2006")`
#' @family comparisons
#' @examples
#' scores <- xtabs(accuracy ~ dataset + base_learner, published_results("foulds_table1"))
#' test <- compare_friedman(scores, baseline = "svm1norm")
#' test
#' test$pairs
#' @export
compare_friedman <- function(x, correct_ties = TRUE, baseline = NULL, metric = NULL, alpha = 0.05,
                             lower_is_better = NULL) {
  data_name <- deparse1(substitute(x))
  check_flag(correct_ties)
  check_alpha(alpha)
  rule <- score_rule(x, metric, lower_is_better)
  scores <- if (inherits(x, "bag_benchmark")) mean_scores(x, rule$metric) else as_score_matrix(x)
  if (any(dim(scores) < 2L)) {
    abort(
      "data", "The Friedman test needs at least two data sets and two learners, but there ",
      "are ", nrow(scores), " and ", ncol(scores), ". For one data set, use compare_t()."
    )
  }
  if (!is.null(baseline)) check_baseline(baseline, colnames(scores))
  ranks <- t(apply(if (rule$lower) scores else -scores, 1L, function(row) rank(merge_ties(row))))
  method <- paste("Friedman test", if (correct_ties) "with" else "without", "correction for ties")
  structure(
    c(
      friedman_tests(ranks, correct_ties), rank_comparisons(ranks, baseline, alpha),
      list(
        method = method, data.name = data_name, mean_ranks = colMeans(ranks), ranks = ranks,
        baseline = baseline, alpha = alpha, metric = rule$metric, lower_is_better = rule$lower,
        left_out = attr(scores, "left_out")
      )
    ),
    class = c("compare_friedman", "htest")
  )
}

as_score_matrix <- function(x) {
  scores <- if (is.data.frame(x)) as.matrix(x) else x
  if (!is.matrix(scores) || !is.numeric(scores)) {
    abort_argument("x", "a benchmark, or a numeric matrix of data sets by learners", x)
  }
  learners <- colnames(scores) %||% as.character(seq_len(ncol(scores)))
  if (anyDuplicated(learners)) {
    abort("data", "More than one column is named ", enumerate(learners[duplicated(learners)]), ".")
  }
  matrix(check_scores(scores, "x"), nrow(scores), dimnames = list(rownames(scores), learners))
}

friedman_tests <- function(ranks, correct_ties) {
  n <- nrow(ranks)
  k <- ncol(ranks)
  between <- n * sum((colMeans(ranks) - (k + 1) / 2)^2)
  variance <- if (correct_ties) sum((ranks - (k + 1) / 2)^2) / (n * (k - 1)) else k * (k + 1) / 12
  # If everything ties, both are 0.
  statistic <- if (between > 0) between / variance else 0
  f <- (n - 1) * statistic / abs(score_differences(n * (k - 1), statistic))
  df <- c(df1 = k - 1, df2 = (k - 1) * (n - 1))
  # F is infinite if every data set gives the same order. The chance of that is known exactly.
  orders <- lfactorial(k) - sum(lfactorial(table(ranks[1L, ])))
  f_p <- stats::pf(f, df[[1L]], df[[2L]], lower.tail = FALSE)
  if (is.infinite(f)) f_p <- exp((1 - n) * orders)
  list(
    statistic = c("Friedman chi-squared" = statistic), parameter = c(df = k - 1),
    p.value = stats::pchisq(statistic, k - 1, lower.tail = FALSE),
    iman_davenport = list(statistic = c("F" = f), parameter = df, p.value = f_p)
  )
}

rank_comparisons <- function(ranks, baseline, alpha) {
  k <- ncol(ranks)
  means <- colMeans(ranks)
  error <- sqrt(k * (k + 1) / (6 * nrow(ranks)))
  compare <- function(first, second) {
    difference <- unname(means[first] - means[second])
    p_value <- 2 * stats::pnorm(-abs(difference) / error)
    data.frame(
      learner = names(means)[first], versus = names(means)[second], difference = difference,
      z = difference / error, p_value = p_value, p_holm = stats::p.adjust(p_value, "holm")
    )
  }
  index <- utils::combn(k, 2L)
  pairs <- compare(index[1L, ], index[2L, ])
  pairs$p_nemenyi <- stats::ptukey(sqrt(2) * abs(pairs$z), k, Inf, lower.tail = FALSE)
  against <- NULL
  if (!is.null(baseline)) {
    against <- compare(which(names(means) != baseline), match(baseline, names(means)))
    against$p_bonferroni_dunn <- stats::p.adjust(against$p_value, "bonferroni")
  }
  quantiles <- c(
    nemenyi = stats::qtukey(1 - alpha, k, Inf) / sqrt(2),
    bonferroni_dunn = stats::qnorm(1 - alpha / (2 * (k - 1)))
  )
  list(critical_difference = error * quantiles, pairs = pairs, against_baseline = against)
}
