# What `cpack -G DEB` makes.
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tsbm developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The tsbm and mipfield commands, the static C++20 libraries, the shared C library, and its
bindings for Python and C#.")
# CPack would write this itself, but warns that the codecs' module is no library.
file(WRITE ${PROJECT_BINARY_DIR}/shlibs "libtsbm 1 tsbm (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only a program that links tsbm::image or tsbm::pack, or a script, needs these.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "python3 (>= 3.10), libdeflate-dev, libopenexr-dev, libtiff-dev, libzip-dev, libzstd-dev")
include(CPack)
