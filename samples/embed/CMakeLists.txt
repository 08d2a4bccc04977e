# A project of its own that uses tsbm: an installed one, or with -DTSBM_URL=..., one from git.
cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

if(TSBM_URL)
  set(TSBM_TAG main CACHE STRING "The commit, tag or branch of tsbm to fetch")
  include(FetchContent)
  FetchContent_Declare(tsbm GIT_REPOSITORY ${TSBM_URL} GIT_TAG ${TSBM_TAG})
  FetchContent_MakeAvailable(tsbm)
else()
  find_package(tsbm 2.0 REQUIRED)
endif()

# What a game needs: no codec, no exceptions and no RTTI.
add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE tsbm::brush tsbm::pages)
add_executable(sculpt sculpt.cpp)
target_link_libraries(sculpt PRIVATE tsbm::terrain)
foreach(game IN ITEMS embed sculpt)
  target_compile_options(${game} PRIVATE "$<IF:$<BOOL:${MSVC}>,/GR-,-fno-exceptions;-fno-rtti>")
endforeach()

if(NOT TSBM_URL)
  # What an editor needs.
  add_executable(load_brush load_brush.cpp)
  target_link_libraries(load_brush PRIVATE tsbm::image)

  tsbm_add_masks(masks SOURCE_DIR ../brushes OUTPUT_DIR masks)

  # What a game ships: one file, which the build keeps fresh.
  tsbm_add_masks(pack SOURCE_DIR ../brushes PACK brushes.tsbmpack)
  add_executable(load_pack load_pack.cpp)
  target_link_libraries(load_pack PRIVATE tsbm::pack)
endif()
