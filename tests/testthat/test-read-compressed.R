# The bytes of a file with a stream for each element of `parts`, as parallel compressors make it.
packed_bytes <- function(parts, open) {
  unlist(lapply(parts, function(lines) {
    file <- withr::local_tempfile()
    connection <- open(file, "wb")
    writeLines(lines, connection)
    close(connection)
    readBin(file, "raw", file.size(file))
  }))
}

test_that("a compressed file is read whole or refused, wherever it is cut or damaged", {
  withr::local_seed(1)
  x <- sample.int(1e6, 400L) / 8
  lines <- c("id,x", paste0("b", rep(1:200, each = 2L), ",", as_text(x)))
  for (open in list(gzfile, bzfile, xzfile)) {
    first <- packed_bytes(list(lines[1:201]), open)
    bytes <- c(first, packed_bytes(list(lines[-(1:201)], character()), open))
    expect_identical(unnest_bags(read_text(bytes))$x, x)
    ends <- c(length(first) + c(-9:-1, 1:12), sample(10:(length(bytes) - 40L), 15L))
    for (end in c(setdiff(ends, length(first)), length(bytes) - 1:4)) {
      expect_error(read_text(bytes[seq_len(end)]), "cut off", class = "multinst_error_file")
    }
    for (at in length(first) + c(-300L, 300L)) {
      expect_error(read_text(replace(bytes, at, !bytes[at])), "damaged")
    }
  }
})

test_that("contents of any length about the size of a chunk come back exactly", {
  file <- withr::local_tempfile()
  for (size in 2^20 * c(0, 1, 1, 1, 1, 3) + c(0, -96, -40, 0, 1, 5)) {
    bytes <- rep_len(as.raw(1:251), size)
    write_bytes(bytes, file, gzfile)
    expect_true(identical(read_bytes(file), bytes), info = size)
  }
})
