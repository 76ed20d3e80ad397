test_that("merged bags have their parts' instances, whatever the storage", {
  data <- slide_problem(6L)
  data$patient <- c("p", "q", "p", "r", "p", "q")
  storages <- list(data, on_disk(data))
  if (requireNamespace("Matrix", quietly = TRUE)) {
    storages[[3L]] <- replace(data, "bag", list(bags(lapply(data$bag, as_matrix_package))))
  }
  origin <- data.frame(bag_id = rep(data$id, bag_sizes(data$bag)))
  for (stored in storages) {
    merged <- merge_bags(stored, "patient")
    expect_named(merged, c("id", "bag", "label", "patient"))
    expect_identical(merged$id, c("p", "q", "r"))
    expect_identical(merged$label, data$label[c(1L, 2L, 4L)])
    expect_identical(class(unclass(merged$bag)[[1L]]), class(unclass(stored$bag)[[1L]]))
    expect_identical(merged$bag[[1L]][, ], do.call(rbind, data$bag[c(1L, 3L, 5L)]))
    expect_message(again <- merge_bags(merged, "label"), "'patient'")
    expected <- origin$bag_id[origin$bag_id %in% c("s2", "s6", "s4")]
    expected <- expected[order(expected == "s4")]
    expect_identical(attr(again$bag[[2L]], "annotations"), data.frame(bag_id = expected))
    rows <- c(nrow(data$bag[[1L]]) + 1:0, 2L, nrow(merged$bag[[1L]]) + 0:1)
    expect_identical(
      as_dense(take_instances(stack_bags(merged$bag), rows)), do.call(rbind, merged$bag)[rows, ]
    )
  }
})

test_that("factor levels are matched by name, and annotations kept", {
  first <- structure(data.frame(kind = c("u", "w")), annotations = data.frame(x = 1:2))
  data <- data.frame(bag = bags(list(first, data.frame(kind = "v"))))
  flat <- unnest_bags(merge_bags(data, c("a", "a")))
  expect_identical(as.character(flat$kind), c("u", "w", "v"))
  expect_identical(flat$x, c(1L, 2L, NA))
  expect_identical(flat$bag_id, c(1L, 1L, 2L))
})

test_that("columns that agree are kept, and labels that differ are an error", {
  data <- slide_problem(4L)
  data$age <- c(50, NA, 50, NA)
  data$area <- c(1, 2, 1, NA)
  data$outcome <- cbind(time = c(3, 4, 3, 4), event = 1)
  expect_message(merged <- merge_bags(data, c(7, 8, 7, 8)), "differ within a merged bag: 'area'")
  expect_identical(merged$age, c(50, NA))
  expect_identical(merged$outcome, data$outcome[1:2, ])
  expect_error(
    merge_bags(data, c(7, 8, 8, 8)), "'s2' and 's3' of '8' have different labels",
    class = "multinst_error_data"
  )
  expect_error(merge_bags(data, "age"), "Row 2 has no id in column 'age'")
  expect_error(merge_bags(data, "case"), "no column 'case'")
  expect_error(merge_bags(data, 1:3), "3 values of `by` for 4 bags")
})
