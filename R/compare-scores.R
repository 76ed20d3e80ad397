# What the three comparisons share: where their numbers come from, and when two of them are equal.

# Rounding error in a mean of scores is some 1e-16 of its size, and real differences are far above
# this. Being relative, it does not depend on the metric's units.
score_noise <- 1e-11

# Makes values that differ only by rounding error equal, so that rank() sees the tie. `size` is the
# size of the numbers from which each value was computed.
merge_ties <- function(x, size = abs(x)) {
  sorted <- order(x)
  size <- size[sorted]
  first <- c(TRUE, diff(x[sorted]) > score_noise * pmax(size[-1L], size[-length(size)]))
  x[sorted] <- x[sorted][first][cumsum(first)]
  x
}

# x - y, with noise in neither the zeros nor the ties of the absolute values.
score_differences <- function(x, y) {
  size <- pmax(abs(x), abs(y))
  difference <- unname(x - y)
  difference[abs(difference) <= score_noise * size] <- 0
  sign(difference) * merge_ties(abs(difference), size)
}

check_scores <- function(x, name = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) == 0L) abort_argument(name, "a benchmark or numbers", x)
  bad <- which(!is.finite(x))
  if (length(bad) > 0L) {
    where <- if (is.matrix(x)) toString(arrayInd(bad[1L], dim(x))) else bad[1L]
    abort("data", "Scores must be finite, but `", name, "[", where, "]` is ", x[bad[1L]], ".")
  }
  x
}

check_paired <- function(x, y) {
  if (length(x) != length(y)) {
    abort(
      "data", "Paired scores need equal lengths, but `x` has ", length(x), " and `y` has ",
      length(y), "."
    )
  }
}

check_alpha <- function(alpha) check_number(alpha, 0, 1, open = TRUE)

# The metric to compare, and which way is up. Plain numbers have no metric, and higher is better.
score_rule <- function(x, metric, lower) {
  if (inherits(x, "bag_benchmark")) metric <- check_metric_column(x$resample, metric)
  if (!is.null(metric)) check_string(metric)
  if (is.null(lower)) lower <- !is.null(metric) && (is_time(metric) || lower_is_better(metric))
  list(metric = metric %||% "score", lower = check_flag(lower, "lower_is_better"))
}

is_time <- function(metric) grepl("(^|_)(elapsed|cpu)$", metric)

# The columns of a table of folds that hold a metric or a time. The first is the default.
metric_columns <- function(folds) {
  numbers <- names(folds)[vapply(folds, is.numeric, NA)]
  setdiff(numbers, c("repetition", "fold", "train_size", "test_size"))
}

check_metric_column <- function(folds, metric) {
  choices <- metric_columns(folds)
  check_choice(metric %||% choices[1L], choices, "metric")
}

check_baseline <- function(baseline, learners) {
  if (length(learners) < 2L) abort("data", "A comparison needs at least two learners.")
  check_choice(baseline %||% learners[1L], learners, "baseline")
}

# A data-sets-by-learners matrix of mean scores. A mean over the folds that happened not to fail is
# no fair score, so such a data set is left out, aloud, and named in the attribute `left_out`.
mean_scores <- function(x, metric, learners = levels(x$resample$learner)) {
  cells <- summarise_cells(x, metric)
  means <- replace(cells$mean, cells$failed > 0L, NA)
  scores <- tapply(means, cells[c("data_set", "learner")], identity)[, learners, drop = FALSE]
  complete <- apply(is.finite(scores), 1L, all)
  left_out <- rownames(scores)[!complete]
  if (!any(complete)) {
    abort("data", "No data set has a complete ", metric, " for every learner.")
  }
  if (length(left_out) > 0L) warn("incomplete", left_out_note(left_out))
  structure(scores[complete, , drop = FALSE], left_out = left_out)
}

left_out_note <- function(left_out) {
  if (length(left_out) == 0L) return(NULL)
  paste0("Left out, because a learner failed or has no score there: ", enumerate(left_out), ".")
}

direction_note <- function(x) {
  paste(if (x$lower_is_better) "lower" else "higher", x$metric, "is better")
}

format_p <- function(p) vapply(p, format.pval, "", digits = 3L, eps = 1e-16)

# "p = 0.0119" or "p < 1e-16".
p_clause <- function(p) sub("= <\\s*", "< ", paste("p =", format_p(p)))
