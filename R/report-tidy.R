#' @importFrom generics tidy
#' @examples
#' tidy(compare_wilcoxon(c(0.9, 0.8, 0.85), c(0.7, 0.75, 0.6)))
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' Results as plain data frames
#'
#' `tidy()` gives a result's main table and `glance()` sums it up in one row. Tests use broom's
#' column names, such as `estimate` and `p.value`.
#'
#' | Result | `tidy()` has a row per | `glance()` has |
#' |---|---|---|
#' | [resample_bags()] | metric | the number of folds and each metric's mean |
#' | [benchmark_learners()] | data set, learner and metric | its size, failed folds and time |
#' | [compare_t()] | test | the test, or for a benchmark the counts of outcomes |
#' | [compare_friedman()] | pair of learners | the overall tests and critical differences |
#' | [compare_wilcoxon()] | test | the same |
#'
#' @param x One of the results above.
#' @param ... Not used.
#' @return A data frame.
#' @family reports
#' @examples
#' run <- resample_bags(label ~ bag, musk1, mi_simple(base_stump()), resample_control("cv", 5))
#' tidy(run)
#' glance(run)
#' @name tidy_results
NULL

#' @rdname tidy_results
#' @export
tidy.bag_resample <- function(x, ...) x$results

#' @rdname tidy_results
#' @export
glance.bag_resample <- function(x, ...) {
  means <- as.list(stats::setNames(x$results$mean, x$results$metric))
  data.frame(folds = nrow(x$resample), means)
}

#' @rdname tidy_results
#' @export
tidy.bag_benchmark <- function(x, ...) x$results

#' @rdname tidy_results
#' @export
glance.bag_benchmark <- function(x, ...) {
  folds <- x$resample
  data.frame(
    data_sets = nlevels(folds$data_set), learners = nlevels(folds$learner), folds = nrow(folds),
    failed = sum(!is.na(folds$error)), cpu = sum(folds$cpu, na.rm = TRUE)
  )
}

#' @rdname tidy_results
#' @export
tidy.compare_t <- function(x, ...) {
  data.frame(
    estimate = x$estimate[[1L]], statistic = x$statistic[[1L]], p.value = x$p.value,
    parameter = x$parameter[[1L]], conf.low = x$conf.int[1L], conf.high = x$conf.int[2L],
    outcome = x$outcome, method = x$method
  )
}

#' @rdname tidy_results
#' @export
glance.compare_t <- function(x, ...) tidy(x)

#' @export
tidy.compare_t_grid <- function(x, ...) {
  tests <- x$table[x$table$learner != x$baseline, ]
  data.frame(
    data_set = tests$data_set, learner = tests$learner, baseline = x$baseline,
    estimate = tests$difference, statistic = tests$statistic, p.value = tests$p_value,
    parameter = tests$df, conf.low = tests$conf_low, conf.high = tests$conf_high,
    outcome = tests$outcome, failed = tests$failed
  )
}

#' @export
glance.compare_t_grid <- function(x, ...) {
  data.frame(metric = x$metric, baseline = x$baseline, lapply(x$counts[-1L], sum))
}

#' @rdname tidy_results
#' @export
tidy.compare_friedman <- function(x, ...) {
  pairs <- x$pairs
  data.frame(
    learner = pairs$learner, versus = pairs$versus, estimate = pairs$difference,
    statistic = pairs$z, p.value = pairs$p_value, p.nemenyi = pairs$p_nemenyi,
    p.holm = pairs$p_holm
  )
}

#' @rdname tidy_results
#' @export
glance.compare_friedman <- function(x, ...) {
  data.frame(
    statistic = x$statistic[[1L]], p.value = x$p.value, parameter = x$parameter[[1L]],
    f.statistic = x$iman_davenport$statistic[[1L]], f.p.value = x$iman_davenport$p.value,
    cd.nemenyi = x$critical_difference[["nemenyi"]],
    cd.bonferroni_dunn = x$critical_difference[["bonferroni_dunn"]],
    blocks = nrow(x$ranks), left_out = length(x$left_out), method = x$method
  )
}

#' @rdname tidy_results
#' @export
tidy.compare_wilcoxon <- function(x, ...) {
  data.frame(
    estimate = x$estimate[[1L]], statistic = x$statistic[[1L]], z = x$z, p.value = x$p.value,
    left_out = length(x$left_out), method = x$method
  )
}

#' @rdname tidy_results
#' @export
glance.compare_wilcoxon <- function(x, ...) tidy(x)
