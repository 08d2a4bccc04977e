// What the steps of an import, of a mask or of heights, share behind steps.h.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tsbm/import/findings.h"
#include "tsbm/import/steps.h"

namespace tsbm::detail {

/// The pixels within the crop, if they, the channel and the range are sound.
Result<PixelView> CheckedView(const PixelView& pixels, const ImportOptions& options);

/// Marks the samples that have no value. Each holds a valid one, and so counts for no range.
struct Voids {
  std::vector<std::uint8_t> marks;  ///< One a sample, or none if the count is 0.
  std::size_t count = 0;

  void Blacken(Pixels& plane) const;
};

/// Whether samples of this extent could hold a value that programs write for "no data".
bool MayHideVoids(Range extent);
/// Makes NaN of each such value that lies far from every other sample. Returns whether any did.
bool MarkUndeclaredVoids(std::span<float> samples);
/// The same for heights packed in RGB, where that value is black. `scale` is metres a step.
bool MarkBlackVoids(std::span<float> samples, double scale);

/// Gives each void of one channel the nearest valid sample: the leftmost, then the upper, on a tie.
void FillFromNearest(Pixels& samples, const Voids& voids);
/// The voids that are sea, as SeaFill defines it.
Voids FindSea(const Voids& voids, Size size);

/// One channel in the file's own units, which are sample * scale + offset.
struct Measured {
  Pixels floats;
  double scale = 1;
  double offset = 0;
  Voids voids;
};
/// For a packed or a colour channel. Refuses infinity, NaN that is no void, and voids alone.
Result<Measured> MeasureChannel(const PixelView& pixels, Channel channel);

struct Levels : Extracted {
  Channel channel = Channel::kGray;  ///< The one that was read.
  bool deep = true;                  ///< Whether it stands for more than 8 bits.
  Voids voids;
  std::vector<std::string> notes;
  std::optional<Range> extent;  ///< Of floats, under `auto_range`.
};
/// What becomes of floats above 1 when there is no range.
enum class Peak { kBecomesWhite, kRefused };
/// By the rules for straight pictures, whatever the samples stand for. The channel is not kAuto.
Result<Levels> FromPicture(const PixelView& pixels, Channel channel, std::optional<Range> range,
                           bool auto_range, Peak peak);
/// ExtractPlane, by the options' channel and range, with its voids not yet blackened.
Result<Levels> ExtractLevels(const PixelView& pixels, const ImportOptions& options, Peak peak);

constexpr bool IsPacked(Channel channel) {
  return channel == Channel::kTerrarium || channel == Channel::kMapbox;
}
constexpr bool IsMixed(Channel channel) {
  return channel == Channel::kAlpha || channel == Channel::kLuma || channel == Channel::kMasked ||
         channel == Channel::kColour;
}
/// A share of white, on the scale of 0 to 65535.
inline std::uint32_t LevelOf(double share) {
  return static_cast<std::uint32_t>(std::floor(share * 65535 + 0.5));
}

/// Gives `visit` the rows of Fit's square, a few at a time from the top, without holding them all.
void FitInBands(const PixelView& plane, int side, FitMode mode, double zero,
                const std::function<void(std::span<const std::uint16_t>)>& visit);

/// The lowest and highest of one channel of floats, unless there is NaN or infinity among them.
std::optional<Range> FiniteExtent(const PixelView& pixels, int index);
Error NotFinite(std::size_t column);
/// The fewest digits that name the nearest float.
std::string FloatText(double value);

/// Adds what the shape shows. The border is that of `picture`: padding would hide it. `zero` is the
/// level that it should have.
void InspectShape(const PixelView& plane, Region picture, std::uint32_t zero,
                  std::vector<Finding>& findings);
/// Adds few-levels.
void InspectLevels(const PixelView& plane, std::vector<Finding>& findings);
/// Adds packed-rgb, unless a channel was chosen by name.
void InspectPacking(const PixelView& pixels, Channel wanted, std::vector<Finding>& findings);

}  // namespace tsbm::detail
