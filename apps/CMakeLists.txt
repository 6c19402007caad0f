find_package(PkgConfig)
plssvm_require(PKG_CONFIG_FOUND "pkg-config, to build the programs" pkg-config pkgconf-pkg-config)
pkg_check_modules(JANSSON IMPORTED_TARGET jansson>=2.13)
plssvm_require(JANSSON_FOUND "Jansson 2.13, to build the programs" libjansson-dev jansson-devel)

add_library(plssvm_program STATIC
  common/address_limit.c common/command_line.c common/csv_text.c common/help.c common/html.c
  common/prediction.c common/prediction_file.c
  common/program.c common/progress_bar.c common/scores.c common/shared_flags.c common/svg.c
  common/training_files.c svm/train_flags.c svm/train_report.c)
target_include_directories(plssvm_program PUBLIC .)
# The programs hold the library, so they run wherever they are copied. In a wheel they share
# Python's copy, which with GPU code is large.
set(library plssvm_c::static)
if(PLSSVM_WHEEL)
  set(library plssvm_c::shared m)
endif()
target_link_libraries(plssvm_program PUBLIC ${library} PkgConfig::JANSSON
  PRIVATE OpenMP::OpenMP_C)
plssvm_compile_options(plssvm_program)
if(PLSSVM_MPI)
  target_sources(plssvm_program PRIVATE common/mpi_ranks.c)
  set_source_files_properties(common/mpi_ranks.c PROPERTIES
    INCLUDE_DIRECTORIES "${MPI_C_INCLUDE_DIRS}")
else()
  target_sources(plssvm_program PRIVATE common/one_rank.c)
endif()

# The part of svm-bench that reads and shows reports, which is fuzzed too.
add_library(plssvm_reports STATIC
  bench/charts.c bench/comparison.c bench/page.c bench/report.c bench/spelling.c bench/tables.c)
target_link_libraries(plssvm_reports PUBLIC plssvm_program)
plssvm_compile_options(plssvm_reports)

function(plssvm_add_program name)
  # The tests link these objects once more, with the GPU emulator.
  add_library(${name}-objects OBJECT ${ARGN})
  target_link_libraries(${name}-objects PUBLIC plssvm_program)
  plssvm_compile_options(${name}-objects)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}-objects)
  plssvm_compile_options(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set_property(GLOBAL APPEND PROPERTY PLSSVM_PROGRAMS ${name})
  if(PLSSVM_WHEEL OR NOT PLSSVM_INSTALL)
    return()
  endif()
  install(TARGETS ${name})
  install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME ${name})
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET ${name} POST_BUILD COMMAND ${name} --manual > ${name}.1
      BYPRODUCTS ${name}.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
endfunction()

plssvm_add_program(svm-train svm/svm_train.c)
plssvm_add_program(svm-tune svm/svm_tune.c svm/tuning_page.c svm/tuning_text.c)
plssvm_add_program(svm-predict svm/svm_predict.c svm/prediction_page.c svm/prediction_sample.c)
plssvm_add_program(svm-scale svm/svm_scale.c)
plssvm_add_program(svm-bench bench/svm_bench.c
  bench/check.c bench/check_jobs.c bench/check_rows.c bench/flags.c bench/suite.c)
target_link_libraries(svm-bench-objects PUBLIC plssvm_reports)
plssvm_add_program(nn-train nn/nn_train.c nn/loss_page.c nn/nn_flags.c)
plssvm_add_program(nn-predict nn/nn_predict.c)

