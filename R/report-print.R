# Results print as their tables, at the console and in a knitted document.

print_report <- function(x) {
  print(report_table(x))
  invisible(x)
}

#' @export
print.bag_benchmark <- function(x, ...) {
  cat(
    "Benchmark of ", count_of(nlevels(x$resample$learner), "learner"), " on ",
    count_of(nlevels(x$resample$data_set), "data set"),
    if (!is.null(x$control)) paste(" by", format(x$control)),
    if (!is.null(x$seed)) paste0(" (seed ", x$seed, ")"), "\n", sep = ""
  )
  print_report(x)
  if (NROW(x$warnings) > 0L) cat("Some folds gave warnings: see $warnings.\n")
  invisible(x)
}

#' @export
print.compare_t_grid <- function(x, ...) print_report(x)

#' @export
print.compare_friedman <- function(x, ...) print_report(x)

#' @export
print.compare_wilcoxon <- function(x, ...) print_report(x)

document_format <- function() {
  if (knitr::is_latex_output()) return("latex")
  markdown <- c("markdown", "gfm", "commonmark", "epub", "epub2")
  if (knitr::is_html_output(excludes = markdown) || knitr::pandoc_to("html")) "html" else "markdown"
}

# The knit_print() method of every class that has a report.
knit_report <- function(x, ...) {
  format <- document_format()
  lines <- format(report_table(x), format)
  pandoc <- !is.null(knitr::pandoc_to())
  # Outside a raw block, pandoc would read the text of the cells as Markdown.
  # The fence is of tildes because knitr's `collapse` merges those of backticks.
  if (pandoc && format != "markdown") lines <- c(paste0("~~~{=", format, "}"), lines, "~~~")
  needs <- if (pandoc && format == "latex") list(rmarkdown::latex_dependency("booktabs"))
  knitr::asis_output(paste(c("", "", lines, "", ""), collapse = "\n"), meta = needs)
}

#' @rawNamespace S3method(knitr::knit_print, report_table, knit_report)
#' @rawNamespace S3method(knitr::knit_print, bag_resample, knit_report)
#' @rawNamespace S3method(knitr::knit_print, bag_benchmark, knit_report)
#' @rawNamespace S3method(knitr::knit_print, compare_t, knit_report)
#' @rawNamespace S3method(knitr::knit_print, compare_friedman, knit_report)
#' @rawNamespace S3method(knitr::knit_print, compare_wilcoxon, knit_report)
NULL
