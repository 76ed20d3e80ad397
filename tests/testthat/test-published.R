test_that("every published table has the papers' number of cells", {
  rows <- vapply(published_results(), function(table) nrow(published_results(table)), 0L)
  expect_mapequal(rows, c(
    foulds_table1 = 75L, foulds_table2 = 75L, foulds_table3_accuracy = 45L,
    foulds_table3_time = 45L, foulds_table4 = 60L, zafra_datasets = 3L, zafra_metrics = 204L,
    zafra_reduced_vs_full = 102L, zafra_statistics = 16L
  ))
})

test_that("an unknown table is an error that lists the known ones", {
  expect_error(published_results("table9"), "foulds_table1", class = "multinst_error_argument")
})
