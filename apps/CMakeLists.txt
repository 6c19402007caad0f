find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)

add_library(plssvm_program OBJECT command_line.c program.c progress_bar.c)
add_library(plssvm_train_main OBJECT svm_train.c train_flags.c train_report.c)
add_library(plssvm_predict_main OBJECT svm_predict.c)
foreach(part plssvm_program plssvm_train_main plssvm_predict_main)
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  plssvm_compile_options(${part})
endforeach()
target_link_libraries(plssvm_train_main PUBLIC PkgConfig::JANSSON)

# The programs hold the library, so they run wherever they are copied.
foreach(verb train predict)
  add_executable(svm-${verb})
  target_link_libraries(svm-${verb} PRIVATE plssvm_${verb}_main plssvm_program plssvm_c::static)
  set_target_properties(svm-${verb} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  install(TARGETS svm-${verb})
endforeach()
