# An explanation is list(contribution, method, columns): a number per instance, how it was found,
# and any further per-instance columns. With many classes a method may give a column per class.

explain_trained <- function(trained, x) {
  explanation <- explain_exactly(trained, x)
  if (is.null(explanation)) return(leave_one_instance_out(trained, x))
  if (NCOL(explanation$contribution) > 1L) {
    class <- best_class(predict_learner(trained, x))[stack_owners(x)]
    class <- match(trained$classes, trained$present)[class]
    explanation$contribution <- explanation$contribution[cbind(seq_along(class), class)]
  }
  explanation
}

# The method's own explanation, or NULL.
explain_exactly <- function(trained, x) {
  method <- learner_method(trained$learner)
  if (is.null(method$explain) || is.null(trained$model)) return(NULL)
  method$explain(trained$model, trained$learner$params, learner_input(method, trained$recipes, x))
}

# How far the bag's result falls without each instance.
leave_one_instance_out <- function(trained, x) {
  whole <- predict_learner(trained, x)
  classes <- length(trained$classes)
  class <- if (classes > 2L) best_class(whole) else rep(1L, length(x$sizes))
  result <- function(prediction, bags) {
    if (classes == 2L) return(prediction_score(prediction))
    prediction$values[cbind(seq_along(bags), class[bags])]
  }
  owners <- stack_owners(x)
  # A bag left empty is no evidence either way.
  without <- rep(trained$mean_label %||% if (classes == 2L) 0 else 1 / classes, length(owners))
  # With each bag written twice in a row, the bag without an instance is the rows that follow it.
  twice <- rep(seq_along(x$sizes), each = 2L)
  ring <- stack_instances(subset_bags(x, twice))
  starts <- 2L * (cumsum(x$sizes) - x$sizes)[owners] + sequence(x$sizes)
  removable <- which(x$sizes[owners] > 1L)
  for (block in split_into_blocks(removable, x$sizes[owners[removable]] * as.double(ncol(ring)))) {
    reduced <- subset_bags(x, owners[block])
    reduced[c("values", "starts", "sizes")] <- list(ring, starts[block], reduced$sizes - 1L)
    without[block] <- result(predict_learner(trained, reduced), owners[block])
  }
  list(contribution = result(whole, seq_along(x$sizes))[owners] - without, method = "leave-one-out")
}

# list(intercept, columns, values) if the model's score (or numeric prediction) is a sum with one
# term per column of the table; otherwise NULL.
additive_terms <- function(base, model, table) {
  method <- learner_method(base)
  if (!is.null(method$terms)) return(method$terms(model, table))
  weights <- if (!is.null(method$coef)) method$coef(model, length(table_columns(table)))
  if (is.null(weights) || is.matrix(weights)) return(NULL)
  columns <- which(weights[-1L] != 0)
  values <- table_values(table, columns) * rep(weights[-1L][columns], each = nrow(table))
  list(intercept = weights[[1L]], columns = columns, values = values)
}
