test_that("nesting equals split() for any ids in any order", {
  withr::local_seed(1)
  for (ids in list(0:6, letters[7:1], factor(letters[1:7]), c(1e5, 0.5, -3))) {
    id <- sample(ids, 40L, replace = TRUE)
    x <- cbind(a = rnorm(40L), b = rnorm(40L))
    nested <- nest_bags(data.frame(id, x))
    expect_identical(nested$id, unique(id))
    expected <- lapply(seq_along(nested$id), function(i) x[id == unique(id)[i], , drop = FALSE])
    expect_identical(unclass(nested$bag), expected)
  }
})

test_that("unnesting and nesting again keeps every column's role", {
  data <- awkward_bags()
  expect_identical(expect_silent(nest_bags(unnest_bags(data))), data)
})

test_that("instance names, dates and bag-level text are not features by default", {
  table <- data.frame(
    id = rep(1:2, each = 3L), name = rep(c("p", "q", "r"), 2L), conformer = rep(1:3, 2L),
    day = as.Date("2020-01-01") + 0:5, patient = rep(c("x", "y"), each = 3L),
    position = rep(1:3, 2L), ring = c("boat", "boat", "chair", "boat", "chair", "chair")
  )
  expect_message(
    expect_message(nested <- nest_bags(table), "'name', 'conformer' and 'day'"), "'patient'"
  )
  expect_identical(colnames(nested$bag[[1L]]), c("position", "ring"))
  expect_identical(attr(nested$bag[[2L]], "annotations")$day, table$day[4:6])
  expect_identical(nested$patient, c("x", "y"))
  expect_identical(colnames(nest_bags(table, features = "conformer")$bag[[1L]]), "conformer")
})

test_that("a bad table is an error that names the bag, row or column", {
  table <- data.frame(id = c("a", "b", "a"), label = c(1, 0, 1), x = 1:3, y = 4:6)
  expect_error(nest_bags(transform(table, label = c(1, 0, 0))), "'a' has two labels, '1' and '0'")
  expect_error(nest_bags(table, keep = "y"), "'a' has two values of 'y'")
  expect_error(nest_bags(transform(table, x = c(1, Inf, 2))), "'b' has an infinite value .* 'x'")
  expect_error(nest_bags(transform(table, id = c("a", NA, "a"))), "Row 2 has no id")
  expect_error(nest_bags(table, id = "molecule"), "no column 'molecule'")
  expect_error(nest_bags(table, lable = "label"), "'lable'", class = "multinst_error_argument")
  expect_error(nest_bags(table, keep = "id"), "two roles")
  expect_error(nest_bags(table[1:2]), "No column is left")
  expect_error(nest_bags(table[0L, ]), "no rows")
})

test_that("mildsvm's mi_df nests and fits as it is", {
  skip_without_package("mildsvm")
  withr::local_seed(1)
  simulated <- simulate_bags(20, features = 3)
  table <- unnest_bags(simulated)
  mi_df <- mildsvm::mi_df(
    bag_label = as.numeric(table$label == "1"), bag_name = table$id, table[c("f1", "f2", "f3")],
    instance_label = as.numeric(table$key)
  )
  nested <- nest_bags(mi_df)
  expect_identical(unnest_bags(nested)[-3L], table[-3L])
  expect_identical(unnest_bags(nested)$instance_label, as.numeric(table$key))
  expect_identical(
    predict(fit_bags(mi(bag_label, bag_name) ~ ., mi_df, mi_simple()), mi_df, "prob"),
    predict(fit_bags(label ~ bag, simulated, mi_simple()), simulated, "prob")
  )
})

test_that("a table that is already nested is an error", {
  nested <- cbind(musk1[1:4, ], age = 1:4)
  expect_error(nest_bags(nested), "already nested.*'bag'", class = "multinst_error_data")
  nested$bag <- lapply(nested$bag, as.data.frame)
  expect_error(nest_bags(nested), "already nested")
})
