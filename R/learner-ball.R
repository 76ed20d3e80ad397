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
#' @return A bag learner.
#' @references `r reference("auer2004")`
#' @family bag learners
#' @examples
#' summary(fit_bags(label ~ bag, musk1, mi_ball(rounds = 5)))
#' @export
mi_ball <- function(rounds = 1) {
  params <- list(rounds = check_count(rounds))
  new_learner("mi_ball", params, c("two_classes", "weights"), needs_positive = TRUE)
}

mi_ball_method <- function() {
  list(
    title = "Optimal ball",
    scale = function(params) "range",
    fit = fit_balls,
    predict = function(model, x) predict_base(model$balls, sqrt(apply_miles(model$centres, x))),
    describe = describe_balls
  )
}

# The centres are kept as MILES keeps its prototypes; with `sigma = 0` its table holds the squared
# distances themselves.
fit_balls <- function(params, x) {
  instances <- which(rep(as.integer(x$label) == 2L, x$sizes))
  bags <- length(x$sizes)
  check_memory(
    20 * bags * length(instances),
    paste("The distances of", count_of(bags, "bag"), "to", count_of(length(instances), "centre"))
  )
  distances <- sqrt(cpp_miles_own(x, instances, 0, runtime())$table)
  booster <- list(name = "base_adaboost", params = c(params, list(base = list(name = "mi_ball"))))
  balls <- fit_base(booster, distances, bag_sample(x))
  centres <- list(
    sigma = 0, id = x$id, sizes = x$sizes, instances = instances,
    training = list(x = x, columns = table_columns(distances))
  )
  list(balls = balls, centres = keep_prototypes(centres, used_columns(balls, length(instances))))
}

describe_balls <- function(model, params, labels) {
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
