// Eigen's factorisations, as a system header. R passes Eigen's folder with -I, and gcc 12 then
// reports a false "may be used uninitialized" inside its eigensolver.
#pragma once
#pragma GCC system_header

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
