#' The optimal ball, alone or boosted
#'
#' Calls a bag positive if one of its instances lies inside a ball, and finds the ball that gets the
#' most training bags right. It is the simplest model of "one key instance decides"; a few rounds of
#' boosting let it cover several kinds of key instance.
#'
#' Features are scaled to their training range. Every instance of a positive bag is tried as the
#' centre, with every radius halfway between two bags' Euclidean distances. Of the balls with the
#' greatest weight of correct bags the largest wins, then the first. One ball gives probabilities of
#' 0 and 1; several vote as in [base_adaboost()].
#'
#' The distances take time in proportion to the features, the instances and the instances of
#' positive bags, multiplied. They are computed once, as a table of bags by centres, and a round
#' takes time in proportion to that table.
#'
#' WEKA's `MIOptimalBall` ignores bag weights, so boosting it gives one ball. It also tries the ball
#' that holds every bag, if the two farthest tie.
#'
#' @param rounds Whole number: the most balls.
#' @inheritParams mi_miles
#' @return A bag learner.
#' @references `r reference("auer2004")`
#' @family bag learners
#' @examples
#' summary(fit_bags(label ~ bag, musk1, mi_ball(rounds = 5)))
#' @export
mi_ball <- function(rounds = 1, calibrate = NULL, robust = NULL) {
  params <- c(list(rounds = check_count(rounds)), resolve_calibrate_robust(calibrate, robust))
  new_learner("mi_ball", params, c("two_classes", "weights"), needs_positive = TRUE)
}

#' @export
learner_traits.mi_ball <- function(learner) list(title = "Optimal ball", scale = "range")

#' @export
learner_predict.mi_ball <- function(learner, model, x) {
  predict_base(model$balls, sqrt(apply_miles(model$centres, x)))
}

# The centres are kept as MILES keeps its prototypes; with `sigma = 0` its table holds the squared
# distances themselves.
#' @export
learner_fit.mi_ball <- function(learner, x) {
  instances <- which(rep(task_targets(x)[, 2L] == 1, x$sizes))
  bags <- length(x$sizes)
  check_memory(
    20 * bags * length(instances),
    paste("The distances of", count_of(bags, "bag"), "to", count_of(length(instances), "centre"))
  )
  distances <- sqrt(embed_own(x, instances, 0)$table)
  rounds <- learner$params$rounds
  balls <- cpp_fit_balls(distances, bag_targets(x), rounds, draw_seed(), runtime())[[1L]]
  centres <- list(
    sigma = 0, id = x$id, sizes = x$sizes, instances = instances,
    stored = table_columns(distances)
  )
  used <- used_columns(balls, length(instances))
  list(balls = balls, centres = keep_prototypes(centres, used, x))
}

#' @export
learner_describe.mi_ball <- function(learner, model, labels) {
  trees <- model$balls$trees
  roots <- trees$roots + 1L
  is_ball <- trees$columns[roots] >= 0L
  roots <- roots[is_ball]
  centres <- model$centres
  names <- prototype_names(centres$id, centres$sizes, centres$instances[trees$columns[roots] + 1L])
  c(
    paste0(count_of(length(roots), "ball"), ", on features scaled to their range"),
    sprintf(
      "  centre %s, radius %.4g, vote %.3g",
      names, trees$thresholds[roots], model$balls$votes[is_ball]
    )
  )
}
