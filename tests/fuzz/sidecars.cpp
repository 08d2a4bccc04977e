// The files beside a grid. An input is tried as each, alone and inside the text that leads to it.
#include <algorithm>
#include <string>
#include <utility>

#include "image/file_builder.h"
#include "read_any.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm::test;
  const Blob grid = FileBuilder().Text("ncols 2 nrows 2 cellsize 5 1 2 3 4\n");
  const Blob picture = FileBuilder().Text("P5 2 1 255\nab");
  constexpr std::pair<const char*, const char*> kFiles[] = {
      {".xml", ""},
      {".xml", "<SRS>"},
      {".xml", "<GeoTransform>"},
      {".xml", "</PAMDataset><PAMRasterBand band='1'><NoDataValue>"},
      {".prj", "PROJCS[UNIT["},
      {".prj", "Projection "},
      {".wld", ""},
      {".msk", ""}};
  for (const auto& file : kFiles) {
    const Blob content = FileBuilder().Text(file.second).Add({data, size});
    const auto beside = [&](const std::string& path) {
      tsbm::ByteBuffer bytes(path.ends_with(file.first) ? content.size() : 0);
      std::copy_n(content.begin(), bytes.size(), bytes.data());
      return bytes;
    };
    ReadAny(grid, {.name = "a.asc", .read_beside = beside});
    ReadAny(picture, {.name = "a.pgm", .read_beside = beside});
  }
  return 0;
}
