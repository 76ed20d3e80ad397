bag_means <- function(bags) t(vapply(bags, colMeans, bags[[1L]][1L, ]))

nearest_class <- mi_learner(
  fit = function(bags, label, weights, width) {
    list(
      centres = rowsum(bag_means(bags) * weights, label) / c(rowsum(weights, label)), width = width
    )
  },
  predict = function(model, bags) {
    squares <- apply(model$centres, 1L, function(centre) colSums((t(bag_means(bags)) - centre)^2))
    exp(-matrix(squares, length(bags)) / model$width)
  },
  width = 10, can = c("two_classes", "many_classes")
)

test_that("two functions make a learner that keeps the contract", {
  expect_length(check_contract(nearest_class), 14L)
  data <- withr::with_seed(1L, shifted_bags(200L, shift = 1))
  test <- withr::with_seed(2L, shifted_bags(600L, shift = 1))
  expect_equal(calibration_slope(seeded_fit(nearest_class, data), test), 1, tolerance = 0.3)
  own <- seeded_fit(set_params(nearest_class, list(calibrate = FALSE)), data)
  expect_gt(calibration_slope(own, test), 5)
})

test_that("it is tuned, benchmarked and resumed like any other", {
  tuned <- mi_tuned(nearest_class, list(width = c(1e6, 5)), metric = "log_loss", calibrate = FALSE)
  expect_identical(tuning_results(seeded_fit(tuned, easy_bags()))$chosen, c(FALSE, TRUE))
  folder <- withr::local_tempdir()
  run <- function(learner) {
    benchmark_learners(easy_bags(), list(own = learner), resample_control("cv", 3L), folder, 1L)
  }
  expect_output(print(run(nearest_class)), "own")
  expect_message(run(nearest_class), "Reusing 3 of 3")
  expect_no_message(run(set_params(nearest_class, list(width = 3))))
})

test_that("it gets groups, and may explain itself and leave many classes to the package", {
  seen <- NULL
  learner <- mi_learner(
    function(bags, label, group) {
      seen <<- c(seen, list(group))
      colMeans(bag_means(bags[as.integer(label) == 2L]))
    },
    function(model, bags) stats::plogis(bag_means(bags) %*% model - 12),
    explain = function(model, bags) lapply(bags, function(x) c(x %*% model)),
    can = "two_classes", calibrate = FALSE
  )
  fit <- fit_bags(label ~ bag, easy_bags(), learner, group = rep(1:10, 3L))
  expect_identical(seen, list(rep(1:10, 3L)))
  expect_identical(unique(key_instances(fit, easy_bags())$method), "own")
  three <- easy_problem("many_classes")
  expect_true(is_accurate(fit_bags(label ~ bag, three$train, learner), three$test))
  expect_error(fit_bags(label ~ bag, easy_bags(), learner, weights = 1:30), "cannot use `weights`")
})

test_that("mistakes in the two functions are named", {
  expect_error(mi_learner(function(bags, label) 1, identity, widht = 3), "no argument 'widht'")
  short <- mi_learner(function(bags, label) 1, function(model, bags) 0.5)
  expect_error(fit_bags(label ~ bag, easy_bags(), short), "a complete result for each of 30 bags")
})

test_that("check_contract() names what a learner gets wrong", {
  relative <- mi_learner(function(bags, label) 1, function(model, bags) {
    first <- vapply(bags, function(x) x[1L, "b"], 0)
    stats::plogis(first - mean(first))
  }, can = "two_classes", calibrate = FALSE)
  error <- expect_error(check_contract(relative), class = "multinst_error_contract")
  for (check in c("companions", "order", "learns")) expect_match(error$message, paste("\\*", check))
  expect_no_match(error$message, "saved")
})

test_that("a package adds a learner through the exported generics alone", {
  library <- withr::local_tempdir()
  source <- normalizePath(test_path("fixtures", "mibox"))
  callr::rcmd("INSTALL", c("-l", library, source), fail_on_status = TRUE)
  file <- withr::local_tempfile(fileext = ".rds")
  found <- callr::r(libpath = c(library, .libPaths()), args = list(file), function(file) {
    library(multinst)
    set.seed(1L)
    data <- simulate_bags(60L)
    mi_box <- getExportedValue("mibox", "mi_box")
    tuned <- mi_tuned(mi_box(), list(power = c(1, 8)))
    fit <- fit_bags(label ~ bag, data, tuned)
    saveRDS(list(fit, data), file)
    runs <- benchmark_learners(data, list(box = tuned), resample_control("cv", 3L))
    list(
      checks = check_contract(mi_box()), accuracy = runs$results$mean[1L],
      shown = utils::capture.output(summary(fit)), prob = predict(fit, data, "prob")
    )
  })
  expect_length(found$checks, 14L)
  expect_gt(found$accuracy, 0.8)
  expect_match(found$shown, "calibrated on held-out", all = FALSE)
  expect_match(found$shown, "Centres of 2 classes", all = FALSE)
  # This process has never loaded the learner's package.
  reopened <- callr::r(libpath = c(library, .libPaths()), args = list(file), function(file) {
    loadNamespace("multinst")
    saved <- readRDS(file)
    stats::predict(saved[[1L]], saved[[2L]], "prob")
  })
  expect_identical(reopened, found$prob)
})

test_that("a model may be a data frame, and a hold-out that leaks fails the contract", {
  methods <- list(
    learner_fit = function(learner, x) data.frame(label = x$label, mean = bag_means(task_bags(x))),
    learner_predict = function(learner, model, x) {
      nearest <- apply(bag_means(task_bags(x)), 1L, function(bag) {
        which.min(colSums((t(model[-1L]) - bag)^2))
      })
      new_prediction(diag(nlevels(model$label))[model$label[nearest], , drop = FALSE])
    }
  )
  for (generic in names(methods)) .S3method(generic, "nearest_bag", methods[[generic]])
  .S3method("learner_hold_out", "leaking", function(learner, x) {
    model <- learner_fit(learner, x)
    list(model = model, held_out = learner_predict(learner, model, x))
  })
  honest <- new_learner("nearest_bag", list(calibrate = TRUE))
  expect_length(check_contract(honest, "rebuilt"), 13L)
  leaking <- new_learner("leaking", list(calibrate = TRUE), class = c("nearest_bag", "bag_learner"))
  expect_error(check_contract(leaking, "rebuilt"), "fails 1 check.*held_out")
})
