// Flow Cytometry Standard files, versions 2.0 to 3.2: the first data set, in list mode.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "files/array.h"

namespace multinst {

struct FcsChannel {
  enum class Type : std::uint8_t { kInteger, kFloat, kDouble };

  std::string name;    // $PnN, the detector
  std::string marker;  // $PnS, which may be empty
  Type type = Type::kFloat;
  std::size_t bytes = 0;
  // An integer x is masked, and on a logarithmic amplifier means at_zero * 10^(x *
  // decades_per_step).
  std::uint64_t mask = 0;
  double decades_per_step = 0;
  double at_zero = 1;
};

struct FcsFile {
  std::vector<FcsChannel> channels;
  std::size_t events = 0;
  std::size_t event_bytes = 0;
  bool big_endian = false;
  // Where the events start. The file is long enough for all of them.
  std::size_t offset = 0;
};

// Reads the header and the keywords. Throws std::runtime_error with a sentence that names the
// fault.
FcsFile parse_fcs(Input& input);

// Fills the rows [begin, end) of a column-major matrix of all the events by all the channels.
void decode_fcs(Input& input, const FcsFile& file, std::size_t begin, std::size_t end,
                double* values);

}  // namespace multinst
