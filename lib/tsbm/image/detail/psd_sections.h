// What the sections of a Photoshop document say about its flattened picture.
#pragma once

#include <optional>
#include <vector>

#include "tsbm/image/detail/palette.h"
#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {

struct PsdDocument {
  bool large = false;  ///< PSB, whose lengths are twice as wide.
  Size size;
  int depth = 0;
  int channels = 0;
  int colours = 0;           ///< How many of the channels are colour: 1 or 3.
  std::optional<int> alpha;  ///< The first other channel that is not a spot colour.
  bool transparent = false;  ///< Whether that is the layers' transparency, not a saved selection.
  std::vector<Colour> palette;
  Bytes picture;  ///< Its compression method, then its rows.

  std::size_t RowBytes() const { return UnitsToHold(size.width * depth, 8); }
};

Result<PsdDocument> ReadPsdSections(Bytes bytes);

}  // namespace tsbm::detail
