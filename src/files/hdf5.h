// Finds the numbers in HDF5 files of the kind that h5py writes by default, so that all threads can
// read them in place. The HDF5 library, which R calls for any other kind, reads on one thread and
// is many times slower on one-row chunks and on float16.
//
// That kind has superblock 0, a root group with a symbol table and object headers of version 1.
// Its data are read in place if they are unfiltered, and contiguous or in chunks of whole rows.
// Section numbers in hdf5.cpp are those of the HDF5 File Format Specification.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "files/array.h"

namespace multinst {

// The members of the root group, or nothing if the file is of another kind. A member that is not an
// array of numbers gets no type.
std::optional<std::vector<StoredArray>> hdf5_arrays(Input& input);

// The offset of each of an array's chunks, in the order of the rows. In the file the array
// has `axes` axes, of which the last two are its rows and columns.
std::vector<std::uint64_t> hdf5_chunks(Input& input, const StoredArray& array, std::size_t axes);

}  // namespace multinst
