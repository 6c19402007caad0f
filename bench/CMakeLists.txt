add_executable(read-rate read_rate.c)
target_link_libraries(read-rate PRIVATE plssvm_internal plssvm_gpu)
set_target_properties(read-rate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
plssvm_compile_options(read-rate)
