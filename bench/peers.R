# Peers written in R. A peer is a function of the training and test bags that returns a matrix of
# probabilities or a factor. Most are put together from a way to turn bags into tables and a
# `learn(x, label, new_x, weights)` on rows.

peer_packages <- c("cluster", "e1071", "lpSolve", "mildsvm", "milr", "ranger", "xgboost")

instances_of <- function(data) do.call(rbind, unclass(data$bag))
sizes_of <- function(data) vapply(data$bag, nrow, 1L)
owners_of <- function(data) rep(seq_len(nrow(data)), sizes_of(data))

as_probabilities <- function(answer, classes) {
  if (is.factor(answer)) outer(as.character(answer), classes, "==") + 0 else answer
}

# `tables(train, test)` gives a list of pairs of tables, and the models of the pairs vote.
over_tables <- function(tables, learn) {
  force(tables)
  force(learn)
  function(train, test) {
    answers <- lapply(tables(train, test), function(pair) {
      as_probabilities(learn(pair[[1L]], train$label, pair[[2L]]), levels(train$label))
    })
    Reduce(`+`, answers) / length(answers)
  }
}

over_instances <- function(learn) {
  force(learn)
  function(train, test) {
    owners <- owners_of(train)
    weights <- (mean(sizes_of(train)) / sizes_of(train))[owners]
    answer <- learn(instances_of(train), train$label[owners], instances_of(test), weights)
    rowsum(as_probabilities(answer, levels(train$label)), owners_of(test)) / sizes_of(test)
  }
}

# Scalings ----

# Each returns a function that scales a matrix as `x` is to be scaled, without the constant columns.
scaler <- function(centre, spread) {
  function(x) t((t(x) - centre) / spread)[, spread > 0, drop = FALSE]
}

by_sd <- function(x) {
  centre <- colMeans(x)
  spread <- sqrt(rowSums((t(x) - centre)^2) / (nrow(x) - 1))
  scaler(centre, spread * (spread > 1e-12 * abs(centre)))
}

by_range <- function(x) {
  least <- apply(x, 2L, min)
  scaler(least, apply(x, 2L, max) - least)
}

scaled_bags <- function(train, test) {
  scale <- by_sd(instances_of(train))
  lapply(list(train, test), function(data) {
    x <- scale(instances_of(data))
    lapply(split(seq_len(nrow(x)), owners_of(data)), function(rows) x[rows, , drop = FALSE])
  })
}

# Distances, by matrix products on R's BLAS ----

# Entry [p, z] is the squared distance from point p to the nearest instance of bag z.
nearest_squares <- function(points, bags) {
  left <- cbind(points, 1)
  rows <- seq_len(nrow(points))
  closest <- vapply(bags, function(bag) {
    closeness <- tcrossprod(left, cbind(2 * bag, -rowSums(bag^2)))
    closeness[cbind(rows, max.col(closeness, "first"))]
  }, numeric(length(rows)))
  pmax(rowSums(points^2) - matrix(closest, length(rows)), 0)
}

# Entry [a, z] is the sum, over the instances of bag a, of the distance to the nearest in bag z.
nearest_sums <- function(x, y = x) {
  rowsum(sqrt(nearest_squares(do.call(rbind, x), y)), rep(seq_along(x), vapply(x, nrow, 1L)))
}

average_hausdorff <- function(x, y = NULL) {
  there <- nearest_sums(x, if (is.null(y)) x else y)
  back <- if (is.null(y)) there else nearest_sums(y, x)
  sizes <- lapply(list(x, if (is.null(y)) x else y), vapply, nrow, 1L)
  (there + t(back)) / outer(sizes[[1L]], sizes[[2L]], "+")
}

# Tables ----

mean_tables <- function(train, test) {
  list(lapply(list(train, test), function(data) do.call(rbind, lapply(data$bag, colMeans))))
}

# As mi_miles() does by default, on as many prototypes.
miles_tables <- function(train, test) {
  bags <- scaled_bags(train, test)
  instances <- do.call(rbind, bags[[1L]])
  count <- min(nrow(instances), multinst:::prototype_budget(list(sizes = sizes_of(train))))
  prototypes <- instances[sample.int(nrow(instances), count), , drop = FALSE]
  squares <- lapply(bags, function(x) t(nearest_squares(prototypes, x)))
  list(lapply(squares, function(x) exp(-x / mean(squares[[1L]]))))
}

mind_tables <- function(train, test) {
  bags <- scaled_bags(train, test)
  count <- min(nrow(train), multinst:::prototype_bag_budget(list(sizes = sizes_of(train))))
  prototypes <- bags[[1L]][sample.int(nrow(train), count)]
  list(lapply(bags, function(x) nearest_sums(x, prototypes) / vapply(x, nrow, 1L)))
}

bartmip_tables <- function(train, test) {
  bags <- scaled_bags(train, test)
  distances <- average_hausdorff(bags[[1L]])
  count <- ceiling(0.4 * nrow(train))
  medoids <- cluster::pam(stats::as.dist(distances), count, variant = "faster")$id.med
  list(list(distances[, medoids], average_hausdorff(bags[[2L]], bags[[1L]][medoids])))
}

cce_tables <- function(train, test) {
  bags <- scaled_bags(train, test)
  instances <- do.call(rbind, bags[[1L]])
  distinct <- unique(instances)
  lapply(pmin(c(20, 40, 60, 80, 100), nrow(distinct) - 1L), function(count) {
    starts <- distinct[sample.int(nrow(distinct), count), ]
    centres <- suppressWarnings(stats::kmeans(instances, starts))$centers
    right <- cbind(2 * centres, -rowSums(centres^2))
    present <- function(bag) tabulate(max.col(tcrossprod(cbind(bag, 1), right), "first"), count) > 0
    lapply(bags, function(x) t(vapply(x, present, logical(count))) + 0)
  })
}

# Learners on rows ----

# e1071 has no weights for rows. `...` goes to e1071::svm().
e1071_svm <- function(kernel, scaling = by_sd, probability = FALSE, ...) {
  options <- list(scale = FALSE, kernel = kernel, probability = probability, fitted = FALSE, ...)
  force(scaling)
  function(x, label, new_x, weights) {
    scale <- scaling(x)
    x <- scale(x)
    model <- do.call(e1071::svm, c(list(quote(x), quote(label)), options))
    stats::predict(model, scale(new_x), probability = probability)
  }
}

ranger_forest <- function(x, label, new_x, weights = NULL) {
  threads <- multinst:::thread_count()
  colnames(x) <- colnames(new_x) <- seq_len(ncol(x))
  forest <- ranger::ranger(
    x = x, y = label, case.weights = weights, num.trees = 100, mtry = floor(log2(ncol(x))) + 1,
    min.node.size = 1, probability = TRUE, oob.error = FALSE, num.threads = threads, verbose = FALSE
  )
  stats::predict(forest, new_x, num.threads = threads)$predictions[, levels(label), drop = FALSE]
}

# 100 rounds of trees of depth 1, by xgboost's "exact" or "hist" method.
xgboost_stumps <- function(method) {
  force(method)
  function(x, label, new_x, weights = NULL) {
    classes <- nlevels(label)
    params <- c(
      list(max_depth = 1L, tree_method = method, nthread = multinst:::thread_count()),
      if (classes > 2L) list(objective = "multi:softprob", num_class = classes),
      if (classes == 2L) list(objective = "binary:logistic")
    )
    rows <- xgboost::xgb.DMatrix(x, label = as.integer(label) - 1L, weight = weights)
    prob <- stats::predict(xgboost::xgb.train(params, rows, 100L, verbose = 0L), new_x)
    if (classes == 2L) cbind(1 - prob, prob) else prob
  }
}

# Peers on bags ----

# One of our own learners, such as the 1-norm SVM with lpSolve as its solver.
own_learner <- function(learner) {
  force(learner)
  function(train, test) {
    fit <- suppressWarnings(multinst::fit_bags(label ~ bag, train, learner))
    as.matrix(stats::predict(fit, test, "prob")[-1L])
  }
}

# MI-SVM, which is mi_svm(formulation = "bag").
mildsvm_misvm <- function(kernel, scaling = by_sd, sigma = 0.1) {
  control <- list(kernel = kernel, sigma = sigma, scale = FALSE)
  force(scaling)
  function(train, test) {
    scale <- scaling(instances_of(train))
    x <- lapply(list(train, test), function(data) as.data.frame(unname(scale(instances_of(data)))))
    label <- as.integer(train$label)[owners_of(train)] - 1L
    fit <- mildsvm::misvm(x[[1L]], label, owners_of(train), weights = FALSE, control = control)
    owners <- owners_of(test)
    scores <- stats::predict(fit, x[[2L]], type = "raw", new_bags = owners)$.pred
    factor(levels(train$label)[1L + (scores[!duplicated(owners)] > 0)], levels(train$label))
  }
}

# The noisy-or model without a penalty.
milr_noisy_or <- function(train, test) {
  scale <- by_sd(instances_of(train))
  label <- as.integer(train$label)[owners_of(train)] - 1L
  fit <- suppressMessages(suppressWarnings(
    milr::milr(label, scale(instances_of(train)), owners_of(train), lambda = 0)
  ))
  scores <- cbind(1, scale(instances_of(test))) %*% stats::coef(fit)
  negative <- exp(rowsum(stats::plogis(-scores, log.p = TRUE), owners_of(test)))
  cbind(negative, 1 - negative)
}
