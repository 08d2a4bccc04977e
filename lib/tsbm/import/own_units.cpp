// Samples that stand for something, as heights do: their own units, their voids, and their range.
#include <algorithm>
#include <cmath>
#include <limits>

#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/detail/stages.h"

namespace tsbm {
namespace {

// Gives every void the first valid sample.
template <typename Sample>
void HideVoids(std::span<Sample> samples, const detail::Voids& voids) {
  if (voids.count == 0) return;
  const Sample valid = samples[std::ranges::find(voids.marks, 0) - voids.marks.begin()];
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (voids.marks[i] != 0) samples[i] = valid;
  }
}

}  // namespace

void detail::Voids::Blacken(Pixels& plane) const {
  const std::size_t bytes = SampleBytes(plane.Type());
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i] != 0) std::fill_n(&plane.Bytes()[i * bytes], bytes, 0);
  }
}

Result<detail::Measured> detail::Measure(const PixelView& pixels, Channel channel) {
  if (const std::optional<Pixels> straight = Straightened(pixels))
    return Measure(straight->View(), channel);
  const SampleMeaning& meaning = pixels.meaning;
  const bool packed = IsPacked(channel);
  if (packed && (pixels.channels < 3 || pixels.type != SampleType::kU8)) {
    return Error{ErrorCode::kUnsupportedFormat,
                 "heights are packed in 8-bit RGB, which this is not; leave out --channel " +
                     std::string(Name(channel))};
  }
  Measured measured{Pixels(pixels.size, 1, SampleType::kF32), meaning.scale, meaning.offset};
  if (channel == Channel::kTerrarium) measured.scale = 1.0 / 256, measured.offset = -32768;
  if (channel == Channel::kMapbox) measured.scale = 0.1, measured.offset = -10000;
  const double white = meaning.elevation ? 0 : meaning.integer_white;
  const int index = ColourIndex(pixels, channel);
  const std::span<float> floats = measured.floats.Samples<float>();
  WithLayout(pixels, [&]<typename L>(L) {
    float* out = floats.data();
    for (int y = 0; y < pixels.size.height; ++y) {
      const auto* pixel = pixels.Row<typename L::Sample>(y);
      for (int x = 0; x < pixels.size.width; ++x, pixel += L::kChannels) {
        double value = pixel[index];
        if constexpr (L::kChannels >= 3) {
          if (packed) value = (pixel[0] * 256.0 + pixel[1]) * 256 + pixel[2];
        }
        if (!L::kFloat && !packed && value == meaning.void_sample) value = NAN;
        *out++ = static_cast<float>(white != 0 ? std::round(value * white) : value);
      }
    }
  });

  Voids& voids = measured.voids;
  for (std::size_t i = 0; i < floats.size(); ++i) {
    if (std::abs(floats[i] * measured.scale + measured.offset) <= std::numeric_limits<float>::max())
      continue;
    if (!meaning.elevation || !std::isnan(floats[i])) return NotFinite(i % pixels.size.width);
    voids.marks.resize(floats.size());
    voids.marks[i] = 1;
    ++voids.count;
  }
  if (voids.count == floats.size()) {
    return Error{ErrorCode::kNotFinite, "every sample is a void; choose a place that has heights"};
  }
  HideVoids(floats, voids);
  return measured;
}

Result<detail::Levels> detail::ExtractLevels(const PixelView& pixels, const ImportOptions& options,
                                             Peak peak) {
  const SampleMeaning& meaning = pixels.meaning;
  const bool floats = pixels.type == SampleType::kF32;
  std::optional<Range> range = options.auto_range ? std::nullopt : options.range;
  const bool ranged = range || options.auto_range;
  const bool shares =
      range && meaning.integer_white != 0 && range->low >= -1.001 && range->high <= 1.001;
  const auto scale_range = [&](double factor) {
    range = Range{range->low * factor, range->high * factor};
  };

  Levels levels;
  const bool first_band = meaning.elevation && ranged &&
                          (options.channel == Channel::kAuto || options.channel == Channel::kGray);
  levels.channel = !first_band           ? ChooseChannel(pixels, options.channel)
                   : pixels.channels < 3 ? Channel::kGray
                                         : Channel::kRed;
  const Channel channel = levels.channel;
  if (channel == Channel::kAlpha && pixels.channels % 2 != 0) {
    levels.notes.emplace_back("there is no alpha, so the mask is solid; try without --channel");
  }
  const bool whole_range = range && !shares && meaning.integer_white != 0;
  const bool own_units =
      IsPacked(channel) ||
      (!IsMixed(channel) && (meaning.elevation ? floats || ranged : whole_range));

  Result<Measured> measured = Measured{};
  if (own_units || (meaning.void_sample >= 0 && !IsMixed(channel)))
    measured = Measure(pixels, channel);
  if (!measured) return measured.error();
  if (own_units) {
    for (float& sample : measured->floats.Samples<float>()) {
      sample = static_cast<float>(sample * measured->scale + measured->offset);
    }
    if (shares && !IsPacked(channel)) scale_range(meaning.integer_white);
  } else if (whole_range && !meaning.elevation) {
    scale_range(1 / meaning.integer_white);
  } else if (range && !floats) {
    levels.notes.emplace_back(
        "--range LO:HI has no effect on an 8- or 16-bit picture; try --range auto");
  }
  Result<Extracted> extracted =
      own_units
          ? FromPicture(measured->floats.View(), Channel::kGray, range, options.auto_range, peak)
          : FromPicture(pixels, channel, range, options.auto_range, peak);
  if (!extracted) return extracted.error();

  static_cast<Extracted&>(levels) = std::move(*extracted);
  levels.deep = own_units || pixels.type != SampleType::kU8;
  levels.voids = std::move(measured->voids);
  WithPlaneLayout(levels.plane.View(), [&]<typename L>(L) {
    HideVoids(levels.plane.Samples<typename L::Sample>(), levels.voids);
  });
  return levels;
}

Result<Extracted> ExtractPlane(const PixelView& pixels, Channel channel,
                               std::optional<Range> range) {
  auto levels = detail::ExtractLevels(pixels, {.channel = channel, .range = range},
                                      detail::Peak::kBecomesWhite);
  if (!levels) return levels.error();
  levels->voids.Blacken(levels->plane);
  return Extracted{std::move(levels->plane), levels->top};
}

}  // namespace tsbm
