# The instances' probabilities under a concept's scales and offsets.
plain_chances <- function(x, concept) {
  concept <- matrix(concept, ncol = 2L)
  exp(-colSums((t(x) * concept[, 1L] - concept[, 2L])^2) - 2^-26)
}

# Uniform instances, and in each positive bag one that has a = 0.3 and c = 0.6.
planted_bags <- function(count, seed) {
  withr::with_seed(seed, {
    label <- rep_len(0:1, count)
    bag <- lapply(label, function(positive) {
      x <- matrix(stats::runif(45L), 15L, dimnames = list(NULL, c("a", "b", "c")))
      if (positive) x[7L, c("a", "c")] <- stats::rnorm(2L, c(0.3, 0.6), 0.005)
      x
    })
    data.frame(id = seq_len(count), bag = bags(bag), label = label)
  })
}

test_that("the objective equals plain R, and its gradient finite differences, on every path", {
  data <- repetitive_bags()
  sample <- new_targets(data$label, rep_len(c(0.5, 2, 1), nrow(data)))
  stack <- as_block(stack_bags(data$bag))
  concept <- c(0.5, -0.3, 0.8, 0.4, 0.1, -0.3)
  q <- plain_chances(bag_instances(data), concept)
  for (path in state$simd_paths) {
    withr::local_options(multinst.simd = path)
    for (pool in c("noisy_or", "mean")) {
      loss <- function(x) cpp_concept_loss(x, stack, sample, pool, 0.7, runtime())
      plain <- plain_bag_loss(q, bag_owners(data), data$label == "1", sample$weights, pool)
      expect_equal(loss(concept)$value, plain + 0.7 * sum(concept[1:3]^2))
      # At the second point every probability underflows.
      for (at in list(concept, concept + c(0, 0, 0, 40, 0, 0))) {
        differences <- central_differences(function(x) loss(x)$value, at)
        expect_equal(loss(at)$gradient, differences, tolerance = 1e-6)
      }
    }
  }
})

test_that("the gradient of many instances is right, and the same on two threads", {
  data <- withr::with_seed(1L, simulate_bags(30L, 200L, features = 100L))
  stack <- as_block(stack_bags(data$bag))
  loss <- function(x, threads = 1L) {
    withr::local_options(multinst.threads = threads)
    cpp_concept_loss(x, stack, new_targets(data$label), "noisy_or", 0, runtime())
  }
  concept <- rep(c(0.25, 0.05), each = 100L)
  direction <- withr::with_seed(1L, stats::rnorm(200L))
  along <- central_differences(function(t) loss(concept + t * direction)$value, 0, 1e-6)
  expect_equal(sum(loss(concept)$gradient * direction), along, tolerance = 1e-6)
  expect_identical(loss(concept, 2L), loss(concept))
})

test_that("predictions, key instances and the recorded loss follow from the concept", {
  data <- repetitive_bags()
  learners <- as_published(
    noisy_or = mi_dd(penalty = 0), mean = mi_mdd(penalty = 0), max = mi_emdd(penalty = 0)
  )
  for (pool in names(learners)) {
    fit <- fit_bags(label ~ bag, data, learners[[pool]])
    model <- fit$trained$model
    q <- plain_chances(scale(bag_instances(data)), model$concept)
    expect_equal(key_instances(fit, data)$contribution, unname(q))
    expect_equal(plain_bag_loss(q, bag_owners(data), data$label == "1", 1, pool), model$loss)
    p <- probabilities(fit, data)[cbind(seq_len(nrow(data)), as.integer(data$label))]
    expect_equal(-sum(log(p)), model$loss)
  }
})

test_that("mi_dd() and mi_mdd() stop at a minimum", {
  data <- repetitive_bags()
  x <- scale(bag_instances(data))
  learners <- list(noisy_or = mi_dd(penalty = 0.5), mean = mi_mdd(penalty = 0.5))
  for (pool in names(learners)) {
    objective <- function(concept) {
      plain_bag_loss(plain_chances(x, concept), bag_owners(data), data$label == "1", 1, pool) +
        0.5 * sum(concept[1:3]^2)
    }
    model <- fit_bags(label ~ bag, data, learners[[pool]])$trained$model
    polished <- stats::optim(model$concept, objective, method = "BFGS")
    expect_equal(polished$value, model$loss, tolerance = 1e-3)
  }
})

test_that("a narrow concept among the other instances is found and described", {
  test <- planted_bags(60L, 2L)
  for (learner in list(mi_dd(), mi_emdd())) {
    fit <- fit_bags(label ~ bag, planted_bags(80L, 1L), learner)
    expect_gt(mean(predict(fit, test)$.pred_class == test$label), 0.9)
    keys <- key_instances(fit, test[test$label == 1L, ])
    expect_true(all(tapply(keys$contribution, keys$id, which.max) == 7L))
    expect_output(print(summary(fit)), "a: target 0[.](29|30)")
    expect_output(print(summary(fit)), "c: target 0[.](59|60)")
  }
})

test_that("the fit ignores the seed and the order within training bags", {
  data <- repetitive_bags()
  reversed <- map_bags(data, function(x) x[rev(seq_len(nrow(x))), ])
  for (learner in list(mi_dd(penalty = 0.5), mi_mdd(penalty = 0.5), mi_emdd(penalty = 0.5))) {
    p <- lapply(list(data, data, reversed), function(train) {
      probabilities(fit_bags(label ~ bag, train, learner), data)
    })
    expect_identical(p[[2L]], p[[1L]])
    expect_equal(p[[3L]], p[[1L]], tolerance = 1e-3)
  }
})

test_that("reaching the cap is a warning, and bad settings and sizes are refused", {
  for (learner in list(mi_dd, mi_mdd, mi_emdd)) {
    expect_warning(
      fit_bags(label ~ bag, easy_bags(), learner(iterations = 1)), "iterations = 1",
      class = "multinst_warning_convergence"
    )
    expect_error(learner(starts = 0), "starts", class = "multinst_error_argument")
  }
  expect_error(fit_bags(label ~ bag, musk1, mi_dd(starts = 1e9)), class = "multinst_error_memory")
})

test_that("on a planted concept the learners are no less accurate than WEKA's", {
  skip_without_weka()
  data <- withr::with_seed(1L, simulate_bags(230L, c(2L, 4L), features = 4L, key_share = 0.7))
  split <- list(train = 1:30, test = 31:230)
  theirs <- weka_run(c("@mi.MIDD", "@mi.MDD", "@mi.MIEMDD"), data, list(split), warmup = 0)
  accuracy <- function(p) mean(max.col(p, "first") == as.integer(data$label[split$test]))
  ours <- vapply(list(mi_dd(), mi_mdd(), mi_emdd()), function(learner) {
    accuracy(probabilities(fit_bags(label ~ bag, data[split$train, ], learner), data[split$test, ]))
  }, 0)
  expect_gte(mean(ours), mean(vapply(theirs, function(run) accuracy(run$prob[[1L]]), 0)) - 0.01)
})
