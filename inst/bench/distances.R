# Bag distances and what is built on them. --parts chooses among:
#   citation  Citation-kNN against WEKA's
#   dist      bag_dist() against R: matrix products on its BLAS, a bag at a time
#   relieff   relieff_mi() against the bag_dist() that it needs, and WEKA on single instances
#   clusters  MInD, BARTMIP and CCE against the same steps in R, with kmeans() and pam()
source(system.file("bench", "harness.R", package = "multinst", mustWork = TRUE))

settings <- bench_options(parts = c("citation", "dist", "relieff", "clusters"))

for_sets <- function(f) {
  do.call(rbind, lapply(settings$sets, function(set) cbind(set = set, f(benchmark_data(set)))))
}

time_pair <- function(learner, ours, peer) {
  times <- lapply(list(ours, peer), time_call)
  ratios <- times[[2L]] / times[[1L]]
  data.frame(
    learner = learner, ours = times[[1L]][["elapsed"]], peer = times[[2L]][["elapsed"]],
    ratio = ratios[["elapsed"]], cpu_ratio = ratios[["cpu"]]
  )
}

# WEKA is an oracle only without features that are always 0, and for bags inside the training range.
# So constant features are dropped, and every split trains on one more bag that holds the extremes.
citation_part <- function() {
  print_ratios(for_sets(function(data) {
    splits <- lapply(bench_splits(data, settings$folds), function(split) {
      list(train = c(split$train, nrow(data) + 1L), test = split$test)
    })
    extremes <- apply(do.call(rbind, data$bag), 2L, range)
    varies <- extremes[2L, ] > extremes[1L, ]
    all <- lapply(c(unclass(data$bag), list(extremes)), function(x) x[, varies, drop = FALSE])
    data <- data.frame(bag = bags(all), label = data$label[c(seq_len(nrow(data)), 1L)])
    weka <- weka_run("@mi.CitationKNN -R 1 -C 1 -H 1", data, splits, settings$cap)[[1L]]
    ours <- run_ours(mi_citation_knn(1, 1, scale = "weka"), data, splits)
    cbind(learner = "citation", compare_runs(ours, weka, data$label, splits))
  }))
}

# Entry [a, z] is the sum, over the instances of bag a, of the distance to the nearest in bag z.
nearest_sums_in_r <- function(x, y = x) {
  instances <- do.call(rbind, x)
  owners <- rep(seq_along(x), vapply(x, nrow, 1L))
  left <- cbind(instances, 1)
  norms <- rowSums(instances^2)
  vapply(y, function(bag) {
    closeness <- tcrossprod(left, cbind(2 * bag, -rowSums(bag^2)))
    best <- closeness[cbind(seq_along(owners), max.col(closeness, "first"))]
    c(rowsum(sqrt(pmax(norms - best, 0)), owners))
  }, numeric(length(x)))
}

average_in_r <- function(x, y = NULL) {
  there <- nearest_sums_in_r(x, y %||% x)
  back <- if (is.null(y)) there else nearest_sums_in_r(y, x)
  (there + t(back)) / outer(vapply(x, nrow, 1L), vapply(y %||% x, nrow, 1L), "+")
}

dist_part <- function() {
  cat("BLAS:", extSoftVersion()[["BLAS"]], "\n")
  print_ratios(for_sets(function(data) {
    ours <- peer <- NULL
    row <- time_pair(
      "average", function() ours <<- bag_dist(data, method = "average"),
      function() peer <<- stats::as.dist(average_in_r(unclass(data$bag)))
    )
    cbind(row, relative_gap = max(abs(ours - peer)) / max(ours))
  }))
}

relieff_part <- function() {
  cat("The peer is the bag_dist() that the ranking needs; the aim is a ratio of 0.5 or more.\n")
  print_ratios(for_sets(function(data) {
    do.call(rbind, lapply(c("adapted", "average", "minimal", "maximal"), function(distance) {
      time_pair(
        distance, function() relieff_mi(label ~ bag, data, distance),
        function() bag_dist(data, NULL, distance, "relief", data$label)
      )
    }))
  }))
  cat("\nAgainst WEKA's ReliefFAttributeEval, on up to 2,000 instances as bags of their own:\n")
  print_ratios(for_sets(function(data) {
    x <- do.call(rbind, data$bag)
    rows <- round(seq(1L, nrow(x), length.out = min(2000L, nrow(x))))
    label <- rep(data$label, vapply(data$bag, nrow, 1L))[rows]
    singles <- data.frame(bag = bags(lapply(rows, function(i) x[i, , drop = FALSE])), label = label)
    weka <- weka_relieff(weka_table(x[rows, ], label), warmup = 1)
    ours <- time_call(function() relieff_mi(label ~ bag, singles))
    data.frame(
      learner = "relieff", ours = ours[["elapsed"]], peer = weka$elapsed,
      ratio = weka$elapsed / ours[["elapsed"]], cpu_ratio = weka$cpu / ours[["cpu"]],
      max_gap = max(abs(relieff_mi(label ~ bag, singles)$weights - weka$weights))
    )
  }))
}

# A peer that scales the bags, builds tables(train, test) and lets e1071's SVMs vote on them.
svm_over <- function(tables) {
  function(train, test) {
    spread <- apply(do.call(rbind, train$bag), 2L, stats::sd)
    scaled <- lapply(list(train$bag, test$bag), lapply, function(bag) {
      t(t(bag[, spread > 0, drop = FALSE]) / spread[spread > 0])
    })
    Reduce(`+`, lapply(tables(scaled[[1L]], scaled[[2L]]), function(pair) {
      model <- e1071::svm(pair[[1L]], train$label, scale = apply(pair[[1L]], 2L, stats::sd) > 0)
      outer(as.character(predict(model, pair[[2L]])), levels(train$label), "==") + 0
    }))
  }
}

mind_tables <- function(train, test) {
  list(lapply(list(train, test), function(x) nearest_sums_in_r(x, train) / vapply(x, nrow, 1L)))
}

bartmip_tables <- function(train, test) {
  distances <- average_in_r(train)
  count <- ceiling(0.4 * length(train))
  medoids <- cluster::pam(stats::as.dist(distances), count, variant = "faster")$id.med
  list(list(distances[, medoids], average_in_r(test, train[medoids])))
}

cce_tables <- function(train, test) {
  instances <- do.call(rbind, train)
  distinct <- unique(instances)
  lapply(pmin(c(20, 40, 60, 80, 100), nrow(distinct) - 1L), function(count) {
    starts <- distinct[sample.int(nrow(distinct), count), ]
    centres <- suppressWarnings(stats::kmeans(instances, starts))$centers
    right <- cbind(2 * centres, -rowSums(centres^2))
    present <- function(bag) tabulate(max.col(tcrossprod(cbind(bag, 1), right), "first"), count) > 0
    lapply(list(train, test), function(x) t(vapply(x, present, logical(count))) + 0)
  })
}

# The random starts and the SVMs' settings differ, so only times and accuracies compare.
clusters_part <- function() {
  svm <- base_svm("rbf", calibrate = FALSE)
  cases <- list(
    mind = list(learner = mi_dissimilarity(svm), peer = svm_over(mind_tables)),
    bartmip = list(learner = mi_bartmip(svm), peer = svm_over(bartmip_tables)),
    cce = list(learner = mi_cce(svm), peer = svm_over(cce_tables))
  )
  table <- side_by_side(cases, settings)
  print_ratios(table[setdiff(names(table), c("agreement", "max_gap"))])
}

for (part in settings$parts) {
  cat("\n==", part, "\n")
  match.fun(paste0(part, "_part"))()
}
