# How each folder of lib/tsbm declares itself.

set(tsbm_include_dir ${PROJECT_SOURCE_DIR}/lib)

# tsbm_add_part(NAME [SOURCES ...]) makes tsbm_NAME, known to users as tsbm::NAME. With no sources
# it is headers only.
function(tsbm_add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" SOURCES)
  set(target tsbm_${name})
  if(arg_SOURCES)
    set(scope PUBLIC)
    add_library(${target} STATIC ${arg_SOURCES})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    if(NOT PROJECT_IS_TOP_LEVEL)
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
    # A fused multiply-add, or a game's own -ffast-math, would round otherwise and change hashes.
    if(MSVC)
      target_compile_options(${target} PRIVATE /fp:precise /utf-8)
    else()
      target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno
        -fno-trapping-math)
    endif()
  else()
    set(scope INTERFACE)
    add_library(${target} INTERFACE)
  endif()
  add_library(tsbm::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} ${scope} cxx_std_20)
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${tsbm_include_dir}>)
endfunction()

# Stands in for a part whose dependency is absent, so that only a project that links it fails, and
# with the package's name in the message.
function(tsbm_add_missing_part name package)
  message(STATUS "tsbm::${name} is not available: it needs ${package}")
  add_library(tsbm_${name} INTERFACE)
  add_library(tsbm::${name} ALIAS tsbm_${name})
  target_link_libraries(tsbm_${name} INTERFACE tsbm::needs-${package})
  set_target_properties(tsbm_${name} PROPERTIES TSBM_MISSING ${package})
endfunction()
