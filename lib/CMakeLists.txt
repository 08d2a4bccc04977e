include(cmake/parts.cmake)
include(cmake/add_masks.cmake)

# For tsbm_add_masks, such as "png|tif|tiff", from the table of formats.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tsbm/image/read_image.cpp)
file(STRINGS tsbm/image/read_image.cpp rows REGEX "^    {\"[A-Za-z ]+\", \"\\.")
string(REGEX MATCHALL "\\.[a-z0-9]+[ \"]" tsbm_extensions "${rows}")
string(REGEX REPLACE "[. \"]" "" tsbm_extensions "${tsbm_extensions}")
list(JOIN tsbm_extensions "|" tsbm_extensions)
set_property(GLOBAL PROPERTY TSBM_IMAGE_EXTENSIONS "${tsbm_extensions}")

set(tsbm_parts base pages mask pack brush terrain import)
if(TSBM_BUILD_IMAGE)
  list(APPEND tsbm_parts image)
endif()
foreach(part IN LISTS tsbm_parts)
  add_subdirectory(tsbm/${part})
endforeach()
set(tsbm_parts ${tsbm_parts} PARENT_SCOPE)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
