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

// A file whose rows are scattered is read about this many values at a time.
constexpr std::size_t kWindowValues = 1 << 19;

Input open_input(const MatrixFile& file) {
  return file.unpacked.empty() ? Input(file.path) : Input(file.unpacked);
}

// A character below 256 stands for one byte, and takes one byte or two in UTF-8.
void characters_to_bytes(std::string& text) {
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
  } else if (array.storage == Storage::text) {
    decoded_ = open_input(file).text(array.offset, array.length);
    characters_to_bytes(decoded_);
  }
}

RowReader::RowReader(const MatrixIndex& index, Simd simd)
    : index_(index),
      array_(index.file_.array),
      simd_(simd),
      input_(array_.storage == Storage::text ? Input(std::string_view(index.decoded_))
                                             : open_input(index.file_)),
      offset_(array_.storage == Storage::text ? 0 : array_.offset),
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
  const std::uint64_t row_stride = array_.strides[0];
  const std::uint64_t col_stride = array_.strides[1];
  if (array_.storage == Storage::chunks) {
    read_chunks(first, count, to);
  } else if (col_stride == 1 && row_stride == cols_) {
    input_.read(offset_ + first * row_bytes, count * row_bytes, to);
  } else if (col_stride <= row_stride || array_.shape[0] == 1) {
    for (std::size_t row = 0; row < count; ++row) {
      read_line((first + row) * row_stride, cols_, col_stride, to + row * row_bytes);
    }
  } else {
    read_by_columns(first, count, to);
  }
}

// `count` numbers that are `stride` apart, from number `first` of the array on.
void RowReader::read_line(std::uint64_t first, std::size_t count, std::uint64_t stride, char* to) {
  const std::size_t run = stride == 0 ? 1 : std::max<std::size_t>(1, kWindowValues / stride);
  for (std::size_t done = 0; done < count; done += run) {
    const std::size_t length = std::min(run, count - done);
    const std::uint64_t offset = offset_ + (first + done * stride) * size_;
    if (stride == 1) {
      input_.read(offset, length * size_, to + done * size_);
      continue;
    }
    const std::string line = input_.text(offset, ((length - 1) * stride + 1) * size_);
    for (std::size_t i = 0; i < length; ++i) {
      line.copy(to + (done + i) * size_, size_, i * stride * size_);
    }
  }
}

// Each column takes a read of its own, so a window of more rows than were asked for is kept.
void RowReader::read_by_columns(std::size_t first, std::size_t count, char* to) {
  if (first < window_first_ || first + count > window_first_ + window_rows_) {
    window_first_ = first;
    window_rows_ =
        std::min<std::size_t>(std::max(count, kWindowValues / cols_), array_.shape[0] - first);
    window_.resize(window_rows_ * cols_ * size_);
    for (std::size_t col = 0; col < cols_; ++col) {
      read_line(first * array_.strides[0] + col * array_.strides[1], window_rows_,
                array_.strides[0], &window_[col * window_rows_ * size_]);
    }
  }
  for (std::size_t col = 0; col < cols_; ++col) {
    const char* column = &window_[(col * window_rows_ + first - window_first_) * size_];
    for (std::size_t row = 0; row < count; ++row) {
      std::memcpy(to + (row * cols_ + col) * size_, column + row * size_, size_);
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
