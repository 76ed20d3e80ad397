#' Use a bag learner in tidymodels
#'
#' A parsnip model that fits a bag learner, for workflows and `tune::tune_grid()`. Choose this to
#' stay within a tidymodels study; [mi_tuned()] and [resample_bags()] are faster, because they share
#' work between fits.
#'
#' Give the data with `workflows::add_variables(label, bag)` or `parsnip::fit_xy()`. Formulas in
#' tidymodels cannot carry bags. Other predictors are bag-level covariates, and case weights are the
#' bags' weights.
#'
#' The engine is `"multinst"`. Give `parsnip::set_engine()` the arguments `positive` and `group` of
#' [fit_bags()], and any other parameter of the learner, named as in [mi_tuned()]. Those can be
#' `tune()` too, if you supply the grid. yardstick takes the first level as the event, whatever
#' `positive` is.
#'
#' @param learner A bag learner.
#' @param mode String, `"classification"` or `"regression"`.
#' @param rounds,trees,cost,penalty Numbers or `tune()`. Each replaces the parameter of that name in
#'   `learner` or in a learner inside it, and has a default range for tuning.
#' @param object A model from `multi_instance()`.
#' @param parameters A one-row data frame or a named list of new values.
#' @param fresh Logical, whether to replace all the arguments and not just those given.
#' @param ... For `update()`, new values of engine arguments. For `fit_multi_instance()`, parameters
#'   of the learner.
#' @return `multi_instance()` and `update()` return a parsnip model specification.
#'   `fit_multi_instance()`, which parsnip calls for you, returns a fit as [fit_bags()] does.
#' @seealso `vignette("frameworks")`
#' @examples
#' \donttest{
#' if (requireNamespace("parsnip", quietly = TRUE)) {
#'   fit <- parsnip::fit_xy(multi_instance(mi_miles(), rounds = 20), musk1["bag"], musk1$label)
#'   predict(fit, musk1[1:3, ], type = "prob")
#' }
#' }
#' @export
multi_instance <- function(learner, mode = "classification", rounds = NULL, trees = NULL,
                           cost = NULL, penalty = NULL) {
  check_installed("parsnip", "for a parsnip model")
  args <- c(
    list(learner = rlang::new_quosure(check_learner(learner), emptyenv())),
    rlang::enquos(rounds = rounds, trees = trees, cost = cost, penalty = penalty)
  )
  parsnip::new_model_spec(
    "multi_instance",
    args = args, eng_args = NULL, mode = check_choice(mode, c("classification", "regression")),
    method = NULL, engine = "multinst"
  )
}

#' @rdname multi_instance
#' @importFrom stats update
#' @export
update.multi_instance <- function(object, parameters = NULL, rounds = NULL, trees = NULL,
                                  cost = NULL, penalty = NULL, fresh = FALSE, ...) {
  args <- c(
    object$args["learner"],
    rlang::enquos(rounds = rounds, trees = trees, cost = cost, penalty = penalty)
  )
  parsnip::update_spec(object, parameters, args, fresh, "multi_instance", ...)
}

#' @rdname multi_instance
#' @param x A data frame with a column of bags.
#' @param y A factor or numeric vector, the labels.
#' @param weights,positive,group As in [fit_bags()].
#' @export
fit_multi_instance <- function(x, y, learner, weights = NULL, positive = NULL, group = NULL, ...) {
  fit_predictors(x, y, set_params(learner, grid_axes(list(...))), weights, positive, group)
}

# A saved workflow must find the model in a process that never called multi_instance().
register_parsnip_when_loaded <- function() {
  setHook(packageEvent("parsnip", "onLoad"), function(...) register_parsnip())
  if (isNamespaceLoaded("parsnip")) register_parsnip()
}

register_parsnip <- function() {
  model <- "multi_instance"
  if (model %in% parsnip::get_from_env("models")) return(invisible())
  parsnip::set_new_model(model)
  register_parsnip_mode("classification", list(
    class = function(result, object) result$.pred_class,
    prob = function(result, object) stats::setNames(result[-1L], object$fit$classes)
  ))
  register_parsnip_mode("regression", list(numeric = function(result, object) result$.pred))
  ranges <- list(
    learner = list(fun = "unknown"), rounds = list(fun = "trees", range = c(10L, 300L)),
    trees = list(fun = "trees"), cost = list(fun = "cost"), penalty = list(fun = "penalty")
  )
  for (name in names(ranges)) {
    parsnip::set_model_arg(model, "multinst", name, name, c(pkg = "dials", ranges[[name]]), FALSE)
  }
}

# `predictions` has, for each of parsnip's types, the function that reshapes our result.
register_parsnip_mode <- function(mode, predictions) {
  model <- "multi_instance"
  parsnip::set_model_mode(model, mode)
  parsnip::set_model_engine(model, mode, "multinst")
  parsnip::set_dependency(model, "multinst", "multinst", mode)
  parsnip::set_fit(model, mode, "multinst", list(
    interface = "data.frame", protect = c("x", "y", "weights"),
    func = c(pkg = "multinst", fun = "fit_multi_instance"), defaults = list()
  ))
  parsnip::set_encoding(model, mode, "multinst", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  for (type in names(predictions)) {
    parsnip::set_pred(model, mode, "multinst", type, list(
      pre = NULL, post = predictions[[type]], func = c(fun = "predict"),
      args = list(object = quote(object$fit), new_data = quote(new_data), type = type)
    ))
  }
}
