// Splits bags into the runs that the searches for nearest instances work on.
#pragma once

#include <cstddef>
#include <vector>

namespace multinst {

// Consecutive bags and their points.
struct Run {
  std::size_t bags() const { return bag_end - bag_begin; }
  std::size_t points() const { return point_end - point_begin; }

  std::size_t bag_begin, bag_end;
  std::size_t point_begin, point_end;
};

// Bag b holds points offsets[b] to offsets[b + 1] - 1. Each run ends with the bag that brings it to
// `points` points or `bags` bags.
inline std::vector<Run> split_into_runs(const std::vector<std::size_t>& offsets, std::size_t points,
                                        std::size_t bags) {
  std::vector<Run> runs;
  std::size_t begin = 0;
  for (std::size_t end = 1; end < offsets.size(); ++end) {
    if (end + 1 == offsets.size() || offsets[end] - offsets[begin] >= points ||
        end - begin >= bags) {
      runs.push_back({begin, end, offsets[begin], offsets[end]});
      begin = end;
    }
  }
  return runs;
}

}  // namespace multinst
