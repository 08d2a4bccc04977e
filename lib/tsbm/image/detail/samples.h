// From samples as files pack them to samples as Pixels holds them. Every reader scales through
// these, so that one picture comes out the same whichever format carried it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>
#include "tsbm/image/detail/codec.h"

namespace tsbm::detail {

/// Sample `index` of a row that packs them `bits` wide, 1 to 32, highest bit first.
inline unsigned PackedSample(const std::uint8_t* row, std::size_t index, int bits) {
  const std::size_t first = index * bits;
  const std::size_t last = first + bits - 1;
  std::uint64_t window = 0;
  for (std::size_t byte = first / 8; byte <= last / 8; ++byte) window = window << 8 | row[byte];
  return static_cast<unsigned>(window >> (7 - last % 8) & ((std::uint64_t{1} << bits) - 1));
}

/// A value from 0 to `white` on the whole range of `Sample`, rounded to nearest.
template <typename Sample>
constexpr Sample Rescaled(std::uint64_t value, std::uint64_t white) {
  return static_cast<Sample>((value * Sample(~Sample{0}) + white / 2) / white);
}

/// Rescales integer pixels whose white is `white`. False if a sample is above it.
[[nodiscard]] bool RescaleToWholeRange(Pixels& pixels, unsigned white);

/// Turns 32-bit integers, held where the floats will be, into floats. White is the type's largest
/// value, or 65535 if none is beyond that: programs with no 16-bit type save 16-bit pictures so.
/// Returns which.
double WideIntegersToFloats(Pixels& pixels, bool is_signed);

/// Infinite if there is none.
float NearestFloat(double value);
/// Makes NaN of the declared void. Writers round the largest floats as they print them.
void MarkVoids(std::span<float> samples, double declared);

/// Unpacks PackBits. False unless the runs make exactly one row.
bool UnpackBits(Bytes packed, std::span<std::uint8_t> row);

/// The exact value of a binary floating-point number narrower than a float, such as a half.
float SmallFloat(std::uint32_t value, int exponent_bits, int fraction_bits);

/// Copies samples of `sample_bytes` each between a file's byte order and the processor's. The two
/// may be the same memory.
void CopyInByteOrder(Bytes from, std::uint8_t* to, std::size_t sample_bytes, bool big_endian);

/// Pixels from samples that lie row after row with nothing between.
Pixels CopyPixels(Bytes samples, Size size, int channels, SampleType type, bool big_endian);

/// Without the last channel.
Pixels DropAlpha(const Pixels& pixels);

/// With the alpha that `alpha_at` gives, from each pixel's index and its alpha so far, or 0.
template <typename Sample, typename AlphaAt>
Pixels WithAlpha(const Pixels& pixels, AlphaAt alpha_at) {
  const int colours = pixels.Channels() < 3 ? 1 : 3;
  Pixels result(pixels.Dimensions(), colours + 1, pixels.Type());
  result.Meaning() = pixels.View().meaning;
  const Sample* from = pixels.Samples<Sample>().data();
  Sample* to = result.Samples<Sample>().data();
  for (std::size_t at = 0; at < pixels.Dimensions().Area(); ++at, from += pixels.Channels()) {
    to = std::copy_n(from, colours, to);
    *to++ = alpha_at(at, pixels.Channels() > colours ? from[colours] : Sample{0});
  }
  return result;
}

/// Stands pixels upright, given their orientation as TIFF and Exif number it. Only 2 to 8 act.
Pixels Upright(Pixels pixels, int orientation);
Size UprightSize(Size stored, int orientation);
inline constexpr int kRightToLeft = 2;
inline constexpr int kBottomUp = 4;

/// Red, green, blue and alpha, each from 0 to 65535.
using Colour = std::array<std::uint16_t, 4>;

constexpr Colour Colour8(unsigned red, unsigned green, unsigned blue, unsigned alpha = 255) {
  const auto widen = [](unsigned value) { return static_cast<std::uint16_t>(257 * value); };
  return {widen(red), widen(green), widen(blue), widen(alpha)};
}

/// Looks a plane of indices up in a palette whose first colour has index `first`. The pixels get no
/// more channels or bits than the palette needs. An index with no colour is an error.
Pixels ApplyPalette(std::string_view format, const Pixels& indices, std::span<const Colour> palette,
                    unsigned first = 0);

}  // namespace tsbm::detail
