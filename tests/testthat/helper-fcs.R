# The bytes of an FCS file with these `data`. `...` adds keywords, or replaces or (with NULL)
# removes those for two events in the big-endian float channels A and B.
fcs_bytes <- function(data = writeBin(c(1, 2, 3, 4), raw(), size = 4L, endian = "big"), ...,
                      offsets_in_header = TRUE) {
  keywords <- utils::modifyList(list(
    `$BYTEORD` = "4,3,2,1", `$DATATYPE` = "F", `$MODE` = "L", `$PAR` = 2, `$TOT` = 2,
    `$BEGINDATA` = 1000, `$ENDDATA` = 999 + length(data),
    `$P1N` = "A", `$P1B` = 32, `$P1R` = 1024, `$P2N` = "B", `$P2B` = 32, `$P2R` = 1024
  ), list(...))
  text <- unlist(lapply(c("", rbind(names(keywords), unlist(keywords))), function(word) {
    c(charToRaw(word), charToRaw("/"))
  }))
  offsets <- c(58, 57 + length(text), c(1000, 999 + length(data)) * offsets_in_header, 0, 0)
  header <- charToRaw(paste0("FCS3.1    ", paste(sprintf("%8d", offsets), collapse = "")))
  c(header, text, rep(charToRaw(" "), 942L - length(text)), data)
}
