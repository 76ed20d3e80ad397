test_that("only positive bags have key instances, which differ only in the relevant features", {
  withr::local_seed(1)
  data <- simulate_bags(400, instances = c(4, 9), features = 6, relevant = 2)
  table <- unnest_bags(data)
  expect_identical(range(bag_sizes(data$bag)), c(4L, 9L))
  expect_identical(unique(table$id[table$key]), data$id[data$label == "1"])
  expect_identical(attr(data, "relevant"), c("f3", "f6"))
  means <- function(rows) unname(round(colMeans(table[rows, paste0("f", 1:6)])))
  expect_equal(means(table$key), c(0, 0, 3, 0, 0, 3))
  expect_equal(means(!table$key), rep(0, 6L))
})

test_that("each class has its own centre, and numeric labels follow the key instances", {
  withr::local_seed(1)
  keys <- subset(unnest_bags(simulate_bags(200, features = 4, classes = 10)), key)
  centres <- sign(rowsum(keys[paste0("f", 1:4)], keys$label))
  expect_identical(nrow(unique(centres)), 10L)
  keys <- subset(unnest_bags(simulate_bags(200, features = 1, classes = 0)), key)
  expect_gt(cor(keys$f1, keys$label), 0.75)
})

test_that("impossible simulations are refused", {
  expect_error(simulate_bags(classes = 5, relevant = 2), "`classes`")
  expect_error(simulate_bags(features = 2, relevant = 3), "`relevant`")
  expect_error(simulate_bags(instances = 0), "`instances`")
  expect_error(simulate_bags(1e6L, 1000L, 1000L), class = "multinst_error_memory")
})

test_that("the relevant features times all features may pass the largest integer", {
  data <- expect_silent(simulate_bags(4L, instances = 1L, features = 50000L, relevant = 50000L))
  expect_false(anyNA(unlist(data$bag)))
})
