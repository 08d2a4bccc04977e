# What `pip install` builds, besides the Python module itself.

# pip shows a failed build's last lines, so one message names every package that is missing.
set(absent "")
foreach(pair IN ITEMS CLI/App.hpp=libcli11-dev fmt/format.h=libfmt-dev
    nlohmann/json.hpp=nlohmann-json3-dev xxhash.h=libxxhash-dev stb_image.h=libstb-dev
    libdeflate.h=libdeflate-dev isa-l/igzip_lib.h=libisal-dev OpenEXR/ImfHeader.h=libopenexr-dev
    tiffio.h=libtiff-dev zip.h=libzip-dev zstd.h=libzstd-dev httplib.h=libcpp-httplib-dev)
  string(REPLACE = ";" pair ${pair})
  list(POP_FRONT pair header package)
  unset(folder)
  find_path(folder ${header} PATH_SUFFIXES stb NO_CACHE)
  if(NOT folder)
    string(APPEND absent " ${package}")
  endif()
endforeach()
if(absent)
  message(FATAL_ERROR "tsbm needs libraries that this system lacks. On Debian or Ubuntu, run:\n"
    "  apt-get install pkgconf${absent}")
endif()

# The commands look for their modules, and for tsbm-geo, beside themselves.
function(tsbm_install_wheel)
  set_target_properties(tsbm_c PROPERTIES VERSION 1) # A wheel holds no links.
  install(TARGETS tsbm_c LIBRARY DESTINATION tsbm COMPONENT wheel NAMELINK_SKIP)
  install(FILES lib/tsbm/tsbm.h DESTINATION tsbm COMPONENT wheel)
  install(FILES lib/python/_tsbm_commands.py DESTINATION . COMPONENT wheel)
  foreach(target IN ITEMS tsbm_tool mipfield tsbm_codecs tsbm_http tsbm_geo)
    if(TARGET ${target})
      install(TARGETS ${target} DESTINATION tsbm/bin COMPONENT wheel)
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL tsbm_install_wheel)
