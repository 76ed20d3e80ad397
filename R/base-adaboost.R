#' AdaBoost over any base learner
#'
#' Fits a base learner again and again, each time with more weight on the rows that the last model
#' got wrong, and lets the models vote. Over stumps it picks a few columns out of thousands and
#' needs no tuning, which suits [mi_miles()].
#'
#' This is AdaBoost.M1 by reweighting. A model with weighted error \eqn{e} gets the vote
#' \eqn{\log((1 - e) / e)}, and its wrong rows then get half of the total weight. The probabilities
#' are the softmax of the classes' summed votes, and the score is their difference. These
#' lie too near 0 and 1 until the bag learner calibrates them.
#'
#' Boosting stops early at a model whose error is 0, or a half or more. That model is dropped unless
#' it is the first, and a lone model gives its own probabilities and score. More than two classes
#' are boosted one against the rest, because a weak learner seldom gets half of them right; WEKA's
#' `AdaBoostM1` stops after one model there.
#'
#' The time is `rounds` fits of `base`, less the work that they share, such as sorting. Tuning
#' `rounds` costs one fit at the largest value.
#'
#' @param base A base learner for classes.
#' @param rounds Whole number: the most models to fit.
#' @return A base learner.
#' @references `r reference("freund1996")`
#' @family base learners
#' @examples
#' summary(fit_bags(label ~ bag, musk1, mi_simple(base_adaboost(rounds = 50))))
#' @export
base_adaboost <- function(base = base_stump(), rounds = 100) {
  check_classifier(base)
  params <- list(base = base, rounds = check_count(rounds))
  new_base("base_adaboost", params, c("two_classes", "weights"))
}

check_classifier <- function(base) {
  check_base(base)
  if (!"two_classes" %in% base$can) {
    abort("argument", "`base` must predict classes to be boosted, and ", base$name, "() does not.")
  }
}

#' @export
learner_traits.base_adaboost <- function(learner) list(title = "AdaBoost", path = "rounds")

#' @export
learner_describe.base_adaboost <- function(learner, model, labels) {
  describe_members(model, learner$params$base, labels, "boosted")
}

#' @export
base_terms.base_adaboost <- function(base, model, table) {
  trees <- model$trees
  splits <- trees$columns >= 0L
  if (is.null(trees) || trees$outputs != 2L || any(splits[-(trees$roots + 1L)])) return(NULL)
  scores <- drop(leaf_values(trees) %*% c(-1, 1))
  if (length(model$votes) > 1L) {
    scores <- ifelse(scores > 0, 1, -1) * rep(model$votes, 1L + splits[trees$roots + 1L])
  }
  stump_terms(trees, table, scores)
}
