#' Rerun the study of Foulds and Frank
#'
#' Runs the experiments of Foulds and Frank (2008) with their settings (see [published_learners()]),
#' on WEKA's own folds, and sets each result beside the published one. `stored_study("foulds")`
#' returns a finished run at once, and `vignette("foulds")` discusses it.
#'
#' | Table | Learners |
#' |---|---|
#' | 1 | MILES with the 1-norm SVM, C4.5, logistic regression, and linear and RBF SVMs |
#' | 2 | MILES with boosted stumps, a random forest, and boosted and bagged C4.5 |
#' | 3 | MILES, SimpleMI and MIWrapper over 100 boosted stumps: accuracy and training time |
#' | 4 | the best base learner under each of the three, and the best of seven other learners |
#' | 5 | not in the paper, which proposes it: TLC, CCE, BARTMIP and MInD against those of Table 3 |
#'
#' Marks come from [compare_t()] at level 0.05. Training times are CPU seconds per fold, with no
#' work shared between folds. As in the paper, the logistic cell of thioredoxin is
#' [base_simple_logistic()]. Table 4 picks each winner after seeing the test results, so its figures
#' are optimistic.
#'
#' The paper's three GRAZ02 sets (`bikes`, `cars` and `people`) have no public copy and are shown as
#' not run. If you have them, pass them in `data_sets`.
#'
#' The whole study takes tens of minutes of CPU time, so give it a `folder`; it can then be stopped
#' and resumed, and it uses the workers of a [future::plan()].
#'
#' @param tables Integer vector: the tables to run.
#' @param data_sets `NULL` for the twelve public sets, or a character vector of names for
#'   [benchmark_data()], or a list of such names and of data frames under the paper's names, as in
#'   `list("musk1", bikes = read_bags("bikes.arff"))`.
#' @param repeats Whole number: the repetitions of 10-fold cross-validation. The paper has 10.
#' @param time_limit Number: CPU seconds. A cell that only Table 4 or 5 needs gets as many
#'   repetitions as fit in this time, but at least one, and the table says so. `Inf` is no limit.
#' @param positive String: the positive class of the data frames in `data_sets`, unless their labels
#'   are logical, 0/1 or -1/1.
#' @inheritParams benchmark_learners
#' @return A `foulds_study`, which prints and knits as its tables; `report_table(x, table =)` gives
#'   one of them. It is a list of
#'
#'   * `tables`: named data frames with a row per cell. They have our `mean`, `sd`, `mark`,
#'     `repeats` and `failed` folds, and the paper's `published`, `published_sd` and
#'     `published_mark`. Accuracies are percentages. Table 4 names the `best` learner of each kind.
#'   * `runs`: every fold, as a benchmark for the `compare_*()` functions.
#' @references `r reference("foulds2008")`
#' @family studies
#' @examples
#' study <- reproduce_foulds(3, list(musk1 = musk1), repeats = 1)
#' subset(study$tables$table3_accuracy, data_set == "musk1")
#' @export
reproduce_foulds <- function(tables = 1:4, data_sets = NULL, repeats = 10, folder = NULL,
                             time_limit = 600, positive = NULL) {
  if (!is.numeric(tables) || length(tables) == 0L || !all(tables %in% 1:5)) {
    abort_argument("tables", "some of the numbers 1 to 5", tables)
  }
  repeats <- check_count(repeats)
  if (!identical(time_limit, Inf)) check_positive(time_limit)
  known <- levels(foulds_published("table1")$data_set)
  public <- setdiff(known, c("bikes", "cars", "people"))
  data_sets <- study_data(data_sets %||% public, known, positive)
  if (is.null(folder)) {
    folder <- tempfile("foulds")
    on.exit(unlink(folder, recursive = TRUE))
  }
  learners <- c(published_learners("foulds"), foulds_future_learners())
  columns <- foulds_columns()
  wanted <- intersect(names(learners), unlist(columns[tables]))
  timed <- intersect(wanted, columns$table3)
  limited <- setdiff(wanted, unlist(columns[1:3]))
  parts <- run_study(data_sets, learners[timed], repeats, folder, share = FALSE)
  for (name in names(data_sets)) {
    own <- learners
    if (name == "thioredoxin") own$miles_logistic <- foulds_miles(base_simple_logistic())
    parts <- c(
      parts, run_study(data_sets[name], own[setdiff(wanted, c(timed, limited))], repeats, folder),
      run_study(data_sets[name], own[limited], repeats, folder, time_limit = time_limit)
    )
  }
  new_foulds_study(join_runs(parts, intersect(known, names(data_sets)), wanted))
}

# The learners of each table, with the baseline first.
foulds_columns <- function() {
  miles <- function(...) paste0("miles_", c(...))
  stumps <- paste0(c("miles", "simplemi", "miwrapper"), "_adaboost_stump")
  list(
    table1 = miles("svm1norm", "c45", "logistic", "smo_linear", "smo_rbf"),
    table2 = miles("svm1norm", "adaboost_stump", "random_forest", "adaboost_c45", "bagging_c45"),
    table3 = stumps,
    table4 = names(published_learners("foulds")),
    table5 = c(stumps, names(foulds_future_learners()))
  )
}

foulds_published <- function(table) {
  cells <- published_results(paste0("foulds_", table))
  data_set <- in_order(chartr("-", "_", cells$dataset))
  if (table == "table4") {
    return(data.frame(
      data_set, learner = in_order(cells$method), published = cells$accuracy,
      published_best = cells$best_learner
    ))
  }
  data.frame(
    data_set, learner = in_order(paste(cells$method, cells$base_learner, sep = "_")),
    published = cells$accuracy %||% cells$cpu_seconds, published_sd = cells$sd,
    published_mark = cells$mark
  )
}

new_foulds_study <- function(runs) {
  columns <- Filter(function(learners) has_learners(runs, learners), foulds_columns())
  beside <- function(table, learners, metric = "accuracy") {
    if (!is.null(learners)) marked_cells(foulds_published(table), runs, learners, metric)
  }
  tables <- list(
    table1 = beside("table1", columns$table1), table2 = beside("table2", columns$table2),
    table3_accuracy = beside("table3_accuracy", columns$table3),
    table3_time = beside("table3_time", columns$table3, "train_cpu"),
    table4 = if (!is.null(columns$table4)) best_cells(foulds_published("table4"), runs),
    table5 = if (!is.null(columns$table5)) future_cells(runs, columns$table5)
  )
  study <- list(tables = Filter(length, tables), runs = runs)
  structure(study, class = c("foulds_study", "bag_study"))
}

our_columns <- function(ours, metric) {
  scale <- if (is_percentage(metric)) 100 else 1
  data.frame(
    mean = scale * ours$mean, sd = scale * ours$sd, repeats = ours$folds %/% 10L,
    failed = ours$failed
  )
}

marked_cells <- function(cells, runs, learners, metric) {
  test <- compare_t(select_learners(runs, learners), metric = metric)
  ours <- match_cells(test$table, cells$data_set, cells$learner)
  mark <- unname(c(win = "better", tie = "none", loss = "worse")[ours$outcome])
  mark[ours$learner %in% test$baseline] <- "baseline"
  cbind(cells, our_columns(ours, metric), mark)
}

future_cells <- function(runs, learners) {
  cells <- expand.grid(learner = learners, data_set = levels(runs$resample$data_set))
  marked_cells(cells[2:1], runs, learners, "accuracy")
}

# `repeats` is the winner's; `fewest_repeats` and `failed` are over all the candidates.
best_cells <- function(cells, runs) {
  scores <- summarise_cells(runs, "accuracy")
  kinds <- sub("_.*", "", scores$learner)
  ours <- do.call(rbind, Map(function(data_set, kind) {
    rivals <- scores[scores$data_set == data_set & kinds == kind, ]
    means <- replace(rivals$mean, rivals$failed > 0L, -1)
    leaders <- which(score_differences(means, max(means, 0)) == 0)
    best <- rivals[leaders[1L], ]
    best$failed <- sum(rivals$failed)
    cbind(
      our_columns(best, "accuracy"), best = sub("^[a-z]+_", "", best$learner),
      tied = length(leaders) > 1L, fewest_repeats = sort(rivals$folds)[1L] %/% 10L
    )
  }, as.character(cells$data_set), as.character(cells$learner), USE.NAMES = FALSE))
  cbind(cells, ours)
}
