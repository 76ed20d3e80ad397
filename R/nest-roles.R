# Which columns of a table of instances are the id, the label, features, annotations and
# bag-level columns. Roles are held as column names.

select_columns <- function(which, names, argument) {
  if (is.null(which)) return(NULL)
  if (is.numeric(which) && all(which %in% seq_along(names))) return(names[which])
  if (!is.character(which)) {
    wanted <- paste("column names, or positions from 1 to", length(names))
    abort_argument(argument, wanted, which)
  }
  if (!all(which %in% names)) {
    abort(
      "data", "There is no column ", enumerate(setdiff(which, names), last = "or"), " for `",
      argument, "`. The columns are ", enumerate(names, 8L), "."
    )
  }
  which
}

select_column <- function(which, names, argument) {
  if (length(which) != 1L) abort_argument(argument, "the name or position of one column", which)
  select_columns(which, names, argument)
}

stated_roles <- function(data, id, label, features, annotations, keep) {
  names <- names(data)
  roles <- list(
    id = select_column(id, names, "id"),
    features = select_columns(features, names, "features"),
    annotations = select_columns(annotations, names, "annotations"),
    keep = select_columns(keep, names, "keep")
  )
  if (is.null(label)) label <- if ("label" %in% setdiff(names, unlist(roles))) "label" else FALSE
  if (!isFALSE(label)) roles$label <- select_column(label, names, "label")
  check_one_role(unlist(roles, use.names = FALSE))
  roles
}

check_one_role <- function(taken) {
  if (anyDuplicated(taken) > 0L) {
    abort("argument", "The column '", taken[anyDuplicated(taken)], "' is given two roles.")
  }
}

# Gives a role to each column that has none. `known` lists the roles that the table's source states.
infer_roles <- function(columns, roles, groups, known) {
  free <- setdiff(names(columns), unlist(roles))
  role <- rep(NA_character_, length(free))
  for (name in names(known)) role[free %in% known[[name]]] <- name
  # A label that was turned down must not come back as a feature.
  role[free == "label" & is.na(role)] <- "annotations"
  has_telling_name <- is_named_as_label(free) | is_named_as_instance(free)
  role[is.na(role) & are_plain_numbers(columns[free]) & !has_telling_name] <- "features"
  guessed <- is.na(role)
  role[guessed] <- as.character(
    .mapply(guess_role, list(columns[free[guessed]], free[guessed]), list(groups))
  )
  report_set_aside(free[guessed & role == "annotations"], "annotations of the instances")
  report_set_aside(free[guessed & role == "keep"], "bag-level columns")
  for (name in unique(role)) roles[[name]] <- c(roles[[name]], free[role == name])
  roles
}

report_set_aside <- function(names, as) {
  if (length(names) == 0L) return(invisible())
  inform("columns", "Set aside as ", as, ", not used as features: ", enumerate(names), ".")
}

guess_role <- function(x, name, groups) {
  if (is_named_as_label(name)) {
    return(if (is.na(first_disagreement(x, groups))) "keep" else "annotations")
  }
  if (is.matrix(x) && is.numeric(x)) return("features")
  if (is_annotation(x, name, groups)) return("annotations")
  if (is_bag_text(x, groups)) "keep" else "features"
}

is_annotation <- function(x, name, groups) {
  !is_feature_type(x) || is_date_text(x) || is_instance_name(x, name, groups)
}

is_bag_text <- function(x, groups) {
  is.character(x) && max(groups$sizes) > 1L && is.na(first_disagreement(x, groups))
}

is_named_as_label <- function(name) grepl("(^|[._ -])labels?$", name, ignore.case = TRUE)

is_date_text <- function(x) is.character(x) && all(is_date_cell(unique(x[!is.na(x)])))

is_date_cell <- function(x) {
  grepl("^([0-9]{4}|[0-9]{1,2})([-/.])[0-9]{1,2}\\2[0-9]{1,4}\\b", x, perl = TRUE)
}

is_instance_name <- function(x, name, groups) {
  is_text <- is.factor(x) || is.character(x)
  # Among bags of one or two instances, a true category often happens not to repeat.
  is_candidate <- is_named_as_instance(name) || (is.character(x) && max(groups$sizes) > 2L)
  if (!is_candidate) return(is_text && length(x) > 2L && anyDuplicated(x) == 0L)
  if (!is_text && !isTRUE(all(x == round(x)))) return(FALSE)
  anyDuplicated(match(x, x) + as.double(length(x)) * groups$bag) == 0L
}

# Numbers alone cannot tell: a position within the bag is a real feature of trains and proteins.
is_named_as_instance <- function(name) {
  noun <- "inst|instance|conf|conformer|conformation|pose|patch|tile|segment|row|index"
  pattern <- paste0("^(", noun, ")([._ -]?(id|name|no|nr|num|number|index|idx))?$|(^|[._ -])id$")
  grepl(pattern, name, ignore.case = TRUE, perl = TRUE)
}
