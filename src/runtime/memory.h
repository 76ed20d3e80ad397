// Memory for the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace multinst {

// A hint for a fresh, large block. Faulting it in by small pages takes longer than filling it.
inline void prefer_large_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kLargePage = std::size_t{1} << 21;
  if (bytes < 2 * kLargePage) return;
  const std::size_t skip = kLargePage - reinterpret_cast<std::uintptr_t>(data) % kLargePage;
  madvise(static_cast<char*>(data) + skip, (bytes - skip) / kLargePage * kLargePage, MADV_HUGEPAGE);
#endif
}

// Storage that starts on a cache line. resize(n) leaves new numbers uninitialised; give a value
// to fill them.
template <class T>
struct AlignedAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>&) {}
  T* allocate(std::size_t n) {
    void* data = ::operator new(n * sizeof(T), kAlignment);
    prefer_large_pages(data, n * sizeof(T));
    return static_cast<T*>(data);
  }
  void deallocate(T* data, std::size_t) { ::operator delete(data, kAlignment); }
  template <class U>
  void construct(U* place) {
    new (place) U;
  }
  bool operator==(const AlignedAllocator&) const { return true; }
  bool operator!=(const AlignedAllocator&) const { return false; }
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace multinst
