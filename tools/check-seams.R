# Checks that only the sources know how bags are stored, and only the outcomes what type a label
# has. Run it from the top of the package: it prints each call that breaks a rule, and then fails.

# The last name in `a$b`, `a[["b"]]`, `a$b[i]` or `b`; otherwise "".
last_name <- function(code) {
  if (is.name(code) || is.character(code)) return(as.character(code))
  if (calls(code, c("$", "[[", ".subset2", "getElement"))) return(last_name(code[[3L]]))
  if (calls(code, c("[", "("))) last_name(code[[2L]]) else ""
}

calls <- function(code, functions) {
  is.call(code) && length(code) > 1L && sub("^.*::", "", deparse(code[[1L]])[1L]) %in% functions
}

# Whether `code` calls one of `functions` on something with one of these `names`.
calls_on <- function(code, functions, names) {
  calls(code, functions) && last_name(code[[2L]]) %in% names
}

reads_storage <- function(code) {
  fields <- c(
    "stacked", "stacked_at", "bag_source", "source_bags", "pending", "appended", "matrices"
  )
  readers <- c(
    "as_source", "source_read", "source_read_rows", "source_fingerprint", "source_key",
    "stack_rows", "source_moments", "source_prefetch"
  )
  strings <- unlist(Filter(is.character, as.list(code)))
  calls(code, readers) || any(strings %in% fields) ||
    (calls(code, "$") && last_name(code) %in% fields)
}

tests_label <- function(code) {
  factor_tests <- c("is.factor", "is.ordered", "nlevels", "levels")
  type_tests <- c(
    "is.numeric", "is.double", "is.integer", "is.logical", "is.character", "class", "inherits"
  )
  counts_classes <- function(side) calls_on(side, "length", "classes")
  calls_on(code, factor_tests, c("label", "labels", "y", "truth")) ||
    calls_on(code, type_tests, "label") || calls_on(code, "is.null", "classes") ||
    (is_comparison(code) && any_side(code, counts_classes) && any_side(code, is.numeric))
}

tests_kind <- function(code) {
  is_kind <- function(side) calls(side, c("$", "[[")) && last_name(side) == "kind"
  is_constant <- function(side) is.character(side) || calls(side, "c")
  calls_on(code, c("inherits", "class"), c("outcome", "seen")) ||
    (calls(code, "switch") && is_kind(code[[2L]])) ||
    (is_comparison(code) && any_side(code, is_kind) && any_side(code, is_constant))
}

is_comparison <- function(code) {
  calls(code, c("==", "!=", "<", ">", "<=", ">=", "%in%", "identical"))
}

any_side <- function(code, f) f(code[[2L]]) || f(code[[3L]])

# Each rule names the files that may do what it finds, and has examples that it must find.
rules <- list(
  list(
    finds = reads_storage, allowed = "^(source.*|stack.*)[.]R$",
    advice = "reads storage; use task_instances(), map_blocks() or bind_blocks()",
    examples = c("nrow(x$stacked)", "x[['pending']]", "x[c('id', 'stacked')]", "source_read(s, 1)")
  ),
  list(
    # Files and data frames come before any outcome, and 0.2.0's fits have none.
    finds = tests_label, allowed = "^(outcome.*|label|read.*|write.*|fit-damage-format-1)[.]R$",
    advice = "tests the label's type; ask the outcome (R/outcome.R)",
    examples = c(
      "if (is.factor(task$label)) 1", "nlevels(label)", "base::levels(x$label[rows])",
      "is.null(x$classes)", "length(fit$classes) == 2L"
    )
  ),
  list(
    # Training chooses the reduction from an outcome to one that the learner can fit.
    finds = tests_kind, allowed = "^(outcome.*|train.*)[.]R$",
    advice = "tests the kind of outcome; give the outcomes a method (R/outcome.R)",
    examples = c("x$outcome$kind == 'two_classes'", "inherits(x$outcome, 'classes')")
  )
)

# list(line, code) for every call and operation in some lines of R.
all_calls <- function(lines) {
  data <- utils::getParseData(parse(text = lines, keep.source = TRUE))
  operators <- c("'('", "'$'", "'['", "LBB", "EQ", "NE", "LT", "GT", "LE", "GE", "SPECIAL")
  ids <- unique(data$parent[data$token %in% operators])
  # Parentheses also belong to definitions and control flow, whose parts are looked at anyway.
  keywords <- c("FUNCTION", "IF", "WHILE", "IN")
  ids <- setdiff(ids, data$parent[data$token %in% keywords])
  texts <- sprintf("(%s)", utils::getParseText(data, ids))
  list(line = data[as.character(ids), "line1"], code = lapply(texts, function(x) str2lang(x)[[2L]]))
}

for (rule in rules) {
  for (example in rule$examples) {
    if (!any(vapply(all_calls(example)$code, rule$finds, NA))) stop("No rule finds ", example)
  }
}

breaches <- unlist(lapply(dir("R", "[.]R$", full.names = TRUE), function(file) {
  found <- all_calls(readLines(file))
  lapply(Filter(function(rule) !grepl(rule$allowed, basename(file)), rules), function(rule) {
    broken <- vapply(found$code, rule$finds, NA)
    code <- vapply(found$code[broken], deparse1, "")
    sprintf("%s:%d: %s %s", file, found$line[broken], code, rule$advice)
  })
}))
writeLines(c(breaches, paste(length(breaches), "breaches of the seams")))
quit(status = as.integer(length(breaches) > 0L))
