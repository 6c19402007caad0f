option(PLSSVM_FUZZ "Link the parsers' checks with libFuzzer, which needs Clang" OFF)

add_library(fuzz_checks OBJECT data.c model.c network.c range.c report.c support.c vectors.c)
target_link_libraries(fuzz_checks PUBLIC plssvm_reports ZLIB::ZLIB)
plssvm_compile_options(fuzz_checks)

add_executable(replay replay.c)
target_link_libraries(replay PRIVATE fuzz_checks)
plssvm_compile_options(replay)
add_suite(corpus replay ${CMAKE_CURRENT_SOURCE_DIR}/corpus)

if(PLSSVM_FUZZ)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/io/row_reader.c
    TARGET_DIRECTORY plssvm_common PROPERTIES COMPILE_DEFINITIONS PLSSVM_SHARE_BYTES=128)
  add_executable(fuzzer fuzzer.c mutator.c)
  target_link_libraries(fuzzer PRIVATE fuzz_checks)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT fuzzer.c mutator.c) # so that the linter finds how they are compiled
endif()
plssvm_compile_options(fuzzer)
