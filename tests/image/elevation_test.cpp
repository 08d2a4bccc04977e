// HGT, ASC and Terragen. GeoTIFF is with the other TIFFs.

#include "image/checks.h"

namespace tsbm::test {
namespace {

TEST_CASE("HGT: signed, big-endian, north first, and known by its name") {
  const Blob tile = FileBuilder().Big(2, {-5, 258, -32768, 8848});
  CHECK(Elevation(tile, {.name = "N35E138.HGT"}) == "-5 258 -5 8848 with 1 voids");
  CHECK(Elevation(FileBuilder().Text("8BPS").Zeros(4), {.name = "a.hgt"}) ==
        "14402 20563 0 0 with 0 voids");
  CHECK(Elevation(Blob(10), {.name = "a.hgt"}) == "corrupt-image");
  CHECK(CheckImageStart(tile, 2ULL * 20000 * 20000, {.name = "a.hgt"}).error().code ==
        ErrorCode::kPastLimit);
}

TEST_CASE("ASC: headers and numbers as programs write them") {
  const auto read = [](std::string_view text) { return Elevation(FileBuilder().Text(text)); };
  CHECK(read("ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 9\nNODATA_value -1\n-1 2.5\n") ==
        "2.5 2.5 with 1 voids");
  CHECK(read("\xef\xbb\xbfNROWS\t2\r\nNCOLS 2\r\nDX 1\r\nDY 2\r\n 1,5\r\n+2e1 nan\t-9999") ==
        "1.5 20 1.5 20 with 2 voids");
  CHECK(read("ncols 2 nrows 1 nodata_value -3.40282e+38 -3.4028234663852886e+38 -9999") ==
        "-9999 -9999 with 1 voids");
  CHECK(read("ncols 4 nrows 1 nodata_value -inf -inf 7 1.#QNAN -nan(ind)") ==
        "7 7 7 7 with 3 voids");
  CHECK(read("ncols 2 nrows 2 1 2 3     ") == "corrupt-image");
  CHECK(read("ncols 2 nrows 1 1 2 3") == "corrupt-image");
  CHECK(read("ncols 2 nrows 1 1 x") == "corrupt-image");
  CHECK(EarlyRefusal(FileBuilder().Text("ncols 16000 nrows 16000 1 2")) == "corrupt-image");
  CHECK(EarlyRefusal(FileBuilder().Text("ncols 99999 nrows 1 1 2")) == "past-limit");
  FileBuilder wide;
  for (const char c : std::string_view("ncols 1 nrows 1 7")) wide.Little(2, {c});
  CHECK(Elevation(wide, {.name = "a.asc"}) == "7 with 0 voids");
}

TEST_CASE("HGT and ASC: the place of the first sample") {
  const auto first = [](const Blob& file, const char* name) {
    const auto placement = ReadImage(file, {.name = name})->pixels.Meaning().placement;
    return placement ? placement->At(0, 0) : std::pair(-1.0, -1.0);
  };
  CHECK(first(Blob(18), "a/S12W077.hgt") == std::pair(-77.0, -11.0));
  CHECK(first(Blob(18), "x12y077.hgt") == std::pair(-1.0, -1.0));
  const auto asc = [&](const std::string& place) {
    return first(FileBuilder().Text("ncols 1 nrows 2 cellsize 10 " + place + " 1 2\n"), "a.asc");
  };
  CHECK(asc("xllcorner 100 yllcorner 200") == std::pair(105.0, 215.0));
  CHECK(asc("xllcenter 100 yllcenter 200") == std::pair(100.0, 210.0));
  CHECK(asc("") == std::pair(-1.0, -1.0));
}

TEST_CASE("Terragen: south first, in metres through its scale") {
  const auto start = [] { return FileBuilder().Text("TERRAGENTERRAIN SIZE").Little(2, {1, 0}); };
  const auto heights = [](FileBuilder file) {
    return file.Text("ALTW").Little(2, {128, -1, 0, 512, 1024, -512});
  };
  CHECK(Elevation(heights(start())) == "30 -60 -30 0 with 0 voids");
  const Blob strip = heights(start()
                                 .Text("XPTS")
                                 .Little(4, {4})
                                 .Text("YPTS")
                                 .Little(4, {1})
                                 .Text("SCAL")
                                 .Little(4, {0, 0, 0x40000000})
                                 .Text("CRAD")
                                 .Zeros(4));
  CHECK(Elevation(strip) == "-2 0 2 -4 with 0 voids");
  CheckTruncations(strip);
}

}  // namespace
}  // namespace tsbm::test
