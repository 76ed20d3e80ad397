#' Diverse density: one concept that positive bags come near
#'
#' Looks for a point in feature space that every positive bag has an instance close to and no
#' negative bag has, and for the scale of each feature around it. Choose it when one kind of
#' instance makes a bag positive, as one shape makes a molecule bind. `summary()` shows the concept,
#' and [key_instances()] each instance's probability of belonging to it.
#'
#' With target \eqn{t} and scales \eqn{s} on standardised features, an instance has the probability
#' \eqn{q = \exp(-\sum_f s_f^2 (x_f - t_f)^2)}, and a bag is positive with probability
#'
#' | Learner | Probability | Notes |
#' |---|---|---|
#' | `mi_dd()` | \eqn{1 - \prod_j (1 - q_j)} | one instance is enough |
#' | `mi_mdd()` | the mean of \eqn{q_j} | needs most of a bag's instances to agree |
#' | `mi_emdd()` | the highest \eqn{q_j} | alternates between choosing that instance and fitting |
#'
#' The fit minimises the bags' negative log-likelihood plus \eqn{\lambda \sum_f s_f^2}. There are
#' many local minima. Instances of the smallest positive bags, about 16 for each start, are ranked
#' by how well the distance to them separates the classes, and the best become starts. After each
#' few steps the worse half of these are dropped, by loss or, in `mi_emdd()`, by training errors,
#' and the last runs until it converges. Nothing is random. Time grows with the number of distinct
#' instances, times features, times `starts`. Constant features are ignored.
#'
#' WEKA's `MIDD`, `MDD` and `MIEMDD` have these models but run every instance of a few bags to the
#' end, from scales of 1, and put a floor under each probability, which hides most instances when
#' there are many features. They therefore find other concepts. `MDD` writes its scales as
#' \eqn{1 / s}.
#'
#' @param starts Whole number of starting points.
#' @param penalty Number of at least 0: \eqn{\lambda}, which the papers leave at 0. The default
#'   keeps irrelevant features from fitting noise. A value near 1 takes most of them out of the
#'   concept, but also works against a very narrow one.
#' @param iterations Whole number: the cap on the optimiser's steps or, for `mi_emdd()`, on the
#'   alternations. Reaching it is a warning.
#' @inheritParams mi_miles
#' @return A bag learner, which needs to know the positive class.
#' @references `r reference("maron1998", "zhang2002")`
#' @family bag learners
#' @examples
#' set.seed(1)
#' data <- simulate_bags(60, features = 6)
#' fit <- fit_bags(label ~ bag, data, mi_dd(penalty = 1))
#' summary(fit)
#' attr(data, "relevant")
#' @export
mi_dd <- function(starts = 16, penalty = 0.1, iterations = 2000, calibrate = NULL, robust = NULL) {
  new_diverse_density("mi_dd", starts, penalty, iterations, calibrate, robust)
}

#' @rdname mi_dd
#' @export
mi_mdd <- function(starts = 16, penalty = 0.1, iterations = 2000, calibrate = NULL, robust = NULL) {
  new_diverse_density("mi_mdd", starts, penalty, iterations, calibrate, robust)
}

#' @rdname mi_dd
#' @export
mi_emdd <- function(starts = 16, penalty = 0.1, iterations = 2000, calibrate = NULL,
  robust = NULL) {
  new_diverse_density("mi_emdd", starts, penalty, iterations, calibrate, robust)
}

new_diverse_density <- function(name, starts, penalty, iterations, calibrate, robust) {
  params <- list(
    starts = check_count(starts), penalty = check_number(penalty, min = 0),
    iterations = check_count(iterations)
  )
  new_learner(
    name, c(params, resolve_calibrate_robust(calibrate, robust)), c("two_classes", "weights"),
    needs_positive = TRUE, class = c("diverse_density", "bag_learner")
  )
}

#' @export
learner_traits.diverse_density <- function(learner) {
  titles <- c(mi_dd = "Diverse density", mi_mdd = "Modified diverse density", mi_emdd = "EM-DD")
  list(title = titles[[learner$name]])
}

#' @export
learner_fit.diverse_density <- function(learner, x) {
  # Three copies of the instances, and seven numbers for each of them in every start.
  width <- 3 * length(stack_features(x)) + 7 * learner$params$starts
  check_memory(8 * sum(x$sizes) * width, learner_title(learner))
  cpp_fit_diverse_density(x, bag_targets(x), learner[c("name", "params")], runtime())
}

concept_scores <- function(model, x) cpp_diverse_density_scores(model, x, runtime())

#' @export
learner_predict.diverse_density <- function(learner, model, x) {
  pool <- switch(learner$name, mi_dd = "noisy_or", mi_mdd = "mean", mi_emdd = "max_score")
  pool_scores(concept_scores(model, x), x$sizes, "exponential", pool)
}

#' @export
learner_explain.diverse_density <- function(learner, model, x) {
  list(contribution = exp(concept_scores(model, x)), method = "probability")
}

# The features in order of their scales, in their own units.
#' @export
learner_describe.diverse_density <- function(learner, model, labels) {
  scaling <- model$scaling
  concept <- matrix(model$concept, ncol = 2L)
  scales <- abs(concept[, 1L])
  # The penalty drives a scale towards 0, but never quite there.
  shown <- order(-scales)[seq_len(sum(scales > 0.01 * max(scales, 0.01)))]
  per_unit <- concept[shown, 1L] * scaling$factor[shown]
  c(
    paste("Concept in", length(shown), "of", count_of(length(labels$features), "feature")),
    sprintf(
      "%s: target %.4g, width %.3g", labels$features[scaling$columns[shown] + 1L],
      scaling$centre[shown] + concept[shown, 2L] / per_unit, 1 / abs(per_unit)
    )
  )
}
