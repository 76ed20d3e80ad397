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
#' @param penalty Number of at least 0: \eqn{\lambda}. A value near 1 takes most irrelevant
#'   features out of the concept, but also works against a very narrow one.
#' @param iterations Whole number: the cap on the optimiser's steps or, for `mi_emdd()`, on the
#'   alternations. Reaching it is a warning.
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
mi_dd <- function(starts = 16, penalty = 0, iterations = 2000) {
  new_diverse_density("mi_dd", starts, penalty, iterations)
}

#' @rdname mi_dd
#' @export
mi_mdd <- function(starts = 16, penalty = 0, iterations = 2000) {
  new_diverse_density("mi_mdd", starts, penalty, iterations)
}

#' @rdname mi_dd
#' @export
mi_emdd <- function(starts = 16, penalty = 0, iterations = 2000) {
  new_diverse_density("mi_emdd", starts, penalty, iterations)
}

new_diverse_density <- function(name, starts, penalty, iterations) {
  params <- list(
    starts = check_count(starts), penalty = check_number(penalty, min = 0),
    iterations = check_count(iterations)
  )
  new_learner(name, params, c("two_classes", "weights"), needs_positive = TRUE)
}

mi_dd_method <- function() diverse_density_method("mi_dd", "Diverse density", "noisy_or")

mi_mdd_method <- function() diverse_density_method("mi_mdd", "Modified diverse density", "mean")

mi_emdd_method <- function() diverse_density_method("mi_emdd", "EM-DD", "max_score")

diverse_density_method <- function(name, title, pool) {
  scores <- function(model, x) cpp_diverse_density_scores(model, x, runtime())
  list(
    title = title,
    fit = function(params, x) {
      # Three copies of the instances, and seven numbers for each of them in every start.
      check_memory(8 * sum(x$sizes) * (3 * ncol(x$values) + 7 * params$starts), title)
      cpp_fit_diverse_density(x, bag_sample(x), list(name = name, params = params), runtime())
    },
    predict = function(model, x) pool_scores(scores(model, x), x$sizes, "exponential", pool),
    describe = describe_concept,
    explain = function(model, params, x) {
      list(contribution = exp(scores(model, x)), method = "probability")
    }
  )
}

# The features in order of their scales, in their own units.
describe_concept <- function(model, params, labels) {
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
