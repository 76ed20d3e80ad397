test_that("a column of bags on disk behaves as one in memory", {
  data <- slide_problem(6L)
  disk <- on_disk(data)
  expect_identical(disk$bag[[2L]], data$bag[[2L]])
  expect_identical(lapply(disk$bag, identity), lapply(data$bag, identity))
  expect_identical(Map(identity, disk$bag), Map(identity, data$bag))
  expect_identical(do.call(rbind, disk$bag), do.call(rbind, data$bag))
  for (bag in disk$bag[3L]) expect_identical(bag[2:3, "f4"], data$bag[[3L]][2:3, "f4"])
  expect_identical(capture.output(print(disk), str(disk)), capture.output(print(data), str(data)))
  expect_identical(unnest_bags(disk), unnest_bags(data))
  expect_identical(rbind(disk[5:6, ], disk[1L, ])$bag[[3L]], data$bag[[1L]])
  expect_identical(unserialize(serialize(disk, NULL))$bag[[4L]], data$bag[[4L]])
})

test_that("subsetting, binding, merging and printing read no file", {
  disk <- on_disk(slide_problem(4L))
  unlink(vapply(feature_matrices(disk$bag), `[[`, "", "path"))
  twice <- rbind(disk, disk[2:1, ])
  twice$bag[1L] <- disk$bag[3L]
  expect_identical(format(bags(twice$bag)), format(disk$bag)[c(3, 2, 3, 4, 2, 1)])
  expect_output(print(merge_bags(twice, "label")), " x 11>")
  expect_error(twice$bag[[1L]], "3.npy'. It has been moved", class = "multinst_error_file")
})

test_that("bags on disk and in memory can share a column", {
  data <- slide_problem(8L)
  mixed <- rbind(on_disk(data)[1:4, ], data[5:8, ])
  expect_identical(bag_dist(mixed), bag_dist(data))
  expect_identical(unnest_bags(mixed), unnest_bags(data))
  expect_error(bags(c(mixed$bag[1L], musk1$bag[1L])), "which bag '1' lacks")
})

test_that("a file that has changed since it was listed is an error that names it", {
  disk <- on_disk(slide_problem(6L))
  path <- feature_matrices(disk$bag)[[5L]]$path
  Sys.setFileTime(path, file.mtime(path) + 5)
  expect_error(fit_bags(label ~ bag, disk), "5.npy'. It has changed", class = "multinst_error_file")
})

test_that("a model holds bags on disk to its features", {
  data <- slide_problem(8L)
  fit <- fit_bags(label ~ bag, data, mi_simple(base_ridge()))
  expect_error(predict(fit, on_disk(slide_problem(2L, width = 12L))), "has 12 features, but 11")
  expect_error(predict(fit, on_disk(slide_problem(2L, width = 10L))), "lacks the feature 'f11'")
  long <- fit_bags(mi(label, id) ~ f3 + f1, unnest_bags(data), mi_simple(base_ridge()))
  expect_equal(predict(long, on_disk(data), "prob"), predict(long, data, "prob"))
})

test_that("key instances have their positions", {
  skip_if_not_installed("zip")
  paths <- array_fixture("good", c("clam-coords.h5", "tensor.pt"))
  slides <- data.frame(id = c("a", "b"), bag = disk_bags(paths))
  fit <- fit_bags(label ~ bag, slide_problem(8L, width = 5L), mi_miles())
  keys <- key_instances(fit, merge_bags(slides, c(1, 1)))
  expect_identical(keys$x, c(fixture_positions()$x, rep(NA, 70L)))
  expect_identical(keys$bag_id, rep(c("a", "b"), each = 70L))
})
