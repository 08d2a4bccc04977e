# Runs on installing. Copies the manual from tsbm_source to tsbm_manual, with the samples and every
# file that it links to, all in the places that they have in the sources, so that the links work.
cmake_path(ABSOLUTE_PATH tsbm_manual BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
file(GLOB pages RELATIVE "${tsbm_source}" "${tsbm_source}/*.md" "${tsbm_source}/docs/*.md")
set(wanted ${pages} LICENSE samples)
foreach(page IN LISTS pages)
  file(READ "${tsbm_source}/${page}" text)
  string(REGEX MATCHALL "\\]\\([A-Za-z0-9_./-]+[#)]" links "${text}")
  string(REPLACE "](" "" links "${links}") # A list is not split inside brackets.
  cmake_path(GET page PARENT_PATH folder)
  foreach(link IN LISTS links)
    string(REGEX REPLACE "/?[#)]$" "" link "${link}")
    cmake_path(APPEND folder "${link}" OUTPUT_VARIABLE link)
    cmake_path(NORMAL_PATH link)
    list(APPEND wanted "${link}")
  endforeach()
endforeach()

list(REMOVE_DUPLICATES wanted)
foreach(file IN LISTS wanted)
  cmake_path(GET file PARENT_PATH folder)
  if(EXISTS "${tsbm_source}/${file}")
    file(INSTALL "${tsbm_source}/${file}" DESTINATION "${tsbm_manual}/${folder}"
      REGEX "/(__pycache__|\\.tsbm-outputs|image\\.tsbm)$" EXCLUDE)
  endif()
endforeach()
