cmake_minimum_required(VERSION 3.22)

file(STRINGS include/plssvm_c/base.h version_line REGEX "define PLSSVM_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(plssvm_c VERSION ${version} DESCRIPTION "Least-squares support vector machines" LANGUAGES C)

set(PLSSVM_BACKEND auto CACHE STRING "auto, openmp or cuda; a GPU build holds OpenMP too")
option(PLSSVM_BUILD_PROGRAMS "Build svm-train and svm-predict" ${PROJECT_IS_TOP_LEVEL})
option(PLSSVM_BUILD_TESTS "Build the tests and the benchmark programs" OFF)
option(PLSSVM_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/compile_options.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
include(cmake/install.cmake)
if(PLSSVM_BUILD_PROGRAMS)
  add_subdirectory(apps)
endif()
if(PLSSVM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
