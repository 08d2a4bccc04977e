// From a picture's run-time layout to loops compiled for it, which compilers can vectorise.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"

namespace tsbm::detail {

template <typename T, int kCount>
struct Layout {
  using Sample = T;
  static constexpr int kChannels = kCount;
  static constexpr bool kHasAlpha = kCount % 2 == 0;
  static constexpr int kAlpha = kCount - 1;
  static constexpr bool kFloat = std::is_same_v<T, float>;
  static constexpr T kWhite = kFloat ? T{1} : std::numeric_limits<T>::max();
};

/// Calls `visit` with the Layout of a plane.
template <typename Visit>
auto WithPlaneLayout(const PixelView& plane, Visit visit) {
  assert(plane.channels == 1 && plane.type != SampleType::kF32);
  return plane.type == SampleType::kU8 ? visit(Layout<std::uint8_t, 1>{})
                                       : visit(Layout<std::uint16_t, 1>{});
}

/// Calls `visit` with the Layout of any pixels.
template <typename Visit>
auto WithLayout(const PixelView& pixels, Visit visit) {
  assert(pixels.channels >= 1 && pixels.channels <= 4);
  const auto with_channels = [&]<typename T>(T) {
    if (pixels.channels == 1) return visit(Layout<T, 1>{});
    if (pixels.channels == 2) return visit(Layout<T, 2>{});
    return pixels.channels == 3 ? visit(Layout<T, 3>{}) : visit(Layout<T, 4>{});
  };
  if (pixels.type == SampleType::kF32) return with_channels(float{});
  return pixels.type == SampleType::kU8 ? with_channels(std::uint8_t{})
                                        : with_channels(std::uint16_t{});
}

/// Where in a pixel a colour channel lies. A gray picture has one, whatever it is called.
inline int ColourIndex(const PixelView& pixels, Channel channel) {
  if (pixels.channels < 3) return 0;
  return channel == Channel::kBlue ? 2 : channel == Channel::kGreen ? 1 : 0;
}

/// Premultiplied pixels with their alpha divided out. Nothing if alpha is constant, if the
/// colour is a mere copy of alpha, or if it is brighter than alpha allows and so never was
/// multiplied.
std::optional<Pixels> Straightened(const PixelView& pixels);

/// An integer sample on the scale of 0 to 65535.
constexpr std::uint32_t Unorm(std::uint8_t sample) { return 257U * sample; }
constexpr std::uint32_t Unorm(std::uint16_t sample) { return sample; }

}  // namespace tsbm::detail
