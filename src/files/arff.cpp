#include "files/arff.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

namespace multinst {
namespace {

using Kind = ArffColumn::Kind;
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct Token {
  std::string_view text;
  bool quoted;
};

// Splits one line, or one instance of a bag, into words and quoted strings.
class Scanner {
 public:
  Scanner(std::string_view text, const Lines& lines) : rest_(text), lines_(lines) {}

  bool at_end() {
    skip_blanks(rest_);
    return rest_.empty() || rest_.front() == '%';
  }

  bool accept(char c) {
    if (at_end() || rest_.front() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // The token's text is valid until the next call. A word is empty where a value is left out.
  Token next() {
    if (at_end()) return {{}, false};
    if (rest_.front() == '"' || rest_.front() == '\'') return {unquote(), true};
    std::size_t length = 0;
    while (length < rest_.size() && !ends_word(rest_[length])) ++length;
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return {word, false};
  }

  std::string keyword() {
    std::string word(next().text);
    for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return word;
  }

  [[noreturn]] void fail(const std::string& problem) const { lines_.fail(problem); }

 private:
  static bool ends_word(char c) {
    return c == ',' || is_blank(c) || c == '{' || c == '}' || c == '%';
  }

  // Takes up to `most` digits from the front of the text.
  unsigned take_digits(std::size_t most, int base) {
    unsigned code = 0;
    const char* begin = rest_.data();
    const char* end = std::from_chars(begin, begin + std::min(most, rest_.size()), code, base).ptr;
    rest_.remove_prefix(end - begin);
    return code;
  }

  // Takes the digits of a \u escape. Java writes a character beyond 16 bits as two of those.
  unsigned take_unicode() {
    const unsigned high = take_digits(4, 16);
    if (high < 0xD800 || high >= 0xDC00 || rest_.substr(0, 2) != "\\u") return high;
    rest_.remove_prefix(2);
    const unsigned low = take_digits(4, 16);
    return low >= 0xDC00 && low < 0xE000 ? 0x10000 + ((high - 0xD800) << 10) + low - 0xDC00 : high;
  }

  // Appends a character as UTF-8.
  void append_character(unsigned code) {
    if (code == 0 || (code >= 0xD800 && code < 0xE000)) fail("has an escape that is no character");
    const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr unsigned kLeads[] = {0, 0xC0, 0xE0, 0xF0};
    buffer_.push_back(static_cast<char>(kLeads[trailing] | code >> (6 * trailing)));
    for (int i = trailing - 1; i >= 0; --i) {
      buffer_.push_back(static_cast<char>(0x80 | (code >> (6 * i) & 0x3F)));
    }
  }

  // Takes what follows a backslash. As in Java, a number is a character's code and not a byte.
  void unescape() {
    const char c = rest_.front();
    if (c >= '0' && c <= '7') return append_character(take_digits(c <= '3' ? 3 : 2, 8));
    rest_.remove_prefix(1);
    const auto is_hex = [](unsigned char digit) { return std::isxdigit(digit) != 0; };
    if (c == 'u' && rest_.size() >= 4 && std::all_of(rest_.begin(), rest_.begin() + 4, is_hex)) {
      return append_character(take_unicode());
    }
    const std::size_t control = std::string_view("nrtabfv").find(c);
    buffer_.push_back(control == std::string_view::npos ? c : "\n\r\t\a\b\f\v"[control]);
  }

  std::string_view unquote() {
    const char quote = rest_.front();
    rest_.remove_prefix(1);
    buffer_.clear();
    std::size_t close = rest_.find(quote);
    while (close != std::string_view::npos) {
      const std::size_t escape = rest_.substr(0, close).find('\\');
      buffer_.append(rest_.substr(0, std::min(escape, close)));
      if (escape == std::string_view::npos) {
        rest_.remove_prefix(close + 1);
        return buffer_;
      }
      const std::size_t before = rest_.size();
      rest_.remove_prefix(escape + 1);
      unescape();
      const std::size_t taken = before - rest_.size();
      close = close < taken ? rest_.find(quote) : close - taken;
    }
    fail("opens a quote that it does not close");
  }

  std::string_view rest_;
  const Lines& lines_;
  std::string buffer_;
};

int add_level(ArffColumn& column, std::string_view level) {
  const auto [place, is_new] =
      column.codes.try_emplace(std::string(level), static_cast<int>(column.levels.size()) + 1);
  if (is_new) column.levels.emplace_back(level);
  return place->second;
}

std::vector<std::string> read_list(Scanner& scanner) {
  std::vector<std::string> items;
  while (true) {
    const Token token = scanner.next();
    if (token.quoted || !token.text.empty()) {
      items.emplace_back(token.text);
    } else if (!scanner.accept(',')) {
      return items;
    }
  }
}

ArffColumn read_attribute(Scanner& scanner) {
  ArffColumn column;
  column.name = scanner.next().text;
  if (scanner.accept('{')) {
    column.kind = Kind::nominal;
    for (const std::string& level : read_list(scanner)) add_level(column, level);
    if (!scanner.accept('}')) scanner.fail("does not close its list of values with '}'");
    return column;
  }
  std::string type = scanner.keyword();
  type.resize(std::min(type.find('['), type.size()));
  if (type == "relational") {
    column.kind = Kind::relational;
  } else if (type == "string" || type == "date") {
    column.kind = Kind::text;
  } else if (type != "numeric" && type != "real" && type != "integer") {
    scanner.fail("gives " + excerpt(column.name) + " the unknown type " + excerpt(type));
  }
  return column;
}

class Parser {
 public:
  Parser(std::string_view text, const Runtime& runtime) : lines_(text, '%'), runtime_(runtime) {}

  ArffFile parse(const MemoryCheck& check_memory) {
    read_header();
    reserve(check_memory);
    while (lines_.advance()) {
      runtime_.poll();
      file_.outer_weights.push_back(read_row(lines_.text(), file_.outer));
    }
    return std::move(file_);
  }

 private:
  void read_header() {
    while (lines_.advance()) {
      Scanner scanner(lines_.text(), lines_);
      const std::string keyword = scanner.keyword();
      if (keyword == "@data") return check_header();
      if (keyword == "@attribute") {
        add_attribute(read_attribute(scanner));
      } else if (keyword == "@end") {
        in_bag_ = false;
      } else if (keyword == "@inputs" || keyword == "@input") {
        file_.inputs = read_list(scanner);
      } else if (keyword == "@outputs" || keyword == "@output") {
        file_.outputs = read_list(scanner);
      } else if (keyword != "@relation") {
        lines_.fail("starts with " + excerpt(keyword) + " where @attribute or @data should be");
      }
    }
    lines_.fail("ends the file before @data");
  }

  void add_attribute(ArffColumn column) {
    const bool opens_bag = column.kind == Kind::relational;
    if (opens_bag && has_bag_) lines_.fail("declares a second relational attribute");
    (in_bag_ ? file_.inner : file_.outer).push_back(std::move(column));
    if (opens_bag) in_bag_ = has_bag_ = true;
  }

  void check_header() const {
    if (in_bag_) lines_.fail("starts the data before the relational attribute's @end");
    if (file_.outer.empty() || (has_bag_ && file_.inner.empty())) {
      lines_.fail("starts the data, but no feature has been declared");
    }
  }

  // A short sparse file can stand for a huge table, so its size is found before any of it is read.
  void reserve(const MemoryCheck& check_memory) {
    std::size_t rows = 0;
    std::size_t instances = 0;
    for (Lines ahead = lines_; ahead.advance(); ++rows) {
      const std::string_view line = ahead.text();
      for (std::size_t at = 0; at != std::string_view::npos; at = line.find('\\', at + 1)) {
        if (at == 0 || line.substr(at, 2) == "\\n") ++instances;
      }
    }
    check_memory(8.0 * rows * file_.outer.size() + 8.0 * instances * file_.inner.size());
    for (ArffColumn& column : file_.outer) column.values.reserve(rows);
    for (ArffColumn& column : file_.inner) column.values.reserve(instances);
  }

  // Appends one value to each column and returns the row's weight.
  double read_row(std::string_view text, std::vector<ArffColumn>& columns) {
    Scanner scanner(text, lines_);
    if (scanner.accept('{')) {
      read_sparse(scanner, columns);
    } else {
      read_dense(scanner, columns);
    }
    const double weight = scanner.accept('{') ? read_weight(scanner) : 1;
    if (!scanner.at_end()) fail_width("more than", columns);
    return weight;
  }

  void read_dense(Scanner& scanner, std::vector<ArffColumn>& columns) {
    for (ArffColumn& column : columns) {
      if (scanner.at_end()) fail_width("fewer than", columns);
      column.values.push_back(read_value(scanner.next(), column));
      scanner.accept(',');
    }
  }

  void read_sparse(Scanner& scanner, std::vector<ArffColumn>& columns) {
    std::size_t filled = 0;
    while (!scanner.accept('}')) {
      if (scanner.at_end()) lines_.fail("does not close its sparse row with '}'");
      const std::string_view word = scanner.next().text;
      const double index = parse_number(word).value_or(-1);
      if (!(index >= filled && index < columns.size() && index == std::floor(index))) {
        lines_.fail("has the sparse index " + excerpt(word) +
                    ", but indices must rise from 0 to at most " +
                    std::to_string(columns.size() - 1));
      }
      while (filled < static_cast<std::size_t>(index)) append_omitted(columns[filled++]);
      ArffColumn& column = columns[filled++];
      column.values.push_back(read_value(scanner.next(), column));
      scanner.accept(',');
    }
    while (filled < columns.size()) append_omitted(columns[filled++]);
    scanner.accept(',');
  }

  // A value that a sparse row leaves out is zero, or the first declared level.
  static void append_omitted(ArffColumn& column) {
    const bool has_first_level = column.kind == Kind::nominal && !column.levels.empty();
    const bool is_number = column.kind == Kind::numeric || column.kind == Kind::relational;
    column.values.push_back(is_number ? 0 : has_first_level ? 1 : kMissing);
  }

  double read_weight(Scanner& scanner) const {
    const double weight = parse_number(scanner.next().text).value_or(-1);
    if (!(weight >= 0 && std::isfinite(weight) && scanner.accept('}'))) {
      lines_.fail("has a weight that is not a non-negative number in braces");
    }
    return weight;
  }

  double read_value(const Token& token, ArffColumn& column) {
    if (!token.quoted) {
      if (token.text.empty()) lines_.fail("has no value for " + excerpt(column.name));
      if (token.text == "?" || token.text == "<null>") {
        return column.kind == Kind::relational ? 0 : kMissing;
      }
    }
    if (column.kind == Kind::numeric) {
      if (const auto number = parse_number(token.text)) return *number;
      fail_value(token, column, "a number");
    }
    if (column.kind == Kind::relational) return read_bag(token.text);
    if (column.kind == Kind::text) return add_level(column, token.text);
    const auto place = column.codes.find(std::string(token.text));
    if (place == column.codes.end()) fail_value(token, column, "one of its declared values");
    return place->second;
  }

  // Returns the bag's size.
  double read_bag(std::string_view text) {
    const std::size_t before = file_.inner_weights.size();
    for (Lines instances(text, '%'); instances.advance();) {
      if (instances.number() % 1024 == 0) runtime_.poll();
      file_.inner_weights.push_back(read_row(instances.text(), file_.inner));
    }
    return static_cast<double>(file_.inner_weights.size() - before);
  }

  [[noreturn]] void fail_value(const Token& token, const ArffColumn& column,
                               const std::string& wanted) const {
    lines_.fail("has " + excerpt(token.text) + " for " + excerpt(column.name) + ", which is not " +
                wanted);
  }

  [[noreturn]] void fail_width(const std::string& how,
                               const std::vector<ArffColumn>& columns) const {
    lines_.fail((&columns == &file_.inner ? "has an instance with " : "has ") + how + " the " +
                std::to_string(columns.size()) + " declared values");
  }

  Lines lines_;
  const Runtime& runtime_;
  ArffFile file_;
  bool has_bag_ = false;
  bool in_bag_ = false;
};

}  // namespace

ArffFile parse_arff(std::string_view text, const MemoryCheck& check_memory,
                    const Runtime& runtime) {
  return Parser(text, runtime).parse(check_memory);
}

}  // namespace multinst
