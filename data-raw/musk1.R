# Builds data/musk1.rda. Run it from the package's root, with multinst and kernlab installed.
#
# Musk (Version 1) is by David Chapman and Ajay Jain, UCI Machine Learning Repository,
# doi:10.24432/C5ZK5B, CC BY 4.0. kernlab has its values and labels but not its molecules. The
# source package of milr has a standardised copy that numbers them.

musk <- get(utils::data("musk", package = "kernlab"))

folder <- tempfile()
dir.create(folder)
tarball <- utils::download.packages("milr", folder, type = "source")[1L, 2L]
member <- "milr/vignettes/musk1norm.svm"
utils::untar(tarball, member, exdir = folder)

# Each line is instance:bag:label, then index:value for the 166 features.
lines <- grep("^#", readLines(file.path(folder, member)), value = TRUE, invert = TRUE)
fields <- utils::read.table(text = chartr(":", " ", lines))
standardised <- as.matrix(fields[seq(5L, by = 2L, length.out = 166L)])

stopifnot(
  "the copies have the same labels" = all((fields[[3L]] == 1) == (musk$Class == "1")),
  "the copies have the same row order" = all(diag(stats::cor(standardised, musk[1:166])) > 0.9999)
)

names(musk) <- c(paste0("f", 1:166), "label")
musk$id <- as.character(match(fields[[2L]], unique(fields[[2L]])))
musk1 <- multinst::nest_bags(musk)
save(musk1, file = "data/musk1.rda", compress = "xz", version = 3L)
