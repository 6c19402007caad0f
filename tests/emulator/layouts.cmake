# These tests reach into the backend's own classes, so they need the emulator's vendor.h.
test_objects(copy_tests emulator/copies_test.c emulator/many_arrays.cpp)
target_include_directories(copy_tests PRIVATE emulator)
target_compile_definitions(copy_tests PRIVATE $<TARGET_PROPERTY:emulator,COMPILE_DEFINITIONS>)
target_link_libraries(emulated_suite PRIVATE copy_tests)

# One card of each vendor gets the whole suite. The other cards, and NVIDIA's in the other order, get
# the device's own operations, which launch every kernel. Half of the runs keep the cache of buffers.
set(emulate ${CMAKE_COMMAND} -E env)
set(suite $<TARGET_FILE:emulated_suite> cuda)
set(reversed EMULATOR_REVERSE=1)
set(uncached PLSSVM_GPU_UNCACHED=1)
add_suite(backend.emulator.nvidia ${emulate} EMULATOR_CARD=nvidia ${uncached} ${suite})
add_suite(backend.emulator.gfx90a ${emulate} EMULATOR_CARD=gfx90a ${reversed} ${suite})
set_tests_properties(backend.emulator.nvidia backend.emulator.gfx90a PROPERTIES COST 100)

function(add_operations card setting)
  add_suite(backend.emulator.operations.${card}
    ${emulate} EMULATOR_CARD=${card} ${setting} ${suite} on_the_device_*)
endfunction()
add_operations(nvidia ${reversed})
add_operations(gfx942 ${uncached})
add_operations(gfx1100 ${reversed})
add_operations(gfx1201 ${uncached})
add_operations(plain "${uncached};EMULATOR_PINNED=0") # so the host's own arrays are read late

# scripts/test-cute-layouts runs the same check on NVIDIA's layouts.
test_objects(instruction_check_objects emulator/instruction_check.cpp)
target_compile_definitions(instruction_check_objects PRIVATE
  $<TARGET_PROPERTY:emulator,COMPILE_DEFINITIONS>)
add_executable(instruction_check)
target_link_libraries(instruction_check PRIVATE instruction_check_objects emulator)
add_suite(amd_layouts instruction_check ${PROJECT_SOURCE_DIR}/../shared/gpu/amd-layouts.csv)
