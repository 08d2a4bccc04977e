// One channel of any pixels, as a plane of integers.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <functional>
#include <vector>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/detail/stages.h"
#include "tsbm/import/steps.h"

namespace tsbm {
namespace {

using detail::Unorm;

constexpr std::uint32_t kLumaWeights[] = {13933, 46871, 4732};  // Rec. 709, summing to 65536.

// A channel as one of four ways to read a pixel that this picture's layout allows.
struct Reading {
  enum Kind { kOne, kWhite, kLuma, kMasked } kind;
  int index = 0;  // Of the one channel, or of the colour that alpha masks.
};

Reading PlanReading(const PixelView& pixels, Channel channel) {
  const bool has_alpha = pixels.channels % 2 == 0;
  switch (channel = ChooseChannel(pixels, channel)) {
    case Channel::kAlpha:
      return {has_alpha ? Reading::kOne : Reading::kWhite, pixels.channels - 1};
    case Channel::kLuma:
      return {pixels.channels >= 3 ? Reading::kLuma : Reading::kOne};
    case Channel::kMasked:
      return {has_alpha ? Reading::kMasked : Reading::kOne,
              detail::ColourIndex(pixels, ChooseChannel(pixels, Channel::kGray))};
    default:
      return {Reading::kOne, detail::ColourIndex(pixels, channel)};
  }
}

// A plane of `read(pixel)`, which gets a pointer to each pixel's first channel.
template <typename L, typename Out, typename Read>
Pixels MapPixels(const PixelView& pixels, Read read) {
  Pixels plane(pixels.size, 1, sizeof(Out) == 1 ? SampleType::kU8 : SampleType::kU16);
  Out* out = plane.Samples<Out>().data();
  const std::size_t width = pixels.size.width;
  for (int y = 0; y < pixels.size.height; ++y, out += width) {
    const auto* row = pixels.Row<typename L::Sample>(y);
    Vectorised([=] {
      for (std::size_t x = 0; x < width; ++x)
        out[x] = static_cast<Out>(read(row + x * L::kChannels));
    });
  }
  return plane;
}

template <typename L>
Pixels FromIntegers(const PixelView& pixels, Reading reading) {
  using Sample = typename L::Sample;
  const int index = reading.index;
  if (reading.kind == Reading::kWhite) {
    return MapPixels<L, Sample>(pixels, [](const Sample*) { return L::kWhite; });
  }
  if constexpr (L::kChannels >= 3) {
    if (reading.kind == Reading::kLuma) {
      return MapPixels<L, std::uint16_t>(pixels, [](const Sample* pixel) {
        std::uint32_t sum = 32768;
        for (int c = 0; c < 3; ++c) sum += kLumaWeights[c] * Unorm(pixel[c]);
        return sum >> 16;
      });
    }
  }
  if constexpr (L::kHasAlpha) {
    if (reading.kind == Reading::kMasked) {
      return MapPixels<L, std::uint16_t>(pixels, [index](const Sample* pixel) {
        return (Unorm(pixel[index]) * Unorm(pixel[L::kAlpha]) + 32767) / 65535;
      });
    }
  }
  return MapPixels<L, Sample>(pixels, [index](const Sample* pixel) { return pixel[index]; });
}

// Reads a row of floats into doubles. `colour` and `alpha` prepare each channel that is used.
template <typename Colour, typename Alpha>
void ReadFloatRow(const PixelView& pixels, int y, Reading reading, Colour colour, Alpha alpha,
                  std::vector<double>& values) {
  const float* pixel = pixels.Row<float>(y);
  const auto each = [&](auto read) {
    Vectorised([=, step = pixels.channels, out = std::span(values)] {
      for (std::size_t x = 0; x < out.size(); ++x) out[x] = read(pixel + x * step);
    });
  };
  const int index = reading.index;
  if (reading.kind == Reading::kLuma) {
    each([=](const float* p) {
      return (kLumaWeights[0] * colour(p[0]) + kLumaWeights[1] * colour(p[1]) +
              kLumaWeights[2] * colour(p[2])) /
             65536;
    });
  } else if (reading.kind == Reading::kMasked) {
    each([=, last = pixels.channels - 1](const float* p) {
      return alpha(colour(p[index]), p[last]);
    });
  } else {
    each([=](const float* p) { return colour(p[index]); });
  }
}

// Calls `visit` with the Layout of floats.
template <typename Visit>
auto WithFloatLayout(const PixelView& pixels, Visit visit) {
  if (pixels.channels == 1) return visit(detail::Layout<float, 1>{});
  if (pixels.channels == 2) return visit(detail::Layout<float, 2>{});
  return pixels.channels == 3 ? visit(detail::Layout<float, 3>{})
                              : visit(detail::Layout<float, 4>{});
}

// Turns a float's bits into an integer in the same order, with NaN beyond both ends; and back.
constexpr std::int32_t Ordered(std::int32_t bits) { return bits ^ ((bits >> 31) & INT32_MAX); }

Result<Range> RangeOfSamples(const PixelView& pixels, Reading reading) {
  if (reading.kind == Reading::kWhite) return Range{1, 1};
  if (reading.kind == Reading::kOne) {
    if (const std::optional<Range> found = detail::FiniteExtent(pixels, reading.index))
      return *found;
  }
  // Extremes are kept for each column, since compilers will not vectorise a reduction of reals.
  std::vector<double> values(pixels.size.width);
  std::vector<double> low(values.size(), HUGE_VAL);
  std::vector<double> high(values.size(), -HUGE_VAL);
  std::vector<double> poison(values.size());  // Zero, until NaN or infinity makes it NaN.
  for (int y = 0; y < pixels.size.height; ++y) {
    ReadFloatRow(
        pixels, y, reading, [](double colour) { return colour; },
        [](double colour, double alpha) { return colour * alpha; }, values);
    Vectorised([&] {
      for (std::size_t x = 0; x < values.size(); ++x) {
        const double value = values[x];
        low[x] = value < low[x] ? value : low[x];
        high[x] = value > high[x] ? value : high[x];
        poison[x] += value * 0;
      }
    });
  }
  Range found{HUGE_VAL, -HUGE_VAL};
  for (std::size_t x = 0; x < values.size(); ++x) {
    if (std::isnan(poison[x])) return detail::NotFinite(x);
    found = {std::min(found.low, low[x]), std::max(found.high, high[x])};
  }
  return found;
}

Pixels FromFloats(const PixelView& pixels, Reading reading, Range range) {
  const double span = range.high - range.low;
  const auto scale = [=](double value) { return (value - range.low) / span * 65535; };
  const auto round = [](double value) {
    const double rounded = value + 0.5;
    const double above_black = rounded > 0 ? rounded : 0;
    return static_cast<std::uint16_t>(above_black < 65535 ? above_black : 65535);
  };
  if (reading.kind == Reading::kOne) {
    return WithFloatLayout(pixels, [&]<typename L>(L) {
      return MapPixels<L, std::uint16_t>(
          pixels, [=, index = reading.index](const float* p) { return round(scale(p[index])); });
    });
  }
  // Channels are rounded before they are mixed, as they would be in a 16-bit file of the same
  // picture. The bounds keep a tiny range from making infinities.
  const auto level = [=](double value) {
    return std::floor(std::clamp(scale(value), -1e30, 1e30) + 0.5);
  };
  const auto mask = [](double colour, double alpha) {
    return colour * std::floor(alpha * 65535 + 0.5) / 65535;
  };

  Pixels plane(pixels.size, 1, SampleType::kU16);
  std::uint16_t* out = plane.Samples<std::uint16_t>().data();
  std::vector<double> values(pixels.size.width, 65535);
  for (int y = 0; y < pixels.size.height; ++y) {
    if (reading.kind != Reading::kWhite) ReadFloatRow(pixels, y, reading, level, mask, values);
    Vectorised([&] { out = std::transform(values.begin(), values.end(), out, round); });
  }
  return plane;
}

// What programs write for "no data", in files that may not say so.
bool LooksLikeVoid(double value) {
  return std::abs(value) >= 1e30 || value == -9999 || value == -99999 || value == -32767 ||
         value == -32768;
}

// Says what was found, in units of which `white` make 1, and a range that would show it.
Error NeedsRange(const PixelView& pixels, Reading reading, Range found, double white) {
  const auto own = [=](double value) { return white != 0 ? std::round(value * white) : value; };
  const auto text = [](Range range, const char* between) {
    return detail::FloatText(range.low) + between + detail::FloatText(range.high);
  };
  found = {own(found.low), own(found.high)};
  Range usable{HUGE_VAL, -HUGE_VAL};
  std::vector<double> values(pixels.size.width);
  for (int y = 0; y < pixels.size.height; ++y) {
    ReadFloatRow(pixels, y, reading, own, std::multiplies<double>(), values);
    for (const double value : values) {
      if (!LooksLikeVoid(value))
        usable = {std::min(usable.low, value), std::max(usable.high, value)};
    }
  }
  std::string message =
      "the samples run from " + text(found, " to ") + ", so black and white are unclear; give ";
  const bool has_voids = usable.low != found.low || usable.high != found.high;
  message += has_voids || usable.low == usable.high ? "--range LO:HI" : "--range auto or LO:HI";
  if (usable.low < usable.high) message += ", such as --range " + text(usable, ":");
  return {ErrorCode::kNeedsRange, message};
}

}  // namespace

std::string detail::FloatText(double value) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  char text[32];
  const auto nearest = static_cast<float>(std::clamp(value, -kLargest, kLargest));
  return {text, std::to_chars(text, text + sizeof text, nearest).ptr};
}

std::optional<Range> detail::FiniteExtent(const PixelView& pixels, int index) {
  std::int32_t ends[] = {INT32_MAX, INT32_MIN};
  WithFloatLayout(pixels, [&]<typename L>(L) {
    for (int y = 0; y < pixels.size.height; ++y) {
      Vectorised(
          [&ends, row = pixels.Row<float>(y) + index, width = std::size_t(pixels.size.width)] {
            auto [low, high] = ends;
            for (std::size_t x = 0; x < width; ++x) {
              const std::int32_t key = Ordered(std::bit_cast<std::int32_t>(row[x * L::kChannels]));
              low = key < low ? key : low;
              high = key > high ? key : high;
            }
            ends[0] = low;
            ends[1] = high;
          });
    }
  });
  // Adding zero takes the sign off -0.
  const Range found{std::bit_cast<float>(Ordered(ends[0])) + 0.0,
                    std::bit_cast<float>(Ordered(ends[1])) + 0.0};
  return std::isfinite(found.high - found.low) ? std::optional(found) : std::nullopt;
}

Error detail::NotFinite(std::size_t column) {
  return {ErrorCode::kNotFinite, "the picture holds NaN or infinity, in column " +
                                     std::to_string(column) +
                                     "; repair it where it was made, or read another --channel"};
}

Result<detail::Levels> detail::FromPicture(const PixelView& pixels, Channel channel,
                                           std::optional<Range> range, bool auto_range, Peak peak) {
  assert(!pixels.meaning.premultiplied);
  const Reading reading = PlanReading(pixels, channel);
  if (pixels.type != SampleType::kF32) {
    Pixels plane = detail::WithLayout(pixels, [&]<typename L>(L) {
      if constexpr (L::kFloat) {
        return Pixels();
      } else {
        return FromIntegers<L>(pixels, reading);
      }
    });
    if (auto_range) Normalize(plane);
    return Levels{{std::move(plane)}};
  }
  const Result<Range> found = RangeOfSamples(pixels, reading);
  if (!found) return found.error();
  if (auto_range) range = Range{found->low, found->low < found->high ? found->high : HUGE_VAL};
  if (range) {
    Levels levels{{FromFloats(pixels, reading, *range)}};
    if (auto_range) levels.extent = *found;
    return levels;
  }
  const double top = std::max(1.0, found->high);
  if (peak == Peak::kRefused ? found->low < 0 || top > 1 : found->low < -top / 16) {
    return NeedsRange(pixels, reading, *found, pixels.meaning.integer_white);
  }
  return Levels{{FromFloats(pixels, reading, {0, top}), top}};
}

}  // namespace tsbm
