# The libraries, their headers, and what find_package(tsbm) reads.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tsbm)

# Each part is exported alone, so that a consumer needs the dependencies of no other.
foreach(part IN LISTS tsbm_parts)
  get_target_property(missing tsbm_${part} TSBM_MISSING)
  if(missing)
    continue()
  endif()
  install(TARGETS tsbm_${part} EXPORT tsbm-${part} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT tsbm-${part} NAMESPACE tsbm:: DESTINATION ${config_dir})
  if(part STREQUAL c)
    include(cmake/install_bindings.cmake)
  else()
    install(DIRECTORY tsbm/${part} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tsbm COMPONENT headers
      FILES_MATCHING PATTERN *.h
      REGEX "/(image|import|mask|pack)/(detail|formats)|/terrain/(edit|net|shapes|sculpt|world)$" EXCLUDE)
  endif()
endforeach()
install(FILES tsbm/reference_names.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tsbm COMPONENT headers)

configure_file(cmake/tsbm-config.cmake.in tsbm-config.cmake @ONLY)
write_basic_package_version_file(tsbm-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/tsbm-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/tsbm-config-version.cmake
  cmake/add_masks.cmake
  cmake/codecs.cmake
  cmake/zstd.cmake
  DESTINATION ${config_dir})
