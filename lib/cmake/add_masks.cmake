# tsbm_add_masks(TARGET SOURCE_DIR images OUTPUT_DIR masks [OPTIONS --side 512 ...])
#
# Adds TARGET to the default build. It mirrors the images below SOURCE_DIR as masks below
# OUTPUT_DIR, encodes one again only when it, its options file or OPTIONS change, and removes the
# mask of an image that has gone. The two folders are relative to the current source and binary
# folders. The command is tsbm::tsbm, or else TSBM_EXECUTABLE, which is looked for on the PATH.
function(tsbm_add_masks target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE_DIR;OUTPUT_DIR" "OPTIONS")
  if(NOT arg_SOURCE_DIR OR NOT arg_OUTPUT_DIR OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: tsbm_add_masks(TARGET SOURCE_DIR dir OUTPUT_DIR dir [OPTIONS ...])")
  endif()
  get_filename_component(from "${arg_SOURCE_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  get_filename_component(to "${arg_OUTPUT_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  if(NOT IS_DIRECTORY "${from}")
    message(FATAL_ERROR "tsbm_add_masks: there is no folder ${from}")
  endif()
  if(TARGET tsbm::tsbm AND NOT CMAKE_CROSSCOMPILING)
    set(tsbm tsbm::tsbm)
  else()
    find_program(TSBM_EXECUTABLE tsbm REQUIRED)
    set(tsbm "${TSBM_EXECUTABLE}")
  endif()

  get_property(extensions GLOBAL PROPERTY TSBM_IMAGE_EXTENSIONS)
  file(GLOB_RECURSE files FOLLOW_SYMLINKS RELATIVE "${from}" CONFIGURE_DEPENDS "${from}/*")
  set(masks "")
  foreach(file IN LISTS files)
    string(TOLOWER "/${file}" lower)
    if(lower MATCHES "/\\." OR NOT lower MATCHES "\\.(${extensions})$")
      continue()
    endif()
    string(REGEX REPLACE "\\.[^.]*$" ".tsbm" mask "${to}/${file}")
    if(mask IN_LIST masks)
      message(FATAL_ERROR "tsbm_add_masks: ${file} and another image would both become ${mask}")
    endif()
    list(APPEND masks "${mask}")
    set(inputs "${from}/${file}")
    if(EXISTS "${inputs}.tsbm-options")
      list(APPEND inputs "${inputs}.tsbm-options")
    endif()
    get_filename_component(folder "${mask}" DIRECTORY)
    add_custom_command(OUTPUT "${mask}"
      COMMAND ${tsbm} encode "${from}/${file}" -o "${folder}/" ${arg_OPTIONS}
      # An unchanged mask keeps its old time, and would look stale for ever.
      COMMAND "${CMAKE_COMMAND}" -E touch "${mask}"
      # Makes the loss of an options file a change of command, which builds notice.
      COMMAND "${CMAKE_COMMAND}" -E true ${inputs}
      DEPENDS ${inputs}
      COMMENT "Encoding ${file}"
      VERBATIM)
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${masks})

  foreach(mask IN LISTS TSBM_MASKS_OF_${target})
    if(NOT mask IN_LIST masks)
      file(REMOVE "${mask}")
    endif()
  endforeach()
  set(TSBM_MASKS_OF_${target} "${masks}" CACHE INTERNAL "")
endfunction()
