test_that("the paper's folds and settings give its published cells on musk1", {
  study <- reproduce_foulds(3L, list(musk1 = musk1))
  cells <- study$tables$table3_accuracy
  run <- cells$data_set == "musk1"
  expect_lt(max(abs(cells$mean[run] - cells$published[run])), 1)
  expect_identical(cells$mark[run], cells$published_mark[run])
  expect_true(all(is.na(cells$mean[!run])))
  expect_named(study$tables, c("table3_accuracy", "table3_time"))
  expect_output(print(study), "bikes +ours +not run")
})

test_that("a user's own GRAZ02 set runs, and a time limit shows as fewer repetitions", {
  folder <- withr::local_tempdir()
  run <- function(time_limit) {
    reproduce_foulds(5L, list(bikes = two_sets()$two), 2L, folder, time_limit)
  }
  limited <- run(1e-9)
  expect_identical(limited$tables$table5$repeats, rep(2:1, c(3L, 4L)))
  expect_match(format(report_table(limited, table = "table5")), "\u20211", all = FALSE)
  whole <- run(Inf)
  expect_identical(whole$tables$table5$repeats, rep(2L, 7L))
  first <- function(study) study$runs$resample$cpu[study$runs$resample$repetition == 1L]
  expect_identical(first(whole), first(limited))
})

test_that("Table 4 has the best of each kind", {
  study <- stored_study("foulds")
  means <- summarise_cells(study$runs, "accuracy")
  cells <- study$tables$table4[study$tables$table4$data_set == "fox", ]
  best <- tapply(means$mean, list(means$data_set, sub("_.*", "", means$learner)), max)
  expect_equal(cells$mean, unname(100 * best["fox", as.character(cells$learner)]))
})

test_that("the stored results are those that this version computes", {
  stored <- select_cells(stored_study("foulds")$runs$resample, "musk1", NULL)
  learners <- published_learners("foulds")[c("miles_svm1norm", "miles_c45", "miles_smo_rbf")]
  fresh <- benchmark_learners(list(musk1 = musk1), learners, resample_control("weka"), seed = 1L)
  stored <- stored[stored$repetition == 1L & stored$learner %in% names(learners), ]
  expect_equal(fresh$resample$accuracy, stored$accuracy)
})

test_that("the Zafra study selects with each distance and runs the three analyses", {
  study <- reproduce_zafra(
    list(fox = two_sets()$two), c("citation_knn", "simplemi_part"), features = 1L, curve = 2L,
    positive = "yes", default_repeats = 1L
  )
  cells <- study$tables$fox
  expect_identical(levels(cells$selection), c(zafra_distances, "full"))
  expect_identical(cells$published[cells$selection == "full"], c(0.5, 0.635))
  with_all <- split(study$curve$mean, addNA(study$curve$features))
  expect_identical(with_all[["2"]], with_all[[3L]])
  expect_identical(dim(study$friedman$ranks), c(2L, 4L))
  expect_identical(sum(study$signed_rank$counts), 2L)
  expect_identical(levels(study$variants$selection), c("corrected", "nested"))
  expect_identical(study$default$full, cells$mean[cells$selection == "full"])
})

test_that("the stored Zafra study is what this version gives", {
  skip_without_data()
  fresh <- reproduce_zafra("tiger", "simplemi_part", default_repeats = 1L)$runs$resample
  stored <- stored_study("zafra")$runs$resample
  stored <- stored[stored$data_set == "tiger" & stored$repetition == 1L, ]
  expect_equal(fresh$accuracy, stored$accuracy[stored$learner %in% fresh$learner])
})

test_that("every stored cell of the Zafra study has a published one beside it", {
  cells <- do.call(rbind, stored_study("zafra")$tables)
  expect_identical(nrow(cells), 17L * 3L * 5L)
  expect_false(anyNA(cells[c("mean", "published")]))
})

test_that("unknown tables, data sets and learners are errors", {
  expect_error(reproduce_foulds(6), "1 to 5", class = "multinst_error_argument")
  expect_error(reproduce_foulds(1, list(mine = musk1)), "'bikes'")
  expect_error(reproduce_foulds(1, list(musk1)), "needs a name")
  expect_error(reproduce_zafra(learners = "knn"), "'citation_knn'")
})
