// Plain data that crosses to and from R as a named list: settings going in, models coming out.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/table.h"

namespace multinst {

// R's doubles, integers and logicals, strings, numeric matrices, named lists and unnamed lists of
// named lists each have one alternative below. A NULL entry is absent. Anything else (a user's
// function or model) is carried as Foreign, which only the main thread may touch.
class Record {
 public:
  using Doubles = std::vector<double>;
  using Integers = std::vector<int>;
  using Records = std::vector<Record>;
  using Child = std::shared_ptr<const Record>;
  using Foreign = std::shared_ptr<void>;
  using Value = std::variant<Doubles, Integers, std::string, Matrix, Child, Records, Foreign>;
  using Field = std::pair<std::string, Value>;

  Record& set(std::string name, Value value) {
    fields_.emplace_back(std::move(name), std::move(value));
    return *this;
  }
  Record& set(std::string name, double value) { return set(std::move(name), Doubles{value}); }
  Record& set(std::string name, int value) { return set(std::move(name), Integers{value}); }
  Record& set(std::string name, Record value) {
    return set(std::move(name), std::make_shared<const Record>(std::move(value)));
  }

  bool has(const std::string& name) const { return find(name) != nullptr; }
  // False for an empty list too, which has no names to mark it as a child.
  bool has_child(const std::string& name) const {
    return std::get_if<Child>(find(name)) != nullptr;
  }

  // Each getter throws std::invalid_argument if the field is absent or of another type.
  double number(const std::string& name) const { return doubles(name).at(0); }
  int integer(const std::string& name) const { return integers(name).at(0); }
  bool flag(const std::string& name) const { return integer(name) != 0; }
  const Doubles& doubles(const std::string& name) const { return get<Doubles>(name); }
  const Integers& integers(const std::string& name) const { return get<Integers>(name); }
  const std::string& text(const std::string& name) const { return get<std::string>(name); }
  const Matrix& matrix(const std::string& name) const { return get<Matrix>(name); }
  const Record& child(const std::string& name) const { return *get<Child>(name); }
  const Records& records(const std::string& name) const { return get<Records>(name); }
  const Foreign& foreign(const std::string& name) const { return get<Foreign>(name); }

  const std::vector<Field>& fields() const { return fields_; }

 private:
  const Value* find(const std::string& name) const {
    for (const Field& field : fields_) {
      if (field.first == name) return &field.second;
    }
    return nullptr;
  }

  template <class T>
  const T& get(const std::string& name) const {
    const T* value = std::get_if<T>(find(name));
    if (value == nullptr) throw std::invalid_argument("'" + name + "' is missing or malformed.");
    return *value;
  }

  std::vector<Field> fields_;
};

}  // namespace multinst
