find_path(TSBM_STB_FONT_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)

add_executable(tsbm_tool
  main.cpp
  check.cpp
  dab.cpp
  decode.cpp
  diff.cpp
  encode.cpp
  hash.cpp
  info.cpp
  level_for.cpp
  mips.cpp
  sculpt.cpp
  show.cpp
  tree.cpp
  support/batch.cpp
  support/contact_sheet.cpp
  support/hash_list.cpp
  support/hillshade.cpp
  support/import_flags.cpp
  support/inputs.cpp
  support/load.cpp
  support/load_strokes.cpp
  support/options.cpp
  support/preview.cpp
  support/save.cpp
)
target_include_directories(tsbm_tool SYSTEM PRIVATE ${TSBM_STB_FONT_DIR})
target_link_libraries(tsbm_tool PRIVATE tsbm_cli tsbm::brush tsbm::image)
