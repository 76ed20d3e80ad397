// WEKA's ARFF, relational or flat, dense or sparse, and KEEL's dialect of it.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "files/text.h"
#include "runtime/runtime.h"

namespace multinst {

struct ArffColumn {
  enum class Kind { numeric, nominal, text, relational };

  std::string name;
  Kind kind = Kind::numeric;
  // The declared values of a nominal column, or the values met in a text column.
  std::vector<std::string> levels;
  std::unordered_map<std::string, int> codes;
  // Numbers, positions in `levels` from 1, or the sizes of bags. NaN is missing.
  std::vector<double> values;
};

struct ArffFile {
  // One value per line of data. At most one column is relational.
  std::vector<ArffColumn> outer;
  // The relational column's attributes, with the instances of all bags end to end.
  std::vector<ArffColumn> inner;
  // One per line of data, and one per instance; 1 where the file gives none.
  std::vector<double> outer_weights;
  std::vector<double> inner_weights;
  // KEEL's @inputs and @outputs.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

// Throws ParseError. Text is passed through as bytes.
ArffFile parse_arff(std::string_view text, const MemoryCheck& check_memory, const Runtime& runtime);

}  // namespace multinst
