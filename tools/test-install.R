# Rscript tools/test-install.R CLONE STEP [PATH]
#
# The steps of test-install.sh. Their commands are taken from the README, so that it is what is
# tested.

args <- commandArgs(trailingOnly = TRUE)
clone <- args[1L]
options(Ncpus = parallel::detectCores())
if ("@CRAN@" %in% getOption("repos")) options(repos = "https://cloud.r-project.org")
allowed <- c(strsplit(Sys.getenv("R_LIBS"), ":")[[1L]], .Library)
stopifnot(setequal(.libPaths(), normalizePath(allowed)))

readme <- readLines(file.path(clone, "README.md"))
fences <- matrix(grep("^```", readme), 2L)
blocks <- lapply(which(readme[fences[1L, ]] == "```r"), function(i) {
  parse(text = readme[(fences[1L, i] + 1L):(fences[2L, i] - 1L)], keep.source = FALSE)
})

# The README's one command that starts in this way.
command <- function(start) {
  found <- Filter(function(call) startsWith(deparse1(call), start), do.call(c, blocks))
  if (length(found) != 1L) stop("The README has ", length(found), " commands like ", start)
  found[[1L]]
}

install_dependencies <- function() {
  call <- command("install.packages(c(")
  description <- read.dcf(file.path(clone, "DESCRIPTION"), c("Imports", "LinkingTo"))
  declared <- sub("\\s*[(].*", "", trimws(unlist(strsplit(description, ","))))
  declared <- setdiff(declared, rownames(installed.packages(priority = "base")))
  if (!setequal(eval(call[[2L]]), declared)) stop("The README must list ", toString(declared))
  absent <- function() setdiff(declared, rownames(installed.packages()))
  call[[2L]] <- absent()
  if (length(absent()) > 0L) eval(call)
  if (length(absent()) > 0L) stop("Could not install ", toString(absent()))
}

install_from_git <- function() {
  call <- command("remotes::install_git(")
  call[[2L]] <- paste0("file://", clone)
  Sys.setenv(R_REMOTES_UPGRADE = "never")
  eval(call)
}

run_example <- function(library) {
  stopifnot(dirname(find.package("multinst")) == normalizePath(library))
  example <- Find(function(block) identical(block[[1L]], quote(library(multinst))), blocks)
  if (is.null(example)) stop("The README has no example that starts with library(multinst).")
  pdf(NULL)
  source(exprs = example, local = new.env(), echo = TRUE, max.deparse.length = Inf)
}

# install.packages() reports a failure only as a warning, and the example should give none.
if (args[2L] != "dependencies") options(warn = 2L)
invisible(switch(args[2L],
  dependencies = install_dependencies(),
  clone = {
    setwd(clone)
    eval(command("install.packages(\".\""))
  },
  git = install_from_git(),
  tarball = install.packages(args[3L], repos = NULL, type = "source"),
  example = run_example(args[3L])
))
