# Running folds. Each function gives back its splits with their `prediction`, `seconds` and
# `warnings`.

run_folds <- function(splits, task, learner, step) {
  size <- if (worker_count() == 0L) batch_size(task, learner) else 1L
  if (size == 1L) return(map_jobs(splits, run_fold, task, learner, step = step))
  batches <- lapply(seq.int(1L, length(splits), size), function(first) {
    run_batch(splits[first:min(first + size - 1L, length(splits))], task, learner, step)
  })
  unlist(batches, recursive = FALSE)
}

run_fold <- function(split, task, learner) {
  warnings <- character()
  note <- function(warning) {
    warnings <<- union(warnings, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
  withCallingHandlers(multinst_warning = note, with_seed(split$seed, {
    started <- cpp_clock()
    if (!is.null(task$relearn)) task <- task$relearn(task, split$train)
    trained <- train_learner(learner, subset_bags(task, split$train))
    halfway <- cpp_clock()
    prediction <- predict_learner(trained, subset_bags(task, split$test))
    ended <- cpp_clock()
  }))
  finished_fold(split, prediction, halfway - started, ended - halfway, warnings)
}

# `training` and `predicting` are elapsed and CPU seconds.
finished_fold <- function(split, prediction, training, predicting, warnings) {
  seconds <- c(training + predicting, training, predicting[1L])
  names(seconds) <- c("elapsed", "cpu", "train_elapsed", "train_cpu", "predict_elapsed")
  c(split, list(prediction = prediction, seconds = seconds, warnings = warnings))
}

# How many folds run_batch() may take at once. The folds must differ in nothing but their rows, so
# nothing may be learned before the base learner is.
batch_size <- function(task, learner) {
  as_given <- all(
    !is.null(task$cache), is.null(task$relearn), is.null(task$covariates), task$complete,
    length(task$levels) == 0L, nlevels(task$label) <= 2L || "many_classes" %in% learner$can
  )
  if (!as_given || is.null(learner_method(learner)$rows) || calls_r(learner$params$base)) return(1L)
  # Each fold has labels and weights of its own, and each thread a copy of the features.
  fitting <- 1e8 %/% (nrow(task$values) * (ncol(task$values) + 8))
  as.integer(max(1, min(fitting, 50 * thread_count())))
}

# The same predictions as run_fold() gives, from one call that spreads the folds over the threads.
run_batch <- function(splits, task, learner, step) {
  started <- cpp_clock()
  rows <- learner_method(learner)$rows(learner$params, task)
  test <- rows$x[c("values", "starts", "sizes")]
  labelled <- c(test, task[c("label", "weights", "balanced", "group")])
  folds <- lapply(splits, function(split) {
    train <- settle_task(subset_bags(labelled, split$train))
    list(train = train, test = subset_bags(test, split$test), sample = rows$sample(train))
  })
  classes <- vapply(folds, function(fold) length(attr(fold$train$label, "levels")), 1L)
  if (any(classes < nlevels(task$label))) {
    return(map_jobs(splits, run_fold, task, learner, step = step))
  }
  seeds <- first_seeds(vapply(splits, `[[`, 1L, "seed"))
  done <- cpp_run_batch(learner$params$base, rows$x$values, folds, seeds, step, runtime())
  # The folds overlap, so each is charged its part of the whole.
  whole <- cpp_clock() - started
  parts <- (done$seconds + 1e-9) / sum(done$seconds + 1e-9)
  lapply(seq_along(splits), function(k) {
    prediction <- rows$pool(done$predictions[[k]], folds[[k]]$test)
    finished_fold(
      splits[[k]], prediction, parts[1L, k] * whole, parts[2L, k] * whole, done$warnings[[k]]
    )
  })
}
