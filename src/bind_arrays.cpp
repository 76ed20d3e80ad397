// Bindings for bags that stay on disk. R/read-arrays.R describes the lists that cross here.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bags/on_disk.h"
#include "bags/stack.h"
#include "bind.h"
#include "files/array.h"
#include "files/array_reader.h"
#include "files/hdf5.h"

using namespace multinst;

namespace {

const std::vector<std::string>& storage_names() {
  static const std::vector<std::string> names{"plain", "text", "chunks", "hdf5"};
  return names;
}

Record as_description(const StoredArray& array) {
  const auto as_doubles = [](const std::vector<std::uint64_t>& counts) {
    return Record::Doubles(counts.begin(), counts.end());
  };
  return Record()
      .set("name", array.name)
      .set("type", type_size(array.type) > 0 ? array.type : std::string())
      .set("problem", array.problem)
      .set("shape", as_doubles(array.shape))
      .set("strides", as_doubles(array.strides))
      .set("storage", storage_names()[static_cast<std::size_t>(array.storage)])
      .set("offset", static_cast<double>(array.offset))
      .set("length", static_cast<double>(array.length))
      .set("chunk_rows", static_cast<double>(array.chunk_rows));
}

SEXP describe(const std::vector<StoredArray>& arrays) {
  Rcpp::List result(arrays.size());
  for (R_xlen_t i = 0; i < result.size(); ++i) result[i] = to_r(as_description(arrays[i]));
  return result;
}

std::uint64_t as_count(double value) {
  if (!(value >= 0 && value < 0x1p63)) throw_damaged();
  return static_cast<std::uint64_t>(value);
}

std::string_view as_bytes(SEXP x) {
  const auto size = static_cast<std::size_t>(Rf_xlength(x));
  if (TYPEOF(x) == RAWSXP) return {reinterpret_cast<const char*>(RAW(x)), size};
  return {reinterpret_cast<const char*>(REAL_RO(x)), size * sizeof(double)};
}

std::string native_path(SEXP path) { return Rf_translateChar(Rf_asChar(path)); }

// A matrix with `cols` columns.
MatrixFile as_matrix_file(const Rcpp::List& matrix, std::size_t cols) {
  const Rcpp::NumericVector shape = matrix["shape"];
  const Rcpp::NumericVector strides = matrix["strides"];
  const auto storage = std::find(storage_names().begin(), storage_names().end(),
                                 Rcpp::as<std::string>(matrix["storage"]));
  if (storage == storage_names().end() || as_count(shape.at(1)) != cols) throw_damaged();
  MatrixFile file;
  file.path = native_path(matrix["path"]);
  file.axes = as_count(matrix["axes"]);
  file.array = {"",
                Rcpp::as<std::string>(matrix["type"]),
                {as_count(shape.at(0)), cols},
                {as_count(strides.at(0)), as_count(strides.at(1))},
                static_cast<Storage>(storage - storage_names().begin()),
                as_count(matrix["offset"]),
                as_count(matrix["length"]),
                as_count(matrix["chunk_rows"]),
                ""};
  if (matrix.containsElementNamed("unpacked")) file.unpacked = as_bytes(matrix["unpacked"]);
  return file;
}

std::vector<MatrixFile> as_matrix_files(const Rcpp::List& matrices, std::size_t cols) {
  std::vector<MatrixFile> files;
  files.reserve(matrices.size());
  for (SEXP matrix : matrices) files.push_back(as_matrix_file(matrix, cols));
  return files;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
bool cpp_any_on_disk(const Rcpp::List& bags) {
  return std::any_of(bags.begin(), bags.end(),
                     [](SEXP bag) { return Rf_inherits(bag, "disk_bag"); });
}

// The array of an .npy file that takes `length` bytes from `offset` on. `file` is a path, or a raw
// vector that holds at least the header.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_npy_array(SEXP file, double offset, double length) {
  Input input = TYPEOF(file) == RAWSXP ? Input(as_bytes(file)) : Input(native_path(file));
  return to_r(as_description(npy_array(input, as_count(offset), as_count(length))));
}

// The offset of a zip member's contents, or NA if they are compressed.
// [[Rcpp::export(rng = false)]]
double cpp_zip_contents(SEXP path, double header, double size) {
  Input input(native_path(path));
  const std::optional<std::uint64_t> offset =
      zip_contents(input, {"", as_count(header), as_count(size)});
  return offset ? static_cast<double>(*offset) : NA_REAL;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_torch_arrays(SEXP path, const std::vector<std::string>& names,
                      const std::vector<double>& headers, const std::vector<double>& sizes) {
  std::vector<ZipMember> members(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    members[i] = {names[i], as_count(headers.at(i)), as_count(sizes.at(i))};
  }
  Input input(native_path(path));
  return describe(torch_arrays(input, members));
}

// NULL if only the HDF5 library can read the file.
// [[Rcpp::export(rng = false)]]
SEXP cpp_hdf5_arrays(SEXP path) {
  Input input(native_path(path));
  const std::optional<std::vector<StoredArray>> arrays = hdf5_arrays(input);
  return arrays ? describe(*arrays) : R_NilValue;
}

// list(values, complete): rbind() of the `matrices`, or of their `chosen` rows if that is not
// empty, which come to `rows` in all.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_read_matrices(const Rcpp::List& matrices, const Rcpp::List& chosen, double rows,
                             SEXP features, const Rcpp::List& settings) {
  const std::vector<MatrixFile> files = as_matrix_files(matrices, Rf_xlength(features));
  std::vector<std::vector<std::size_t>> places;
  places.reserve(chosen.size());
  for (SEXP each : chosen) places.push_back(as_places(each));
  Rcpp::NumericMatrix values = allocate_matrix(as_count(rows), Rf_xlength(features));
  values.attr("dimnames") = Rcpp::List::create(R_NilValue, features);
  const bool complete =
      read_files(files, places, values.nrow(), NA_REAL, as_runtime(settings), values.begin());
  return Rcpp::List::create(Rcpp::Named("values") = values, Rcpp::Named("complete") = complete);
}

// cpp_column_moments() of each bag, which is a list of matrices with `cols` columns.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_disk_moments(const Rcpp::List& bags, int cols, const std::vector<double>& lower,
                            const std::vector<double>& upper, const Rcpp::List& settings) {
  std::vector<DiskBag> files;
  files.reserve(bags.size());
  for (SEXP bag : bags) files.push_back(as_matrix_files(bag, cols));
  const std::vector<Moments> moments = moments_of_bags(files, {lower, upper}, as_runtime(settings));
  Rcpp::List result(bags.size());
  for (R_xlen_t i = 0; i < result.size(); ++i) {
    std::size_t rows = 0;
    for (const MatrixFile& file : files[i]) rows += file.rows();
    result[i] = to_r(moments[i].save(rows));
  }
  return result;
}

// Finishes what cpp_thin_bags() would make, in the matrix `values` itself. That has the sampled
// rows of some bags, `sizes` of each, whose `moments` have their extremes.
// [[Rcpp::export(rng = false)]]
void cpp_place_extremes(Rcpp::NumericMatrix values, const std::vector<int>& sizes,
                        const Rcpp::List& moments) {
  R_xlen_t first = 0;
  for (R_xlen_t bag = 0; bag < moments.size(); first += sizes[bag++]) {
    const Record own = as_record(moments[bag]);
    if (first + sizes.at(bag) > values.nrow())
      throw std::invalid_argument("A sample is too short.");
    if (sizes[bag] == own.number("rows")) continue;
    const Record::Doubles& present = own.doubles("present");
    const Record::Doubles& least = own.doubles("min");
    const Record::Doubles& most = own.doubles("max");
    for (int col = 0; col < values.ncol(); ++col) {
      if (present.at(col) == 0) continue;
      place_extremes(least.at(col), most.at(col), sizes[bag], &values(first, col));
    }
  }
}

// [[Rcpp::export(rng = false)]]
void cpp_prefetch_file(SEXP path, double bytes) {
  prefetch_file(native_path(path), as_count(bytes));
}
