# What a learner can be asked to do. "many_classes" means natively: a bag learner without it goes
# through one-against-rest.
all_abilities <- c("two_classes", "many_classes", "numeric_labels", "weights")
classifier_abilities <- setdiff(all_abilities, "numeric_labels")

# `name` is the constructor's and `params` are its arguments. `needs_positive` marks a method that
# treats the two classes differently, and passes to any learner that holds it.
new_learner <- function(name, params = list(), can = classifier_abilities, needs_positive = FALSE) {
  family <- if (startsWith(name, "base_")) "base_learner" else "bag_learner"
  for (inner in Filter(is_learner, params)) needs_positive <- needs_positive || inner$needs_positive
  structure(
    list(name = name, params = params, can = can, needs_positive = needs_positive),
    class = c(family, "multinst_learner")
  )
}

is_learner <- function(x) inherits(x, "multinst_learner")

learner_method <- function(learner) get(paste0(learner$name, "_method"), mode = "function")()

check_learner <- function(x, name = deparse(substitute(x))) {
  if (inherits(x, "base_learner")) {
    abort(
      "argument", "`", name, "` must be a bag learner, but ", x$name, "() learns from single ",
      "rows. Wrap it, as in mi_miles(", x$name, "()) or mi_simple(", x$name, "())."
    )
  }
  check_class(x, "bag_learner", "a bag learner such as mi_miles()", name)
}

check_base <- function(x, name = deparse(substitute(x))) {
  check_class(x, "base_learner", "a base learner such as base_stump()", name)
}

format_param <- function(value) {
  if (is_learner(value)) return(format(value))
  if (is.function(value)) return("<function>")
  if (is.null(value)) return("NULL")
  if (is.matrix(value)) return(paste0("<", nrow(value), " x ", ncol(value), " matrix>"))
  if (!is.atomic(value)) return(paste0("<", class(value)[1L], ">"))
  text <- vapply(value, format, "", digits = 4L)
  if (is.character(value)) text <- encodeString(value, quote = "\"")
  if (length(text) == 1L) unname(text) else paste0("c(", toString(text), ")")
}

#' @export
format.multinst_learner <- function(x, ...) {
  params <- Filter(Negate(is.null), x$params)
  values <- vapply(params, format_param, "")
  named <- !vapply(params, is_learner, NA)
  values[named] <- paste(names(params)[named], "=", values[named])
  paste0(x$name, "(", paste(values, collapse = ", "), ")")
}

#' @export
print.multinst_learner <- function(x, ...) {
  bag_level <- inherits(x, "bag_learner")
  can <- if (bag_level) intersect(all_abilities, c(x$can, "many_classes")) else x$can
  cat(learner_method(x)$title, if (bag_level) "(bag learner)\n" else "(base learner)\n")
  cat(strwrap(format(x), indent = 2L, exdent = 4L), sep = "\n")
  cat("  Takes: ", paste(chartr("_", " ", can), collapse = ", "), "\n", sep = "")
  if (x$needs_positive) cat("  Needs to know the positive class.\n")
  invisible(x)
}

# Stops unless the learner can do the task.
check_suited <- function(learner, task) {
  title <- paste0(learner$name, "()")
  if (!is.null(learner$params$base)) {
    title <- paste0(title, " over ", learner$params$base$name, "()")
  }
  if (!is.factor(task$label) && !"numeric_labels" %in% learner$can) {
    abort("argument", title, " needs classes, but the labels are numeric. Use factor(label) if ",
          "they are classes, or a learner such as mi_auto() for regression.")
  }
  if (is.factor(task$label) && !"two_classes" %in% learner$can) {
    abort("argument", title, " needs numeric labels, but they are classes.")
  }
  if (!"weights" %in% learner$can && any(task$balanced, task$weights != task$weights[1L])) {
    abort("argument", title, " cannot use `weights`.")
  }
  if (learner$needs_positive) check_knows_positive(task, title)
  invisible(learner)
}
