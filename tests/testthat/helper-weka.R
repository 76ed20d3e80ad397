# weka_run(), weka_predict(), weka_table(), weka_folds(), weka_relieff() and weka_load(). They are
# in a checkout, but not in the built package that R CMD check tests.
weka_script <- file.path(Sys.getenv("MULTINST_SOURCE", "../.."), "bench", "weka.R")
in_checkout <- file.exists(weka_script)
if (in_checkout) source(weka_script, local = TRUE, chdir = TRUE)

skip_without_weka <- function() {
  skip_without(in_checkout, "MULTINST_SOURCE does not name a checkout, which has bench/weka.R")
  skip_without(has_weka(), "WEKA 3.6 (see WEKA_JAR) or a JDK is not at hand")
}
