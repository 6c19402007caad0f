enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(program_folder ${PROJECT_BINARY_DIR}/bin)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  # A shell cannot start the programs of a cross build, so scripts stand for them.
  set(program_folder ${PROJECT_BINARY_DIR}/qemu-bin)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" qemu)
  get_property(programs GLOBAL PROPERTY PLSSVM_PROGRAMS)
  foreach(name IN LISTS programs ITEMS backend_suite host_suite program_suite)
    file(GENERATE OUTPUT ${program_folder}/${name}
      CONTENT "#!/bin/sh\nexec '${qemu}' '$<TARGET_FILE:${name}>' \"$@\"\n"
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endforeach()
endif()

function(test_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC .)
  target_link_libraries(${name} PUBLIC plssvm_internal PkgConfig::CMOCKA)
  target_compile_definitions(${name} PRIVATE
    SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" PROGRAM_FOLDER="${program_folder}")
  plssvm_compile_options(${name})
endfunction()

function(add_suite name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

test_objects(harness harness.c named_files.c networks.c krein_oracle.c loss_oracle.c oracle.c
  backend/training.c)
test_objects(backend_tests
  backend/classes_test.c backend/devices_test.c
  backend/gradient_test.c backend/indefinite_test.c backend/kernels_test.c backend/landmark_test.c
  backend/layers_test.c backend/loss_test.c backend/narrow_test.c backend/pairs_test.c
  backend/learning_test.c backend/matrix_api_test.c backend/matrix_test.c backend/measure_test.c
  backend/predict_test.c backend/pytorch_test.c backend/tile_test.c backend/train_test.c
  backend/predictor_test.c backend/property_test.c backend/solver_test.c backend/tune_test.c)

# One suite for every backend and instruction set. What this machine lacks is skipped.
add_executable(backend_suite)
target_link_libraries(backend_suite PRIVATE harness backend_tests plssvm_gpu)
set(targets baseline avx2 avx512 ${PLSSVM_GPU})
if(PLSSVM_GPU STREQUAL "cuda")
  list(APPEND targets portable)
endif()
foreach(target IN LISTS targets)
  add_suite(backend.${target} backend_suite ${target})
endforeach()

# The same suite on the GPU source, compiled as plain C++ against the emulator.
if(NOT PLSSVM_GPU)
  set_source_files_properties(${PLSSVM_GPU_SOURCES} PROPERTIES LANGUAGE CXX)
  test_objects(emulator ${PLSSVM_GPU_SOURCES}
    emulator/counts.cpp emulator/faults.cpp emulator/matrix_core.cpp emulator/runtime.cpp
    emulator/streams.cpp emulator/threads.cpp emulator/workers.cpp)
  target_include_directories(emulator PRIVATE emulator)
  target_compile_options(emulator PRIVATE -Wno-unknown-pragmas -fno-strict-aliasing)
  if(CMAKE_C_FLAGS MATCHES "sanitize=thread" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # ThreadSanitizer takes a worker's fibers for one thread, so it cannot keep their call stacks.
    target_compile_options(emulator PRIVATE
      -O2 -g1 -fsanitize=thread --param=tsan-instrument-func-entry-exit=0)
    target_compile_definitions(emulator PRIVATE EMULATOR_WORKERS=3)
    target_link_options(emulator INTERFACE -fsanitize=thread)
  elseif(CMAKE_BUILD_TYPE STREQUAL "Sanitize" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # A thread's own variables are registers on a card, and checking them takes most of the time.
    # Shared and global memory, alignment, shifts and overflow are still checked.
    target_compile_options(emulator PRIVATE
      --param=asan-stack=0 -fno-sanitize=bounds,null,object-size,pointer-overflow,vptr)
  endif()
  test_objects(card_tests emulator/card_test.c emulator/cards_test.c emulator/faults_test.c
    emulator/sound_card_test.c
    emulator/calls_test.c emulator/driver_test.c emulator/wrong_card_test.c)
  add_executable(emulated_suite)
  target_link_libraries(emulated_suite PRIVATE harness backend_tests card_tests emulator)
  include(emulator/layouts.cmake)
  include(emulator/programs.cmake)
  add_subdirectory(faults)
  add_subdirectory(small_host)
endif()

test_objects(host_tests
  host/api_test.c host/cg_test.c host/schedule_test.c host/copies_test.c host/sampling_test.c
  host/data_file_test.c host/huge_claims_test.c host/model_file_test.c
  host/network_file_test.c host/network_test.c host/number_test.c host/output_test.c
  host/parallel_test.c host/partition_test.c host/plan_share_test.c host/reader_test.c
  host/round_trip_test.c host/scale_test.c host/support_test.c host/table_test.c
  host/validation_test.c)
add_executable(host_suite)
target_link_libraries(host_suite PRIVATE harness host_tests plssvm_gpu)
add_suite(host host_suite openmp)

add_subdirectory(fuzz)

# LIBSVM's programs share their names with ours, so its folder is found by one that we lack.
find_path(LIBSVM_FOLDER svm-checkdata PATHS /usr/bin /usr/local/bin NO_DEFAULT_PATH
  NO_CMAKE_FIND_ROOT_PATH)
test_objects(program_tests
  programs/bench_test.c programs/check_test.c programs/report_limits_test.c
  programs/command_test.c programs/libsvm_test.c programs/loss_test.c programs/network_test.c programs/predict_test.c
  programs/reference_test.c programs/scale_test.c programs/shell.c programs/terminal_test.c
  programs/replacing_test.c programs/table_test.c
  programs/emulated_test.c programs/mistakes_test.c programs/output_test.c programs/tune_test.c)
target_compile_definitions(program_tests PRIVATE LIBSVM_FOLDER="${LIBSVM_FOLDER}")
add_executable(program_suite)
target_link_libraries(program_suite PRIVATE harness program_tests plssvm_gpu PkgConfig::JANSSON util)
add_suite(programs program_suite openmp)

if(NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  add_suite(install ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR})
  add_suite(gpu_cmake ${CMAKE_CURRENT_SOURCE_DIR}/gpu_cmake_test.sh)
  add_suite(page python3 ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py $<TARGET_FILE:svm-bench>)
endif()

# So that the linter finds how they are compiled. The install test builds and runs them.
test_objects(examples ../examples/arrays.c ../examples/network.c)

if(PLSSVM_MPI)
  add_subdirectory(mpi)
endif()
