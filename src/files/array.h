// Where a binary file keeps its arrays. The functions here read headers only, and throw
// std::runtime_error with a sentence for the user if a file is damaged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace multinst {

constexpr std::size_t kMostAxes = 64;
// Names and keys are cut to this many bytes.
constexpr std::size_t kLongestName = 200;

[[noreturn]] void throw_damaged();

// a * b and a + b for numbers that came from a file, where an overflow means damage.
std::uint64_t checked_product(std::uint64_t a, std::uint64_t b);
std::uint64_t checked_sum(std::uint64_t a, std::uint64_t b);

// A name from a file, made safe to show: anything but printable ASCII becomes '?'.
std::string printable(std::string text);

// A file, or bytes that a library has unpacked from one. It serves one thread at a time.
class Input {
 public:
  explicit Input(const std::string& path);
  explicit Input(std::string_view memory) : memory_(memory), size_(memory.size()) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  std::uint64_t size() const { return size_; }

  // These throw if the bytes are not all there.
  void require(std::uint64_t offset, std::uint64_t count) const;
  void read(std::uint64_t offset, std::size_t count, char* to);
  std::string text(std::uint64_t offset, std::size_t count);

 private:
  // Streams buffer, and some standard libraries then read large pieces very slowly.
  int descriptor_ = -1;
  std::string_view memory_;
  std::uint64_t size_ = 0;
};

// The little-endian whole number of `count` bytes at `offset`. Throws if they are not all there.
std::uint64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t count);

// The bytes in each number of a type such as "<f4", or 0 if it is not one that can be read. Types
// are written as NumPy writes them, with "<B2" for bfloat16.
std::size_t type_size(const std::string& type);

enum class Storage {
  plain,   // `length` bytes from `offset` on
  text,    // the same, but each byte is written as one character of UTF-8 text
  chunks,  // runs of `chunk_rows` rows, whose HDF5 index is at `offset`
  hdf5,    // in a way that only the HDF5 library can read
};

struct StoredArray {
  std::string name;
  std::string type;
  std::vector<std::uint64_t> shape;
  std::vector<std::uint64_t> strides;  // in numbers, for each axis
  Storage storage = Storage::plain;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t chunk_rows = 0;
  // Why it cannot be read, if so. That is an error only once the array is wanted.
  std::string problem;
};

// The strides of an array without gaps, whose last axis varies fastest unless it is `column_major`.
std::vector<std::uint64_t> packed_strides(const std::vector<std::uint64_t>& shape,
                                          bool column_major);

// Throws unless the numbers of a plain or text array fit in its `length`.
void check_extent(const StoredArray& array);

// A member of a zip archive, as the archive's directory lists it.
struct ZipMember {
  std::string name;
  std::uint64_t header;  // the offset of its local header
  std::uint64_t size;    // when unpacked
};

// The offset of a member's contents, or nothing if they are compressed.
std::optional<std::uint64_t> zip_contents(Input& input, const ZipMember& member);

// The array of the .npy file that takes `length` bytes from `offset` on.
StoredArray npy_array(Input& input, std::uint64_t offset, std::uint64_t length);

// The tensor or NumPy array that torch.save() wrote, or those in its dictionary.
std::vector<StoredArray> torch_arrays(Input& input, const std::vector<ZipMember>& members);

}  // namespace multinst
