// A file from torch.save() is an uncompressed zip archive. Its member data.pkl is a pickle of the
// calls that would rebuild the tensors, and data/KEY has the numbers of each storage.
#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "files/array.h"
#include "files/pickle.h"

namespace multinst {
namespace {

using Kind = PickleValue::Kind;

constexpr std::size_t kMostEntries = 1000;

const std::map<std::string, std::string>& storage_types() {
  static const std::map<std::string, std::string> types{
      {"torch.HalfStorage", "<f2"},   {"torch.FloatStorage", "<f4"},
      {"torch.DoubleStorage", "<f8"}, {"torch.BFloat16Storage", "<B2"},
      {"torch.CharStorage", "|i1"},   {"torch.ShortStorage", "<i2"},
      {"torch.IntStorage", "<i4"},    {"torch.LongStorage", "<i8"},
      {"torch.ByteStorage", "|u1"},   {"torch.BoolStorage", "|b1"}};
  return types;
}

bool describes_arrays(const std::string& function) {
  static const std::set<std::string> known{"torch._utils._rebuild_tensor_v2",
                                           "torch._utils._rebuild_parameter",
                                           "torch.Size",
                                           "collections.OrderedDict",
                                           "numpy.core.multiarray._reconstruct",
                                           "numpy._core.multiarray._reconstruct",
                                           "numpy.core.multiarray.scalar",
                                           "numpy._core.multiarray.scalar",
                                           "numpy.ndarray",
                                           "numpy.dtype",
                                           "_codecs.encode",
                                           "__builtin__.bytes"};
  return known.count(function) + storage_types().count(function) > 0;
}

bool ends_with(const std::string& text, const std::string& end) {
  return text.size() >= end.size() && text.compare(text.size() - end.size(), end.size(), end) == 0;
}

class Archive {
 public:
  Archive(Input& input, const std::vector<ZipMember>& members) : input_(input), members_(members) {
    const ZipMember* order = find("/byteorder");
    if (order != nullptr && input_.text(contents(*order), 1) != "l") {
      throw std::runtime_error("It was saved on a big-endian machine.");
    }
    const ZipMember* program = find("/data.pkl");
    if (program == nullptr) throw std::runtime_error("It was not written by torch.save().");
    pickle_ = parse_pickle(input_, contents(*program), program->size, describes_arrays);
  }

  std::vector<StoredArray> arrays() {
    const PickleValue& root = pickle_.values[pickle_.root];
    const bool is_ordered = function_of(root) == "collections.OrderedDict";
    if (root.kind != Kind::dictionary && !is_ordered) {
      StoredArray array = as_array(root);
      if (array.type.empty()) return {};
      return {array};
    }
    std::vector<StoredArray> found;
    for (std::size_t i = is_ordered ? 2 : 0; i + 1 < root.items.size(); i += 2) {
      if (i > 2 * kMostEntries) throw std::runtime_error("Its dictionary has too many entries.");
      if (item(root, i).kind != Kind::text) continue;
      try {
        found.push_back(as_array(item(root, i + 1)));
      } catch (const std::runtime_error& error) {
        found.emplace_back().problem = error.what();
      }
      found.back().name = pickled_text(input_, item(root, i));
    }
    return found;
  }

 private:
  const ZipMember* find(const std::string& end) const {
    const auto found = std::find_if(members_.begin(), members_.end(), [&](const ZipMember& member) {
      return ends_with(member.name, end);
    });
    return found == members_.end() ? nullptr : &*found;
  }

  std::uint64_t contents(const ZipMember& member) {
    const std::optional<std::uint64_t> offset = zip_contents(input_, member);
    if (!offset) throw std::runtime_error("It has been compressed since torch.save() wrote it.");
    return *offset;
  }

  const PickleValue& item(const PickleValue& value, std::size_t index) const {
    if (index >= value.items.size()) throw_damaged();
    return pickle_.values[value.items[index]];
  }

  std::string function_of(const PickleValue& value) const {
    return value.kind == Kind::call ? item(value, 0).name : "";
  }

  const PickleValue& argument(const PickleValue& call, std::size_t index) const {
    return item(item(call, 1), index);
  }

  static std::uint64_t as_count(const PickleValue& value) {
    if (value.kind != Kind::integer || value.number < 0) throw_damaged();
    return static_cast<std::uint64_t>(value.number);
  }

  std::vector<std::uint64_t> as_counts(const PickleValue& tuple) const {
    if (tuple.kind != Kind::sequence || tuple.items.size() > kMostAxes) throw_damaged();
    std::vector<std::uint64_t> counts(tuple.items.size());
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = as_count(item(tuple, i));
    return counts;
  }

  // Anything but an array gets no type.
  StoredArray as_array(const PickleValue& value) {
    const std::string function = function_of(value);
    if (function == "torch._utils._rebuild_tensor_v2") return as_tensor(value);
    if (function == "torch._utils._rebuild_parameter") return as_tensor(argument(value, 0));
    return ends_with(function, "._reconstruct") ? as_numpy(value) : StoredArray{};
  }

  // The arguments are the storage, the offset into it, the shape and the strides. The storage's id
  // has the word "storage", its type and its key.
  StoredArray as_tensor(const PickleValue& call) {
    const PickleValue& id = item(argument(call, 0), 0);
    const auto type = storage_types().find(item(id, 1).name);
    const ZipMember* storage = find("/data/" + pickled_text(input_, item(id, 2)));
    if (type == storage_types().end() || storage == nullptr) throw_damaged();
    StoredArray array;
    array.type = type->second;
    array.shape = as_counts(argument(call, 2));
    array.strides = as_counts(argument(call, 3));
    const std::uint64_t skipped =
        checked_product(as_count(argument(call, 1)), type_size(array.type));
    if (skipped > storage->size) throw_damaged();
    array.offset = contents(*storage) + skipped;
    array.length = storage->size - skipped;
    check_extent(array);
    return array;
  }

  // The array's state has a version, the shape, the type, whether it is column-major, and the
  // numbers. The pickles that PyTorch writes by default have no bytes, so those come as text.
  StoredArray as_numpy(const PickleValue& call) {
    const PickleValue& state = item(call, 2);
    const PickleValue& type = item(state, 2);
    StoredArray array;
    array.type = pickled_text(input_, item(item(type, 2), 1));
    array.type += pickled_text(input_, argument(type, 0));
    array.shape = as_counts(item(state, 1));
    array.strides = packed_strides(array.shape, as_count(item(state, 3)) != 0);
    const bool is_text = function_of(item(state, 4)) == "_codecs.encode";
    const PickleValue& numbers = is_text ? argument(item(state, 4), 0) : item(state, 4);
    if (numbers.kind == (is_text ? Kind::text : Kind::bytes)) {
      array.storage = is_text ? Storage::text : Storage::plain;
      array.offset = static_cast<std::uint64_t>(numbers.number);
      array.length = numbers.length;
    }
    check_extent(array);
    return array;
  }

  Input& input_;
  const std::vector<ZipMember>& members_;
  Pickle pickle_;
};

}  // namespace

std::vector<StoredArray> torch_arrays(Input& input, const std::vector<ZipMember>& members) {
  return Archive(input, members).arrays();
}

}  // namespace multinst
