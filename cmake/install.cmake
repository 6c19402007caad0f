# The libraries, the headers, a CMake package and a pkg-config file.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/plssvm_c)

install(TARGETS plssvm_shared EXPORT plssvm_shared)
install(TARGETS plssvm_static EXPORT plssvm_static)
foreach(kind shared static)
  install(EXPORT plssvm_${kind} NAMESPACE plssvm_c:: FILE plssvm_c-${kind}.cmake
    DESTINATION ${package_folder})
endforeach()
install(DIRECTORY include/plssvm_c TYPE INCLUDE PATTERN mpi.h EXCLUDE)
if(PLSSVM_MPI)
  install(FILES include/plssvm_c/mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/plssvm_c)
endif()
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

configure_file(cmake/plssvm_c-config.cmake.in plssvm_c-config.cmake @ONLY)
write_basic_package_version_file(plssvm_c-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/plssvm_c-config.cmake ${PROJECT_BINARY_DIR}/plssvm_c-config-version.cmake
  DESTINATION ${package_folder})

# The file finds the prefix from its own place, so that `cmake --install --prefix` works.
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
set(pc_private ${PLSSVM_LAPACK} ${OpenMP_C_FLAGS} -pthread -lz -lcsv -lm ${PLSSVM_GPU_LINK_FLAGS}
  ${MPI_C_LIBRARIES})
list(JOIN pc_private " " pc_private)
configure_file(cmake/plssvm_c.pc.in plssvm_c.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/plssvm_c.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
