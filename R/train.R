# The one route from a learner and a task to a model, and from there to predictions.

train_learner <- function(learner, task) {
  classes <- levels(task$label)
  task <- settle_task(task)
  trained <- list(learner = learner, classes = classes, present = levels(task$label))
  if (is.null(classes)) trained$mean_label <- mean(task$label)
  if (length(trained$present) == 1L) return(trained)
  if (length(trained$present) > 2L && !"many_classes" %in% learner$can) {
    trained$against_rest <- train_against_rest(learner, task)
    return(trained)
  }
  method <- learner_method(learner)
  trained$recipes <- learn_recipes(method, learner$params, task)
  trained$model <- method$fit(learner$params, training_input(method, trained$recipes, task))
  trained
}

predict_learner <- function(trained, x) {
  prediction <- if (length(trained$present) == 1L) {
    list(values = matrix(1, length(x$sizes), 1L))
  } else if (!is.null(trained$against_rest)) {
    predict_against_rest(trained$against_rest, x)
  } else {
    method <- learner_method(trained$learner)
    method$predict(trained$model, learner_input(method, trained$recipes, x))
  }
  with_all_classes(prediction, trained$present, trained$classes)
}

# What each of `learners`, which are settings of one method, predicts for `test` after training on
# `train`. All draw the same random numbers, so that only their settings tell them apart.
try_learners <- function(learners, train, test) {
  seed <- draw_seed()
  method <- learner_method(learners[[1L]])
  task <- settle_task(train)
  native <- vapply(learners, function(learner) "many_classes" %in% learner$can, NA)
  direct <- nlevels(task$label) %in% c(0L, 2L) || (nlevels(task$label) > 2L && all(native))
  if (is.null(method$fit_many) || !direct) {
    return(lapply(learners, function(learner) {
      with_seed(seed, predict_learner(train_learner(learner, train), test))
    }))
  }
  grid <- lapply(learners, `[[`, "params")
  map_alike(lapply(grid, wanted_scale, method = method), function(members) {
    recipes <- learn_recipes(method, grid[[members[1L]]], task)
    predictions <- with_seed(seed, method$fit_many(
      grid[members], training_input(method, recipes, task), learner_input(method, recipes, test)
    ))
    lapply(predictions, with_all_classes, levels(task$label), levels(train$label))
  })
}

# Leaves out weightless bags and absent classes, and brings the weights to a mean of 1.
settle_task <- function(task) {
  if (any(task$weights == 0)) task <- subset_bags(task, task$weights > 0)
  if (length(task$sizes) == 0L) abort("data", "No training bag has a weight above 0.")
  if (is.factor(task$label) && any(tabulate(task$label, nlevels(task$label)) == 0L)) {
    task$label <- droplevels(task$label)
  }
  if (isTRUE(task$balanced)) task$weights <- 1 / tabulate(task$label)[task$label]
  task$weights <- task$weights / mean(task$weights)
  task
}

# Gives probability 0 to the classes that the training bags lacked.
with_all_classes <- function(prediction, present, classes) {
  if (length(present) == length(classes)) return(prediction)
  values <- matrix(0, nrow(prediction$values), length(classes))
  values[, match(present, classes)] <- prediction$values
  list(values = values)
}

wanted_scale <- function(params, method) if (is.null(method$scale)) "none" else method$scale(params)

learn_recipes <- function(method, params, task) {
  if (isTRUE(method$raw)) return(NULL)
  scale <- wanted_scale(params, method)
  list(
    instances = learn_recipe(task, scale),
    covariates = if (!is.null(task$covariates)) learn_recipe(task$covariates, scale)
  )
}

# A method that cannot take bag-level covariates as such gets them as features of every instance.
learner_input <- function(method, recipes, x) {
  if (is.null(recipes)) return(x)
  x <- apply_recipe(recipes$instances, x)
  if (is.null(recipes$covariates)) return(x)
  x$covariates <- apply_recipe(recipes$covariates, x$covariates)
  if (isTRUE(method$takes_covariates)) return(x)
  repeated <- stack_instances(x$covariates)[stack_owners(x), , drop = FALSE]
  joined <- new_stack(cbind(stack_instances(x), repeated), x$sizes)
  x[names(joined)] <- joined
  x[c("covariates", "cache")] <- NULL
  x
}

training_input <- function(method, recipes, task) {
  x <- learner_input(method, recipes, task)
  x$shared <- fetch_shared(x$cache, method$precompute)
  x
}

# The names by which a method's describe() and coef() call things.
trained_labels <- function(trained) {
  features <- trained$recipes$instances$names
  if (!isTRUE(learner_method(trained$learner)$takes_covariates)) {
    features <- c(features, trained$recipes$covariates$names)
  }
  list(features = features, classes = trained$present)
}

# Calls the method's describe() or coef() if it has one.
inspect_trained <- function(trained, hook) {
  inspect <- learner_method(trained$learner)[[hook]]
  if (!is.null(inspect) && !is.null(trained$model)) {
    inspect(trained$model, trained$learner$params, trained_labels(trained))
  }
}

describe_trained <- function(trained) {
  if (is.null(trained$against_rest)) return(inspect_trained(trained, "describe"))
  members <- Map(function(member, class) {
    c(paste0("'", class, "' against the rest:"), sprintf("  %s", describe_trained(member)))
  }, trained$against_rest, trained$present)
  c(paste(length(members), "models, each of one class against the rest"), unlist(members))
}

coef_trained <- function(trained) {
  weights <- if (is.null(trained$against_rest)) {
    inspect_trained(trained, "coef")
  } else {
    bind_weights(lapply(trained$against_rest, coef_trained))
  }
  if (!is.matrix(weights) || !is.null(colnames(weights))) return(weights)
  classes <- trained$present
  pairs <- attr(weights, "pairs")
  if (!is.null(pairs)) classes <- paste(classes[pairs[2L, ]], "against", classes[pairs[1L, ]])
  matrix(weights, nrow(weights), dimnames = list(rownames(weights), classes))
}

# A column for each member. Each may have chosen its own inputs, and gives the others weight 0.
bind_weights <- function(members) {
  if (any(lengths(members) == 0L)) return(NULL)
  keys <- lapply(members, function(weights) make.unique(names(weights)))
  inputs <- unique(unlist(keys))
  weights <- matrix(0, length(inputs), length(members), dimnames = list(inputs, NULL))
  for (k in seq_along(members)) weights[match(keys[[k]], inputs), k] <- members[[k]]
  weights
}

train_against_rest <- function(learner, task) {
  label <- task$label
  lapply(levels(label), function(class) {
    task$label <- factor(label == class, c(FALSE, TRUE), c(paste("not", class), class))
    task$knows_positive <- TRUE
    train_learner(learner, task)
  })
}

# The classes' own probabilities, rescaled to add up to 1. Members that answer only 0 or 1 may all
# say no, or several yes; the margins then decide, as a term too small to matter otherwise.
predict_against_rest <- function(members, x) {
  # The members differ only in their labels, on which no recipe depends.
  method <- learner_method(members[[1L]]$learner)
  x <- learner_input(method, members[[1L]]$recipes, x)
  values <- do.call(cbind, lapply(members, function(member) {
    prediction <- method$predict(member$model, x)
    prediction$values[, 2L] + 1e-9 * stats::plogis(prediction_score(prediction)) + 1e-300
  }))
  list(values = values / rowSums(values))
}

# For two classes: the model's margin, or else the difference of the probabilities.
prediction_score <- function(prediction) {
  prediction$margin %||% (prediction$values[, 2L] - prediction$values[, 1L])
}

best_class <- function(prediction) max.col(prediction$values, "first")
