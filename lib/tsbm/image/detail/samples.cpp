#include "tsbm/image/detail/samples.h"
#include <cmath>
#include <cstring>
#include <limits>

#include "tsbm/base/detail/cpu.h"

namespace tsbm::detail {
namespace {

template <typename Sample>
bool Rescale(std::span<Sample> samples, unsigned white) {
  if (white == std::numeric_limits<Sample>::max()) return true;
  if (std::ranges::max(samples) > white) return false;
  std::vector<Sample> table(white + 1);
  for (unsigned value = 0; value <= white; ++value) table[value] = Rescaled<Sample>(value, white);
  for (Sample& sample : samples) sample = table[sample];
  return true;
}

template <typename Integer>
double ToFloats(std::span<float> samples) {
  const auto integer_in = [](const float& sample) {
    Integer value = 0;
    std::memcpy(&value, &sample, sizeof value);
    return static_cast<double>(value);
  };
  const bool narrow = std::ranges::all_of(
      samples, [&](const float& sample) { return std::abs(integer_in(sample)) <= 65535; });
  const double white = narrow ? 65535 : std::numeric_limits<Integer>::max();
  for (float& sample : samples) sample = static_cast<float>(integer_in(sample) / white);
  return white;
}

template <typename Word>
void CopySwapped(Bytes from, std::uint8_t* to) {
  for (std::size_t at = 0; at < from.size(); at += sizeof(Word)) {
    const Word word = kLittleEndian ? LoadBig<Word>(&from[at]) : LoadLittle<Word>(&from[at]);
    std::memcpy(to + at, &word, sizeof word);
  }
}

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
Pixels Apply(std::string_view format, const Pixels& plane, std::span<const Colour> palette,
             unsigned first) {
  const std::span<const Index> indices = plane.Samples<Index>();
  Index lowest = indices[0];
  Index highest = indices[0];
  for (const Index index : indices) {
    lowest = std::min(lowest, index);
    highest = std::max(highest, index);
  }
  if (lowest < first || highest - first >= palette.size()) {
    throw Corrupt(format, "a pixel names a colour that its palette does not have");
  }
  const bool deep = std::ranges::any_of(palette, [](const Colour& colour) {
    return std::ranges::any_of(colour, [](unsigned value) { return value % 257 != 0; });
  });
  return deep ? LookUp<std::uint16_t>(indices, plane.Dimensions(), palette, first)
              : LookUp<std::uint8_t>(indices, plane.Dimensions(), palette, first);
}

}  // namespace

bool RescaleToWholeRange(Pixels& pixels, unsigned white) {
  return pixels.Type() == SampleType::kU8 ? Rescale(pixels.Samples<std::uint8_t>(), white)
                                          : Rescale(pixels.Samples<std::uint16_t>(), white);
}

double WideIntegersToFloats(Pixels& pixels, bool is_signed) {
  return (is_signed ? ToFloats<std::int32_t> : ToFloats<std::uint32_t>)(pixels.Samples<float>());
}

float NearestFloat(double value) {
  const bool beyond = std::abs(value) > std::numeric_limits<float>::max();
  return static_cast<float>(beyond ? value * HUGE_VAL : value);
}

void MarkVoids(std::span<float> samples, double declared) {
  constexpr float kNearLargest = 3.4e38F;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const float value = NearestFloat(declared);
  const float low = value <= -kNearLargest ? -kInfinity : std::min(value, kNearLargest);
  const float high = value >= kNearLargest ? kInfinity : std::max(value, -kNearLargest);
  Vectorised([=] {
    for (float& sample : samples) sample = ((sample >= low) & (sample <= high)) ? NAN : sample;
  });
}

bool UnpackBits(Bytes packed, std::span<std::uint8_t> row) {
  constexpr int kNothing = 128;
  Cursor runs(packed);
  while (!row.empty()) {
    const int code = runs.Byte();
    if (code == kNothing) continue;
    const std::size_t count = code < kNothing ? code + 1 : 257 - code;
    const Bytes values = runs.Take(code < kNothing ? count : 1);
    if (runs.Overran() || count > row.size()) return false;
    if (code < kNothing) {
      std::ranges::copy(values, row.begin());
    } else {
      std::fill_n(row.begin(), count, values[0]);
    }
    row = row.subspan(count);
  }
  return std::ranges::all_of(runs.Rest(), [](int pad) { return pad == kNothing || pad == 0; });
}

float SmallFloat(std::uint32_t value, int exponent_bits, int fraction_bits) {
  const int top_exponent = (1 << exponent_bits) - 1;
  const int exponent = static_cast<int>(value >> fraction_bits) & top_exponent;
  const std::uint32_t fraction = value & ((1U << fraction_bits) - 1);
  float magnitude = fraction == 0 ? std::numeric_limits<float>::infinity()
                                  : std::numeric_limits<float>::quiet_NaN();
  if (exponent != top_exponent) {
    const std::uint32_t significand = exponent == 0 ? fraction : fraction | 1U << fraction_bits;
    magnitude = std::ldexp(static_cast<float>(significand),
                           std::max(exponent, 1) - top_exponent / 2 - fraction_bits);
  }
  return (value >> (exponent_bits + fraction_bits) & 1) != 0 ? -magnitude : magnitude;
}

void CopyInByteOrder(Bytes from, std::uint8_t* to, std::size_t sample_bytes, bool big_endian) {
  if (sample_bytes == 1 || big_endian != kLittleEndian) {
    std::memmove(to, from.data(), from.size());
  } else if (sample_bytes == 2) {
    CopySwapped<std::uint16_t>(from, to);
  } else {
    CopySwapped<std::uint32_t>(from, to);
  }
}

Pixels CopyPixels(Bytes samples, Size size, int channels, SampleType type, bool big_endian) {
  Pixels pixels(size, channels, type);
  CopyInByteOrder(samples.first(pixels.Bytes().size()), pixels.Bytes().data(), SampleBytes(type),
                  big_endian);
  return pixels;
}

Pixels DropAlpha(const Pixels& pixels) {
  Pixels opaque(pixels.Dimensions(), pixels.Channels() - 1, pixels.Type());
  const std::size_t kept = opaque.Channels() * SampleBytes(pixels.Type());
  const std::uint8_t* from = pixels.Bytes().data();
  for (std::size_t at = 0; at < opaque.Bytes().size(); at += kept) {
    std::copy_n(from, kept, &opaque.Bytes()[at]);
    from += kept + SampleBytes(pixels.Type());
  }
  return opaque;
}

Size UprightSize(Size stored, int orientation) {
  return orientation >= 5 && orientation <= 8 ? Size{stored.height, stored.width} : stored;
}

Pixels Upright(Pixels pixels, int orientation) {
  if (orientation < 2 || orientation > 8) return pixels;
  const bool transposed = orientation >= 5;
  const bool first_is_right = orientation % 4 >= 2;
  const bool first_is_bottom = (orientation - 1) % 4 >= 2;

  const Size stored = pixels.Dimensions();
  const Size size = UprightSize(stored, orientation);
  const std::size_t pixel_bytes = pixels.Channels() * SampleBytes(pixels.Type());
  Pixels upright(size, pixels.Channels(), pixels.Type());
  std::uint8_t* to = upright.Bytes().data();
  for (int y = 0; y < size.height; ++y) {
    const std::size_t down = first_is_bottom ? size.height - 1 - y : y;
    for (int x = 0; x < size.width; ++x) {
      const std::size_t across = first_is_right ? size.width - 1 - x : x;
      const std::size_t index =
          transposed ? across * stored.width + down : down * stored.width + across;
      to = std::copy_n(&pixels.Bytes()[index * pixel_bytes], pixel_bytes, to);
    }
  }
  upright.Meaning() = pixels.Meaning();
  if (auto& placement = upright.Meaning().placement) {
    Placement turned = *placement;
    if (transposed) {
      std::swap(turned.transform[1], turned.transform[2]);
      std::swap(turned.transform[4], turned.transform[5]);
    }
    placement = std::make_shared<Placement>(
        turned.From(first_is_right ? size.width - 1 : 0, first_is_bottom ? size.height - 1 : 0,
                    first_is_right ? -1 : 1, first_is_bottom ? -1 : 1));
  }
  return upright;
}

Pixels ApplyPalette(std::string_view format, const Pixels& indices, std::span<const Colour> palette,
                    unsigned first) {
  return indices.Type() == SampleType::kU8 ? Apply<std::uint8_t>(format, indices, palette, first)
                                           : Apply<std::uint16_t>(format, indices, palette, first);
}

}  // namespace tsbm::detail
