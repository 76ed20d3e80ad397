#' The stored reproductions of the two papers
#'
#' Returns what [reproduce_foulds()] or [reproduce_zafra()] gave when the package's studies were
#' run, without running anything. The script `system.file("studies", "run.R", package =
#' "multinst")` made them, and `vignette("foulds")` and `vignette("zafra")` discuss them.
#'
#' @inheritParams published_learners
#' @return What that function returns, and `about`: the versions, processor and date of the run.
#' @family studies
#' @examples
#' report_table(stored_study("foulds"), table = "table3_accuracy")
#' @export
stored_study <- function(study) {
  file <- paste0(check_choice(study, c("foulds", "zafra")), ".rds")
  stored <- readRDS(system.file("studies", file, package = "multinst", mustWork = TRUE))
  build <- switch(study, foulds = new_foulds_study, zafra = new_zafra_study)
  result <- build(stored$runs)
  result$about <- stored$about
  result
}

# `data_sets` holds names for benchmark_data(), data frames under the paper's names, or both.
study_data <- function(data_sets, known, positive) {
  data_sets <- as.list(if (is.data.frame(data_sets)) list(data_sets) else data_sets)
  if (length(data_sets) == 0L) abort_argument("data_sets", "at least one data set", data_sets)
  names <- names(data_sets) %||% character(length(data_sets))
  by_name <- vapply(data_sets, is.character, NA)
  names[by_name] <- vapply(data_sets[by_name], check_string, "", "data_sets")
  names(data_sets) <- chartr("-", "_", names)
  for (name in names(check_names(data_sets, "data_sets"))) check_choice(name, known, "data_sets")
  own <- !by_name & !is.null(positive)
  data_sets[own] <- lapply(data_sets[own], mark_positive, positive)
  data_sets[by_name] <- lapply(names(data_sets)[by_name], benchmark_data)
  data_sets
}

mark_positive <- function(data, positive) {
  label <- new_task(label ~ bag, data, positive = positive)$label
  data$label <- as.integer(label) == 2L
  data
}

# A benchmark on WEKA's folds. With a `time_limit` in CPU seconds, the first repetition of each cell
# shows how many it can have. Gives a list of tables of folds and of warnings, for join_runs().
run_study <- function(data_sets, learners, repeats, folder, share = TRUE, time_limit = Inf) {
  run <- function(data_sets, learners, repeats) {
    control <- resample_control("weka", 10L, repeats, share = share)
    runs <- suppressMessages(
      suppressWarnings(
        benchmark_learners(data_sets, learners, control, folder, seed = 1L), "multinst_warning"
      ),
      "multinst_message_resume"
    )
    runs[c("resample", "warnings")]
  }
  if (length(learners) == 0L || length(data_sets) == 0L) return(list())
  if (is.infinite(time_limit)) return(list(run(data_sets, learners, repeats)))
  unlist(lapply(names(data_sets), function(name) {
    first <- run(data_sets[name], learners, 1L)$resample
    seconds <- tapply(first$cpu, first$learner, sum, na.rm = TRUE)
    allowed <- pmax(1, pmin(repeats, floor(time_limit / seconds)))
    lapply(unique(allowed), function(each) run(data_sets[name], learners[allowed == each], each))
  }), recursive = FALSE)
}

# One benchmark, in which cells may differ in their repetitions, from the results of run_study().
join_runs <- function(parts, data_sets, learners) {
  join <- function(field) {
    table <- stack_frames(lapply(parts, `[[`, field))
    table$data_set <- factor(table$data_set, data_sets)
    table$learner <- factor(table$learner, learners)
    new_frame(as.list(table[order(table$data_set, table$learner), ]))
  }
  runs <- new_benchmark(join("resample"), warnings = join("warnings"))
  report_trouble(runs)
  runs
}

# The benchmark of some learners, whose columns take the names of `learners` if it has any.
select_learners <- function(runs, learners) {
  folds <- runs$resample[runs$resample$learner %in% learners, ]
  folds$data_set <- droplevels(folds$data_set)
  folds$learner <- factor(folds$learner, learners, names(learners) %||% learners)
  new_benchmark(folds)
}

has_learners <- function(runs, learners) all(learners %in% runs$resample$learner)

# The row of `table` for each data set and learner, or a row of NA.
match_cells <- function(table, data_set, learner) {
  table[match(paste(data_set, learner), paste(table$data_set, table$learner)), ]
}

in_order <- function(x) factor(x, unique(x))
