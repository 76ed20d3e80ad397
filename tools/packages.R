# Rscript tools/packages.R debian-names|install NAME...
#
# Finds the packages that are absent or too old, and prints Debian's names for them or installs them
# from CRAN into the first library. A NAME is a field of DESCRIPTION, or "package", or
# "package (>= 1.0)".

args <- commandArgs(trailingOnly = TRUE)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
script <- gsub("~+~", " ", script, fixed = TRUE)
description <- read.dcf(file.path(dirname(script), "..", "DESCRIPTION"))[1L, ]

entries <- ifelse(args[-1L] %in% names(description), description[args[-1L]], args[-1L])
entries <- trimws(unlist(strsplit(entries, ",", fixed = TRUE)))
packages <- sub("[[:space:](].*", "", entries)
versions <- ifelse(grepl(">=", entries), gsub(".*>=|[[:space:])]", "", entries), "0.0")

missing_packages <- function() {
  present <- mapply(function(package, version) {
    nzchar(system.file(package = package)) && utils::packageVersion(package) >= version
  }, packages, versions)
  unique(packages[!present])
}

if (args[1L] == "debian-names") {
  writeLines(sprintf("r-cran-%s", tolower(missing_packages())))
  quit()
}

# On an older R these would rebuild half of the tidyverse. tools/test-current-r.sh tests them.
tidymodels <- c("parsnip", "workflows", "tune", "dials", "yardstick")
wanted <- function() setdiff(missing_packages(), if (getRversion() < "4.4") tidymodels)

if (length(wanted()) > 0L) {
  repos <- getOption("repos")
  repos[repos == "@CRAN@"] <- "https://cloud.r-project.org"
  message("Installing from CRAN: ", toString(wanted()))
  utils::install.packages(wanted(), .libPaths()[1L], repos, Ncpus = parallel::detectCores())
  if (length(wanted()) > 0L) stop("Could not install ", toString(wanted()), ".", call. = FALSE)
}
