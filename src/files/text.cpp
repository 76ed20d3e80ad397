#include "files/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace multinst {
namespace {

// Apple's standard library has no floating-point <charconv>. The C functions give the same
// results more slowly; R keeps their locale at "C".
#ifdef __cpp_lib_to_chars
std::optional<double> convert(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ptr != end) return std::nullopt;
  if (result.ec == std::errc()) return value;
  // Out of range. A number too small for a double rounds to zero; one too large has no value.
  value = std::strtod(std::string(text).c_str(), nullptr);
  if (std::isinf(value)) return std::nullopt;
  return value;
}

void append_digits(std::string& text, double value, int digits) {
  std::array<char, 32> buffer{};
  char* begin = buffer.data();
  const auto result =
      std::to_chars(begin, begin + buffer.size(), value, std::chars_format::general, digits);
  text.append(begin, result.ptr);
}
#else
std::optional<double> convert(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (end != terminated.c_str() + terminated.size()) return std::nullopt;
  return value;
}

void append_digits(std::string& text, double value, int digits) {
  std::array<char, 32> buffer{};
  std::snprintf(buffer.data(), buffer.size(), "%.*g", digits, value);
  text.append(buffer.data());
}
#endif

// Many data sets hold small integers, which need no rounding.
std::optional<double> convert_short_integer(std::string_view text) {
  const bool is_negative = text.front() == '-';
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.empty() || text.size() > 6) return std::nullopt;
  int value = 0;
  for (const char c : text) {
    if (c < '0' || c > '9') return std::nullopt;
    value = 10 * value + (c - '0');
  }
  return is_negative ? -static_cast<double>(value) : value;
}

// R and data.table read numbers in extended precision and then round again, which goes wrong for
// digits that lie almost half-way between two doubles.
bool survives_double_rounding(const char* digits, double value) {
  const long double read = std::strtold(digits, nullptr);
  const long double margin = read * 0x1p-61L;
  return static_cast<double>(read - margin) == value && static_cast<double>(read + margin) == value;
}

void append_whole(std::string& text, double value) {
  std::array<char, 24> buffer{};
  char* begin = buffer.data();
  const auto whole = static_cast<std::int64_t>(std::fabs(value));
  if (std::signbit(value)) text += '-';
  text.append(begin, std::to_chars(begin, begin + buffer.size(), whole).ptr);
}

// Rules out most computed values without printing them. A decimal of 15 digits, scaled to a whole
// number by an exact power of ten, gives the same double when it is scaled back.
bool could_have_15_digits(double value) {
  const double size = std::fabs(value);
  if (size < 1e-8 || size >= 1e15) return true;
  double scale = 1;
  while (scale < 1e22 && size * scale < 1e14) scale *= 10;
  return std::round(size * scale) / scale == size;
}

}  // namespace

Lines::Lines(std::string_view text, char comment)
    : rest_(text),
      comment_(comment),
      separator_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {}

bool Lines::advance() {
  while (!rest_.empty()) {
    const std::size_t length = std::min(rest_.find(separator_), rest_.size());
    line_ = trim(rest_.substr(0, length));
    rest_.remove_prefix(std::min(length + 1, rest_.size()));
    ++number_;
    if (!line_.empty() && line_.front() != comment_) return true;
  }
  return false;
}

void Lines::fail(const std::string& problem) const {
  const bool is_last = trim(rest_).empty();
  throw ParseError(number_, problem + (is_last ? ". Is the file cut off?" : "."));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string result(text.substr(0, kLongest));
  std::replace_if(
      result.begin(), result.end(), [](unsigned char c) { return c < ' '; }, '?');
  return "'" + result + (text.size() > kLongest ? "...'" : "'");
}

std::optional<double> parse_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  if (text.empty()) return std::nullopt;
  if (const auto integer = convert_short_integer(text)) return integer;
  return convert(text);
}

void append_number(std::string& text, double value) {
  const std::size_t start = text.size();
  if (std::fabs(value) < 1e15 && value == std::trunc(value)) return append_whole(text, value);
  if (could_have_15_digits(value)) {
    append_digits(text, value, 15);
    const char* digits = text.c_str() + start;
    if (convert(digits) == value && survives_double_rounding(digits, value)) return;
    text.resize(start);
  }
  append_digits(text, value, 17);
}

}  // namespace multinst
