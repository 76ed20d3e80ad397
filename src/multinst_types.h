// Rcpp includes this file in RcppExports.cpp. Leaving out modules and sugar halves its build time.
#pragma once

#include <Rcpp/Lightest>
