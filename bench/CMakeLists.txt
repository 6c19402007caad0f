add_executable(tile-rate tile_rate.c)
target_link_libraries(tile-rate PRIVATE plssvm_internal plssvm_gpu)
set_target_properties(tile-rate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
plssvm_compile_options(tile-rate)
