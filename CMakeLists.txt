cmake_minimum_required(VERSION 3.22)

file(STRINGS include/plssvm_c/base.h version_line REGEX "define PLSSVM_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(plssvm_c VERSION ${version} DESCRIPTION "Least-squares support vector machines" LANGUAGES NONE)

# Stops, unless the variable `found` is true, with the name of the package that is missing.
function(plssvm_require found what debian fedora)
  if(NOT ${found})
    message(FATAL_ERROR "plssvm_c needs ${what}. Install the package ${debian} on Debian or Ubuntu, "
      "or ${fedora} on Fedora.")
  endif()
endfunction()

include(CheckLanguage)
check_language(C)
if(NOT CMAKE_C_COMPILER)
  unset(CMAKE_C_COMPILER CACHE) # so that the next try looks again
endif()
plssvm_require(CMAKE_C_COMPILER "a C compiler" build-essential gcc)
enable_language(C)

set(PLSSVM_BACKEND auto CACHE STRING "auto, openmp, cuda or hip; a GPU build holds OpenMP too")
set(PLSSVM_HIP_PLATFORM amd CACHE STRING "Whose cards the hip backend is for: amd or nvidia")
option(PLSSVM_MPI "Share the work between MPI ranks, beside any backend" OFF)
option(PLSSVM_BUILD_PROGRAMS "Build svm-train and the other programs" ${PROJECT_IS_TOP_LEVEL})
option(PLSSVM_INSTALL "Have the install step, and packages" ${PROJECT_IS_TOP_LEVEL})
option(PLSSVM_BUILD_TESTS "Build the tests and the benchmark programs" OFF)
option(PLSSVM_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/compile_options.cmake)
include(cmake/dependencies.cmake)
include(cmake/gpu.cmake)

set(PLSSVM_WHEEL OFF)
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  set(PLSSVM_WHEEL ON)
endif()

add_subdirectory(src)
if(PLSSVM_BUILD_PROGRAMS)
  add_subdirectory(apps)
endif()
if(PLSSVM_WHEEL)
  include(cmake/wheel.cmake)
elseif(PLSSVM_INSTALL)
  include(cmake/install.cmake)
  include(cmake/packages.cmake)
endif()
if(PLSSVM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
