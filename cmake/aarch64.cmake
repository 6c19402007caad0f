# A toolchain file for 64-bit Arm, with Debian's cross compiler. CMAKE_SYSROOT names a folder that
# holds Debian's arm64 libraries, such as the one that scripts/test-arm makes.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig)

# Graviton 2's core. QEMU's default has SVE and pointer authentication, which it emulates slowly.
find_program(PLSSVM_QEMU qemu-aarch64)
if(PLSSVM_QEMU)
  set(CMAKE_CROSSCOMPILING_EMULATOR ${PLSSVM_QEMU} -cpu neoverse-n1 -L ${CMAKE_SYSROOT})
endif()
