# Many classes by a learner for two: a member for each class, against all the others. The members
# share the preprocessing, and through share_among_members() any other work that needs no labels.

fits_against_rest <- function(learner, outcome) {
  outcome$kind == "many_classes" && !"many_classes" %in% learner$can &&
    "two_classes" %in% learner$can
}

# Each member is list(learner, seen, model).
fit_against_rest <- function(learner, x, hold_out) {
  x$member_cache <- new.env(parent = emptyenv())
  x$knows_positive <- TRUE
  fitted <- lapply(x$outcome$classes, function(class) {
    own <- with_label(x, against_rest_label(x$label, class))
    if (isTRUE(x$balanced)) own <- drop_unused(own)
    c(list(learner = learner, seen = own$outcome), fit_directly(learner, own, hold_out))
  })
  held_out <- lapply(fitted, `[[`, "held_out")
  list(
    against_rest = lapply(fitted, `[`, c("learner", "seen", "model")),
    held_out = if (all(lengths(held_out) > 0L)) combine_members(held_out)
  )
}

# Evaluates `work` for the first member only. It must depend on nothing but the bags of `x`.
share_among_members <- function(x, work) {
  shared <- x$member_cache
  if (is.null(shared)) return(work)
  if (is.null(shared$work)) shared$work <- work
  shared$work
}

predict_against_rest <- function(members, x) {
  combine_members(lapply(members, function(member) {
    x$outcome <- member$seen
    predict_model(member$learner, member$model, x)
  }))
}

# The classes' own probabilities, rescaled to add up to 1. Members that answer only 0 or 1 may all
# say no, or several yes; the margins then decide, as a term too small to matter otherwise.
combine_members <- function(predictions) {
  values <- do.call(cbind, lapply(predictions, function(prediction) {
    prediction$values[, 2L] + 1e-9 * stats::plogis(prediction_score(prediction)) + 1e-300
  }))
  list(
    values = values / rowSums(values),
    scores = do.call(cbind, lapply(predictions, calibration_scores))
  )
}

# A trained learner for each class, as if it had been fitted alone.
trained_members <- function(trained) {
  lapply(trained$against_rest, function(member) c(member, list(recipes = trained$recipes)))
}
