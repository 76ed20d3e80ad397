#include "files/array_reader.h"

#include <algorithm>
#include <cstring>

#include "files/hdf5.h"

#ifdef __linux__
#include <fcntl.h>
#include <unistd.h>
#endif

namespace multinst {
namespace {

constexpr char kForeignOrder = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<';

Input open_input(const MatrixFile& file) {
  return file.unpacked.empty() ? Input(file.path) : Input(file.unpacked);
}

// Each character below 256 takes one byte or two in UTF-8.
void decode_latin1(std::string& text) {
  std::size_t length = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned lead = static_cast<unsigned char>(text[i]);
    const unsigned next = static_cast<unsigned char>(text[i + 1]);
    text[length++] = static_cast<char>(lead < 128 ? lead : (lead << 6U | (next & 63U)));
    i += lead >> 7U;
  }
  text.resize(length);
}

struct WidenHalves {
  template <int Count>
  MULTINST_INLINE static void widen(const char* from, float* to) {
    using Words = typename VectorOf<std::uint32_t, Count>::type;
    typename VectorOf<std::uint16_t, Count>::type halves;
    load(halves, from);
    const Words words = __builtin_convertvector(halves, Words);
    // Moved into a float's places, the bits are short only of the difference between the biases.
    Words bits = (words & 0x7fffU) << 13U;
    typename VectorOf<float, Count>::type size;
    load(size, &bits);
    size *= 0x1p112F;
    load(bits, &size);
    // The largest exponent marks an infinity or NaN in both.
    bits = (words & 0x7c00U) == 0x7c00U ? bits | 0x7f800000U : bits;
    bits |= (words & 0x8000U) << 16U;
    store(to, bits);
  }

  template <int Lanes>
  MULTINST_INLINE static void run(const char* from, std::size_t count, float* to) {
    constexpr std::size_t kStep = std::size_t{2} * Lanes;
    std::size_t i = 0;
    for (; i + kStep <= count; i += kStep) widen<kStep>(from + 2 * i, to + i);
    for (; i < count; ++i) widen<1>(from + 2 * i, to + i);
  }
};

// A bfloat16 is the upper half of a float.
void widen_bfloats(const char* from, std::size_t count, float* to) {
  for (std::size_t i = 0; i < count; ++i) {
    std::uint16_t half = 0;
    load(half, from + 2 * i);
    store(to + i, std::uint32_t{half} << 16U);
  }
}

template <class Signed, class Unsigned>
void widen_integers(const char* from, std::size_t count, bool is_signed, double* to) {
  for (std::size_t i = 0; i < count; ++i) {
    Unsigned value = 0;
    load(value, from + i * sizeof(value));
    to[i] =
        is_signed ? static_cast<double>(static_cast<Signed>(value)) : static_cast<double>(value);
  }
}

}  // namespace

MatrixIndex::MatrixIndex(const MatrixFile& file) : file_(file) {
  const StoredArray& array = file.array;
  if (array.shape.size() != 2 || type_size(array.type) == 0) throw_damaged();
  check_extent(array);
  if (array.storage == Storage::chunks) {
    Input input = open_input(file);
    chunks_ = hdf5_chunks(input, array, file.axes);
  } else if (array.storage == Storage::latin1 || (array.strides[1] != 1 && file.cols() > 1)) {
    whole_ = open_input(file).text(array.offset, array.length);
    if (array.storage == Storage::latin1) decode_latin1(whole_);
    StoredArray decoded = array;
    decoded.length = whole_.size();
    check_extent(decoded);
  }
}

RowReader::RowReader(const MatrixIndex& index, Simd simd)
    : index_(index),
      array_(index.file_.array),
      simd_(simd),
      input_(open_input(index.file_)),
      cols_(index.file_.cols()),
      size_(type_size(array_.type)),
      is_narrow_(size_ < 8 && (array_.type[1] == 'f' || array_.type[1] == 'B')) {}

void RowReader::read(const RowSet& rows) {
  const std::size_t values = rows.count * cols_;
  const char kind = array_.type[1];
  char* bytes = nullptr;
  if (is_narrow_) {
    floats_.resize(values);
    bytes = reinterpret_cast<char*>(floats_.data());
  } else {
    doubles_.resize(values);
    bytes = reinterpret_cast<char*>(doubles_.data());
  }
  const bool is_ready = kind == 'f' && size_ > 2;
  if (!is_ready) {
    bytes_.resize(values * size_);
    bytes = bytes_.data();
  }
  if (rows.list == nullptr) {
    read_bytes(rows.first, rows.count, bytes);
  } else {
    for (std::size_t i = 0; i < rows.count; ++i) {
      read_bytes(rows.list[rows.first + i], 1, bytes + i * cols_ * size_);
    }
  }
  if (array_.type[0] == kForeignOrder) {
    for (std::size_t i = 0; i < values; ++i) {
      std::reverse(bytes + i * size_, bytes + (i + 1) * size_);
    }
  }
  if (is_ready) return;
  if (kind == 'f') {
    dispatch<WidenHalves>(simd_, bytes, values, floats_.data());
  } else if (kind == 'B') {
    widen_bfloats(bytes, values, floats_.data());
  } else {
    const auto widen = size_ == 1   ? widen_integers<std::int8_t, std::uint8_t>
                       : size_ == 2 ? widen_integers<std::int16_t, std::uint16_t>
                       : size_ == 4 ? widen_integers<std::int32_t, std::uint32_t>
                                    : widen_integers<std::int64_t, std::uint64_t>;
    widen(bytes, values, kind == 'i', doubles_.data());
  }
}

void RowReader::read_bytes(std::size_t first, std::size_t count, char* to) {
  if (first >= array_.shape[0] || count > array_.shape[0] - first)
    throw std::invalid_argument("A bag has no such row.");
  const std::size_t row_bytes = cols_ * size_;
  const std::uint64_t row_stride = array_.strides[0] * size_;
  const std::uint64_t col_stride = array_.strides[1] * size_;
  if (array_.storage == Storage::chunks) {
    read_chunks(first, count, to);
  } else if (!index_.whole_.empty()) {
    const std::size_t run = col_stride == size_ ? cols_ : 1;
    for (std::size_t col = 0; col < cols_; col += run) {
      for (std::size_t row = 0; row < count; ++row) {
        std::memcpy(to + row * row_bytes + col * size_,
                    &index_.whole_[(first + row) * row_stride + col * col_stride], run * size_);
      }
    }
  } else {
    const std::size_t run = row_stride == row_bytes ? count : 1;
    for (std::size_t row = 0; row < count; row += run) {
      input_.read(array_.offset + (first + row) * row_stride, run * row_bytes,
                  to + row * row_bytes);
    }
  }
}

// Chunks that follow each other in the file are read together.
void RowReader::read_chunks(std::size_t first, std::size_t count, char* to) {
  const std::size_t row_bytes = cols_ * size_;
  const auto offset_of = [&](std::size_t row) {
    return index_.chunks_[row / array_.chunk_rows] + row % array_.chunk_rows * row_bytes;
  };
  for (std::size_t done = 0; done < count;) {
    const std::uint64_t offset = offset_of(first + done);
    std::size_t run = 1;
    while (done + run < count && offset_of(first + done + run) == offset + run * row_bytes) ++run;
    input_.read(offset, run * row_bytes, to + done * row_bytes);
    done += run;
  }
}

void prefetch_file([[maybe_unused]] const std::string& path, [[maybe_unused]] std::uint64_t bytes) {
#ifdef __linux__
  // Linux cuts each request down to the disk's read-ahead size, of which this is the default.
  constexpr std::uint64_t kPiece = 1 << 17;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  for (std::uint64_t offset = 0; offset < bytes; offset += kPiece) {
    posix_fadvise(file, static_cast<off_t>(offset), kPiece, POSIX_FADV_WILLNEED);
  }
  close(file);
#endif
}

}  // namespace multinst
