test_that("bags are double matrices with features matched by name", {
  x <- bags(list(cbind(a = 1:2, b = 3:4), cbind(b = 5, a = 6)))
  expect_identical(x[[1L]], cbind(a = c(1, 2), b = c(3, 4)))
  expect_identical(x[[2L]], cbind(a = 6, b = 5))
  expect_identical(colnames(bags(list(diag(2)))[[1L]]), c("f1", "f2"))
})

test_that("levels that differ between bags are reconciled by name", {
  x <- bags(list(data.frame(ring = c("chair", "boat")), data.frame(ring = c("twist", "chair"))))
  rings <- unnest_bags(data.frame(bag = x))$ring
  expect_identical(as.character(rings), c("chair", "boat", "twist", "chair"))
})

test_that("a bad bag is an error that names it", {
  good <- cbind(a = 1, b = 2)
  fails <- function(bag, message) {
    expect_error(bags(list(m1 = good, m2 = bag)), message, class = "multinst_error_data")
  }
  fails(good[0L, ], "'m2' is empty")
  fails(cbind(a = 1, b = -Inf), "'m2' has an infinite value in the feature 'b'")
  fails(cbind(a = 1), "'m2' lacks 'b'")
  fails(cbind(good, c = 3), "'m2' has 'c'")
  fails(cbind(a = 1, a = 2), "two columns named 'a'")
  fails("text", "'m2' must be a numeric matrix")
  fails(structure(good, annotations = data.frame(name = 1:2)), "annotations of bag 'm2'")
  expect_error(bags(list(diag(2), diag(3))), "'2' has 'f3'")
  x <- bags(list(good))
  expect_error(x[[1L]] <- good[0L, ], "is empty")
  expect_error(x[1L] <- list("text"), "numeric matrix")
})

test_that("base R's verbs keep each bag with its levels and annotations", {
  data <- awkward_bags()
  expect_identical(rbind(data[5:6, ], data[1:4, ])$bag, data$bag[c(5:6, 1:4)])
  expect_identical(c(data$bag[1:2], data$bag[3:6]), data$bag)
  expect_identical(rep(data$bag[1L], 2L), data$bag[c(1L, 1L)])
  joined <- merge(data, data.frame(id = c("7", "zz"), age = 1:2), all.y = TRUE)
  expect_identical(joined$bag[[1L]], data$bag[[2L]])
  expect_identical(format(joined$bag), c("<2 x 2>", "<NA>"))
})

test_that("dplyr and data.table keep each bag with its levels and annotations", {
  skip_without_package("dplyr")
  data <- awkward_bags()
  expect_identical(dplyr::bind_rows(data[5:6, ], data[1:4, ])$bag, data$bag[c(5:6, 1:4)])
  expect_identical(dplyr::slice(dplyr::as_tibble(data), 3:2)$bag, data$bag[3:2])
  table <- data.table::as.data.table(data)
  expect_identical(eval(quote(table[3:2]), list(table = table), globalenv())$bag, data$bag[3:2])
})

test_that("bags print as their shapes", {
  expect_output(print(musk1[1:2, ]), "1  1 <4 x 166>     1")
  expect_output(print(musk1$bag), "92 bags with 476 instances")
  expect_output(str(musk1), "bags \\[1:92\\] <4 x 166>")
  expect_equal(summary(musk1$bag)[["Max."]], 40)
})
