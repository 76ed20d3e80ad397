# base_svm() against e1071, and MI-SVM against mildsvm if that is installed: the same model at the
# same tolerance, without calibration on either side.
source(system.file("bench", "harness.R", package = "multinst"))

instances <- function(data) do.call(rbind, unclass(data$bag))
sizes <- function(data) vapply(data$bag, nrow, 1L)

# Columns mapped to [0, 1] by the training rows, without the constant ones.
by_range <- function(train, test) {
  least <- apply(train, 2L, min)
  spread <- apply(train, 2L, max) - least
  lapply(list(train = train, test = test), function(x) t((t(x) - least) / spread)[, spread > 0])
}

# e1071 has no row weights, so its tables are those of SimpleMI, of MILES, and of bags that hold one
# instance each.
e1071_on <- function(tables, kernel, gamma) {
  function(train, test) {
    x <- do.call(by_range, tables(train, test))
    fit <- e1071::svm(x$train, train$label, FALSE, kernel = kernel, gamma = gamma, fitted = FALSE)
    predict(fit, x$test)
  }
}

bag_means <- function(train, test) {
  lapply(list(train, test), function(data) {
    t(vapply(data$bag, colMeans, numeric(ncol(data$bag[[1L]]))))
  })
}

# The embedding is ours on both sides.
embeddings <- function(train, test) {
  lapply(list(train, test), miles_embed, instances(train), sqrt(8e5))
}

singletons <- function(set) {
  data <- benchmark_data(set)
  x <- instances(data)
  bag <- bags(lapply(seq_len(nrow(x)), function(row) x[row, , drop = FALSE]))
  data.frame(id = seq_len(nrow(x)), bag = bag, label = rep(data$label, sizes(data)))
}

svm_cases <- function(name, wrap, tables, gamma) {
  kernels <- c(linear = "linear", rbf = "radial")
  cases <- lapply(names(kernels), function(kernel) {
    base <- base_svm(kernel, scale = "range", calibrate = FALSE, gamma = gamma)
    list(learner = wrap(base), peer = e1071_on(tables, kernels[[kernel]], gamma))
  })
  stats::setNames(cases, paste0(name, "_", names(kernels)))
}

mildsvm_case <- function(kernel, their_kernel) {
  peer <- function(train, test) {
    x <- lapply(by_range(instances(train), instances(test)), function(x) {
      stats::setNames(as.data.frame(x), paste0("x", seq_len(ncol(x))))
    })
    fit <- mildsvm::misvm(
      x$train, rep(as.integer(train$label) - 1L, sizes(train)),
      rep(seq_len(nrow(train)), sizes(train)), weights = FALSE,
      control = list(kernel = their_kernel, sigma = 0.1, scale = FALSE)
    )
    owner <- rep(seq_len(nrow(test)), sizes(test))
    scores <- predict(fit, x$test, type = "raw", new_bags = owner)$.pred[!duplicated(owner)]
    factor(levels(train$label)[1L + (scores > 0)], levels(train$label))
  }
  list(learner = mi_svm(kernel, 1, "bag", "range", calibrate = FALSE, gamma = 0.1), peer = peer)
}

settings <- bench_options(parts = c("tables", "instances", "mildsvm"))
parts <- list(
  tables = function() {
    miles <- function(base) mi_miles(base, sqrt(8e5), scale = FALSE, prototypes = Inf)
    side_by_side(settings = settings, c(
      svm_cases("simple", mi_simple, bag_means, 0.1), svm_cases("miles", miles, embeddings, 0.01)
    ))
  },
  instances = function() {
    side_by_side(svm_cases("instances", mi_simple, bag_means, 0.1), settings, singletons)
  },
  mildsvm = function() {
    if (!requireNamespace("mildsvm", quietly = TRUE)) stop("Install mildsvm, or set --parts.")
    side_by_side(settings = settings, list(
      mildsvm_linear = mildsvm_case("linear", "linear"), mildsvm_rbf = mildsvm_case("rbf", "radial")
    ))
  }
)
for (part in chosen(parts, settings$parts)) print_ratios(part())
