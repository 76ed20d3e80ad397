witness_bags <- function(count = 30L, seed = 1L) {
  with_seed(seed, {
    class <- rep_len(0:1, count)
    bag <- lapply(class, function(positive) {
      x <- matrix(stats::rnorm(3L * sample(2:6, 1L)), ncol = 3L)
      colnames(x) <- c("a", "b", "c")
      x[1L, "a"] <- x[1L, "a"] + 4 * positive
      x
    })
    data.frame(id = seq_len(count), bag = bags(bag), label = factor(class))
  })
}

bag_scores <- function(fit, data) predict(fit, data, "score")$.score

test_that("the set-kernel SVM equals a linear SVM on a root of the plain R set kernel", {
  data <- witness_bags(80L)
  x <- do.call(rbind, data$bag)
  sizes <- vapply(data$bag, nrow, 1L)
  owner <- rep(seq_along(sizes), sizes)
  for (kernel in c("linear", "polynomial", "rbf")) for (normalise in c(TRUE, FALSE)) {
    gram <- rowsum(t(rowsum(plain_kernel(x, x, kernel, 0.2), owner)), owner)
    if (normalise) gram <- gram / outer(sizes, sizes)
    root <- with(eigen(gram, TRUE), t(t(vectors) * sqrt(pmax(values, 0))))
    base <- base_svm("linear", 0.1 * mean(sizes), "none", FALSE, tolerance = 1e-8)
    expected <- base_margin(fit_base(base, root, new_targets(data$label)), root)
    fit <- seeded_fit(mi_smo(kernel, 0.1, normalise, "none", FALSE, 0.2, tolerance = 1e-8), data)
    expect_equal(bag_scores(fit, data), expected, tolerance = 1e-5)
    keys <- key_instances(fit, data)
    expect_equal(c(rowsum(keys$contribution, owner)) + keys$intercept[1L], bag_scores(fit, data))
  }
})

test_that("a grid of set-kernel costs gives the predictions of separate fits", {
  task <- new_task(label ~ bag, witness_bags())
  learners <- lapply(c(10, 0.1), function(cost) mi_smo(cost = cost, tolerance = 1e-8))
  apart <- lapply(learners, function(learner) predict_learner(train_learner(learner, task), task))
  expect_equal(try_learners(learners, task, task), apart, tolerance = 1e-5)
})

test_that("mi-SVM and MI-SVM equal their alternations in plain R", {
  data <- witness_bags()
  x <- do.call(rbind, data$bag)
  owner <- rep(seq_len(nrow(data)), vapply(data$bag, nrow, 1L))
  in_positive <- data$label[owner] == "1"
  base <- base_svm("rbf", 3, "none", FALSE, 0.2, tolerance = 1e-8)
  margins <- function(rows, label) base_margin(fit_base(base, rows, new_targets(factor(label))), x)
  is_best <- function(scores) scores == stats::ave(scores, owner, FUN = max)
  by_witness <- function(witnesses) {
    margins(rbind(x[!in_positive, ], witnesses), rep(0:1, c(sum(!in_positive), 15L)))
  }
  expected <- list(
    instance = margins(x, in_positive),
    bag = by_witness(t(vapply(data$bag[data$label == "1"], colMeans, numeric(3L))))
  )
  for (round in 1:15) {
    chosen <- expected$instance > 0 | is_best(expected$instance)
    expected$instance <- margins(x, in_positive & chosen)
    expected$bag <- by_witness(x[in_positive & is_best(expected$bag), ])
  }
  for (formulation in names(expected)) {
    fit <- seeded_fit(mi_svm("rbf", 3, formulation, "none", gamma = 0.2, tolerance = 1e-8), data)
    scores <- expected[[formulation]]
    expect_gt(fit$trained$model$rounds, 1L)
    expect_equal(key_instances(fit, data)$contribution, scores, tolerance = 1e-5)
    expect_equal(bag_scores(fit, data), scores[is_best(scores)], tolerance = 1e-5)
  }
})

test_that("mi-SVM and MI-SVM find the instance that makes a bag positive", {
  data <- witness_bags(60L)
  for (formulation in c("instance", "bag")) {
    fit <- seeded_fit(mi_svm(formulation = formulation), data)
    keys <- key_instances(fit, data[data$label == "1", ])
    expect_gt(mean(keys$instance[keys$rank == 1L] == 1L), 0.9)
    expect_equal(drop(cbind(1, data$bag[[2L]]) %*% coef(fit)), keys$contribution[keys$id == 2L])
  }
})

test_that("a round in which every witness changes still ends at an optimum", {
  for (seed in 1:10) {
    data <- easy_bags(seed = seed)
    fit <- seeded_fit(mi_svm("rbf", formulation = "bag", calibrate = FALSE), data)
    # Some negative instance is a support vector, so it cannot lie beyond its margin.
    expect_gt(max(bag_scores(fit, data)[data$label == "0"]), -1.001)
  }
})

test_that("running out of rounds is a warning", {
  expect_warning(
    fit_bags(label ~ bag, witness_bags(), mi_svm(rounds = 1L)), "`rounds`",
    class = "multinst_warning_convergence"
  )
})

test_that("the bag SVMs agree with WEKA's MISMO and MISVM", {
  skip_without_weka()
  # WEKA's set kernels skip the third feature.
  data <- map_bags(musk1, function(x) cbind(x[, 1:2], dummy = 0, x[, 3:40]))
  split <- list(train = seq(1L, 92L, 2L), test = seq(2L, 92L, 2L))
  learners <- list(
    mi_smo("linear", 1, FALSE, "range", FALSE),
    mi_smo("rbf", 1, FALSE, "range", FALSE, gamma = 0.5),
    mi_svm(scale = "range", calibrate = FALSE)
  )
  theirs <- weka_run(warmup = 0, data = data, splits = list(split), c(
    "@mi.MISMO -K \"@mi.supportVector.MIPolyKernel -E 1\"",
    "@mi.MISMO -K \"@mi.supportVector.MIRBFKernel -G 0.5\"", "@mi.MISVM -N 0"
  ))
  for (i in seq_along(learners)) {
    ours <- probabilities(seeded_fit(learners[[i]], data[split$train, ]), data[split$test, ])
    expect_identical(ours, unname(theirs[[i]]$prob[[1L]]))
  }
})
