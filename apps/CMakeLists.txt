find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)

add_library(plssvm_program STATIC
  command_line.c html.c prediction.c program.c progress_bar.c scores.c shared_flags.c svg.c
  training_files.c)
target_include_directories(plssvm_program PUBLIC .)
# The programs hold the library, so they run wherever they are copied.
target_link_libraries(plssvm_program PUBLIC plssvm_c::static)
plssvm_compile_options(plssvm_program)

function(plssvm_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE plssvm_program)
  plssvm_compile_options(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  install(TARGETS ${name})
endfunction()

plssvm_add_program(svm-train svm_train.c train_flags.c train_report.c)
plssvm_add_program(svm-predict svm_predict.c)
plssvm_add_program(svm-scale svm_scale.c)
plssvm_add_program(svm-bench svm_bench.c bench/charts.c bench/comparison.c bench/flags.c
  bench/page.c bench/report.c bench/spelling.c bench/suite.c bench/tables.c)
plssvm_add_program(nn-train nn_train.c nn_flags.c)
plssvm_add_program(nn-predict nn_predict.c)
target_link_libraries(svm-train PRIVATE PkgConfig::JANSSON)
target_link_libraries(svm-bench PRIVATE PkgConfig::JANSSON)
