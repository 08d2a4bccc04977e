// Terragen's terrains: tagged fields with no lengths, then signed heights, south first.

#include <bit>
#include <cmath>

#include "tsbm/image/detail/readers.h"

namespace tsbm::detail {

Pixels ReadTerragen(Bytes file, const ReadOptions& options) {
  Cursor cursor(file, 16);
  const auto next_signed = [&] {
    return static_cast<std::int16_t>(cursor.Little<std::uint16_t>());
  };
  int side = 0;
  int width = 0;
  int height = 0;
  double metres = 30;  // In a unit of height.
  GridCell cell{30, 30};
  for (std::string_view tag; (tag = AsText(cursor.Take(4))) != "ALTW";) {
    if (tag == "SCAL") {
      cell.across = std::bit_cast<float>(cursor.Little<std::uint32_t>());
      cell.down = std::bit_cast<float>(cursor.Little<std::uint32_t>());
    }
    const auto value = cursor.Little<std::uint32_t>();
    if (cursor.Overran()) throw Truncated("Terragen");
    if (tag == "SIZE") {
      side = static_cast<std::uint16_t>(value) + 1;
    } else if (tag == "XPTS" || tag == "YPTS") {
      (tag == "XPTS" ? width : height) = static_cast<std::uint16_t>(value);
    } else if (tag == "SCAL") {
      metres = std::bit_cast<float>(value);
    } else if (tag != "CRAD" && tag != "CRVM") {
      throw Unsupported("a Terragen terrain with a " + Printable(tag) + " field",
                        "export it as EXR");
    }
  }
  const double scale = next_signed();
  const double base = next_signed();
  const Size size = CheckSize("Terragen", width != 0 ? width : side, height != 0 ? height : side);
  if (!std::isfinite(metres)) throw Corrupt("Terragen", "its scale is not a number");
  if (cursor.Rest().size() < 2 * size.Area()) throw Truncated("Terragen");

  Announce(options, size, 4 * size.Area());
  Pixels pixels(size, 1, SampleType::kF32);
  for (std::size_t y = size.height; y-- > 0;) {
    for (float& sample : pixels.Samples<float>().subspan(y * size.width, size.width)) {
      sample = next_signed();
    }
  }
  pixels.Meaning() = {.elevation = true,
                      .scale = scale / 65536 * metres,
                      .offset = base * metres,
                      .never_void = true,
                      .height_unit = 1};
  if (cell.across > 0 && cell.down > 0 && std::isfinite(cell.across + cell.down))
    pixels.Meaning().cell = cell;
  return pixels;
}

}  // namespace tsbm::detail
