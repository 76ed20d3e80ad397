#' Corrected resampled t-test
#'
#' Tests whether two learners differ on one data set, from their scores on the same folds. Folds
#' share training bags, so the ordinary paired t-test finds far too many differences; this one
#' widens the variance to allow for that. Given a benchmark, it compares every learner with a
#' baseline on every data set, and counts wins, ties and losses. To compare learners across data
#' sets, use [compare_friedman()] or [compare_wilcoxon()].
#'
#' For \eqn{J} differences with mean \eqn{\bar d}{m} and variance \eqn{s^2},
#' \deqn{t = \bar d / \sqrt{(1 / J + \rho) s^2}}{t = m / sqrt((1 / J + ratio) s^2)}
#' on \eqn{J - 1} degrees of freedom, where \eqn{\rho}{ratio} is the number of test bags over the
#' number of training bags. The test is two-sided.
#'
#' Scores that differ only by rounding error are equal. If all differences are the same, the p-value
#' is 1 when they are zero and 0 otherwise. Folds in which the metric is undefined, such as the AUC
#' of one class, are left out of both sides. If either learner failed in any fold, the cell gets no
#' verdict and counts as `untested`.
#'
#' @param x A result of [benchmark_learners()] or [resample_bags()], or a numeric vector with one
#'   score per fold.
#' @param y What `x` is compared with, unless `x` is a benchmark: a second result of
#'   [resample_bags()] on the same folds, or a second numeric vector.
#' @param baseline String: the learner of a benchmark with which the others are compared. By default
#'   the first.
#' @param metric String: a metric or time in the results. By default accuracy, or RMSE for numeric
#'   labels.
#' @param alpha Number, the significance level.
#' @param ratio Number, test size over training size. Results know their own. For plain numbers the
#'   default is 1/9, which is right for 10-fold cross-validation; use `1 / (k - 1)` for `k` folds.
#' @param adjust String: a method of [stats::p.adjust()], applied over all of a benchmark's tests.
#'   Papers in this field usually make no adjustment.
#' @param lower_is_better Logical. By default `TRUE` for errors, losses and times.
#' @return An `htest`. For two learners it has the usual `statistic`, `parameter`, `p.value`,
#'   `estimate` (the mean of `x - y`) and `conf.int`, and the `outcome` for `x`: `"win"`, `"tie"` or
#'   `"loss"`. For a benchmark the first four have an element per test, and there are two data
#'   frames: `table`, with a row per data set and learner, and `counts`, with each learner's wins,
#'   ties and losses against the baseline.
#' @references `r reference("nadeau2003")`
#' @family comparisons
#' @examples
#' runs <- benchmark_learners(
#'   list(musk1 = musk1),
#'   list(stump = mi_simple(base_stump()), boosted = mi_simple(base_adaboost(rounds = 20))),
#'   resample_control("repeatedcv", number = 5, repeats = 2),
#'   seed = 1
#' )
#' compare_t(runs, baseline = "stump")
#'
#' compare_t(c(0.9, 0.8, 0.85, 0.95, 0.9), c(0.7, 0.75, 0.7, 0.8, 0.85), ratio = 1 / 4)
#' @export
compare_t <- function(x, y = NULL, baseline = NULL, metric = NULL, alpha = 0.05, ratio = NULL,
                      adjust = "none", lower_is_better = NULL) {
  data_name <- paste(deparse1(substitute(x)), "and", deparse1(substitute(y)))
  check_alpha(alpha)
  check_number(ratio, min = 0, null_ok = TRUE)
  check_choice(adjust, stats::p.adjust.methods)
  if (inherits(x, "bag_benchmark")) {
    if (!is.null(y)) abort("argument", "With a benchmark, name a learner in `baseline`, not `y`.")
    rule <- score_rule(x, metric, lower_is_better)
    return(compare_t_grid(x, baseline, rule, alpha, ratio, adjust))
  }
  if (!is.null(baseline)) abort("argument", "`baseline` needs a benchmark. Here `y` is that.")
  if (inherits(x, "bag_resample")) {
    check_same_folds(x, y)
    metric <- check_metric_column(x$resample, metric)
    ratio <- ratio %||% size_ratio(x$resample)
    x <- x$resample[[metric]]
    y <- y$resample[[metric]]
  } else {
    check_paired(check_scores(x), check_scores(y))
  }
  rule <- score_rule(x, metric, lower_is_better)
  compare_t_pair(x, y, rule, alpha, ratio %||% (1 / 9), data_name)
}

size_ratio <- function(folds) sum(folds$test_size) / sum(folds$train_size)

check_same_folds <- function(x, y) {
  check_class(y, "bag_resample", "a result of resample_bags(), as `x` is")
  columns <- c("repetition", "fold", "row", "id")
  if (!identical(x$pred[columns], y$pred[columns])) {
    abort(
      "data", "`x` and `y` were not resampled on the same folds. Call set.seed() with the same ",
      "number before each, or use benchmark_learners()."
    )
  }
}

# The test itself, over the folds in which both scores are defined.
corrected_t <- function(x, y, ratio, alpha) {
  known <- is.finite(x) & is.finite(y)
  n <- sum(known)
  if (n < 2L) return(untested_t)
  differences <- score_differences(x[known], y[known])
  difference <- score_differences(mean(x[known]), mean(y[known]))
  error <- sqrt((1 / n + ratio) * stats::var(differences))
  statistic <- if (difference == 0) 0 else difference / error
  margin <- stats::qt(1 - alpha / 2, n - 1L) * error
  c(
    difference = difference, conf_low = difference - margin, conf_high = difference + margin,
    statistic = statistic, df = n - 1L, p_value = 2 * stats::pt(-abs(statistic), n - 1L)
  )
}

untested_t <- c(
  difference = NA_real_, conf_low = NA, conf_high = NA, statistic = NA, df = NA, p_value = NA
)

t_outcome <- function(difference, p_value, alpha, lower) {
  direction <- sign(difference) * (p_value <= alpha) * if (lower) -1 else 1
  c("loss", "tie", "win")[direction + 2]
}

compare_t_pair <- function(x, y, rule, alpha, ratio, data_name) {
  test <- as.list(corrected_t(x, y, ratio, alpha))
  if (is.na(test$df)) abort("data", "The t-test needs both scores in at least two folds.")
  structure(
    list(
      statistic = c(t = test$statistic), parameter = c(df = test$df), p.value = test$p_value,
      conf.int = structure(c(test$conf_low, test$conf_high), conf.level = 1 - alpha),
      estimate = c("mean difference" = test$difference), null.value = c("mean difference" = 0),
      alternative = "two.sided", data.name = data_name,
      method = paste0("Corrected resampled t-test (test/training size ", signif(ratio, 3L), ")"),
      outcome = t_outcome(test$difference, test$p_value, alpha, rule$lower),
      ratio = ratio, alpha = alpha, metric = rule$metric, lower_is_better = rule$lower
    ),
    class = c("compare_t", "htest")
  )
}

compare_t_grid <- function(x, baseline, rule, alpha, ratio, adjust) {
  learners <- levels(x$resample$learner)
  baseline <- check_baseline(baseline, learners)
  table <- summarise_cells(x, rule$metric)
  cells <- split_cells(x$resample)
  tests <- vapply(seq_along(cells), function(i) {
    against <- which(table$data_set == table$data_set[i] & table$learner == baseline)
    if (length(against) == 0L || against == i) return(untested_t)
    test_cell(cells[[i]], cells[[against]], rule$metric, ratio, alpha)
  }, untested_t)
  table <- cbind(table[names(table) != "metric"], t(tests))
  table$p_value <- stats::p.adjust(table$p_value, adjust)
  table$outcome <- t_outcome(table$difference, table$p_value, alpha, rule$lower)
  tested <- table[table$learner != baseline, ]
  named <- function(values) stats::setNames(values, paste0(tested$data_set, ": ", tested$learner))
  structure(
    list(
      statistic = named(tested$statistic), parameter = named(tested$df),
      p.value = named(tested$p_value), estimate = named(tested$difference),
      alternative = "two.sided", method = "Corrected resampled t-test",
      data.name = paste(rule$metric, "against", baseline),
      table = table, counts = count_outcomes(tested, setdiff(learners, baseline)),
      baseline = baseline, alpha = alpha, adjust = adjust, metric = rule$metric,
      lower_is_better = rule$lower
    ),
    class = c("compare_t_grid", "compare_t", "htest")
  )
}

# Folds are matched by number, since a study may give a costly cell fewer repetitions.
test_cell <- function(cell, baseline, metric, ratio, alpha) {
  if (!all(is.na(c(cell$error, baseline$error)))) return(untested_t)
  rows <- match(paste(cell$repetition, cell$fold), paste(baseline$repetition, baseline$fold))
  corrected_t(cell[[metric]], baseline[[metric]][rows], ratio %||% size_ratio(cell), alpha)
}

count_outcomes <- function(tested, learners) {
  count <- function(outcome) {
    tabulate(match(tested$learner[tested$outcome %in% outcome], learners), length(learners))
  }
  data.frame(
    learner = learners, wins = count("win"), ties = count("tie"), losses = count("loss"),
    untested = count(NA)
  )
}

#' @export
as.data.frame.compare_t_grid <- function(x, ...) x$table
