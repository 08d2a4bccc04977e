// The elevation formats that are not TIFF. An input is tried as each, behind its signature.
#include "image/file_builder.h"
#include "read_any.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm::test;
  ReadAny({data, size}, {.name = "tile.hgt"});
  ReadAny({data, size}, {.name = "grid.asc"});
  for (const char* start : {"TERRAGENTERRAIN SIZE", "ncols 3 nrows "}) {
    ReadAny(Blob(FileBuilder().Text(start).Add({data, size})), {});
  }
  return 0;
}
