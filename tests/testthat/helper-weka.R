# weka_run(), weka_predict(), weka_table(), weka_folds(), weka_relieff() and weka_load().
source(system.file("bench", "weka.R", package = "multinst", mustWork = TRUE), local = TRUE)

skip_without_weka <- function() {
  skip_without(has_weka(), "WEKA 3.6 (see WEKA_JAR), a JDK or java/WekaDriver.java is not at hand")
}
