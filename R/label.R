# Text, logical and two-valued numeric labels become a factor; other numbers stay numbers and mean
# regression. The order of the levels does not depend on the locale. Missing labels stay missing.
as_label <- function(x) {
  if (is.factor(x)) return(x)
  if (!is.null(dim(x)) || !any(is.logical(x), is.character(x), is.numeric(x))) {
    abort("data", "Labels must be a factor, text, logical or numeric, not ", describe_value(x), ".")
  }
  if (is.logical(x)) return(factor(unname(x), c(FALSE, TRUE)))
  if (is.character(x)) as_text_factor(x) else as_numeric_label(as.double(x))
}

# Text that spells numbers is ordered as numbers, so that "10" follows "9".
as_text_factor <- function(x) {
  values <- sort(enc2utf8(unique(as.character(x))), method = "radix")
  numbers <- suppressWarnings(as.double(values))
  if (!anyNA(numbers)) values <- values[order(numbers)]
  structure(match(x, values), levels = values, class = "factor")
}

as_numeric_label <- function(x) {
  if (any(is.infinite(x))) {
    abort("data", "The label of bag ", which(is.infinite(x))[1L], " is infinite.")
  }
  values <- sort(unique(x))
  if (length(values) <= 2L) {
    return(structure(match(x, values), levels = as_text(values), class = "factor"))
  }
  if (length(values) <= min(20L, length(x) / 2) && all(values == round(values))) {
    inform(
      "label", "The labels are ", length(values), " different whole numbers and are taken as ",
      "numeric, for regression. If they are classes, use factor(label)."
    )
  }
  x
}

# as.character(), except that numbers keep every digit and 100000 does not become "1e+05".
as_text <- function(x) {
  if (is.double(x) && !is.object(x)) cpp_format_numbers(x) else as.character(x)
}
