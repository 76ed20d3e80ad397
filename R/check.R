# Argument checks. Each returns the value that it passed, so that it can be used in place.

abort_argument <- function(name, wanted, x) {
  abort("argument", "`", name, "` must be ", wanted, ", not ", describe_value(x), ".")
}

is_number <- function(x) is.numeric(x) && length(x) == 1L && is.finite(x)

is_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x)

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) abort_argument(name, "TRUE or FALSE", x)
  x
}

check_string <- function(x, name = deparse(substitute(x))) {
  if (!is_string(x)) abort_argument(name, "one string", x)
  x
}

check_function <- function(x, name = deparse(substitute(x))) {
  if (!is.function(x)) abort_argument(name, "a function", x)
  x
}

check_choice <- function(x, choices, name = deparse(substitute(x))) {
  if (!is_string(x) || !x %in% choices) {
    abort_argument(name, paste("one of", enumerate(choices, Inf, "or")), x)
  }
  x
}

check_count <- function(x, min = 1L, null_ok = FALSE, name = deparse(substitute(x))) {
  if (null_ok && is.null(x)) return(NULL)
  valid <- is_number(x) && all(x == round(x), x >= min, x <= .Machine$integer.max)
  if (!valid) abort_argument(name, paste("a whole number of at least", min), x)
  as.integer(x)
}

# `open` excludes the bounds themselves.
check_number <- function(x, min = -Inf, max = Inf, open = FALSE, null_ok = FALSE,
                         name = deparse(substitute(x))) {
  if (null_ok && is.null(x)) return(NULL)
  inside <- if (open) `<` else `<=`
  if (!is_number(x) || !all(inside(min, x), inside(x, max))) {
    words <- if (open) c("above", "below") else c("of at least", "at most")
    bounds <- paste(words, c(min, max))[is.finite(c(min, max))]
    abort_argument(name, trimws(paste("a number", paste(bounds, collapse = " and "))), x)
  }
  as.double(x)
}

check_positive <- function(x, null_ok = FALSE, name = deparse(substitute(x))) {
  check_number(x, min = 0, open = TRUE, null_ok = null_ok, name = name)
}

check_count_or_share <- function(x, name = deparse(substitute(x))) {
  if (!is_number(x) || x <= 0 || (x > 1 && x != round(x))) {
    abort_argument(name, "a whole number of at least 1, or a share between 0 and 1", x)
  }
  as.double(x)
}

# What such a value means among `total` things. 0.07 * 100 is a hair above 7.
count_from <- function(x, total) if (x < 1) ceiling(signif(x * total, 12L)) else min(x, total)

check_class <- function(x, class, wanted, name = deparse(substitute(x))) {
  if (!inherits(x, class)) abort_argument(name, wanted, x)
  x
}

check_dots_empty <- function(...) {
  if (...length() == 0L) return(invisible())
  given <- names(match.call(expand.dots = FALSE)$...)
  if (!any(nzchar(given))) abort("argument", "Too many unnamed arguments.")
  abort("argument", "Unknown argument ", enumerate(given[nzchar(given)]), ". Is it misspelt?")
}

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort(
      "package", "The package '", package, "' is needed ", purpose,
      ". Install it with install.packages(\"", package, "\")."
    )
  }
}

memory_limit <- function() {
  check_positive(getOption("multinst.max_memory", 4e9), name = "multinst.max_memory")
}

format_bytes <- function(bytes) {
  format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
}

# Call before an allocation whose size the user's input decides. `what` starts the sentence,
# and `advice` follows it.
check_memory <- function(bytes, what, advice = NULL) {
  if (bytes > memory_limit()) {
    abort(
      "memory", what, " would need ", format_bytes(bytes), ", but the limit is ",
      format_bytes(memory_limit()), ". If the machine has that much memory, raise the limit with ",
      "options(multinst.max_memory = ", format(signif(bytes * 1.1, 2L)), ").", advice
    )
  }
  invisible(bytes)
}
