# A formula or a function points to the whole frame that it was written in, and saveRDS() would
# store all of that. These functions copy only the objects that the code names. Code that changes
# variables around it, or computes their names, would not do the same with a copy: it sets
# `copies$inexact`, and everything stays as it is.

# An environment in which `code`, a list of expressions, evaluates as it does in `env`. The data
# supply the variables called `columns`.
capture_environment <- function(code, env, columns = character()) {
  copies <- new.env()
  copy <- capture_names(without(free_names_in(code), columns), env, copies)
  if (isTRUE(copies$inexact)) env else copy
}

# A learner whose functions, if it has any, hold only what they need.
capture_learner <- function(learner) {
  copies <- new.env()
  copy <- capture_value(learner, copies)
  if (isTRUE(copies$inexact)) learner else copy
}

# R stores these by name, without their contents.
is_package_environment <- function(env) {
  isNamespace(env) || identical(env, baseenv()) || identical(env, emptyenv()) ||
    startsWith(environmentName(env), "package:")
}

# The copy of `env`, empty at first. Each frame has one copy, so that names keep their scope.
environment_copy <- function(env, copies) {
  if (is_package_environment(env)) return(env)
  known <- Position(function(each) identical(each, env), copies$from)
  if (!is.na(known)) return(copies$to[[known]])
  parent <- if (identical(env, globalenv())) env else environment_copy(parent.env(env), copies)
  copy <- new.env(parent = parent)
  copies$from <- c(copies$from, env)
  copies$to <- c(copies$to, copy)
  copy
}

capture_names <- function(wanted, env, copies) {
  by_text <- c("assign", "get", "get0", "mget", "exists", "parse", "str2lang", "str2expression")
  if (any(wanted[names(wanted) == "function"] %in% by_text)) copies$inexact <- TRUE
  for (i in seq_along(wanted)) capture_name(wanted[[i]], names(wanted)[i], env, copies)
  environment_copy(env, copies)
}

capture_name <- function(name, mode, env, copies) {
  while (!is_package_environment(env)) {
    if (mode == "function") {
      methods <- names(env)[startsWith(names(env), paste0(name, "."))]
      for (method in methods) capture_binding(method, mode, env, copies)
    }
    if (capture_binding(name, mode, env, copies) || identical(env, globalenv())) break
    env <- parent.env(env)
  }
}

# Whether `env` itself has the object.
capture_binding <- function(name, mode, env, copies) {
  # An argument that was never given has no value to keep.
  found <- tryCatch(
    {
      if (name == "...") eval(quote(list(...)), env)
      mget(name, env, mode, ifnotfound = list(copies))
    },
    error = function(error) list(copies)
  )
  if (identical(found[[1L]], copies)) return(FALSE)
  copy <- environment_copy(env, copies)
  if (!exists(name, copy, inherits = FALSE)) {
    # Reserving the name first ends the search in a function that calls itself.
    copy[[name]] <- NULL
    assign(name, capture_value(found[[1L]], copies), copy)
    # A string may name a function, as in do.call(name, arguments).
    if (is_string(found[[1L]])) capture_names(free_names(found[[1L]]), env, copies)
  }
  TRUE
}

capture_value <- function(x, copies) {
  if (is.list(x) && (!is.object(x) || is_learner(x))) {
    x[] <- lapply(x, capture_value, copies)
  } else if (inherits(x, "formula") && !is.null(environment(x))) {
    environment(x) <- capture_names(free_names(unclass(x)), environment(x), copies)
  } else if (is_plain_closure(x)) {
    x <- capture_function(x, copies)
  }
  x
}

is_plain_closure <- function(x) {
  typeof(x) == "closure" && !is.object(x) && !is_package_environment(environment(x))
}

capture_function <- function(f, copies) {
  wanted <- free_names(call("function", formals(f), body(f)))
  if (any(assigned_names(body(f), "<<-") %in% wanted)) copies$inexact <- TRUE
  f <- utils::removeSource(f)
  environment(f) <- capture_names(wanted, environment(f), copies)
  f
}

as_wanted <- function(names, mode = "any") stats::setNames(names, rep(mode, length(names)))

# The names that `code` may look up outside itself. Each is named by its mode: "function" or "any".
free_names <- function(code) {
  if (is.name(code)) return(as_wanted(setdiff(sub("^\\.\\.[0-9]+$", "...", code), "")))
  # As in sapply(x, "f").
  if (is_string(code)) return(as_wanted(setdiff(code, ""), "function"))
  if (!is.call(code)) return(as_wanted(character()))
  parts <- unname(as.list(code))
  if (!is.name(parts[[1L]])) return(free_names_in(parts))
  free_names_of_call(as.character(parts[[1L]]), parts[-1L])
}

free_names_of_call <- function(head, parts) {
  if (head == "get" && length(parts) == 1L && is_string(parts[[1L]])) return(as_wanted(parts[[1L]]))
  inner <- switch(head,
    `::` = , `:::` = NULL,
    `$` = , `@` = free_names(parts[[1L]]),
    `function` = without(free_names_in(c(as.list(parts[[1L]]), parts[2L])), names(parts[[1L]])),
    `{` = free_names_in_block(parts),
    `<-` = , `=` = c(free_names_of_target(parts[[1L]]), free_names(parts[[2L]])),
    free_names_in(parts)
  )
  c(as_wanted(head, "function"), inner)
}

free_names_in <- function(parts) {
  c(as_wanted(character()), unlist(lapply(unname(parts), free_names)))
}

# A local variable does not hide a function of the same name.
without <- function(wanted, local) wanted[names(wanted) == "function" | !wanted %in% local]

free_names_in_block <- function(statements) {
  wanted <- local <- character()
  for (statement in statements) {
    wanted <- c(wanted, without(free_names(statement), local))
    assigns <- is.call(statement) && deparse(statement[[1L]])[1L] %in% c("<-", "=")
    if (assigns && is.name(statement[[2L]])) local <- c(local, as.character(statement[[2L]]))
  }
  wanted
}

# `f(x) <- value` reads `x` and calls `f<-`.
free_names_of_target <- function(target) {
  if (!is.call(target)) return(NULL)
  wanted <- free_names(target)
  c(wanted, as_wanted(paste0(wanted[names(wanted) == "function"], "<-"), "function"))
}
