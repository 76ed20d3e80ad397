# Runs the two papers' studies and stores what stored_study() and the vignettes read.
#
#   Rscript run.R STUDY FOLDER [OUTPUT] [TIME_LIMIT]
#
# STUDY       foulds or zafra
# FOLDER      where finished cells are kept; run it again with the same folder to resume
# OUTPUT      the folder for STUDY.rds; by default inst/studies
# TIME_LIMIT  CPU seconds for a cell of Tables 4 and 5 (see ?reproduce_foulds); by default 600.
#             Run it again with a higher limit to add the repetitions that are missing.
library(multinst)

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) < 2L || !arguments[1L] %in% c("foulds", "zafra")) {
  stop("Usage: Rscript run.R foulds|zafra FOLDER [OUTPUT] [TIME_LIMIT]", call. = FALSE)
}
settings <- c(study = NA, folder = NA, output = "inst/studies", time_limit = "600")
settings[seq_along(arguments)] <- arguments
settings <- as.list(settings)
stopifnot(dir.exists(settings$output))

# One thread, so that CPU seconds compare with the paper's.
options(multinst.threads = 1L, multinst.progress = TRUE)
time_limit <- as.double(settings$time_limit)
study <- switch(settings$study,
  foulds = reproduce_foulds(1:5, folder = settings$folder, time_limit = time_limit),
  zafra = reproduce_zafra(folder = settings$folder)
)
print(study)

# The papers report accuracy and training time, and the rest would not fit in a package.
runs <- study$runs
runs$resample <- runs$resample[c(
  "data_set", "learner", "repetition", "fold", "accuracy", "train_size", "test_size", "cpu",
  "train_cpu", "error"
)]
times <- c("cpu", "train_cpu")
runs$resample[times] <- lapply(runs$resample[times], signif, 3L)
runs$results <- runs$results[runs$results$metric == "accuracy", ]

processor <- if (file.exists("/proc/cpuinfo")) readLines("/proc/cpuinfo")
about <- list(
  version = format(packageVersion("multinst")), r = R.version.string, date = Sys.Date(),
  processor = sub(".*: ", "", c(grep("model name", processor, value = TRUE), R.version$arch)[1L]),
  time_limit = if (settings$study == "foulds") time_limit
)
file <- file.path(settings$output, paste0(settings$study, ".rds"))
saveRDS(list(runs = runs, about = about), file, compress = "xz")
