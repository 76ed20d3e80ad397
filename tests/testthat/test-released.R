test_that("fits of every kind that 0.2.0 saved predict as they did, and can be inspected", {
  saved <- readRDS(test_path("fixtures", "fits-1-all.rds"))
  for (case in saved$cases) {
    new <- saved$new[[case$form]]
    for (type in names(case$predictions)) {
      expect_equal(
        suppressMessages(predict(case$fit, new, type)), case$predictions[[type]],
        tolerance = 1e-8, info = format(case$fit$learner)
      )
    }
    expect_output(print(case$fit), "12 bags")
    expect_output(print(summary(case$fit)), "12 bags")
    expect_identical(unique(suppressMessages(key_instances(case$fit, new))$id), unique(new$id))
  }
})

test_that("a folder that 0.2.0 saved for every bag learner opens, and nothing is run again", {
  folder <- withr::local_tempdir()
  file.copy(list.files(test_path("fixtures", "benchmark-1-all"), full.names = TRUE), folder)
  expect_message(runs <- defaults_benchmark(folder), "Reusing 40 of 40 folds")
  saved <- read.csv(test_path("fixtures", "benchmark-1-all.csv"))
  expect_equal(as.data.frame(runs)[names(saved)[-1L]], saved[-1L])
  expect_output(print(runs), "citation_knn")
})

test_that("a cell saved under an old default never stands in for the new one", {
  folder <- withr::local_tempdir()
  saved <- list.files(test_path("fixtures", "benchmark-1-all"), full.names = TRUE)
  file.copy(saved, folder)
  learners <- c(
    default_learners("^mi_"), list(
      mi_selected(mi_simple()), mi_tuned(mi_simple(), list(rounds = 1:2))
    )
  )
  names(learners) <- seq_along(learners)
  expect_no_message(defaults_benchmark(folder, learners), class = "multinst_message_resume")
  expect_length(list.files(folder), length(saved) + length(learners))
})

test_that("a learner that 0.2.0 saved keeps its old settings when it is tuned", {
  saved <- readRDS(test_path("fixtures", "fits-1-all.rds"))
  for (learner in lapply(saved$cases, function(case) case$fit$learner)) {
    rebuilt <- rebuild_learner(check_learner(learner), check_learner(learner)$params)
    expect_identical(cell_key("data", rebuilt, TRUE), cell_key("data", learner, TRUE))
  }
})
