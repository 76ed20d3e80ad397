# rsample's splits as a resample_control(). `rows` lets resampling refuse splits of other data.
rsample_control <- function(splits) {
  check_installed("rsample", "to use its splits")
  splits <- if (inherits(splits, "rset")) splits$splits else list(splits)
  control <- resample_control(
    index = lapply(splits, as.integer, data = "analysis"),
    index_out = lapply(splits, as.integer, data = "assessment")
  )
  control$rows <- dim(splits[[1L]])[["n"]]
  control
}
