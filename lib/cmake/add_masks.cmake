# tsbm_add_masks(TARGET SOURCE_DIR images PACK brushes.tsbmpack [OPTIONS --side 512 ...])
# tsbm_add_masks(TARGET SOURCE_DIR images OUTPUT_DIR masks [OPTIONS --side 512 ...])
#
# Adds TARGET to the default build. With PACK, it packs what `tsbm pack` finds in SOURCE_DIR, which
# may be a set, and does so again when a file there comes, goes or changes. With OUTPUT_DIR, it
# mirrors the images and sets below SOURCE_DIR as masks, encodes one again only when it changes, and
# removes the masks of what has gone. Both heed OPTIONS and every options file that applies.
# The source is relative to the current source folder, and the output to the current binary folder.
# The command is tsbm::tsbm, or else TSBM_EXECUTABLE, which is looked for on the PATH.
function(tsbm_add_masks target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE_DIR;OUTPUT_DIR;PACK" "OPTIONS")
  if(NOT arg_SOURCE_DIR OR arg_UNPARSED_ARGUMENTS OR (arg_OUTPUT_DIR AND arg_PACK)
      OR NOT (arg_OUTPUT_DIR OR arg_PACK))
    message(FATAL_ERROR
      "Usage: tsbm_add_masks(TARGET SOURCE_DIR dir OUTPUT_DIR dir|PACK file [OPTIONS ...])")
  endif()
  get_filename_component(from "${arg_SOURCE_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  get_filename_component(to "${arg_OUTPUT_DIR}${arg_PACK}" ABSOLUTE
    BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  if(NOT IS_DIRECTORY "${from}" AND NOT (arg_PACK AND EXISTS "${from}"))
    message(FATAL_ERROR "tsbm_add_masks: there is no folder ${from}")
  endif()
  if(TARGET tsbm::tsbm AND NOT CMAKE_CROSSCOMPILING)
    set(tsbm tsbm::tsbm)
  else()
    find_program(TSBM_EXECUTABLE tsbm REQUIRED)
    set(tsbm "${TSBM_EXECUTABLE}")
  endif()

  # The options files of the folders within, and of those above up to a repository's root.
  file(GLOB_RECURSE folder_options FOLLOW_SYMLINKS CONFIGURE_DEPENDS "${from}/.tsbm-options")
  set(folder "${from}")
  get_filename_component(parent "${folder}" DIRECTORY)
  while(NOT EXISTS "${folder}/.git" AND NOT parent STREQUAL folder)
    set(folder "${parent}")
    get_filename_component(parent "${folder}" DIRECTORY)
    file(GLOB above CONFIGURE_DEPENDS "${folder}/.tsbm-options")
    list(APPEND folder_options ${above})
  endwhile()

  if(arg_PACK)
    file(GLOB_RECURSE inputs FOLLOW_SYMLINKS CONFIGURE_DEPENDS "${from}/*")
    if(NOT IS_DIRECTORY "${from}")
      file(GLOB inputs CONFIGURE_DEPENDS "${from}" "${from}.tsbm-options"
        "${from}#*.tsbm-options")
    endif()
    list(APPEND inputs ${folder_options})
    list(REMOVE_ITEM inputs "${to}")
    list(FILTER inputs EXCLUDE REGEX "/\\.tsbm-(outputs$|swap/)")
    # Rewritten only when it differs, this makes the loss of a file a change that builds notice.
    set(listing "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.inputs")
    file(CONFIGURE OUTPUT "${listing}" CONTENT "@inputs@" @ONLY)
    get_filename_component(folder "${to}" DIRECTORY)
    add_custom_command(OUTPUT "${to}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND ${tsbm} pack "${from}" -o "${to}" ${arg_OPTIONS}
      COMMAND "${CMAKE_COMMAND}" -E touch "${to}"
      DEPENDS ${inputs} "${listing}"
      COMMENT "Packing ${arg_SOURCE_DIR}"
      VERBATIM)
    add_custom_target(${target} ALL DEPENDS "${to}")
    return()
  endif()

  get_property(images GLOBAL PROPERTY TSBM_IMAGE_EXTENSIONS)
  get_property(sets GLOBAL PROPERTY TSBM_SET_EXTENSIONS)
  file(GLOB_RECURSE files FOLLOW_SYMLINKS RELATIVE "${from}" CONFIGURE_DEPENDS "${from}/*")
  set(masks "")
  foreach(file IN LISTS files)
    string(TOLOWER "/${file}" lower)
    if(lower MATCHES "/\\." OR NOT lower MATCHES "\\.(${images}|${sets})$")
      continue()
    endif()
    string(REGEX REPLACE "\\.[^.]*$" ".tsbm" mask "${to}/${file}")
    get_filename_component(into "${mask}" DIRECTORY)
    set(encode COMMAND ${tsbm} encode "${from}/${file}" -o "${into}/" ${arg_OPTIONS})
    set(inputs "${from}/${file}")
    if(lower MATCHES "\\.(${sets})$")
      # Only the command knows a set's tips, so its records of them stand for the masks.
      string(MD5 key "${to}/${file}")
      set(mask "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}-${key}.tips")
      list(APPEND encode --json > "${mask}")
      file(GLOB tip_options CONFIGURE_DEPENDS "${from}/${file}#*.tsbm-options")
      list(APPEND inputs ${tip_options})
    elseif(mask IN_LIST masks)
      message(FATAL_ERROR "tsbm_add_masks: ${file} and another image would both become ${mask}")
    endif()
    list(APPEND masks "${mask}")
    if(EXISTS "${from}/${file}.tsbm-options")
      list(APPEND inputs "${from}/${file}.tsbm-options")
    endif()
    foreach(options IN LISTS folder_options)
      get_filename_component(folder "${options}" DIRECTORY)
      cmake_path(IS_PREFIX folder "${from}/${file}" NORMALIZE applies)
      if(applies)
        list(APPEND inputs "${options}")
      endif()
    endforeach()
    add_custom_command(OUTPUT "${mask}"
      ${encode}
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
      _tsbm_remove_output("${mask}")
    endif()
  endforeach()
  set(TSBM_MASKS_OF_${target} "${masks}" CACHE INTERNAL "")
endfunction()

# Removes a mask, or the records of a set's tips with the masks that they name.
function(_tsbm_remove_output path)
  if(path MATCHES "\\.tips$" AND EXISTS "${path}")
    file(READ "${path}" records)
    string(REGEX MATCHALL "\"output\": ?\"[^\"]*\\.tsbm\"" outputs "${records}")
    foreach(output IN LISTS outputs)
      string(JSON mask GET "{${output}}" output)
      file(REMOVE "${mask}")
    endforeach()
  endif()
  file(REMOVE "${path}")
endfunction()
