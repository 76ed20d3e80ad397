#include "files/fcs.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "files/text.h"

namespace multinst {
namespace {

constexpr std::size_t kHeaderBytes = 58;

[[noreturn]] void fail(const std::string& problem) { throw std::runtime_error(problem); }

std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return result;
}

std::size_t as_count(std::string_view text, const std::string& what) {
  const double value = parse_number(trim(text)).value_or(-1);
  constexpr double kLargest =
      std::min(1e15, static_cast<double>(std::numeric_limits<std::size_t>::max()));
  if (!(value >= 0 && value <= kLargest) || value != std::floor(value)) {
    fail("Its " + what + " is " + excerpt(text) + ", not a whole number.");
  }
  return static_cast<std::size_t>(value);
}

// The header has six offsets of eight digits each. One that does not fit is 0 or blank.
std::size_t header_offset(std::string_view header, std::size_t index) {
  const std::string_view field = trim(header.substr(10 + 8 * index, 8));
  return field.empty() ? 0 : as_count(field, "header's offset");
}

// The TEXT segment: a delimiter, then keywords and values that each end in it.
class Keywords {
 public:
  explicit Keywords(std::string_view text) : delimiter_(text.front()) {
    text.remove_prefix(1);
    for (std::size_t end = 0; (end = text.find(delimiter_)) != std::string_view::npos;) {
      std::string keyword = upper_case(trim(text.substr(0, end)));
      text.remove_prefix(end + 1);
      values_.emplace(std::move(keyword), take_value(text));
    }
  }

  // Empty if the keyword is absent.
  std::string_view optional(const std::string& keyword) const {
    const auto found = values_.find(keyword);
    return found == values_.end() ? std::string_view() : trim(found->second);
  }

  std::string_view required(const std::string& keyword) const {
    const std::string_view value = optional(keyword);
    if (value.empty()) fail("It lacks the keyword " + keyword + ".");
    return value;
  }

  std::size_t count(const std::string& keyword) const {
    return as_count(required(keyword), keyword);
  }

  std::size_t count_or(const std::string& keyword, std::size_t otherwise) const {
    return optional(keyword).empty() ? otherwise : count(keyword);
  }

 private:
  // A doubled delimiter stands for itself. No value may start with one, so there it is the end of
  // an empty value, which some instruments write though the standard forbids it.
  std::string take_value(std::string_view& text) const {
    std::string value;
    while (!text.empty()) {
      const char c = text.front();
      text.remove_prefix(1);
      if (c == delimiter_) {
        if (value.empty() || text.empty() || text.front() != delimiter_) break;
        text.remove_prefix(1);
      }
      value.push_back(c == '\0' ? ' ' : c);
    }
    return value;
  }

  char delimiter_;
  std::unordered_map<std::string, std::string> values_;
};

bool is_big_endian(std::string_view order) {
  std::string digits;
  std::copy_if(order.begin(), order.end(), std::back_inserter(digits),
               [](char c) { return c != ',' && !is_blank(c); });
  if (digits == "4321" || digits == "21" || digits == "87654321") return true;
  if (digits == "1234" || digits == "12" || digits == "12345678" || digits == "1") return false;
  fail("Its byte order " + excerpt(order) + " is not supported.");
}

// Instruments may use the bits above an integer's range for flags.
void read_integer_scale(const Keywords& keywords, const std::string& prefix, FcsChannel& channel) {
  const double range = parse_number(keywords.required(prefix + "R")).value_or(0);
  if (!(range >= 1)) fail("Its " + prefix + "R is not a positive number.");
  const double bits = std::ceil(std::log2(range));
  channel.mask = bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << static_cast<int>(bits)) - 1;

  const std::string_view amplifier = keywords.optional(prefix + "E");
  if (amplifier.empty()) return;
  const std::size_t comma = amplifier.find(',');
  const double decades = parse_number(trim(amplifier.substr(0, comma))).value_or(-1);
  const double at_zero = comma == std::string_view::npos
                             ? 0
                             : parse_number(trim(amplifier.substr(comma + 1))).value_or(-1);
  if (!(decades >= 0 && at_zero >= 0)) {
    fail("Its " + prefix + "E is " + excerpt(amplifier) + ", not two numbers.");
  }
  channel.decades_per_step = decades / range;
  // The standard says to take the common but impossible 0 for 1.
  channel.at_zero = at_zero > 0 ? at_zero : 1;
}

FcsChannel read_channel(const Keywords& keywords, std::size_t number) {
  const std::string prefix = "$P" + std::to_string(number);
  const std::string_view own_type = keywords.optional(prefix + "DATATYPE");
  const std::string type = upper_case(own_type.empty() ? keywords.required("$DATATYPE") : own_type);
  if (type != "I" && type != "F" && type != "D") {
    fail("Its values have the type " + excerpt(type) + ", but only I, F and D are supported.");
  }
  const std::size_t bits = keywords.count(prefix + "B");
  const bool is_supported =
      type == "I" ? bits % 8 == 0 && bits >= 8 && bits <= 64 : bits == (type == "F" ? 32 : 64);
  if (!is_supported) {
    fail("Its channel " + std::to_string(number) + " has the type " + type + " with " +
         std::to_string(bits) + " bits, which is not supported.");
  }
  FcsChannel channel;
  channel.name = keywords.optional(prefix + "N");
  if (channel.name.empty()) channel.name = prefix.substr(1);
  channel.marker = keywords.optional(prefix + "S");
  channel.bytes = bits / 8;
  if (type == "D") channel.type = FcsChannel::Type::kDouble;
  if (type == "I") {
    channel.type = FcsChannel::Type::kInteger;
    read_integer_scale(keywords, prefix, channel);
  }
  return channel;
}

// Sets the file's `events` and `offset`.
void locate_events(std::string_view header, std::uint64_t file_size, const Keywords& keywords,
                   FcsFile& file) {
  const std::size_t in_header = header_offset(header, 2);
  const std::size_t in_text = keywords.count_or("$BEGINDATA", 0);
  if (in_header > 0 && in_text > 0 && in_header != in_text) {
    fail("Its header and $BEGINDATA disagree on where the events start.");
  }
  const std::size_t first = std::max(in_header, in_text);
  const std::size_t last = std::max(header_offset(header, 3), keywords.count_or("$ENDDATA", 0));
  const std::size_t stated = last >= first ? last - first + 1 : 0;
  file.events = keywords.count_or("$TOT", stated / file.event_bytes);
  if (file.events == 0) fail("It has no events.");
  // Many instruments are one byte out in where they say that the data end.
  if (first < kHeaderBytes || file.events > (stated + 1) / file.event_bytes) {
    fail("Its data segment does not hold the " + std::to_string(file.events) + " events of $TOT.");
  }
  const std::size_t size = file.events * file.event_bytes;
  if (first > file_size || size > file_size - first) fail("It is cut off.");
  file.offset = first;
}

// Unlike little_endian(), this takes either byte order and checks no bounds, so with a constant
// `count` it compiles to a load and perhaps a byte swap.
template <typename Word, bool kBigEndian>
Word load(const char* bytes, std::size_t count) {
  Word word = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) {
    word |= Word{static_cast<unsigned char>(bytes[i])} << (8 * (kBigEndian ? count - 1 - i : i));
  }
  return word;
}

template <typename Real, typename Word, bool kBigEndian>
double load_real(const char* bytes) {
  const Word word = load<Word, kBigEndian>(bytes, sizeof(Word));
  Real value = 0;
  std::memcpy(&value, &word, sizeof(Real));
  return value;
}

template <bool kBigEndian>
void decode_channel(const FcsChannel& channel, const char* bytes, std::size_t stride,
                    std::size_t count, double* values) {
  const auto fill = [=](auto read) {
    for (std::size_t i = 0; i < count; ++i) values[i] = read(bytes + i * stride);
  };
  switch (channel.type) {
    case FcsChannel::Type::kFloat:
      return fill([](const char* at) { return load_real<float, std::uint32_t, kBigEndian>(at); });
    case FcsChannel::Type::kDouble:
      return fill([](const char* at) { return load_real<double, std::uint64_t, kBigEndian>(at); });
    case FcsChannel::Type::kInteger:
      return fill([&](const char* at) {
        const auto x =
            static_cast<double>(load<std::uint64_t, kBigEndian>(at, channel.bytes) & channel.mask);
        if (channel.decades_per_step == 0) return x;
        return channel.at_zero * std::pow(10.0, x * channel.decades_per_step);
      });
  }
}

}  // namespace

FcsFile parse_fcs(Input& input) {
  const std::string header = input.text(0, std::min<std::uint64_t>(kHeaderBytes, input.size()));
  if (header.substr(0, 3) != "FCS") fail("It is not an FCS file.");
  if (header.size() < kHeaderBytes) fail("It is cut off.");
  const std::size_t first = header_offset(header, 0);
  const std::size_t last = header_offset(header, 1);
  if (first < kHeaderBytes || last <= first) fail("Its header does not locate its keywords.");
  if (last >= input.size()) fail("It is cut off.");
  const Keywords keywords(input.text(first, last - first + 1));

  const std::string mode = upper_case(keywords.optional("$MODE"));
  if (!mode.empty() && mode != "L") fail("It holds histograms, not a list of events.");
  FcsFile file;
  file.big_endian = is_big_endian(keywords.required("$BYTEORD"));
  const std::size_t channels = keywords.count("$PAR");
  if (channels == 0) fail("It has no channels.");
  // Each channel needs keywords of its own, so a false count fails before it takes much memory.
  for (std::size_t number = 1; number <= channels; ++number) {
    file.channels.push_back(read_channel(keywords, number));
    file.event_bytes += file.channels.back().bytes;
  }
  locate_events(header, input.size(), keywords, file);
  return file;
}

void decode_fcs(Input& input, const FcsFile& file, std::size_t begin, std::size_t end,
                double* values) {
  // Events are stored row by row. A block of them stays in the cache while its columns are written.
  constexpr std::size_t kBlock = 512;
  const auto decode = file.big_endian ? decode_channel<true> : decode_channel<false>;
  std::vector<char> block(std::min(kBlock, end - begin) * file.event_bytes);
  for (std::size_t event = begin; event < end; event += kBlock) {
    const std::size_t count = std::min(kBlock, end - event);
    input.read(file.offset + event * file.event_bytes, count * file.event_bytes, block.data());
    const char* bytes = block.data();
    for (std::size_t j = 0; j < file.channels.size(); ++j) {
      decode(file.channels[j], bytes, file.event_bytes, count, values + j * file.events + event);
      bytes += file.channels[j].bytes;
    }
  }
}

}  // namespace multinst
