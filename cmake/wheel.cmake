# What a Python wheel holds: the library, and the programs if they are built.

# A wheel cannot hold links, so the library's one file has no version in its name or its soname.
set_property(TARGET plssvm_shared PROPERTY VERSION)
set_property(TARGET plssvm_shared PROPERTY SOVERSION)
install(TARGETS plssvm_shared LIBRARY DESTINATION plssvm_c)

# The way from pip's folder of scripts to the package differs between installations, so no run path
# can lead there. The programs therefore stay in the package, and a launcher stands for each.
get_property(programs GLOBAL PROPERTY PLSSVM_PROGRAMS)
foreach(name IN LISTS programs)
  set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH $ORIGIN/..)
  install(TARGETS ${name} RUNTIME DESTINATION plssvm_c/bin)
  install(PROGRAMS python/plssvm_c/_launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${name})
endforeach()
