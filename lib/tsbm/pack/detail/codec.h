// One mask's samples as a pack holds them: predicted, split into planes, and given to zstd.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "tsbm/mask/brush_mask.h"

namespace tsbm::detail {

struct MaskCodec {
  static Result<std::vector<std::uint8_t>> Compress(const BrushMask& mask);
  /// Refuses data that does not give the mask of this shape and hash.
  static Result<BrushMask::Ptr> Expand(std::span<const std::uint8_t> data, MaskShape shape,
                                       std::uint64_t hash, std::pmr::memory_resource* resource);
};

/// Makes a row of texels from its residuals' bytes and the row above. `high` is null at 8 bits.
void RestoreRowScalar(const std::uint8_t* low, const std::uint8_t* high, const std::uint16_t* above,
                      std::uint16_t* row, std::size_t side);
void RestoreRowAvx2(const std::uint8_t* low, const std::uint8_t* high, const std::uint16_t* above,
                    std::uint16_t* row, std::size_t side);

}  // namespace tsbm::detail
