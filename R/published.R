#' The tables of the two papers
#'
#' Returns a table of Foulds and Frank (2008), or of the slides that go with Zafra, Pechenizkiy and
#' Ventura (2010), with one row per printed cell. The figures are those authors' work: cite them.
#'
#' | `table` | Content |
#' |---|---|
#' | `"foulds_table1"` | MILES with five single base learners |
#' | `"foulds_table2"` | MILES with four ensembles, and the 1-norm SVM again |
#' | `"foulds_table3_accuracy"` | MILES, SimpleMI and MIWrapper over 100 boosted stumps |
#' | `"foulds_table3_time"` | their training times, in CPU seconds per fold |
#' | `"foulds_table4"` | the best learner of each kind; `tied` says that another equalled it |
#' | `"zafra_metrics"` | 17 learners on three data sets, after selection with four distances |
#' | `"zafra_reduced_vs_full"` | the same learners with and without selection |
#' | `"zafra_datasets"` | the sizes of those data sets |
#' | `"zafra_statistics"` | the Friedman and Wilcoxon statistics as printed |
#'
#' Foulds and Frank give percentages, the mean and standard deviation over ten runs of 10-fold
#' cross-validation, and `mark` says whether a cell is significantly `"better"` or `"worse"` than
#' the row's `"baseline"`. Zafra et al. give proportions from one run. Data sets are spelt as
#' printed, so `"muta-atoms"` is `benchmark_data("muta_atoms")`.
#'
#' @param table String, one of the names above. `NULL` lists them.
#' @return A data frame, or the names of the tables.
#' @references `r reference("foulds2008", "zafra2010")`
#' @family studies
#' @examples
#' published_results()
#' subset(published_results("foulds_table3_accuracy"), dataset == "musk1")
#' @export
published_results <- function(table = NULL) {
  folder <- system.file("studies", "published", package = "multinst", mustWork = TRUE)
  tables <- sub("[.]csv$", "", list.files(folder))
  if (is.null(table)) return(tables)
  utils::read.csv(file.path(folder, paste0(check_choice(table, tables), ".csv")))
}
