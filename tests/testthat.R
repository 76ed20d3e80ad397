library(testthat)
library(multinst)

test_check("multinst")
