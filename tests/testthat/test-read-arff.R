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
