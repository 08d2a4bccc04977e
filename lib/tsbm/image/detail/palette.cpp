#include "tsbm/image/detail/palette.h"

#include <algorithm>

namespace tsbm::detail {
namespace {

template <typename Sample, int kChannels, typename Index>
Pixels LookUp(std::span<const Index> indices, Size size, std::span<const Colour> palette,
              unsigned first) {
  Pixels pixels(size, kChannels, static_cast<SampleType>(sizeof(Sample)));
  Sample* out = pixels.Samples<Sample>().data();
  for (const Index index : indices) {
    const Colour& colour = palette[index - first];
    for (int c = 0; c < kChannels; ++c) {
      // An 8-bit colour has its value in both bytes.
      *out++ = static_cast<Sample>(colour[kChannels == 2 && c == 1 ? 3 : c]);
    }
  }
  return pixels;
}

template <typename Sample, typename Index>
Pixels LookUp(std::span<const Index> indices, Size size, std::span<const Colour> palette,
              unsigned first) {
  const bool gray =
      std::ranges::all_of(palette, [](const Colour& c) { return c[0] == c[1] && c[0] == c[2]; });
  const bool opaque = std::ranges::all_of(palette, [](const Colour& c) { return c[3] == 65535; });
  const auto look_up = gray ? (opaque ? LookUp<Sample, 1, Index> : LookUp<Sample, 2, Index>)
                            : (opaque ? LookUp<Sample, 3, Index> : LookUp<Sample, 4, Index>);
  return look_up(indices, size, palette, first);
}

template <typename Index>
Result<Pixels> Apply(std::string_view format, const Pixels& plane, std::span<const Colour> palette,
                     unsigned first) {
  const std::span<const Index> indices = plane.Samples<Index>();
  Index lowest = indices[0];
  Index highest = indices[0];
  for (const Index index : indices) {
    lowest = std::min(lowest, index);
    highest = std::max(highest, index);
  }
  if (lowest < first || highest - first >= palette.size()) {
    return Corrupt(format, "a pixel names a colour that its palette does not have");
  }
  const bool deep = std::ranges::any_of(palette, [](const Colour& colour) {
    return std::ranges::any_of(colour, [](unsigned value) { return value % 257 != 0; });
  });
  return deep ? LookUp<std::uint16_t>(indices, plane.Dimensions(), palette, first)
              : LookUp<std::uint8_t>(indices, plane.Dimensions(), palette, first);
}

}  // namespace

Result<Pixels> ApplyPalette(std::string_view format, const Pixels& indices,
                            std::span<const Colour> palette, unsigned first) {
  return indices.Type() == SampleType::kU8 ? Apply<std::uint8_t>(format, indices, palette, first)
                                           : Apply<std::uint16_t>(format, indices, palette, first);
}

}  // namespace tsbm::detail
