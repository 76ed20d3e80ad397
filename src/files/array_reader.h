// Reads the rows of a stored matrix (see files/array.h), whatever its type and storage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "files/array.h"
#include "runtime/memory.h"
#include "runtime/simd.h"

namespace multinst {

// An array of two axes in a file.
struct MatrixFile {
  std::size_t rows() const { return array.shape[0]; }
  std::size_t cols() const { return array.shape[1]; }

  std::string path;
  StoredArray array;
  std::size_t axes = 2;       // in the file, which may have others of length 1 before those two
  std::string_view unpacked;  // if not empty, this stands for the file
};

// Returns body(), and names the file in any error about it.
template <class Body>
auto naming_file(const MatrixFile& file, const Body& body) {
  try {
    return body();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("Cannot read '" + file.path + "'. " + error.what());
  }
}

// What is worth finding out once for all the readers of a file: where its chunks are, or its
// numbers themselves if they are written as text. Threads may share it.
class MatrixIndex {
 public:
  explicit MatrixIndex(const MatrixFile& file);

 private:
  friend class RowReader;

  const MatrixFile& file_;
  std::vector<std::uint64_t> chunks_;
  std::string decoded_;
};

// `count` rows from `first` on; or, with a `list` of rows, those at these places in it.
struct RowSet {
  std::size_t first;
  std::size_t count;
  const std::size_t* list;
};

// An open file and its buffers, for one thread.
class RowReader {
 public:
  RowReader(const MatrixIndex& index, Simd simd);

  // Calls use(values) with these rows, one after another. The values are floats if
  // the file has none wider, and otherwise doubles.
  template <class Use>
  void visit(const RowSet& rows, const Use& use) {
    read(rows);
    if (is_narrow_) {
      use(static_cast<const float*>(floats_.data()));
    } else {
      use(static_cast<const double*>(doubles_.data()));
    }
  }

 private:
  void read(const RowSet& rows);
  void read_bytes(std::size_t first, std::size_t count, char* to);
  void read_line(std::uint64_t first, std::size_t count, std::uint64_t stride, char* to);
  void read_by_columns(std::size_t first, std::size_t count, char* to);
  void read_chunks(std::size_t first, std::size_t count, char* to);

  const MatrixIndex& index_;
  const StoredArray& array_;
  Simd simd_;
  Input input_;
  std::uint64_t offset_;  // of the array in the input
  std::size_t cols_;
  std::size_t size_;  // of one number
  bool is_narrow_;
  AlignedVector<char> bytes_;
  AlignedVector<float> floats_;
  AlignedVector<double> doubles_;
  AlignedVector<char> window_;  // column-major
  std::size_t window_first_ = 0;
  std::size_t window_rows_ = 0;
};

// Asks the operating system to start reading a file, and returns at once.
void prefetch_file(const std::string& path, std::uint64_t bytes);

}  // namespace multinst
