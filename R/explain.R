# An explanation is list(contribution, method, columns): a number per instance, how it was found,
# and any further per-instance columns. With many classes a method may give a column per class.

explain_trained <- function(trained, x) {
  explanation <- explain_exactly(trained, x)
  if (is.null(explanation)) return(leave_one_instance_out(trained, x))
  if (NCOL(explanation$contribution) > 1L) {
    class <- best_class(predict_learner(trained, x))[stack_owners(x)]
    class <- match(trained$outcome$classes, trained$seen$classes)[class]
    explanation$contribution <- explanation$contribution[cbind(seq_along(class), class)]
  }
  explanation
}

# The learner's own explanation, or NULL.
explain_exactly <- function(trained, x) {
  if (is.null(trained$model)) return(NULL)
  load_learner_package(trained$learner)
  learner_explain(trained$learner, trained$model, trained_input(trained, x))
}

# How far the bag's result falls without each instance.
leave_one_instance_out <- function(trained, x) {
  whole <- predict_learner(trained, x)
  owners <- stack_owners(x)
  result <- function(prediction, bags) {
    outcome_explained_value(trained$outcome, prediction, subset_prediction(whole, bags))
  }
  # A bag left empty favours no label.
  without <- rep(trained$baseline, length(owners))
  removable <- which(x$sizes[owners] > 1L)
  bags_without <- instance_remover(x)
  width <- as.double(stored_width(x))
  for (block in split_into_blocks(removable, x$sizes[owners[removable]] * width)) {
    without[block] <- result(predict_learner(trained, bags_without(block)), owners[block])
  }
  list(contribution = result(whole, seq_along(x$sizes))[owners] - without, method = "leave-one-out")
}
