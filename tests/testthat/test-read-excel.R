molecule_table <- data.frame(
  id = c("007", "007", "7"), label = c(TRUE, TRUE, FALSE), x = c(0.25, NA, -1e-7),
  ring = c("boat", "chair", "chair")
)

# `edit` changes the workbook, whose table starts in cell B3.
read_workbook <- function(edit = identity, ...) {
  skip_without_package("readxl")
  skip_without_package("openxlsx")
  book <- openxlsx::createWorkbook()
  openxlsx::addWorksheet(book, "bags")
  openxlsx::writeData(book, 1L, "A title")
  openxlsx::writeData(book, 1L, molecule_table, startCol = 2L, startRow = 3L)
  edit(book)
  file <- withr::local_tempfile(fileext = ".xlsx")
  openxlsx::saveWorkbook(book, file)
  suppressMessages(read_bags(file, ...))
}

set_cell <- function(value) {
  function(book) openxlsx::writeData(book, 1L, value, startCol = 4L, startRow = 4L)
}

test_that("a sheet with a title and a margin gives the table's bags", {
  expect_identical(read_workbook(), nest_bags(molecule_table))
  expect_identical(read_workbook(set_cell(" 0.25 "), sheet = "bags"), nest_bags(molecule_table))
})

test_that("a word or a date among a sheet's numbers is an error that names the cell", {
  expect_error(read_workbook(set_cell("n.d.")), "'x' holds numbers, but has 'n.d.' in row 4")
  expect_error(read_workbook(set_cell(as.Date("2024-05-01"))), "'2024-05-01' in row 4")
  error_value <- function(book) openxlsx::writeData(book, 1L, NaN, startCol = 4L, startRow = 6L)
  expect_error(read_workbook(error_value), "'#NUM!' in row 6")
  expect_error(read_workbook(sheet = "other"), "one of 'bags'")
  expect_error(read_text("not a workbook", extension = ".xlsx"), class = "multinst_error_file")
})

test_that("a stray cell in a far corner is refused before the table is made", {
  far <- function(book) openxlsx::writeData(book, 1L, 1, startCol = 16000L, startRow = 1000000L)
  expect_error(read_workbook(far), "TB", class = "multinst_error_memory")
})

test_that("a sheet's numbers serve as ids, categories and marks of missing values", {
  numbers <- function(book) {
    table <- data.frame(id = c(1e5, 1e5, 7), label = c(1, 1, 0), x = c(0.25, -999, 3), ring = 5:7)
    openxlsx::writeData(book, 1L, table, startCol = 2L, startRow = 3L)
  }
  table <- unnest_bags(read_workbook(numbers, factors = "ring"))
  expect_identical(table$id, c("100000", "100000", "7"))
  expect_identical(table$ring, factor(5:7))
  expect_identical(unnest_bags(read_workbook(numbers, na = "-999"))$x, c(0.25, NA, 3))
})

test_that("a formula that was saved without its result is an error, unless it is in the title", {
  formula_in <- function(row) {
    function(book) openxlsx::writeFormula(book, 1L, "1+1", startCol = 4L, startRow = row)
  }
  expect_error(read_workbook(formula_in(5L)), "cell D5", class = "multinst_error_file")
  expect_identical(read_workbook(formula_in(1L)), nest_bags(molecule_table))
  cells <- c(
    '<c r="A1"><f>1+1</f><v>2</v></c>', '<c r="B1"><f>1+1</f><v></v></c>', '<c r="C1" s="1"/>',
    '<c r="D1"><f t="shared" si="0"/><v /></c>', '<c r="E1" t="str"><f>""</f><v></v></c>',
    '<c r="F1"><f t="shared" si="0"/><v>3</v></c>', '<x:c r="G1"><x:f>1/2</x:f></x:c>'
  )
  expect_identical(uncomputed_cells(paste(cells, collapse = "")), c("B1", "D1", "G1"))
})
