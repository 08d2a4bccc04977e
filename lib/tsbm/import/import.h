// From pixels to a mask's samples. The same pixels and options give the same samples on every
// machine and in every release; tsbm(5) has the arithmetic.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include "tsbm/base/result.h"
#include "tsbm/import/findings.h"
#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"
#include "tsbm/mask/brush_mask.h"

namespace tsbm {

struct Imported {
  Pixels plane;                      ///< Square: give it to MakeMask or MaskHash.
  Channel channel = Channel::kGray;  ///< The one that was read; never kAuto.
  bool resampled = false;
  std::vector<Finding> findings;
  /// For people: an option that had no effect, or what one decided.
  std::vector<std::string> notes{};
  /// What `auto_range` made black and white, in the file's own units, which may be equal. Empty for
  /// plain 8- and 16-bit pictures.
  std::optional<Range> extent{};
  MaskShape shape{};       ///< The mask's side and bits.
  std::uint64_t hash = 0;  ///< Set by ImportHash alone.
};

/// Runs every step of steps.h. Any sample values are safe, and unsound options are refused.
Result<Imported> Import(const PixelView& pixels, const ImportOptions& options = {});
/// The same, but uses the pixels' own memory if it can and frees it early if not.
Result<Imported> Import(Pixels&& pixels, const ImportOptions& options = {});

/// Import, for a caller that wants only the hash. The plane is left empty, and a very large one is
/// never held whole.
Result<Imported> ImportHash(Pixels&& pixels, const ImportOptions& options = {});

/// The mask, with mips, of a square plane. Refuses what BrushMask::FromSamples16 does.
Result<BrushMask::Ptr> MakeMask(const Pixels& plane, std::pmr::memory_resource* resource = nullptr);
/// The hash that the mask would have, without the cost of making it. Asserts what that refuses.
std::uint64_t MaskHash(const Pixels& plane);

}  // namespace tsbm
