# Finds what the library needs, and settles PLSSVM_GPU: "cuda", or "" for none.
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# The library calls the BLAS from its own threads. OpenBLAS's OpenMP build then stays on the calling
# thread, where its pthread build would start more. Debian can hold both, each in its own folder.
if(NOT BLA_VENDOR)
  find_library(PLSSVM_OPENBLAS openblas PATH_SUFFIXES openblas-openmp)
endif()
if(PLSSVM_OPENBLAS)
  set(PLSSVM_LAPACK ${PLSSVM_OPENBLAS})
  # Installed files must keep to this build too. Linking with their final run path also spares the
  # build tree CMake's padding of it, an empty entry that the loader takes for the current folder.
  cmake_path(GET PLSSVM_OPENBLAS PARENT_PATH openblas_folder)
  list(APPEND CMAKE_INSTALL_RPATH ${openblas_folder})
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
else()
  find_package(LAPACK REQUIRED)
  set(PLSSVM_LAPACK ${LAPACK_LIBRARIES})
endif()

set(PLSSVM_GPU "")
if(PLSSVM_BACKEND STREQUAL "auto")
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(PLSSVM_GPU cuda)
  endif()
elseif(PLSSVM_BACKEND STREQUAL "cuda")
  set(PLSSVM_GPU cuda)
elseif(NOT PLSSVM_BACKEND STREQUAL "openmp")
  message(FATAL_ERROR "PLSSVM_BACKEND is '${PLSSVM_BACKEND}'; it must be auto, openmp or cuda")
endif()

if(PLSSVM_GPU STREQUAL "cuda")
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Turing, Ampere and Ada, Hopper; newer cards compile Hopper's PTX when they first load it.
    set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 11.8 REQUIRED)
endif()
message(STATUS "plssvm_c backends: openmp ${PLSSVM_GPU}")
