// Python's pickle format, parsed into plain data. A pickle is a program that can call any function.
// Here a call is only noted, with its arguments, and nothing is ever run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "files/array.h"

namespace multinst {

struct PickleValue {
  enum class Kind { other, integer, text, bytes, function, sequence, dictionary, call, persistent };

  Kind kind = Kind::other;
  // An integer's value, or the offset in the file of text or bytes, which are left there.
  std::int64_t number = 0;
  std::uint64_t length = 0;
  // A function's module and name, joined by a dot.
  std::string name;
  // Places in Pickle::values of a sequence's elements; a dictionary's keys and values in turn; a
  // call's function and arguments, and then whatever is put into its result; or a persistent id.
  std::vector<std::size_t> items;
};

struct Pickle {
  std::vector<PickleValue> values;  // which may refer to each other in a circle
  std::size_t root = 0;
};

// Parses the `length` bytes from `offset` on. Throws at any function that is not `allowed`, and at
// any opcode that plain data do not need.
Pickle parse_pickle(Input& input, std::uint64_t offset, std::uint64_t length,
                    const std::function<bool(const std::string&)>& allowed);

// The start of a text value, enough for a name or key.
std::string pickled_text(Input& input, const PickleValue& value);

}  // namespace multinst
