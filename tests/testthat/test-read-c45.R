test_that("the names file gives columns their names, types and roles", {
  folder <- withr::local_tempdir()
  writeLines(
    c("no, yes. | classes", "bag: 007, 7.", "note: ignore.", "x: continuous.", "ring: 5,", "  6."),
    file.path(folder, "a.names")
  )
  read_rows <- function(...) {
    writeLines(c(...), file.path(folder, "a.data"))
    read_bags(file.path(folder, "a.data"))
  }
  table <- unnest_bags(read_rows("007, p, 1.5, 6, yes.", "7, q, ?, 5, no."))
  expect_identical(as.list(table[names(table)]), list(
    id = c("007", "7"), label = factor(c("yes", "no")), note = c("p", "q"), x = c(1.5, NA),
    ring = factor(6:5)
  ))
  expect_error(read_rows("7, p, 1, 5, no", "7, q, 2, 8, no"), "'ring' has '8' in line 2")
  expect_error(read_rows("7, p, 1, no", "7, q, 2, no"), "4 columns, but .* declares 5")
})

test_that("a damaged names file gives bags or one of our errors", {
  file <- file.path(withr::local_tempdir(), c("a.data", "a.names"))
  writeLines(c("a, 1.5, u, no.", "a, 2, v, no.", "b, 3, u, yes."), file[1L])
  declared <- c("no, yes. | classes", "bag: a, b.", "x: continuous.", "y: u, v.")
  expect_survives_damage(declared, function(bytes) {
    writeBin(bytes, file[2L])
    suppressMessages(read_bags(file[1L]))
  })
})

test_that("comments, escapes and several entries on a line are understood", {
  file <- file.path(withr::local_tempdir(), c("a.data", "a.names"))
  writeLines(c(
    "no, yes. bag: a\\,1, b\\|2. no\\. 1\\:x: continuous.",
    "no. of rings: continuous. city: St. Louis,", "  \\?, c\\\\. z: continuous. | the last"
  ), file[2L])
  rows <- c(
    "| Made by hand, in 1993", "a\\,1, 1.5, 2, St. Louis, 7, no. | first, of two",
    "a\\,1, ?, 3, \\?, 8, no.  b\\|2, 1e-400, 4, c\\\\, 9, yes.", "b\\|2, 5, 6, St. Louis, 10, yes|"
  )
  writeLines(rows, file[1L])
  table <- unnest_bags(read_bags(file[1L]))
  cities <- c("St. Louis", "?", "c\\")
  expect_identical(as.list(table[names(table)]), list(
    id = rep(c("a,1", "b|2"), each = 2L), label = factor(rep(c("no", "yes"), each = 2L)),
    `no. 1:x` = c(1.5, NA, 0, 5), `no. of rings` = c(2, 3, 4, 6),
    city = factor(c(cities, "St. Louis"), cities), z = c(7, 8, 9, 10)
  ))
  writeLines(c(rows, "b\\|2, 5, 6, Rome, 10, yes"), file[1L])
  expect_error(read_bags(file[1L]), "'Rome' in line 5")
})
