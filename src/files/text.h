// What the parsers share: lines, numbers and the error for a malformed file.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace multinst {

// A fault in a file. The message is a sentence that starts with the line's number.
class ParseError : public std::runtime_error {
 public:
  ParseError(std::size_t line, const std::string& problem)
      : std::runtime_error("Line " + std::to_string(line) + " " + problem) {}
};

// Told the bytes that a parser is about to allocate; throws if they are too many.
using MemoryCheck = std::function<void(double)>;

// Walks through the lines that are neither blank nor comments. Ends of lines may be LF, CRLF or
// CR. It views the text, which must outlive it.
class Lines {
 public:
  Lines(std::string_view text, char comment);

  // Moves to the next line, or returns false at the end.
  bool advance();
  // The current line without the blanks around it.
  std::string_view text() const { return line_; }
  std::size_t number() const { return number_; }
  // Says that the file may be cut off if this is its last line.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
  char comment_;
  char separator_;
};

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

inline void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

inline std::string_view trim(std::string_view text) {
  skip_blanks(text);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// A piece of a file in quotes, shortened and made safe for a message.
std::string excerpt(std::string_view text);

// The nearest double, if the whole of `text` is a number that is not too large for one.
std::optional<double> parse_number(std::string_view text);

// Appends digits that read back as exactly `value`.
void append_number(std::string& text, double value);

}  // namespace multinst
