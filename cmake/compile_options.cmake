# The options of every target in the project. There is no -march=native and no -ffast-math: the
# instruction set is chosen at run time, and sums keep the order that the source gives them.
function(plssvm_compile_options target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_EXTENSIONS OFF
    CXX_STANDARD 17 CXX_EXTENSIONS OFF
    CUDA_STANDARD 17 HIP_STANDARD 17
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden
    HIP_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wconversion;-Wno-sign-conversion;-Wvla;-fno-math-errno>"
    "$<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>"
    "$<$<COMPILE_LANGUAGE:HIP>:-Wall;-Wextra;-save-temps=obj>" # for scripts/amd-registers
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
  # A parent project that names no build type would get a solver ten times slower.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
  if(PLSSVM_WERROR)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C,CXX,HIP>:-Werror>"
      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xptxas=-warn-spills>")
  endif()
endfunction()
