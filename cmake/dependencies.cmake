# Finds what the library needs on the host.
find_package(OpenMP COMPONENTS C)
plssvm_require(OpenMP_C_FOUND "OpenMP, which GCC brings and Clang does not" libomp-dev libomp-devel)
find_package(Threads REQUIRED)
find_package(ZLIB)
plssvm_require(ZLIB_FOUND zlib zlib1g-dev zlib-devel)
find_library(PLSSVM_CSV csv)
find_path(PLSSVM_CSV_INCLUDE csv.h)
plssvm_require(PLSSVM_CSV libcsv libcsv-dev libcsv-devel)
plssvm_require(PLSSVM_CSV_INCLUDE libcsv libcsv-dev libcsv-devel)

if(PLSSVM_MPI)
  find_package(MPI 3.0 COMPONENTS C)
  plssvm_require(MPI_C_FOUND "MPI 3, for PLSSVM_MPI" libopenmpi-dev openmpi-devel)
endif()

# The library calls the BLAS from its own threads. OpenBLAS's OpenMP build then stays on the calling
# thread, where its pthread build would start more. Debian can hold both, each in its own folder;
# Fedora tells them apart by name.
if(NOT BLA_VENDOR)
  find_library(PLSSVM_OPENBLAS NAMES openblaso openblas PATH_SUFFIXES openblas-openmp)
endif()
if(PLSSVM_OPENBLAS)
  set(PLSSVM_LAPACK ${PLSSVM_OPENBLAS})
  # Installed files must keep to this build too. Linking with their final run path also spares the
  # build tree CMake's padding of it, an empty entry that the loader takes for the current folder.
  cmake_path(GET PLSSVM_OPENBLAS PARENT_PATH openblas_folder)
  list(APPEND CMAKE_INSTALL_RPATH ${openblas_folder})
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
else()
  set(BLA_SIZEOF_INTEGER 4)
  find_package(LAPACK)
  plssvm_require(LAPACK_FOUND "BLAS and LAPACK" libopenblas-openmp-dev openblas-devel)
  set(PLSSVM_LAPACK ${LAPACK_LIBRARIES})
endif()
