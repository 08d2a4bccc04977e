include(cmake/parts.cmake)
include(cmake/add_masks.cmake)

# For tsbm_add_masks, such as "png|tif|tiff", from the table of formats.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tsbm/image/read_image.cpp)
file(STRINGS tsbm/image/read_image.cpp IMAGE_rows REGEX "^    {\"[A-Za-z ]+\", \"\\.")
set(SET_rows "${IMAGE_rows}")
list(FILTER IMAGE_rows EXCLUDE REGEX ", List")
list(FILTER SET_rows INCLUDE REGEX ", List")
list(FILTER SET_rows EXCLUDE REGEX "\\.zip") # A scan of folders leaves zips alone.
foreach(kind IN ITEMS IMAGE SET)
  string(REGEX MATCHALL "\\.[a-z0-9]+[ \"]" found "${${kind}_rows}")
  string(REGEX REPLACE "[. \"]" "" found "${found}")
  list(JOIN found "|" tsbm_${kind}_extensions)
  set_property(GLOBAL PROPERTY TSBM_${kind}_EXTENSIONS "${tsbm_${kind}_extensions}")
endforeach()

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
