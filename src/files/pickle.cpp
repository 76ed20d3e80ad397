#include "files/pickle.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace multinst {
namespace {

using Kind = PickleValue::Kind;

// These bound the memory that any pickle can take to about 100 MB.
constexpr std::size_t kMostOpcodes = 1000000;
constexpr std::uint64_t kWindow = 4096;

// The opcodes, named as in Python's pickletools.
enum Opcode : std::uint8_t {
  kMark = '(',
  kEmptyTuple = ')',
  kStop = '.',
  kBinBytes = 'B',
  kShortBinBytes = 'C',
  kBinFloat = 'G',
  kBinInt = 'J',
  kBinInt1 = 'K',
  kBinInt2 = 'M',
  kNone = 'N',
  kBinPersId = 'Q',
  kReduce = 'R',
  kBinUnicode = 'X',
  kEmptyList = ']',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kAppends = 'e',
  kBinGet = 'h',
  kLongBinGet = 'j',
  kBinPut = 'q',
  kLongBinPut = 'r',
  kSetItem = 's',
  kTuple = 't',
  kSetItems = 'u',
  kEmptyDict = '}',
  kProto = 0x80,
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kNewTrue = 0x88,
  kNewFalse = 0x89,
  kLong1 = 0x8a,
  kShortBinUnicode = 0x8c,
  kBinUnicode8 = 0x8d,
  kBinBytes8 = 0x8e,
  kStackGlobal = 0x93,
  kMemoize = 0x94,
  kFrame = 0x95,
};

class Parser {
 public:
  Parser(Input& input, std::uint64_t offset, std::uint64_t length,
         const std::function<bool(const std::string&)>& allowed)
      : input_(input), at_(offset), end_(checked_sum(offset, length)), allowed_(allowed) {}

  Pickle parse() {
    for (std::size_t count = 0; count < kMostOpcodes; ++count) {
      const std::uint8_t opcode = byte();
      if (opcode == kStop) {
        const std::size_t root = top();
        return {std::move(values_), root};
      }
      if (push_scalar(opcode) || push_composite(opcode) || keep_books(opcode)) continue;
      throw std::runtime_error("It is damaged, or holds Python objects other than arrays.");
    }
    throw std::runtime_error("It holds too many Python objects. Save the numbers as one tensor.");
  }

 private:
  // Each of the next three returns whether the opcode is one of its own.
  bool push_scalar(std::uint8_t opcode) {
    switch (opcode) {
      case kNone:
        return push(Kind::other);
      case kNewTrue:
      case kNewFalse:
        return push_integer(opcode == kNewTrue ? 1 : 0);
      case kBinInt:
        return push_integer(static_cast<std::int32_t>(number(4)));
      case kBinInt1:
      case kBinInt2:
        return push_integer(static_cast<std::int64_t>(number(opcode == kBinInt1 ? 1 : 2)));
      case kLong1:
        return push_long(byte());
      case kBinFloat:
        return push_span(Kind::other, 8);
      case kShortBinUnicode:
        return push_span(Kind::text, number(1));
      case kBinUnicode:
      case kBinUnicode8:
        return push_span(Kind::text, number(opcode == kBinUnicode ? 4 : 8));
      case kShortBinBytes:
        return push_span(Kind::bytes, number(1));
      case kBinBytes:
      case kBinBytes8:
        return push_span(Kind::bytes, number(opcode == kBinBytes ? 4 : 8));
      case kGlobal: {
        const std::string module = line();
        return push_function(module + "." + line());
      }
      case kStackGlobal: {
        const std::vector<std::size_t> parts = pop(2);
        return push_function(pickled_text(input_, values_[parts[0]]) + "." +
                             pickled_text(input_, values_[parts[1]]));
      }
      default:
        return false;
    }
  }

  bool push_composite(std::uint8_t opcode) {
    switch (opcode) {
      case kEmptyTuple:
      case kEmptyList:
        return push(Kind::sequence);
      case kEmptyDict:
        return push(Kind::dictionary);
      case kTuple:
        return push(Kind::sequence, pop_to_mark());
      case kTuple1:
      case kTuple2:
      case kTuple3:
        return push(Kind::sequence, pop(1U + opcode - kTuple1));
      case kReduce:
        return push(Kind::call, pop(2));
      case kBinPersId:
        return push(Kind::persistent, pop(1));
      case kAppend:
      case kBuild:
        return add_to_top(pop(1));
      case kSetItem:
        return add_to_top(pop(2));
      case kAppends:
      case kSetItems:
        return add_to_top(pop_to_mark());
      default:
        return false;
    }
  }

  bool keep_books(std::uint8_t opcode) {
    switch (opcode) {
      case kProto:
      case kFrame:
        number(opcode == kProto ? 1 : 8);
        return true;
      case kMark:
        marks_.push_back(stack_.size());
        return true;
      case kBinPut:
      case kLongBinPut:
        memo_.insert_or_assign(number(opcode == kBinPut ? 1 : 4), top());
        return true;
      case kMemoize:
        memo_.insert_or_assign(memo_.size(), top());
        return true;
      case kBinGet:
      case kLongBinGet: {
        const auto found = memo_.find(number(opcode == kBinGet ? 1 : 4));
        if (found == memo_.end()) throw_damaged();
        stack_.push_back(found->second);
        return true;
      }
      default:
        return false;
    }
  }

  std::uint8_t byte() {
    if (at_ >= end_) throw_damaged();
    if (at_ - window_start_ >= window_.size()) {
      window_start_ = at_;
      window_ = input_.text(at_, std::min(kWindow, end_ - at_));
    }
    return static_cast<std::uint8_t>(window_[at_++ - window_start_]);
  }

  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes; ++i) value |= std::uint64_t{byte()} << (8 * i);
    return value;
  }

  std::string line() {
    std::string text;
    for (std::uint8_t c = byte(); c != '\n'; c = byte()) {
      if (text.size() == kLongestName) throw_damaged();
      text.push_back(static_cast<char>(c));
    }
    return printable(text);
  }

  std::size_t top() const {
    if (stack_.empty()) throw_damaged();
    return stack_.back();
  }

  std::vector<std::size_t> pop(std::size_t count) {
    if (count > stack_.size()) throw_damaged();
    std::vector<std::size_t> items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<std::size_t> pop_to_mark() {
    if (marks_.empty() || marks_.back() > stack_.size()) throw_damaged();
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  bool push(Kind kind, std::vector<std::size_t> items = {}) {
    stack_.push_back(values_.size());
    values_.push_back({kind, 0, 0, {}, std::move(items)});
    return true;
  }

  bool push_integer(std::int64_t value) {
    push(Kind::integer);
    values_.back().number = value;
    return true;
  }

  // A signed number of any length. One that no size or stride could be is not kept.
  bool push_long(std::size_t bytes) {
    if (bytes == 0) return push_integer(0);
    if (bytes > 7) return push_span(Kind::other, bytes);
    const auto sign = std::int64_t{1} << (8 * bytes - 1);
    return push_integer((static_cast<std::int64_t>(number(bytes)) ^ sign) - sign);
  }

  bool push_span(Kind kind, std::uint64_t length) {
    if (length > end_ - at_) throw_damaged();
    push(kind);
    values_.back().number = static_cast<std::int64_t>(at_);
    values_.back().length = length;
    at_ += length;
    return true;
  }

  bool push_function(const std::string& name) {
    if (!allowed_(name)) {
      throw std::runtime_error("It asks for the Python function '" + name +
                               "'. Only tensors and NumPy arrays are read, and nothing is run.");
    }
    push(Kind::function);
    values_.back().name = name;
    return true;
  }

  bool add_to_top(const std::vector<std::size_t>& items) {
    std::vector<std::size_t>& own = values_[top()].items;
    own.insert(own.end(), items.begin(), items.end());
    return true;
  }

  Input& input_;
  std::uint64_t at_;
  std::uint64_t end_;
  const std::function<bool(const std::string&)>& allowed_;
  std::string window_;
  std::uint64_t window_start_ = 0;
  std::vector<PickleValue> values_;
  std::vector<std::size_t> stack_;
  std::vector<std::size_t> marks_;
  std::unordered_map<std::uint64_t, std::size_t> memo_;
};

}  // namespace

Pickle parse_pickle(Input& input, std::uint64_t offset, std::uint64_t length,
                    const std::function<bool(const std::string&)>& allowed) {
  return Parser(input, offset, length, allowed).parse();
}

std::string pickled_text(Input& input, const PickleValue& value) {
  if (value.kind != Kind::text) throw_damaged();
  return printable(input.text(static_cast<std::uint64_t>(value.number),
                              std::min<std::uint64_t>(value.length, kLongestName)));
}

}  // namespace multinst
