#' Rerun the study of Zafra, Pechenizkiy and Ventura
#'
#' Runs 17 learners (see [published_learners()]) on three image data sets, with all features and
#' after selection by [relieff_mi()] with each of four distances, and repeats the
#' slides' statistical analyses. `stored_study("zafra")` returns a finished run at once, and
#' `vignette("zafra")` discusses it.
#'
#' The authors' slides give neither the folds, the learners' options, the details of ReliefF-MI nor
#' the number of features kept, so their cells are not exact targets. Here the folds are WEKA's,
#' ReliefF-MI ranks by its uncorrected weights with ten neighbours, and selection happens inside
#' each training fold. The default of 46 features, a fifth of the 230, was fixed before any result
#' was seen; `curve` shows how much that choice matters. Three selections that the slides lack are
#' run too: see `variants` and `default` below.
#'
#' The analyses treat each pair of learner and data set as a block, as the authors do. Blocks that
#' share a data set are not independent, so the p-values are too small.
#'
#' @param data_sets Character vector of names for [benchmark_data()], or a list of such names and of
#'   data frames under the paper's names.
#' @param learners Character vector of names from `published_learners("zafra")`, or `NULL` for all.
#' @param features Whole number: how many features to keep.
#' @param curve Integer vector: further numbers of features to try with the adapted distance, or
#'   `NULL`.
#' @param repeats Whole number: the repetitions of 10-fold cross-validation. The authors have 1.
#' @param default_repeats Whole number: the repetitions for the comparison in `default`, or 0 to
#'   leave it out.
#' @inheritParams reproduce_foulds
#' @return A `zafra_study`, which prints and knits as its tables; `report_table(x, table =)` gives
#'   one of them. It is a list of
#'
#'   * `tables`: a data frame for each data set, with our `mean` accuracy and the `published` one
#'     for each `learner` and `selection`.
#'   * `friedman`: [compare_friedman()] on the four distances, without correction for ties, and with
#'     Bonferroni-Dunn against the adapted one.
#'   * `rank_sum` and `signed_rank`: [compare_wilcoxon()] on the adapted distance against all
#'     features, unpaired as the authors ran it and paired as it should be.
#'   * `curve`: a data frame of the `mean` accuracy by number of `features`, where `NA` means all.
#'   * `variants`: a data frame of the `mean` accuracy of two more kinds of `selection`, on the same
#'     folds. `"corrected"` keeps `features` features by the score that is corrected for chance.
#'     `"nested"` uses the adapted weights, and chooses among `features` and `curve` by 3-fold
#'     cross-validation of each training set.
#'   * `default`: a data frame of the `mean` accuracy with [mi_selected()] at its defaults, beside
#'     that with the `full` set of features.
#'   * `runs`: every fold, as a benchmark.
#' @references `r reference("zafra2010")`
#' @family studies
#' @examples
#' study <- stored_study("zafra")
#' study$friedman
#' \dontrun{
#' # Downloads the data and takes some minutes.
#' reproduce_zafra(folder = "zafra")
#' }
#' @export
reproduce_zafra <- function(data_sets = c("elephant", "tiger", "fox"), learners = NULL,
                            features = 46, curve = c(5, 10, 23, 92), repeats = 1, folder = NULL,
                            positive = NULL, default_repeats = 5) {
  plain <- published_learners("zafra")
  for (each in learners) check_choice(each, names(plain), "learners")
  plain <- plain[names(plain) %in% (learners %||% names(plain))]
  features <- check_count(features)
  curve <- setdiff(vapply(curve, check_count, 0L, name = "curve"), features)
  data_sets <- study_data(data_sets, published_results("zafra_datasets")$dataset, positive)
  default_repeats <- check_count(default_repeats, min = 0L)
  cells <- zafra_cells(plain, features, curve)
  defaults <- if (default_repeats > 0L) zafra_default_cells(plain)
  parts <- c(
    run_study(data_sets, cells, check_count(repeats), folder),
    run_study(data_sets, defaults, default_repeats, folder)
  )
  new_zafra_study(join_runs(parts, names(data_sets), names(c(cells, defaults))))
}

# A cell is named "learner:selection:features".
name_cells <- function(learners, selection, features = NA) {
  stats::setNames(learners, paste(names(learners), selection, features, sep = ":"))
}

zafra_cells <- function(plain, features, curve) {
  by_weight <- function(distance, features) {
    name_cells(lapply(plain, mi_selected, features, distance, correct = FALSE), distance, features)
  }
  nested <- lapply(plain, function(learner) {
    mi_tuned(
      mi_selected(learner, distance = "adapted", correct = FALSE),
      list(features = sort(c(features, curve))), resample_control("cv", 3L), metric = "accuracy"
    )
  })
  c(
    do.call(c, lapply(zafra_distances, by_weight, features)),
    do.call(c, lapply(curve, by_weight, distance = "adapted")),
    name_cells(plain, "full"),
    name_cells(lapply(plain, mi_selected, features), "corrected", features),
    name_cells(nested, "nested")
  )
}

# "all" is "full" again, with as many repetitions as "default".
zafra_default_cells <- function(plain) {
  c(name_cells(lapply(plain, mi_selected), "default"), name_cells(plain, "all"))
}

zafra_distances <- c("maximal", "minimal", "average", "adapted")

zafra_published <- function() {
  selected <- published_results("zafra_metrics")
  full <- published_results("zafra_reduced_vs_full")
  cells <- rbind(selected, stats::setNames(full[full$features == "full", ], names(selected)))
  learner <- sub("_$", "", paste(cells$method, cells$variant, sep = "_"))
  data.frame(
    data_set = cells$dataset, learner = paste(learner, cells$distance), accuracy = cells$accuracy
  )
}

new_zafra_study <- function(runs) {
  scores <- summarise_cells(runs, "accuracy")
  names <- utils::read.table(text = as.character(scores$learner), sep = ":")
  cells <- data.frame(
    data_set = scores$data_set, learner = in_order(names[[1L]]), selection = in_order(names[[2L]]),
    features = names[[3L]], mean = scores$mean, failed = scores$failed
  )
  features <- cells$features[1L]
  of <- function(...) droplevels(cells[cells$selection %in% c(...), ])
  main <- of(zafra_distances, "full")
  main <- main[main$features %in% c(features, NA), ]
  default <- cbind(of("default")[c("data_set", "learner", "mean")], full = of("all")$mean)
  main$published <- match_cells(
    zafra_published(), main$data_set, paste(main$learner, main$selection)
  )$accuracy
  structure(
    c(
      list(tables = split(main, main$data_set), features = features), zafra_tests(main),
      list(
        curve = of("adapted", "full"), variants = of("corrected", "nested"), default = default,
        runs = runs
      )
    ),
    class = c("zafra_study", "bag_study")
  )
}

zafra_tests <- function(cells) {
  means <- replace(cells$mean, cells$failed > 0L, NA)
  blocks <- tapply(means, list(paste(cells$data_set, cells$learner), cells$selection), identity)
  complete <- stats::complete.cases(blocks)
  if (sum(complete) < 2L) return(NULL)
  reduced <- blocks[complete, "adapted"]
  full <- blocks[complete, "full"]
  tests <- list(
    friedman = compare_friedman(
      blocks[complete, zafra_distances], FALSE, baseline = "adapted", metric = "accuracy"
    ),
    rank_sum = compare_wilcoxon(reduced, full, paired = FALSE, metric = "accuracy"),
    signed_rank = compare_wilcoxon(reduced, full, metric = "accuracy")
  )
  lapply(tests, replace, "left_out", list(rownames(blocks)[!complete]))
}
