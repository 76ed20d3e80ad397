odd_names <- c(
  "<b>a&amp;b</b>", "[x](y) *z* _u_ `v`", "$5 | 50% #1 {~^}", "\\(a\\) \\input{f}",
  "@me -- \"q\"..."
)

odd_benchmark <- local({
  set <- list(c(0.5, 0.6, 0.55), c(0.9, 0.99, 0.96), c(0.1, 0.2, 0.14), c(0.5, NaN, 0.6), 1:3 / 4)
  sets <- rep(list(stats::setNames(set, odd_names)), 5L)
  scored_benchmark(stats::setNames(sets, odd_names))
})

test_that("a benchmark's table has means, deviations, marks and counts", {
  cells <- as.data.frame(report_table(odd_benchmark))
  expect_named(cells, c("Data set", odd_names))
  expect_identical(unlist(cells[1L, 2:5], use.names = FALSE), c(
    "55.0 \u00b1 5.0", "95.0 \u00b1 4.6 \u25cb", "14.7 \u00b1 5.0 \u2022", "55.0 \u00b1 7.1 \u2020"
  ))
  expect_identical(unname(unlist(cells[6L, 2:5])), c("baseline", "5/0/0", "0/0/5", "0/0/0"))
})

test_that("errors keep three digits in each data set's own units", {
  runs <- scored_benchmark(list(a = list(x = c(1, 2) / 1e4), b = list(x = c(1000, 2000))), "rmse")
  expect_identical(
    as.data.frame(report_table(runs))$x, c("0.000150 \u00b1 0.000071", "1500 \u00b1 707")
  )
})

test_that("names come out of HTML and Markdown as they went in", {
  skip_without_package("xml2")
  skip_without(rmarkdown::pandoc_available(), "pandoc is not installed")
  table <- report_table(odd_benchmark, caption = odd_names[2L])
  markdown <- withr::local_tempfile(fileext = ".md")
  converted <- withr::local_tempfile(fileext = ".html")
  writeLines(format(table, "markdown"), markdown, useBytes = TRUE)
  rmarkdown::pandoc_convert(
    markdown, "html", rmarkdown::from_rmarkdown(), converted, options = "--wrap=none"
  )
  for (source in list(converted, paste(format(table, "html"), collapse = "\n"))) {
    page <- xml2::read_html(source, encoding = "UTF-8")
    text <- function(path) xml2::xml_text(xml2::xml_find_all(page, path))
    expect_identical(text("//th")[-1L], odd_names)
    expect_identical(text("//td[1]")[1:5], odd_names)
    expect_identical(text("//caption"), odd_names[2L])
  }
})

test_that("LaTeX has every special character escaped, and only ASCII of its own", {
  lines <- format(report_table(odd_benchmark), "latex")
  expect_match(lines, "\\$5 \\textbar{} 50\\% \\#1 \\{\\textasciitilde", fixed = TRUE, all = FALSE)
  expect_match(lines, "^\\{\\[\\}x\\{\\]\\}", all = FALSE)
  expect_false(any(grepl("\\input", lines, fixed = TRUE)))
  expect_false(anyNA(iconv(lines, "UTF-8", "ASCII")))
})

test_that("knitr gets the format of its document", {
  skip_without_package("knitr")
  printed <- function(to) {
    knitr::opts_knit$set(rmarkdown.pandoc.to = to)
    withr::defer(knitr::opts_knit$delete("rmarkdown.pandoc.to"))
    knitr::knit_print(odd_benchmark)
  }
  expect_match(printed("html"), "~~~{=html}\n<div", fixed = TRUE)
  expect_match(printed("latex"), "\\toprule", fixed = TRUE)
  expect_identical(attr(printed("latex"), "knit_meta")[[1L]]$name, "booktabs")
  for (to in c("docx", "gfm")) expect_match(printed(to), "\n| Data set", fixed = TRUE)
})

test_that("the comparisons print and tidy", {
  set <- list(old = c(14, 15, 14, 16) / 20, new = c(18, 18, 17, 19) / 20, other = c(7:8, 6, 9) / 10)
  runs <- scored_benchmark(list(a = set, b = lapply(set, sqrt), c = lapply(set, `^`, 2)))
  tests <- list(
    compare_t(runs), compare_t(set$new, set$old), compare_friedman(runs, baseline = "old"),
    compare_wilcoxon(runs, c("new", "old"))
  )
  expect_identical(vapply(tests, function(test) nrow(tidy(test)), 0L), c(6L, 1L, 3L, 1L))
  expect_identical(vapply(tests, function(test) nrow(glance(test)), 0L), rep(1L, 4L))
  expect_identical(tidy(tests[[1L]])$p.value, unname(tests[[1L]]$p.value))
  expect_snapshot(for (test in tests[3:4]) print(test))
  expect_output(print(tests[[1L]]), "Win/tie/loss +baseline +3/0/0 +0/3/0")
  expect_output(print(report_table(tests[[2L]])), "win")
})

test_that("a table too wide for the console goes on below", {
  withr::local_options(width = 50L)
  lines <- format(report_table(odd_benchmark))
  expect_lte(max(nchar(lines)), 50L)
  expect_gt(sum(startsWith(lines, "Data set")), 1L)
})
