# Fits saved by version 0.2.0 have no digests. C++ checks the models that it loads, and this file
# checks that the fields which only R reads agree with each other. It knows that version's layout
# alone, so a new learner or field needs nothing here.

check_format_1 <- function(fit, describes) {
  if (!setequal(fit$classes, fit$trained$classes)) abort_damaged("its classes do not agree")
  check_trained_1(fit$trained, fit, length(fit$blueprint$shape$features), describes)
}

# `width` is the number of features that reach this learner.
check_trained_1 <- function(trained, fit, width, describes) {
  model <- trained[["model"]]
  name <- trained$learner$name
  if (!is_string(name)) abort_damaged("a learner in it has no name")
  holds_others <- name %in% c("mi_auto", "mi_selected", "mi_tuned")
  agree <- classes_agree_1(trained)
  if (!is.null(model)) {
    covariates <- fit$blueprint$covariate_shape
    agree <- c(
      agree, fields_agree_1(name, model, width, fit$data$instances),
      holds_others || recipes_agree_1(trained$recipes, width, covariates)
    )
  }
  if (!isTRUE(all(agree))) abort_damaged("the parts of its ", name, "() model do not agree")
  if (describes) lapply(Filter(is_base_model, model), cpp_check_model)
  if (!is.null(model[["kept"]])) width <- length(model$kept)
  inner <- c(
    trained[["against_rest"]], if (name == "mi_auto") model$members,
    if (!is.null(model[["trained"]])) list(model$trained)
  )
  for (each in inner) check_trained_1(each, fit, width, describes)
}

is_base_model <- function(x) is.list(x) && !is.null(x[["kind"]])

classes_agree_1 <- function(trained) {
  count <- length(trained[["present"]])
  if (is.null(trained[["classes"]])) return(count == 0L && length(trained$mean_label) == 1L)
  members <- length(trained[["against_rest"]])
  all(
    count > 0L, trained$present %in% trained$classes, !anyDuplicated(trained$present),
    if (is.null(trained[["model"]])) count == max(1L, members) else count > 1L
  )
}

recipes_agree_1 <- function(recipes, width, covariates) {
  recipe_agrees_1(recipes$instances, width) &&
    (is.null(covariates) || recipe_agrees_1(recipes$covariates, length(covariates$features)))
}

recipe_agrees_1 <- function(recipe, width) {
  sizes <- lengths(recipe[c("source", "level", "names", "fill", "centre", "spread")])
  !is.null(recipe) && all(sizes == sizes[1L], sizes > 0L, are_indices(recipe$source, width))
}

fields_agree_1 <- function(name, model, width, instances) {
  switch(name,
    mi_auto = all(
      identical(names(model$members), names(which(model$blend$weights > 0))),
      length(model$blend$weights) == length(model$scores),
      length(model$blend$baseline) > 0L
    ),
    mi_ball = prototypes_agree_1(model$centres, instances),
    mi_miles = prototypes_agree_1(model$map, instances),
    mi_bartmip = ,
    mi_dissimilarity = all(
      are_indices(model$map$used, length(model$map$id)),
      length(model$map$used) == length(model$map$bags$sizes)
    ),
    mi_cce = length(model$centres) == length(model$members),
    mi_citation_knn = all(
      nrow(model$votes) == length(model$bags$sizes), length(model$references) == 1L,
      identical(model$reach, -Inf) || length(model$reach) == nrow(model$votes)
    ),
    mi_selected = are_indices(model$kept, width) && !anyDuplicated(model$kept),
    TRUE
  )
}

prototypes_agree_1 <- function(map, instances) {
  total <- sum(as.double(map$sizes))
  all(
    map$sizes > 0L, total <= instances, length(map$id) == length(map$sizes),
    are_indices(map$instances, total), are_indices(map$used, length(map$instances)),
    are_indices(map$slots, nrow(map$prototypes)), length(map$slots) == length(map$used)
  )
}

are_indices <- function(x, count) is.numeric(x) && all(x >= 1L & x <= count)
