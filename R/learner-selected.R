#' Train on the features that ReliefF-MI ranks best
#'
#' Ranks the features with [relieff_mi()], keeps the best and trains another learner on them. It
#' helps most where many features are noise and the learner measures distances. The ranking is part
#' of the fit, so [resample_bags()] repeats it inside each training fold; selecting on all the data
#' first would make even pure noise look predictive.
#'
#' [mi_tuned()] can choose `features`, and then ranks once for all candidates in each inner fold.
#' The cost is that of [relieff_mi()] plus that of `learner`; with thousands of bags, give
#' `samples`.
#'
#' A factor is kept or dropped whole, and bag-level covariates are always kept. Weights of bags
#' count in the ranking too. New bags must still have every feature of the training data.
#'
#' @inheritParams relieff_mi
#' @param learner A bag learner for classes.
#' @param features Number: how many features to keep (all, if there are fewer), or if below 1 their
#'   share, rounded up.
#' @param distance String, as for [relieff_mi()]. `NULL` means `"adapted"` for two classes, which
#'   needs to know the positive one, and `"average"` for more. With `"adapted"`, many classes are
#'   fitted one against the rest, each with a selection of its own.
#' @inheritParams mi_miles
#' @return A bag learner. `summary()` of its fit lists the features kept.
#' @references `r reference("zafra2010")`
#' @family bag learners
#' @examples
#' set.seed(1)
#' data <- simulate_bags(features = 50)
#' fit_bags(label ~ bag, data, mi_selected(mi_citation_knn(), features = 3))
#' resample_bags(label ~ bag, data, mi_selected(mi_citation_knn(), features = 3))
#' @export
mi_selected <- function(learner, features = 0.25, distance = NULL, neighbors = 10, samples = NULL,
                        calibrate = NULL) {
  params <- c(
    list(learner = check_learner(learner), features = check_count_or_share(features)),
    check_relief_params(distance, neighbors, samples)
  )
  params$calibrate <- check_flag(calibrate %||% asks_for_calibration(learner), "calibrate")
  can <- setdiff(learner$can, c("numeric_labels", "many_classes"))
  if (!identical(distance, "adapted")) can <- c(can, "many_classes")
  new_learner("mi_selected", params, can, learner$needs_positive || may_adapt(distance))
}

#' @export
learner_traits.mi_selected <- function(learner) {
  list(title = "ReliefF-MI selection", prepared = FALSE)
}

#' @export
learner_fit.mi_selected <- function(learner, x) {
  ranking <- rank_features(learner$params, x)
  kept <- best_features(ranking, learner$params$features)
  trained <- train_learner(learner$params$learner, subset_features(x, kept))
  list(ranking = ranking, kept = kept, trained = trained)
}

#' @export
learner_predict.mi_selected <- function(learner, model, x) {
  predict_learner(model$trained, subset_features(x, model$kept))
}

#' @export
learner_coef.mi_selected <- function(learner, model, labels) coef_trained(model$trained)

#' @export
learner_explain.mi_selected <- function(learner, model, x) {
  explain_exactly(model$trained, subset_features(x, model$kept))
}

# Their positions, in the data's order.
best_features <- function(ranking, features) {
  best <- ranking$ranking[seq_len(count_from(features, length(ranking$ranking)))]
  which(names(ranking$weights) %in% best)
}

#' @export
learner_fit_grid.mi_selected <- function(learner, grid, x, new_x) {
  grid <- lapply(grid, `[[`, "params")
  seed <- draw_seed()
  searches <- lapply(grid, `[`, c("distance", "neighbors", "samples"))
  map_by_key(searches, function(alike) {
    ranking <- with_seed(seed, rank_features(grid[[alike[1L]]], x))
    learners <- lapply(grid[alike], `[[`, "learner")
    kept <- lapply(grid[alike], function(params) best_features(ranking, params$features))
    map_by_key(Map(list, kept, lapply(learners, `[[`, "name")), function(members) {
      own <- kept[[members[1L]]]
      with_seed(
        seed, try_learners(learners[members], subset_features(x, own), subset_features(new_x, own))
      )
    })
  })
}

#' @export
learner_describe.mi_selected <- function(learner, model, labels) {
  ranking <- model$ranking
  best <- ranking$ranking[seq_along(model$kept)]
  c(
    paste0(
      "Keeps ", format_count(length(best)), " of ", count_of(length(ranking$ranking), "feature"),
      " (", ranking$distance, " distance): ", enumerate(best)
    ),
    if (length(best) > 5L) strwrap(paste("From best to worst:", toString(best)), exdent = 2L),
    describe_trained(model$trained)
  )
}
