# Brings what earlier releases saved up to date. tests/testthat/fixtures has fits of every format.

# A learner of format 1 has no class of its own. It also lacks the settings that were added since,
# which get the value that gives its old behaviour.
current_learner <- function(learner) {
  if (inherits(learner, learner$name)) return(learner)
  parents <- switch(learner$name,
    mi_bartmip = , mi_dissimilarity = , mi_miles = , mi_simple = , mi_tlc = "table_learner",
    mi_dd = , mi_emdd = , mi_mdd = "diverse_density"
  )
  class(learner) <- unique(c(learner$name, parents, class(learner)))
  added <- setdiff(intersect(added_settings, names(formals(learner$name))), names(learner$params))
  learner$params[added] <- FALSE
  inner <- vapply(learner$params, is_learner, NA)
  learner$params[inner] <- lapply(learner$params[inner], current_learner)
  learner
}

added_settings <- c("calibrate", "robust", "correct")

fit_from_format_1 <- function(fit) {
  fit$learner <- current_learner(fit$learner)
  fit$trained <- trained_from_format_1(fit$trained)
  fit$format <- 2L
  fit
}

# It had `classes` and `present` in place of outcomes, and each member against the rest had a copy
# of the recipes.
trained_from_format_1 <- function(old) {
  outcome <- new_outcome(old$classes)
  trained <- list(
    learner = current_learner(old$learner), outcome = outcome, seen = new_outcome(old$present),
    baseline = old$mean_label %||% outcome_baseline(outcome, NULL)
  )
  trained$recipes <- (old$against_rest[[1L]] %||% old)$recipes
  model <- old$model
  if (!is.null(model[["trained"]])) model$trained <- trained_from_format_1(model$trained)
  if (old$learner$name == "mi_auto") model$members <- lapply(model$members, trained_from_format_1)
  if (!is.null(model[["bags"]])) model$bags <- stack_from_format_1(model$bags)
  if (!is.null(model[["map"]][["bags"]])) model$map$bags <- stack_from_format_1(model$map$bags)
  trained$model <- model
  if (!is.null(old$against_rest)) {
    members <- lapply(old$against_rest, trained_from_format_1)
    trained$against_rest <- lapply(members, `[`, c("learner", "seen", "model"))
  }
  trained
}

# The training bags that a model keeps.
stack_from_format_1 <- function(old) new_stack(old$values, old$sizes)
