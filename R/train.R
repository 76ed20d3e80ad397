# The one route from a learner and a task to a model, and from there to predictions.
#
# A trained learner is a list of the `learner`, the task's `outcome`, the outcome `seen` in the
# training bags (which may lack a class), the `baseline` of explanations, the `recipes`, the `model`
# or the members `against_rest`, and any `calibration`.

# With `hold_out`, the result also has the uncalibrated `held_out` predictions.
train_learner <- function(learner, task, hold_out = FALSE) {
  load_learner_package(learner)
  outcome <- task$outcome
  traits <- traits_of(learner)
  task <- read_for_training(drop_unused(task), traits)
  # An outer learner's cache holds results for its own features, which differ from this one's.
  task$member_cache <- NULL
  trained <- list(
    learner = learner, outcome = outcome, seen = task$outcome,
    baseline = outcome_baseline(outcome, task$label)
  )
  if (task$outcome$kind == "one_class") return(trained)
  trained$recipes <- learn_recipes(learner, traits, task)
  x <- learner_input(traits, trained$recipes, task)
  calibrate <- wants_calibration(learner, task)
  # Inner learners calibrate only if this one relies on them to, so that it happens once.
  x$calibrate <- calibrate && traits$calibrates_itself
  x$hold_out_all <- hold_out
  calibrate <- calibrate && !traits$calibrates_itself

  fitted <- if (fits_against_rest(learner, x$outcome)) {
    fit_against_rest(learner, x, hold_out || calibrate)
  } else {
    fit_directly(learner, x, hold_out || calibrate)
  }
  if (calibrate) trained$calibration <- learn_calibration(fitted$held_out, x)
  if (!hold_out) fitted$held_out <- NULL
  c(trained, fitted)
}

# A learner that takes its features unscaled may do so little with each value that reading the bags
# again for every fold would be most of its time.
read_for_training <- function(task, traits) {
  if (!traits$streams) check_fits_memory(task, traits$title)
  if (traits$prepared && traits$scale == "none") task <- with_shared_block(task)
  as_block_if_small(task)
}

fit_directly <- function(learner, x, hold_out) {
  if (!hold_out) return(list(model = learner_fit(learner, x)))
  fitted <- learner_hold_out(learner, x)
  list(model = fitted$model, held_out = mask_untestable(fitted$held_out, x))
}

predict_learner <- function(trained, x) {
  load_learner_package(trained$learner)
  # Summaries of large files are quicker to get than their blocks, and may be there already.
  if (keeps_moments(x) && traits_of(trained$learner)$summarises) return(predict_block(trained, x))
  predict <- function(block) predict_block(trained, block)
  bind_predictions(map_recipe_blocks(x, trained$recipes$instances, predict), trained$outcome)
}

predict_block <- function(trained, x) {
  prediction <- if (trained$seen$kind == "one_class") {
    new_prediction(matrix(1, length(x$sizes), 1L))
  } else if (!is.null(trained$against_rest)) {
    predict_against_rest(trained$against_rest, trained_input(trained, x))
  } else {
    predict_model(trained$learner, trained$model, trained_input(trained, x))
  }
  prediction <- apply_calibration(trained$calibration, prediction, trained$seen)
  widen_prediction(prediction, trained$seen, trained$outcome)
}

predict_model <- function(learner, model, x) {
  prediction <- learner_predict(learner, model, x)
  shape <- c(length(x$sizes), outcome_traits(x$outcome)$width)
  if (!is.list(prediction) || !identical(dim(prediction$values), shape)) {
    abort(
      "fit", learner$name, "() must predict a matrix of ", count_of(shape[1L], "row"), " and ",
      count_of(shape[2L], "column"), ", in new_prediction()."
    )
  }
  prediction
}

# What each of `learners`, which are settings of one method, predicts for `test` after training on
# `train`, without calibration. All draw the same random numbers, so that only their settings tell
# them apart.
try_learners <- function(learners, train, test) {
  seed <- draw_seed()
  train$calibrate <- FALSE
  train <- read_for_training(train, traits_of(learners[[1L]]))
  task <- drop_unused(train)
  alone <- function(learner) with_seed(seed, predict_learner(train_learner(learner, train), test))
  if (!all(vapply(learners, function(learner) task$outcome$kind %in% learner$can, NA))) {
    return(lapply(learners, alone))
  }
  test$outcome <- task$outcome
  preparations <- lapply(learners, function(learner) {
    list(traits_of(learner)$scale, learner$params[["robust"]])
  })
  map_by_key(preparations, function(members) {
    first <- learners[[members[1L]]]
    traits <- traits_of(first)
    # Without a method of learner_fit_grid() these are never needed.
    delayedAssign("recipes", learn_recipes(first, traits, task))
    predictions <- with_seed(seed, learner_fit_grid(
      first, learners[members], learner_input(traits, recipes, task),
      learner_input(traits, recipes, test)
    ))
    if (is.null(predictions)) return(lapply(learners[members], alone))
    lapply(predictions, widen_prediction, task$outcome, train$outcome)
  })
}

# Calls f(indices) for each set of identical keys, and returns its results in the order of the keys.
map_by_key <- function(keys, f) {
  first <- vapply(keys, function(key) Position(function(other) identical(key, other), keys), 1L)
  results <- vector("list", length(keys))
  for (members in split(seq_along(keys), first)) results[members] <- f(members)
  results
}

# Drops the bags of weight 0 and the classes that no bag has. The weights then get a mean of 1.
drop_unused <- function(task) {
  if (any(task$weights == 0)) task <- subset_bags(task, task$weights > 0)
  if (length(task$sizes) == 0L) abort("data", "No training bag has a weight above 0.")
  task <- with_label(task, outcome_drop_absent(task$outcome, task$label))
  if (isTRUE(task$balanced)) task$weights <- balanced_weights(task$label)
  task$weights <- task$weights / mean(task$weights)
  task
}

# A saved fit or a worker may meet a package's learner before that package's methods are loaded.
load_learner_package <- function(learner) {
  package <- learner[["package"]]
  if (!is.null(package)) check_installed(package, paste0("for ", learner$name, "()"))
}

learn_recipes <- function(learner, traits, task) {
  if (!traits$prepared) return(NULL)
  targets <- if (isTRUE(learner$params[["robust"]])) task_targets(task)
  most <- if (!traits$keeps_empty) learner$params[["most_features"]] %||% Inf
  list(
    instances = learn_recipe(task, traits$scale, targets, traits$sparse, most),
    covariates = if (!is.null(task$covariates)) learn_recipe(task$covariates, traits$scale, targets)
  )
}

task_targets <- function(task) outcome_targets(task$outcome, task$label)

# A learner that cannot take bag-level covariates as such gets them as features of every instance,
# and one that does not stream gets all its bags as one block.
learner_input <- function(traits, recipes, x) {
  if (!is.null(recipes)) x <- apply_recipe(recipes$instances, x)
  if (!is.null(recipes$covariates)) {
    x$covariates <- apply_recipe(recipes$covariates, x$covariates)
    if (!traits$covariates) x <- covariates_as_features(x)
  }
  if (traits$streams) return(x)
  # Sparse bags show their size only now that they have been made dense.
  check_fits_memory(x, traits$title)
  as_block(x)
}

# New bags as a trained learner's model takes them.
trained_input <- function(trained, x) {
  x$outcome <- trained$seen
  learner_input(traits_of(trained$learner), trained$recipes, x)
}
