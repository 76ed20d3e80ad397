test_that("TLC equals a plain R version", {
  withr::local_seed(1)
  data <- map_bags(easy_bags(50L), function(x) x + stats::rnorm(length(x), sd = 4))
  train <- data[1:35, ]
  sizes <- vapply(train$bag, nrow, 1L)
  tree <- fit_table(
    base_c45(), do.call(rbind, train$bag), rep(train$label, sizes), rep(mean(sizes) / sizes, sizes)
  )
  counts <- t(vapply(data$bag, function(bag) {
    visits <- unlist(lapply(seq_len(nrow(bag)), function(i) {
      path <- 1
      while (tree$columns[path[1]] >= 0) {
        above <- bag[i, tree$columns[path[1]] + 1] > tree$thresholds[path[1]]
        path <- c(tree$links[path[1]] + 1 + above, path)
      }
      path
    }))
    as.double(tabulate(visits, length(tree$columns)))
  }, numeric(length(tree$columns))))
  expect_gt(length(tree$columns), 3)
  second <- fit_table(base_adaboost(), counts[1:35, ], train$label)
  expect_equal(
    probabilities(
      fit_bags(label ~ bag, train, mi_tlc(calibrate = FALSE)), data
    ), predict_base(second, counts)$values
  )
})

test_that("TLC's regions must come from trees", {
  expect_error(mi_tlc(partition = base_part()), "base_part", class = "multinst_error_argument")
})
