test_that("the top instance of a positive bag is a true key instance", {
  withr::local_seed(1L)
  data <- simulate_bags(200L)
  new <- data[101:200, ]
  new <- new[new$label == "1", ]
  for (learner in list(mi_miles(), mi_wrapper(), mi_simple(summary = "minmax"))) {
    keys <- key_instances(fit_bags(label ~ bag, data[1:100, ], learner), new)
    expect_gte(mean(keys$key[keys$rank == 1L]), 0.9)
  }
})

test_that("leave-one-out is the fall in the score without the instance", {
  data <- easy_bags()
  fit <- fit_bags(label ~ bag, data, mi_miles(base_adaboost(nearest_mean(), 3)))
  bag <- rbind(data$bag[[1L]], data$bag[[2L]][1L, ])
  score <- function(x) predict(fit, bags(list(x)), "score")$.score
  keys <- key_instances(fit, bags(list(data$bag[[4L]][1L, , drop = FALSE], bag)))
  without <- vapply(seq_len(nrow(bag)), function(i) score(bag[-i, ]), 0)
  expect_identical(unique(keys$method), "leave-one-out")
  expect_equal(
    keys$contribution, c(score(data$bag[[4L]][1L, , drop = FALSE]), score(bag) - without)
  )
})

test_that("equal instances share a prototype's term, and one that is nearest to none is void", {
  data <- easy_bags()
  fit <- fit_bags(label ~ bag, data, mi_miles(base_stump()))
  prototype <- miles_prototypes(fit)
  match <- data$bag[[match(prototype$id, data$id)]][prototype$instance, ]
  new <- bags(list(rbind(match, 50, match)))
  keys <- key_instances(fit, new)
  half <- (predict(fit, new, "score")$.score - keys$intercept[1L]) / 2
  expect_equal(keys$contribution, c(half, 0, half))
  said <- if (prototype$label == "1") "positive" else "negative"
  expect_identical(as.character(keys$instance_label), c(said, "void", said))
  expect_identical(prototype$effect > 0, prototype$label == "1")
})

test_that("the identity holds with covariates, and a table's other columns are carried through", {
  data <- transform(easy_bags(), dose = as.integer(label) + rep_len(c(0, 0, 2), 30L))
  data$bag[1:6] <- data$bag[6:1]
  fit <- fit_bags(label ~ bag + dose, data, mi_miles())
  keys <- key_instances(fit, data[1L, ])
  expect_equal(
    sum(keys$contribution) + keys$intercept[1L], predict(fit, data[1L, ], "score")$.score
  )

  long <- transform(unnest_bags(easy_bags()), pose = paste0("p", seq_along(id)))
  keys <- key_instances(fit_bags(mi(label, id) ~ a + b, long, mi_wrapper()), long)
  expect_identical(keys$pose, long$pose)
  expect_identical(nrow(ggplot2::layer_data(plot(keys, bags = 4), 3L)), 4L)
})

test_that("a class of weight 0 does not shift the other classes' contributions", {
  data <- easy_bags(40L, 4L)
  learner <- mi_wrapper(base_naive_bayes())
  rest <- data[data$label != "0", ]
  expect_identical(
    key_instances(fit_bags(label ~ bag, data, learner, (data$label != "0") + 0), rest),
    key_instances(fit_bags(label ~ bag, rest, learner), rest)
  )
})

test_that("each class against the rest lists its own prototypes", {
  data <- easy_bags(30L, 3L)
  prototypes <- miles_prototypes(fit_bags(label ~ bag, data, mi_miles()))
  alone <- miles_prototypes(fit_bags(label == "2" ~ bag, data, mi_miles()))
  columns <- c("id", "instance", "effect")
  expect_identical(as.list(prototypes[prototypes$class == "2", columns]), as.list(alone[columns]))
})

test_that("a MILES model that uses no prototype gives every instance 0", {
  data <- easy_bags()
  keys <- key_instances(fit_bags(label ~ bag, data, mi_miles(base_svm_l1(1e6))), data)
  expect_true(all(keys$contribution == 0, keys$instance_label == "void"))
})
