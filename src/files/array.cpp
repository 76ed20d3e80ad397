#include "files/array.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <stdexcept>

namespace multinst {
namespace {

// NumPy itself refuses a header of over 10,000 bytes.
constexpr std::uint64_t kLongestNpyHeader = 60000;

#ifdef _WIN32
constexpr int kOpenFlags = O_RDONLY | O_BINARY;
std::int64_t file_size(int file) { return _lseeki64(file, 0, SEEK_END); }
std::int64_t read_at(int file, char* to, std::size_t count, std::uint64_t offset) {
  _lseeki64(file, static_cast<std::int64_t>(offset), SEEK_SET);
  return _read(file, to, static_cast<unsigned>(count));
}
#else
constexpr int kOpenFlags = O_RDONLY | O_CLOEXEC;
std::int64_t file_size(int file) { return lseek(file, 0, SEEK_END); }
std::int64_t read_at(int file, char* to, std::size_t count, std::uint64_t offset) {
  return pread(file, to, count, static_cast<off_t>(offset));
}
#endif

// What follows a key and its colon in the Python dictionary that heads an .npy file.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw_damaged();
  const std::size_t value = header.find_first_not_of(' ', colon + 1);
  if (value == std::string_view::npos) throw_damaged();
  return header.substr(value);
}

// The numbers of a tuple such as "(3, 4)" at the start of `text`.
std::vector<std::uint64_t> parse_shape(std::string_view text) {
  const std::size_t close = text.find(')');
  if (text[0] != '(' || close == std::string_view::npos) throw_damaged();
  std::vector<std::uint64_t> shape;
  // Python 2 wrote an L after each number.
  for (std::size_t at = 1; (at = text.find_first_not_of(", L", at)) < close;) {
    const auto parsed = std::from_chars(&text[at], &text[close], shape.emplace_back());
    if (parsed.ec != std::errc() || shape.size() > kMostAxes) throw_damaged();
    at = static_cast<std::size_t>(parsed.ptr - text.data());
  }
  return shape;
}

}  // namespace

void throw_damaged() { throw std::runtime_error("It is cut off or damaged."); }

std::uint64_t checked_product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) throw_damaged();
  return result;
}

std::uint64_t checked_sum(std::uint64_t a, std::uint64_t b) {
  std::uint64_t result = 0;
  if (__builtin_add_overflow(a, b, &result)) throw_damaged();
  return result;
}

std::string printable(std::string text) {
  const auto is_unprintable = [](char c) { return c < ' ' || c > '~'; };
  std::replace_if(text.begin(), text.end(), is_unprintable, '?');
  return text;
}

Input::Input(const std::string& path) : descriptor_(open(path.c_str(), kOpenFlags)) {
  if (descriptor_ < 0) throw std::runtime_error("It cannot be opened.");
  size_ = static_cast<std::uint64_t>(std::max<std::int64_t>(0, file_size(descriptor_)));
}

Input::~Input() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Input::require(std::uint64_t offset, std::uint64_t count) const {
  if (checked_sum(offset, count) > size_) throw_damaged();
}

void Input::read(std::uint64_t offset, std::size_t count, char* to) {
  require(offset, count);
  if (descriptor_ < 0) {
    memory_.copy(to, count, offset);
    return;
  }
  constexpr std::size_t kLongestRead = 1 << 30;
  for (std::size_t done = 0; done < count;) {
    const std::int64_t got =
        read_at(descriptor_, to + done, std::min(count - done, kLongestRead), offset + done);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) throw_damaged();
    done += static_cast<std::size_t>(got);
  }
}

std::string Input::text(std::uint64_t offset, std::size_t count) {
  require(offset, count);
  std::string result(count, '\0');
  read(offset, count, result.data());
  return result;
}

std::uint64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t count) {
  if (checked_sum(offset, count) > bytes.size()) throw_damaged();
  std::uint64_t value = 0;
  for (std::size_t i = count; i > 0; --i) {
    value = value << 8 | static_cast<unsigned char>(bytes[offset + i - 1]);
  }
  return value;
}

std::size_t type_size(const std::string& type) {
  constexpr std::array<std::string_view, 13> kKnown{"f2", "f4", "f8", "B2", "b1", "i1", "i2",
                                                    "i4", "i8", "u1", "u2", "u4", "u8"};
  if (type.find_first_of("<>|") != 0) return 0;
  const bool is_known = std::find(kKnown.begin(), kKnown.end(), type.substr(1)) != kKnown.end();
  return is_known ? static_cast<std::size_t>(type[2] - '0') : 0;
}

std::vector<std::uint64_t> packed_strides(const std::vector<std::uint64_t>& shape,
                                          bool column_major) {
  std::vector<std::uint64_t> strides(shape.size());
  std::uint64_t stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = column_major ? i : shape.size() - 1 - i;
    strides[axis] = stride;
    stride = checked_product(stride, shape[axis]);
  }
  return strides;
}

void check_extent(const StoredArray& array) {
  if (array.strides.size() != array.shape.size()) throw_damaged();
  std::uint64_t count = 1;
  std::uint64_t reach = 1;
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    if (array.shape[axis] == 0) return;
    count = checked_product(count, array.shape[axis]);
    reach = checked_sum(reach, checked_product(array.shape[axis] - 1, array.strides[axis]));
  }
  const std::size_t size = type_size(array.type);
  if (checked_product(reach, size) > array.length) throw_damaged();
  // Strides of 0 would let a tiny file ask for any amount of memory.
  if (checked_product(count, size) > array.length) {
    throw std::runtime_error("It has a tensor that repeats its numbers. Save tensor.contiguous().");
  }
}

std::optional<std::uint64_t> zip_contents(Input& input, const ZipMember& member) {
  const std::string header = input.text(member.header, 30);
  if (header.compare(0, 4, "PK\3\4") != 0) throw_damaged();
  if (little_endian(header, 8, 2) != 0) return std::nullopt;
  const std::uint64_t offset =
      member.header + header.size() + little_endian(header, 26, 2) + little_endian(header, 28, 2);
  input.require(offset, member.size);
  return offset;
}

StoredArray npy_array(Input& input, std::uint64_t offset, std::uint64_t length) {
  const std::string start = input.text(offset, 12);
  if (start.compare(0, 6, "\x93NUMPY") != 0) throw std::runtime_error("It is not a NumPy array.");
  const std::size_t width = start[6] == 1 ? 2 : 4;
  const std::uint64_t header_size = little_endian(start, 8, width);
  const std::uint64_t before_numbers = 8 + width + header_size;
  if (header_size > kLongestNpyHeader || before_numbers > length) throw_damaged();
  const std::string header = input.text(offset + 8 + width, header_size);

  StoredArray array;
  const std::string_view type = after_key(header, "'descr'");
  if (type[0] == '\'') array.type = printable(std::string(type.substr(1, type.find('\'', 1) - 1)));
  array.shape = parse_shape(after_key(header, "'shape'"));
  array.strides = packed_strides(array.shape, after_key(header, "'fortran_order'")[0] == 'T');
  array.offset = offset + before_numbers;
  array.length = length - before_numbers;
  check_extent(array);
  return array;
}

}  // namespace multinst
