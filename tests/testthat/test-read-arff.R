read_relational <- function(...) {
  header <- c(
    "% A comment", "@RELATION r", "@attribute id {a,'b c'}", "@attribute bag relational",
    "  @attribute 'x 1' REAL", "  @attribute ring {boat, 'half chair'} % why not", "@end bag",
    "@attribute class {no,yes}", "@data"
  )
  read_text(c(header, ...), extension = ".arff")
}

test_that("nominal, missing and sparse values are read", {
  dense <- read_relational(
    "a,\"1.5,'half chair'\\n?,boat\",no", "'b c','0,\\'half chair\\'\\n2e1,?',yes"
  )
  expect_identical(dense$id, c("a", "b c"))
  expect_identical(dense$label, factor(c("no", "yes")))
  expect_identical(unnest_bags(dense)$`x 1`, c(1.5, NA, 0, 20))
  expect_identical(unnest_bags(dense)$ring, factor(c("half chair", "boat", "half chair", NA)))
  sparse <- read_relational(
    "{1 \"{0 1.5, 1 'half chair'}\\n{0 ?}\"}", "'b c',\"{1 'half chair'}\\n{0 20,1 ?}\",yes"
  )
  expect_identical(sparse, dense)
})

test_that("a fault is an error that names the line", {
  fails <- function(line, message) {
    expect_error(read_relational("a,'1,boat',no", line), message, class = "multinst_error")
  }
  fails("'b c','1,boat\\n2,bo", "Line 11 opens a quote.*cut off")
  fails("'b c','1,boat'", "Line 11 has fewer than the 3")
  fails("'b c','1,boat,3',no", "Line 11 has an instance with more than the 2")
  fails("'b c','one,boat',no", "Line 11 has 'one' for 'x 1'")
  fails("'b c','1,ship',no", "Line 11 has 'ship' for 'ring'")
  fails("'b c','{1000000000 1}',no", "Line 11 has the sparse index")
  fails("'b c','1,boat',no,{-1}", "Line 11 has a weight")
  fails("'b c','',no", "Bag 'b c' is empty")
  fails("'b c','Infinity,boat',no", "Bag 'b c' has an infinite value")
  fails("a,'1,boat',no", "Two bags have the id 'a'")
  expect_error(read_relational(), "no data")
})

test_that("KEEL's inputs and outputs decide the roles", {
  data <- read_text(extension = ".dat", c(
    "@relation r", "@attribute bag {1, 2}", "@attribute Class {n, p}", "@attribute x real[0, 1]",
    "@attribute y integer [0, 9]", "@inputs bag, x", "@outputs Class", "@data", "1, p, <null>, 3",
    "2, n, 0.5, 4"
  ))
  expect_identical(data$label, factor(c("p", "n")))
  expect_identical(do.call(rbind, data$bag), cbind(x = c(NA, 0.5)))
})

test_that("numeric escapes give their characters", {
  read_ids <- function(...) {
    lines <- c("@attribute id string", "@attribute x real", "@attribute c real", "@data")
    read_text(c(lines, paste0(c(...), ",1e-400,1")), extension = ".arff")$id
  }
  expect_identical(
    read_ids("'caf\\351'", "'\\1011\\47'", "'\\477'", "'\\u4e2d\\''", "'\\\\351'"),
    c("caf\u00e9", "A1'", "'7", "\u4e2d'", "\\351")
  )
  expect_identical(read_ids("'\\ud83d\\ude00!'"), "\U0001f600!")
  expect_error(read_ids("'\\ud83d\\u0041'"), "no character")
  expect_error(read_ids("'a\\0'"), "Line 5 has an escape", class = "multinst_error_file")
})

test_that("a misspelt name in KEEL's lists is an error", {
  read_keel <- function(...) {
    declared <- paste("@attribute", c("id {a,b}", "mass real", "y {0,1}", "size real"))
    read_text(c(declared, ..., "@data", "a,1,0,2", "b,3,1,4"), extension = ".dat")
  }
  expect_error(read_keel("@inputs id, mas, size", "@outputs y"), "'mas'")
  expect_error(read_keel("@inputs id, mass, size", "@outputs Y"), "'Y'")
  expect_identical(read_keel("@inputs id, size", "@outputs y")$bag[[2L]][1L, ], c(size = 4))
  expect_identical(read_keel("@outputs y, size")$bag[[2L]][1L, ], c(mass = 3))
})

test_that("several 0/1 attributes after the bag keep their names until one is picked", {
  labelled <- function(names) {
    local_text_file(c(
      "@attribute id {a,b}", "@attribute bag relational", "@attribute x real", "@end bag",
      paste("@attribute", names, "{0,1}"), "@data", "a,'1',0,1,1", "b,'2',1,0,1"
    ), ".arff", env = parent.frame())
  }
  file <- labelled(c("sea", "sky", "trees"))
  expect_message(data <- read_bags(file), "3 labels.*'sea', 'sky' and 'trees'")
  expect_named(data, c("id", "bag", "sea", "sky", "trees"))
  expect_identical(data$trees, factor(c(1, 1), 0:1))
  picked <- expect_silent(read_bags(file, label = "sky"))
  expect_named(picked, c("id", "bag", "label", "sea", "trees"))
  expect_identical(picked$label, factor(1:0))
  expect_named(read_bags(file, label = FALSE), names(data))
  expect_identical(read_bags(labelled(c("Class", "sky", "trees")))$label, factor(0:1))
})
