# tsbm has these commands' options and help, and starts tsbm-geo to run them.
target_sources(tsbm_tool PRIVATE commands.cpp hand_over.cpp)
if(NOT TSBM_BUILD_GEO)
  return()
endif()

# Its package file accepts only the very version that is asked for, so none is.
find_package(GDAL CONFIG QUIET)
if(NOT GDAL_FOUND OR GDAL_VERSION VERSION_LESS 3.6)
  message(FATAL_ERROR "tsbm ground and tsbm shapes need GDAL 3.6 or later: install libgdal-dev, "
    "or configure with -DTSBM_BUILD_GEO=OFF")
endif()

file(GLOB sources CONFIGURE_DEPENDS gis/*.cpp ground/*.cpp shapes/*.cpp)
add_executable(tsbm_geo main.cpp commands.cpp ${sources})
tsbm_optimise_lightly(tsbm_geo)
target_link_libraries(tsbm_geo PRIVATE tsbm_cli GDAL::GDAL
  $<IF:$<TARGET_EXISTS:tsbm_image_on_demand>,tsbm_image_on_demand,tsbm::image>)
set_target_properties(tsbm_geo PROPERTIES OUTPUT_NAME tsbm-geo)
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS tsbm_geo COMPONENT geo)
endif()
