# What `cpack -G DEB` makes.
install(FILES LICENSE TYPE DOC RENAME copyright)
install(CODE "set(tsbm_source [[${PROJECT_SOURCE_DIR}]])
  set(tsbm_manual [[${CMAKE_INSTALL_DOCDIR}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/install_manual.cmake]])" COMPONENT manual)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tsbm developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_TSBM_DESCRIPTION
  "The tsbm and mipfield commands, the static C++20 libraries, the shared C library, and its
bindings for Python and C#.")
# CPack would write this itself, but warns that the codecs' module is no library.
file(WRITE ${PROJECT_BINARY_DIR}/shlibs "libtsbm 1 tsbm (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_TSBM_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only real places, a script, or a program that links tsbm::image or tsbm::pack needs these.
set(CPACK_DEBIAN_TSBM_PACKAGE_SUGGESTS
  "tsbm-geo, python3-numpy, libdeflate-dev, libopenexr-dev, libtiff-dev, libzip-dev, libzstd-dev")

# tsbm-geo is a package of its own, so that tsbm does not depend on GDAL.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENT_UNSPECIFIED_GROUP tsbm)
set(CPACK_COMPONENT_HEADERS_GROUP tsbm)
set(CPACK_COMPONENT_MANUAL_GROUP tsbm)
set(CPACK_DEBIAN_TSBM_PACKAGE_NAME tsbm)
set(CPACK_DEBIAN_GEO_PACKAGE_DEPENDS "tsbm (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_GEO_DESCRIPTION "The commands tsbm ground and tsbm shapes, which use GDAL.")
include(CPack)
