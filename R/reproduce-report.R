# The studies' tables, with our figures beside the published ones.

#' @export
as_report.bag_study <- function(x, digits, table = NULL, ...) { # nolint: object_name_linter.
  check_dots_empty(...)
  table <- check_choice(table %||% names(x$tables)[1L], names(x$tables), "table")
  lay_out <- if (inherits(x, "foulds_study")) foulds_report else zafra_report
  lay_out(x, table, digits)
}

#' @export
print.bag_study <- function(x, ...) {
  for (table in names(x$tables)) writeLines(c(format(report_table(x, table = table)), ""))
  invisible(x)
}

#' @rawNamespace S3method(knitr::knit_print, bag_study, knit_study)
knit_study <- function(x, ...) {
  tables <- lapply(names(x$tables), function(table) knit_report(report_table(x, table = table)))
  knitr::asis_output(paste(tables, collapse = ""), meta = attr(tables[[1L]], "knit_meta"))
}

# The papers' names for the learners, or for the parts of their names.
paper_title <- function(name) {
  titles <- c(
    miles = "MILES", simplemi = "SimpleMI", miwrapper = "MIWrapper", other = "Other",
    svm1norm = "1-norm SVM", c45 = "C4.5", logistic = "Logistic", smo_linear = "Linear SMO",
    smo_rbf = "RBF SMO", adaboost_stump = "Boosted stumps", random_forest = "Forest",
    adaboost_c45 = "Boosted C4.5", bagging_c45 = "Bagged C4.5", citation_knn = "Citation-kNN",
    emdd = "EM-DD", milr = "MILR", adaboost_optimal_ball = "Optimal ball",
    miboost_reptree = "MIBoost", mismo = "MISMO", mi_svm = "mi-SVM", tlc = "TLC", cce = "CCE",
    bartmip = "BARTMIP", mind = "MInD"
  )
  unname(titles[as.character(name)])
}

foulds_captions <- c(
  table1 = "Table 1. Accuracy (%) of MILES with single base learners",
  table2 = "Table 2. Accuracy (%) of MILES with ensembles",
  table3_accuracy = "Table 3. Accuracy (%) of three wrappers over 100 boosted stumps",
  table3_time = "Table 3. CPU seconds to train them, per fold",
  table4 = "Table 4. Accuracy (%) of the best learner of each kind",
  table5 = "Accuracy (%) of four further learners, and of the three wrappers over boosted stumps"
)

foulds_report <- function(x, table, digits) {
  cells <- x$tables[[table]]
  most <- max(x$runs$resample$repetition)
  part <- if (table %in% c("table1", "table2")) "^miles_" else "_adaboost_stump$"
  columns <- in_order(paper_title(sub(part, "", cells$learner)))
  digits <- digits %||% if (table == "table3_time") 4L else 1L
  text <- (if (table == "table4") best_text else marked_text)(cells, most, digits)
  grids <- lapply(text, cross_cells, cells$data_set, columns, "Data set")
  notes <- c(
    if (table != "table4") marks_note(levels(columns)[1L], 0.05),
    if (table == "table1") "The logistic cell of thioredoxin is SimpleLogistic, as in the paper.",
    repeats_note(cells, most)
  )
  if (length(grids) == 1L) return(new_report(grids$ours, foulds_captions[[table]], notes))
  new_report(interleave_rows(grids), foulds_captions[[table]], notes, labels = 1:2)
}

repeats_note <- function(cells, most) {
  c(
    paste0("Ours are from ", most, " x 10-fold cross-validation."),
    if (any(cells$tied)) "* Another learner of the kind has the same accuracy.",
    if (any(c(cells$repeats, cells$fewest_repeats) < most, na.rm = TRUE)) {
      paste0(
        symbols[["fewer"]], "n: only n repetitions",
        if (!is.null(cells$best)) " for the winner; without n, fewer for one of its rivals", "."
      )
    },
    if (any(cells$failed > 0L, na.rm = TRUE)) {
      paste(symbols[["failed"]], "Folds failed; see the column 'error' of as.data.frame(x$runs).")
    }
  )
}

# Our cells with the signs for fewer repetitions and failures, or "not run".
qualify_cells <- function(text, cells, most) {
  fewer <- ifelse(cells$repeats < most, paste0(" ", symbols[["fewer"]], cells$repeats), "")
  rival <- which(cells$fewest_repeats < most & cells$repeats == most)
  fewer[rival] <- paste0(" ", symbols[["fewer"]])
  failed <- ifelse(cells$failed > 0L, paste0(" ", symbols[["failed"]]), "")
  ifelse(is.na(cells$repeats), "not run", paste0(text, fewer, failed))
}

marked_text <- function(cells, most, digits) {
  text <- function(mean, sd, mark, digits) {
    mark[!mark %in% c("better", "worse")] <- "none"
    paste(mean_sd_text(mean, sd, "score", digits), symbols[mark])
  }
  c(
    list(ours = qualify_cells(text(cells$mean, cells$sd, cells$mark, digits), cells, most)),
    if (!is.null(cells[["published"]])) {
      list(paper = text(cells$published, cells$published_sd, cells$published_mark, 1L))
    }
  )
}

best_text <- function(cells, most, digits) {
  ours <- paste0(paper_title(cells$best), ifelse(cells$tied, "* ", " "), fixed(cells$mean, digits))
  list(
    ours = qualify_cells(ours, cells, most),
    paper = paste(paper_title(cells$published_best), fixed(cells$published, 1L))
  )
}

# Our row of each data set above the paper's.
interleave_rows <- function(grids) {
  grids$paper[, 1L] <- ""
  rows <- do.call(rbind, Map(function(grid, source) {
    cbind(grid[, 1L, drop = FALSE], Source = source, grid[, -1L, drop = FALSE])
  }, grids, names(grids)))
  rows[order(rep(seq_len(nrow(grids$ours)), length(grids))), ]
}

zafra_report <- function(x, table, digits) {
  cells <- x$tables[[table]]
  failed <- ifelse(cells$failed > 0L, symbols[["failed"]], "")
  text <- paste0(fixed(cells$mean, digits %||% 3L), failed, " (", fixed(cells$published, 3L), ")")
  new_report(
    cross_cells(text, cells$learner, cells$selection, "Learner"),
    paste0(
      "Accuracy on ", table, " with ", x$features, " features chosen by each distance, and with ",
      "the full set. The published figure is in brackets."
    ),
    if (any(cells$failed > 0L)) paste(symbols[["failed"]], "Folds failed.")
  )
}
