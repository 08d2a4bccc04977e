// Which channel holds the shape.
#include <algorithm>
#include <array>
#include <vector>

#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/steps.h"

namespace tsbm {
namespace {

// For each channel, whether it varies. Green and blue are not to be trusted if red does.
template <typename L>
std::array<bool, 4> FindVarying(const PixelView& pixels) {
  using Sample = typename L::Sample;
  using Flag = std::conditional_t<L::kFloat, std::uint32_t, Sample>;
  // Whole rows are compared with a row of first pixels, so that the loop ignores channels.
  const std::size_t length = static_cast<std::size_t>(pixels.size.width) * L::kChannels;
  std::vector<Sample> first(length);
  for (std::size_t i = 0; i < length; ++i) first[i] = pixels.Row<Sample>(0)[i % L::kChannels];
  std::vector<Flag> differs(length);

  constexpr int kRowsBetweenLooks = 64;
  std::array<bool, 4> varies{};
  for (int y = 0; y < pixels.size.height; ++y) {
    const Sample* row = pixels.Row<Sample>(y);
    const Sample* reference = first.data();
    Flag* flags = differs.data();
    for (std::size_t i = 0; i < length; ++i) flags[i] |= static_cast<Flag>(row[i] != reference[i]);
    if (y % kRowsBetweenLooks != 0 && y + 1 < pixels.size.height) continue;
    for (std::size_t i = 0; i < length; ++i) varies[i % L::kChannels] |= flags[i] != 0;
    if (varies[0] && (!L::kHasAlpha || varies[L::kAlpha])) break;
  }
  return varies;
}

// What the colour does where pixels are at least half opaque.
template <typename L>
struct OpaqueColour {
  using Sample = typename L::Sample;
  static constexpr Sample kHalf = L::kFloat ? Sample(0.5) : Sample(L::kWhite / 2 + 1);
  static constexpr Sample kTolerance = L::kWhite / 16;
  static constexpr Sample kLowest = std::numeric_limits<Sample>::lowest();
  static constexpr Sample kHighest = std::numeric_limits<Sample>::max();

  Sample low = kHighest;
  Sample high = kLowest;
  Sample from_alpha = 0;  // The farthest it strays.
  Sample least_alpha = kHighest;

  void AddRow(const Sample* row, int width, int colour) {
    OpaqueColour seen = *this;  // A local, which the compiler knows that `row` cannot alias.
    for (int x = 0; x < width; ++x) {
      const Sample value = row[x * L::kChannels + colour];
      const Sample alpha = row[x * L::kChannels + L::kAlpha];
      const bool opaque = alpha >= kHalf;
      const auto gap = static_cast<Sample>(std::max(value, alpha) - std::min(value, alpha));
      seen.low = std::min(seen.low, opaque ? value : kHighest);
      seen.high = std::max(seen.high, opaque ? value : kLowest);
      seen.from_alpha = std::max(seen.from_alpha, opaque ? gap : Sample{0});
      seen.least_alpha = std::min(seen.least_alpha, alpha);
    }
    *this = seen;
  }

  bool SomeTransparent() const { return least_alpha < kHalf; }
  bool HasOwnShape() const {
    return high > low && high - low > kTolerance && from_alpha > kTolerance;
  }
};

template <typename L>
Channel Choose(const PixelView& pixels, Channel wanted) {
  if constexpr (L::kChannels == 1) return Channel::kGray;
  const std::array<bool, 4> varies = FindVarying<L>(pixels);
  Channel colour = Channel::kGray;
  if constexpr (L::kChannels >= 3) {
    colour = varies[0]   ? Channel::kRed
             : varies[1] ? Channel::kGreen
             : varies[2] ? Channel::kBlue
                         : Channel::kRed;
  }
  if constexpr (L::kHasAlpha) {
    if (wanted == Channel::kGray || !varies[L::kAlpha]) return colour;
    const int index = detail::ColourIndex(pixels, colour);
    if (!varies[index] && pixels.Row<typename L::Sample>(0)[index] == 0) return Channel::kAlpha;
    OpaqueColour<L> seen;
    for (int y = 0; y < pixels.size.height; ++y) {
      seen.AddRow(pixels.Row<typename L::Sample>(y), pixels.size.width, index);
      if (seen.SomeTransparent() && !varies[index]) return Channel::kAlpha;
      if (seen.SomeTransparent() && seen.HasOwnShape()) return Channel::kMasked;
    }
    if (seen.SomeTransparent()) return Channel::kAlpha;
  }
  return colour;
}

}  // namespace

std::string_view Name(Channel channel) {
  constexpr std::string_view kNames[] = {"auto", "gray",  "red",  "green",
                                         "blue", "alpha", "luma", "masked"};
  return kNames[static_cast<int>(channel)];
}

Channel ChooseChannel(const PixelView& pixels, Channel wanted) {
  if (wanted != Channel::kAuto && wanted != Channel::kGray) return wanted;
  return detail::WithLayout(pixels, [&]<typename L>(L) { return Choose<L>(pixels, wanted); });
}

}  // namespace tsbm
