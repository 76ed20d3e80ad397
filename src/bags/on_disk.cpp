#include "bags/on_disk.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

namespace multinst {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A piece has about this many values, so that it stays in the second-level cache.
constexpr std::size_t kPieceValues = 1 << 16;
// A file with more values than this is shared among the threads.
constexpr std::size_t kTaskValues = 1 << 19;
constexpr std::size_t kTileRows = 8;

std::size_t piece_rows(std::size_t cols) {
  return round_up(1 + (kPieceValues - 1) / cols, kTileRows);
}

[[noreturn]] void throw_infinite(std::size_t col) {
  throw std::runtime_error("It has an infinite value in column " + std::to_string(col + 1) +
                           ". Replace that with a number or NaN.");
}

// Copies row-major values into columns that are `stride` apart, a cache line of each at a time.
// Returns whether all are finite.
template <class T>
bool transpose(const T* from, std::size_t rows, std::size_t cols, double* to, std::size_t stride) {
  constexpr std::size_t kTileCols = 16;
  bool is_finite = true;
  for (std::size_t first = 0; first < cols; first += kTileCols) {
    const std::size_t width = std::min(kTileCols, cols - first);
    for (std::size_t top = 0; top < rows; top += kTileRows) {
      const std::size_t bottom = std::min(rows, top + kTileRows);
      for (std::size_t col = first; col < first + width; ++col) {
        for (std::size_t row = top; row < bottom; ++row) {
          const T value = from[row * cols + col];
          is_finite &= std::abs(value) <= std::numeric_limits<T>::max();
          to[col * stride + row] = value;
        }
      }
    }
  }
  return is_finite;
}

void mark_missing(double* table, std::size_t rows, std::size_t cols, std::size_t stride,
                  double missing) {
  for (std::size_t col = 0; col < cols; ++col) {
    for (double* value = table + col * stride; value < table + col * stride + rows; ++value) {
      if (std::isinf(*value)) throw_infinite(col);
      if (std::isnan(*value)) *value = missing;
    }
  }
}

// Running totals for each feature. The squares are of differences from `shift`, one of the
// feature's own values, so that they do not cancel on data far from the origin.
struct Totals {
  Totals(std::size_t cols, const Limits& limits)
      : lower(cols, -kInfinity),
        upper(cols, kInfinity),
        shift(cols, 0),
        present(cols, 0),
        nonzero(cols, 0),
        sum(cols, 0),
        differences(cols, 0),
        squares(cols, 0),
        least(cols, kInfinity),
        most(cols, -kInfinity) {
    for (std::size_t col = 0; col < cols && !limits.lower.empty(); ++col) {
      lower[col] = limits.lower.at(col);
      upper[col] = limits.upper.at(col);
    }
  }

  AlignedVector<double> lower, upper, shift;
  AlignedVector<double> present, nonzero, sum, differences, squares, least, most;
};

// With kCareful the values are brought within the limits, and missing ones are skipped.
template <bool kCareful>
struct AddRows {
  template <int Lanes, class T>
  MULTINST_INLINE static void add(const T* values, std::size_t rows, std::size_t cols,
                                  std::size_t col, Totals& totals) {
    using V = Vec<Lanes>;
    V shift, lower, upper, present{}, nonzero{}, sum{}, differences{}, squares{}, least, most;
    load(shift, &totals.shift[col]);
    load(lower, &totals.lower[col]);
    load(upper, &totals.upper[col]);
    load(least, &totals.least[col]);
    load(most, &totals.most[col]);
    for (std::size_t row = 0; row < rows; ++row) {
      typename VectorOf<T, Lanes>::type stored;
      load(stored, values + row * cols + col);
      V x = __builtin_convertvector(stored, V);
      if constexpr (kCareful) {
        keep_max(x, lower);
        keep_min(x, upper);
      }
      keep_min(least, x);
      keep_max(most, x);
      nonzero = x != 0.0 ? nonzero + 1.0 : nonzero;
      V difference = x - shift;
      if constexpr (kCareful) {
        present += x <= kInfinity ? V{} + 1.0 : V{};
        difference = x <= kInfinity ? difference : V{};
        x = x <= kInfinity ? x : V{};
      }
      sum += x;
      differences += difference;
      squares += difference * difference;
    }
    if constexpr (!kCareful) present += static_cast<double>(rows);
    store(&totals.least[col], least);
    store(&totals.most[col], most);
    add_to(&totals.present[col], present);
    add_to(&totals.nonzero[col], nonzero);
    add_to(&totals.sum[col], sum);
    add_to(&totals.differences[col], differences);
    add_to(&totals.squares[col], squares);
  }

  template <class V>
  MULTINST_INLINE static void add_to(double* total, const V& part) {
    V sum;
    load(sum, total);
    sum += part;
    store(total, sum);
  }

  template <int Lanes, class T>
  MULTINST_INLINE static void run(const T* values, std::size_t rows, std::size_t cols,
                                  Totals& totals) {
    for (std::size_t top = 0; top < rows; top += kTileRows) {
      const std::size_t height = std::min(kTileRows, rows - top);
      std::size_t col = 0;
      for (; col + Lanes <= cols; col += Lanes) {
        add<Lanes>(values + top * cols, height, cols, col, totals);
      }
      for (; col < cols; ++col) add<1>(values + top * cols, height, cols, col, totals);
    }
  }
};

class BagMoments {
 public:
  BagMoments(std::size_t cols, const Limits& limits, Simd simd)
      : cols_(cols), simd_(simd), is_careful_(!limits.lower.empty()), totals_(cols, limits) {}

  template <class T>
  void add(const T* values, std::size_t rows) {
    if (is_careful_ || rows_ == 0) choose_shifts(values, rows);
    rows_ += rows;
    // Most files have no missing value, so the quicker loop runs until one turns up.
    if (!is_careful_) {
      before_ = totals_;
      dispatch<AddRows<false>>(simd_, values, rows, cols_, totals_);
      const auto is_nan = [](double sum) { return std::isnan(sum); };
      if (std::none_of(totals_.sum.begin(), totals_.sum.end(), is_nan)) return;
      totals_ = before_;
      is_careful_ = true;
    }
    dispatch<AddRows<true>>(simd_, values, rows, cols_, totals_);
  }

  void check_finite() const {
    for (std::size_t col = 0; col < cols_; ++col) {
      if (totals_.least[col] == -kInfinity || totals_.most[col] == kInfinity) throw_infinite(col);
    }
  }

  Moments finish() const {
    const std::vector<double> zeros(cols_, 0.0);
    Moments moments{zeros, zeros, zeros,
                    zeros, zeros, {totals_.nonzero.begin(), totals_.nonzero.end()}};
    for (std::size_t col = 0; col < cols_; ++col) {
      const double present = totals_.present[col];
      if (present == 0) continue;
      moments.present[col] = present;
      moments.min[col] = totals_.least[col];
      moments.max[col] = totals_.most[col];
      moments.mean[col] =
          std::clamp(totals_.sum[col] / present, moments.min[col], moments.max[col]);
      const double differences = totals_.differences[col];
      const double squares = totals_.squares[col] - differences * differences / present;
      if (squares > 0) moments.sd[col] = std::sqrt(squares / static_cast<double>(rows_ - 1));
    }
    return moments;
  }

 private:
  template <class T>
  void choose_shifts(const T* values, std::size_t rows) {
    for (std::size_t col = 0; col < cols_; ++col) {
      for (std::size_t row = 0; row < rows && totals_.present[col] == 0; ++row) {
        const double value = values[row * cols_ + col];
        if (std::isnan(value)) continue;
        totals_.shift[col] = std::min(std::max(value, totals_.lower[col]), totals_.upper[col]);
        break;
      }
    }
  }

  std::size_t cols_;
  Simd simd_;
  bool is_careful_;
  std::size_t rows_ = 0;
  Totals totals_;
  Totals before_ = totals_;
};

}  // namespace

bool read_files(const std::vector<MatrixFile>& files,
                const std::vector<std::vector<std::size_t>>& chosen, std::size_t rows,
                double missing, const Runtime& runtime, double* out) {
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 0; i < files.size(); ++i) {
    starts.push_back(starts.back() + (chosen.empty() ? files[i].rows() : chosen.at(i).size()));
  }
  if (starts.back() != rows) throw std::invalid_argument("A block does not fit its table.");
  std::atomic<bool> is_complete{true};
  const auto read_file = [&](std::size_t i) {
    const MatrixIndex index(files[i]);
    const std::size_t cols = files[i].cols();
    const std::size_t count = starts[i + 1] - starts[i];
    const std::size_t task_rows = round_up(1 + kTaskValues / cols, piece_rows(cols));
    const std::size_t step = chosen.empty() ? piece_rows(cols) : 1;
    runtime.parallel_for((count + task_rows - 1) / task_rows, [&](std::size_t task) {
      RowReader reader(index, runtime.simd());
      const std::size_t end = std::min(count, (task + 1) * task_rows);
      for (std::size_t row = task * task_rows; row < end; row += step) {
        const std::size_t height = std::min(step, end - row);
        double* to = out + starts[i] + row;
        reader.visit(chosen.empty() ? row : chosen[i][row], height, [&](const auto* values) {
          if (transpose(values, height, cols, to, rows)) return;
          mark_missing(to, height, cols, rows, missing);
          is_complete = false;
        });
      }
    });
  };
  runtime.parallel_for(files.size(),
                       [&](std::size_t i) { naming_file(files[i], [&] { read_file(i); }); });
  return is_complete;
}

std::vector<Moments> moments_of_bags(const std::vector<DiskBag>& bags, const Limits& limits,
                                     const Runtime& runtime) {
  std::vector<Moments> result(bags.size());
  runtime.parallel_for(bags.size(), [&](std::size_t bag) {
    const std::size_t cols = bags[bag].at(0).cols();
    BagMoments moments(cols, limits, runtime.simd());
    for (const MatrixFile& file : bags[bag]) {
      naming_file(file, [&] {
        const MatrixIndex index(file);
        RowReader reader(index, runtime.simd());
        for (std::size_t row = 0; row < file.rows(); row += piece_rows(cols)) {
          runtime.poll();
          const std::size_t height = std::min(piece_rows(cols), file.rows() - row);
          reader.visit(row, height, [&](const auto* values) { moments.add(values, height); });
        }
        moments.check_finite();
      });
    }
    result[bag] = moments.finish();
  });
  return result;
}

}  // namespace multinst
