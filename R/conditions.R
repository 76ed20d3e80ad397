# Each helper pastes its arguments into one message. `kind` completes the condition's class:
# "argument", "data", "file", "memory", "fit", "convergence" and so on.
new_condition <- function(type, kind, ...) {
  family <- paste0("multinst_", type)
  structure(
    list(message = paste0(...), call = NULL),
    class = c(paste0(family, "_", kind), family, type, "condition")
  )
}

abort <- function(kind, ...) stop(new_condition("error", kind, ...))

warn <- function(kind, ...) warning(new_condition("warning", kind, ...))

inform <- function(kind, ...) message(new_condition("message", kind, ..., "\n"))

# Gives the package's class to any error that `code` raises (see R/zzz.R). The error keeps its own
# classes too, so that users can still catch what their own learners raise.
with_classed_errors <- function(code) withCallingHandlers(code, error = raise_as_own_error)

raise_as_own_error <- function(error) {
  if (inherits(error, "multinst_error")) return()
  kind <- "computation"
  if (inherits(error, "C++Error")) {
    # Rcpp passes on only an exception's message. Its call is a binding that users never see.
    if (grepl("^(std::)?bad_(alloc|array_new_length)$", error$message)) {
      kind <- "memory"
      error$message <- "There is not enough memory. Use fewer bags or a smaller model."
    }
    error <- errorCondition(error$message)
  }
  class(error) <- c(paste0("multinst_error_", kind), "multinst_error", class(error))
  stop(error)
}

# Whether a condition is an error of the package's own, rather than one that only got its class.
is_explained <- function(x) {
  inherits(x, "multinst_error") && !inherits(x, "multinst_error_computation")
}

# "'a', 'b' and 'c'", or "'a', 'b', 'c', 'd', 'e' and 7 more".
enumerate <- function(x, most = 5L, last = "and") {
  items <- paste0("'", utils::head(x, most), "'")
  if (length(x) > most) items <- c(items, paste(length(x) - most, "more"))
  if (length(items) == 1L) return(items)
  paste(paste(items[-length(items)], collapse = ", "), last, items[length(items)])
}

format_count <- function(n) format(n, big.mark = ",", scientific = FALSE, trim = TRUE)

# "1 bag", "1,200 bags".
count_of <- function(n, noun, plural = paste0(noun, "s")) {
  paste(format_count(n), if (n == 1) noun else plural)
}

# What arrived, for the end of "must be ..., not ...".
describe_value <- function(x) {
  if (is.null(x)) return("NULL")
  if (is.atomic(x) && length(x) == 1L) {
    return(if (is.character(x) && !is.na(x)) enumerate(x) else format(x))
  }
  if (is.function(x)) return("a function")
  paste0("an object of class '", class(x)[1L], "' and length ", length(x))
}
