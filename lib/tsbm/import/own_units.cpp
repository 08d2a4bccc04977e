// Samples that stand for something, as heights do: their own units, their voids, and their range.
#include <algorithm>
#include <cmath>
#include <limits>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/import/colour.h"
#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/detail/stages.h"

namespace tsbm {
namespace {

template <typename Sample>
void FillVoids(std::span<Sample> samples, const detail::Voids& voids, Sample value) {
  Vectorised([=, marks = std::span(voids.marks)] {
    for (std::size_t i = 0; i < marks.size(); ++i) samples[i] = marks[i] != 0 ? value : samples[i];
  });
}

// Gives every void the first valid sample.
template <typename Sample>
void HideVoids(std::span<Sample> samples, const detail::Voids& voids) {
  if (voids.count == 0) return;
  FillVoids(samples, voids, samples[std::ranges::find(voids.marks, 0) - voids.marks.begin()]);
}

// Marks each NaN.
detail::Voids FindVoids(std::span<const float> samples) {
  detail::Voids voids{std::vector<std::uint8_t>(samples.size())};
  Vectorised([samples, marks = voids.marks.data(), &count = voids.count] {
    std::uint32_t found = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) found += marks[i] = std::isnan(samples[i]);
    count = found;
  });
  return voids;
}

// A note, if the lowest or the highest height lies far from all others. It may mark voids, or it
// may be real, as a sea at 0 below cliffs is.
void NoteStrayHeights(std::span<const float> heights, Range extent,
                      std::vector<std::string>& notes) {
  constexpr std::size_t kFewestToJudge = 1024;
  if (heights.size() < kFewestToJudge) return;
  const double gap = (extent.high - extent.low) / 8;
  Range rest{extent.high, extent.low};
  const auto stray_low = [&] { return rest.low > extent.low + gap; };
  const auto stray_high = [&] { return rest.high < extent.high - gap; };
  for (const double height : heights) {
    if (height == extent.low || height == extent.high) continue;
    if (height >= rest.low && height <= rest.high) continue;
    rest = {std::min(rest.low, height), std::max(rest.high, height)};
    if (!stray_low() && !stray_high()) return;
  }
  if (rest.low >= rest.high) return;
  notes.push_back("the height " + detail::FloatText(stray_low() ? extent.low : extent.high) +
                  " lies far from all others; if it marks voids, give --range " +
                  detail::FloatText(stray_low() ? rest.low : extent.low) + ":" +
                  detail::FloatText(stray_high() ? rest.high : extent.high) +
                  ", or declare it as the file's no-data value");
}

}  // namespace

void detail::Voids::Blacken(Pixels& plane) const {
  WithPlaneLayout(plane.View(), [&]<typename L>(L) {
    FillVoids<typename L::Sample>(plane.Samples<typename L::Sample>(), *this, 0);
  });
}

Result<detail::Measured> detail::MeasureChannel(const PixelView& pixels, Channel channel) {
  if (const std::optional<Pixels> straight = Straightened(pixels))
    return MeasureChannel(straight->View(), channel);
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
  const bool alpha_voids = pixels.channels % 2 == 0 && (packed || meaning.alpha_marks_voids);
  const double white = meaning.elevation ? 0 : meaning.integer_white;
  const int index = ColourIndex(pixels, channel);
  const std::span<float> floats = measured.floats.Samples<float>();
  WithLayout(pixels, [&]<typename L>(L) {
    using Sample = typename L::Sample;
    const auto fill = [&](auto read) {
      const std::size_t width = pixels.size.width;
      for (int y = 0; y < pixels.size.height; ++y) {
        Vectorised([=, row = pixels.Row<Sample>(y), out = &floats[y * width]] {
          for (std::size_t x = 0; x < width; ++x) out[x] = read(row + x * L::kChannels);
          if (!L::kHasAlpha || !alpha_voids) return;
          for (std::size_t x = 0; x < width; ++x) {
            if (row[x * L::kChannels + L::kAlpha] == 0) out[x] = NAN;
          }
        });
      }
    };
    if constexpr (L::kFloat) {
      if (white == 0) return fill([=](const float* p) { return p[index]; });
      fill([=](const float* p) { return static_cast<float>(std::round(p[index] * white)); });
    } else {
      if constexpr (L::kChannels >= 3 && sizeof(Sample) == 1) {
        if (packed) {
          return fill(
              [](const Sample* p) { return static_cast<float>(p[0] << 16 | p[1] << 8 | p[2]); });
        }
      }
      const int none = meaning.void_sample;
      if (meaning.stored_white == 0) {
        return fill(
            [=](const Sample* p) { return p[index] == none ? NAN : static_cast<float>(p[index]); });
      }
      fill([=, stored = static_cast<unsigned>(meaning.stored_white)](const Sample* p) {
        const unsigned whole = (p[index] * stored + L::kWhite / 2) / L::kWhite;
        return p[index] == none ? NAN : static_cast<float>(whole);
      });
    }
  });

  const auto fits = [&](double sample) {
    return std::abs(sample * measured.scale + measured.offset) <= std::numeric_limits<float>::max();
  };
  std::optional<Range> extent = FiniteExtent(measured.floats.View(), 0);
  // In a picture of floats, NaN is damage, and no void.
  bool has_voids = !extent && (meaning.elevation || alpha_voids || meaning.void_sample >= 0);
  if (packed) {
    has_voids |= MarkBlackVoids(floats, measured.scale);
  } else if (!meaning.never_void && (extent ? MayHideVoids(*extent) : has_voids)) {
    has_voids |= MarkUndeclaredVoids(floats);
  }
  if (has_voids) {
    measured.voids = FindVoids(floats);
    if (measured.voids.count == floats.size()) {
      return Error{ErrorCode::kNotFinite,
                   "every sample is a void; choose a place that has heights"};
    }
    HideVoids(floats, measured.voids);
    extent = FiniteExtent(measured.floats.View(), 0);
  }
  if (extent && fits(extent->low) && fits(extent->high)) return measured;
  return NotFinite((std::ranges::find_if_not(floats, fits) - floats.begin()) % pixels.size.width);
}

Result<detail::Levels> detail::ExtractLevels(const PixelView& pixels, const ImportOptions& options,
                                             Peak peak) {
  if (options.channel == Channel::kColour) {
    Result<Pixels> plane = ExtractColour(pixels, options.colour);
    if (!plane) return plane.error();
    return Levels{{std::move(*plane)}, Channel::kColour, /*deep=*/false};
  }
  const SampleMeaning& meaning = pixels.meaning;
  const bool floats = pixels.type == SampleType::kF32;
  std::optional<Range> range = options.auto_range ? std::nullopt : options.range;
  const bool ranged = range || options.auto_range;
  const bool shares =
      range && meaning.integer_white != 0 && range->low >= -1.001 && range->high <= 1.001;
  const auto scale_range = [&](double factor) {
    range = Range{range->low * factor, range->high * factor};
  };

  // Dividing alpha out is slow, so it is done once, here.
  const std::optional<Pixels> straight =
      options.channel != Channel::kAlpha ? Straightened(pixels) : std::nullopt;
  PixelView stored = pixels;
  stored.meaning.premultiplied = false;
  PixelView plain = straight ? straight->View() : stored;
  plain.meaning = stored.meaning;

  std::vector<std::string> notes;
  const bool first_band = meaning.elevation && ranged &&
                          (options.channel == Channel::kAuto || options.channel == Channel::kGray);
  const Channel channel = !first_band           ? ChooseChannel(plain, options.channel)
                          : pixels.channels < 3 ? Channel::kGray
                                                : Channel::kRed;
  // With one band, there is nothing to mix.
  const bool mixed =
      IsMixed(channel) && (channel == Channel::kAlpha || !meaning.elevation || pixels.channels > 1);
  const bool whole_range = range && !shares && meaning.integer_white != 0;
  bool own_units =
      IsPacked(channel) || (!mixed && (meaning.elevation ? floats || ranged : whole_range));
  const auto may_have_voids = [&] {
    if (meaning.void_sample >= 0 || meaning.alpha_marks_voids) return true;
    const auto extent =
        floats && ranged ? FiniteExtent(plain, ColourIndex(plain, channel)) : std::nullopt;
    const double white = std::max(meaning.integer_white, 1.0);
    return extent && MayHideVoids({std::round(extent->low * white), extent->high * white});
  };

  Result<Measured> measured = Measured{};
  if (own_units || (!mixed && may_have_voids())) measured = MeasureChannel(pixels, channel);
  if (!measured) return measured.error();
  own_units |= floats && measured->voids.count != 0;
  if (own_units) {
    Vectorised([samples = measured->floats.Samples<float>(), scale = measured->scale,
                offset = measured->offset] {
      for (float& sample : samples) sample = static_cast<float>(sample * scale + offset);
    });
    if (shares && !IsPacked(channel)) scale_range(meaning.integer_white);
  } else if (whole_range && !meaning.elevation) {
    scale_range(1 / meaning.integer_white);
  } else if (range && !floats) {
    notes.emplace_back("--range LO:HI has no effect on an 8- or 16-bit picture; try --range auto");
  }
  const auto from = [&](const PixelView& view, Channel read) {
    return FromPicture(view, read, range, options.auto_range, peak);
  };
  const bool masked_already = meaning.premultiplied && channel == Channel::kMasked;
  Result<Levels> levels = own_units        ? from(measured->floats.View(), Channel::kGray)
                          : masked_already ? from(stored, ChooseChannel(plain, Channel::kGray))
                                           : from(plain, channel);
  if (!levels) return levels;

  const bool solid = std::ranges::all_of(levels->plane.Bytes(), [](int b) { return b == 255; });
  if (channel == Channel::kAlpha && pixels.channels % 2 != 0) {
    notes.emplace_back("there is no alpha, so the mask is solid; try without --channel");
  } else if (solid && channel == Channel::kAlpha) {
    notes.emplace_back("all is opaque, so the mask is solid; try without --channel");
  } else if (solid && range && (own_units || floats)) {
    notes.emplace_back("every sample is at the top of the range or above it; try --range auto");
  } else if (mixed && meaning.elevation && options.channel == Channel::kAuto) {
    notes.emplace_back("its last band was read as alpha; for the heights, give --range auto");
  }
  if (own_units && levels->extent)
    NoteStrayHeights(measured->floats.Samples<float>(), *levels->extent, notes);
  if (const double white = meaning.integer_white; levels->extent && !own_units && white != 0) {
    levels->extent = {std::round(levels->extent->low * white),
                      std::round(levels->extent->high * white)};
  }
  levels->channel = channel;
  levels->notes = std::move(notes);
  levels->deep = own_units || pixels.type != SampleType::kU8;
  levels->voids = std::move(measured->voids);
  WithPlaneLayout(levels->plane.View(), [&]<typename L>(L) {
    HideVoids(levels->plane.Samples<typename L::Sample>(), levels->voids);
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
