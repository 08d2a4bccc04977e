#include "tsbm/import/heights.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/detail/stages.h"

namespace tsbm {
namespace {

// The sea within the crop. It is found in the whole file, so that a crop which cuts through a hole
// does not make sea of it. `lowest` is lowered to the whole file's lowest sample.
detail::Voids SeaInCrop(const PixelView& whole, Channel channel, const detail::Voids& cropped,
                        Region crop, float& lowest) {
  const Result<detail::Measured> all = detail::MeasureChannel(whole, channel);
  if (!all) return detail::FindSea(cropped, SizeOf(crop));
  const detail::Voids sea = detail::FindSea(all->voids, whole.size);
  if (sea.count == 0) return {};
  const auto [low, high] = std::ranges::minmax(all->floats.Samples<float>());
  lowest = all->scale < 0 ? high : low;
  detail::Voids part{cropped.marks};
  const std::size_t width = crop.cols;
  for (std::size_t i = 0; i < part.marks.size(); ++i) {
    part.count += part.marks[i] &=
        sea.marks[(crop.row0 + i / width) * whole.size.width + crop.col0 + i % width];
  }
  return part;
}

// Fills the voids, and says how.
template <typename Sample>
void FillHeights(Heights& heights, const detail::Voids& voids, const PixelView& whole,
                 Channel channel, const ImportOptions& options) {
  const std::span<Sample> samples = heights.samples.Samples<Sample>();
  const auto [low, high] = std::ranges::minmax(samples);
  Sample level = heights.scale < 0 ? high : low;
  detail::FillFromNearest(heights.samples, voids);
  detail::Voids sea;
  if (options.sea != SeaFill::kNearest) {
    float lowest = level;
    sea = options.crop ? SeaInCrop(whole, channel, voids, *options.crop, lowest)
                       : detail::FindSea(voids, whole.size);
    if constexpr (std::is_same_v<Sample, float>) level = lowest;
  }
  if (options.sea == SeaFill::kLevel && heights.scale != 0) {
    const double wanted = (options.sea_level - heights.offset) / heights.scale;
    using Limits = std::numeric_limits<Sample>;
    level = static_cast<Sample>(std::clamp<double>(Limits::is_integer ? wanted + 0.5 : wanted,
                                                   Limits::lowest(), Limits::max()));
  }
  for (std::size_t i = 0; i < sea.marks.size(); ++i) {
    if (sea.marks[i] != 0) samples[i] = level;
  }

  const auto counted = [](std::size_t count) {
    return std::to_string(count) + (count == 1 ? " void" : " voids");
  };
  std::string message;
  if (sea.count != voids.count)
    message = counted(voids.count - sea.count) + " took the nearest valid height";
  if (sea.count != 0) {
    message += (message.empty() ? "" : ", and ") + counted(sea.count) +
               " at the edge, taken for sea, took " +
               (options.sea == SeaFill::kLevel
                    ? "the level given"
                    : "the lowest valid height; --voids nearest or LEVEL fills them otherwise");
  }
  heights.voids = voids.count;
  heights.findings.push_back({FindingCode::kVoids, message});
}

// Whether a picture has 8 bits, or has 16 that were widened or stretched from 8.
bool HoldsEightBits(const PixelView& source, Channel channel) {
  if (detail::IsPacked(channel) || source.type == SampleType::kF32) return false;
  if (source.type == SampleType::kU8) return true;
  std::vector<bool> seen(65536);
  int levels = 0;
  bool repeated_byte = true;
  bool high_byte = true;
  int low = 65535;
  int high = 0;
  for (int y = 0; y < source.size.height; ++y) {
    const std::uint16_t* row = source.Row<std::uint16_t>(y) + detail::ColourIndex(source, channel);
    for (int x = 0; x < source.size.width; ++x) {
      const int sample = row[x * source.channels];
      if (seen[sample]) continue;
      seen[sample] = true;
      if (++levels > 256) return false;
      repeated_byte &= sample % 257 == 0;
      high_byte &= sample % 256 == 0;
      low = std::min(low, sample);
      high = std::max(high, sample);
    }
  }
  const bool stretched = source.size.Area() >= 4096 && levels >= 32 && high - low > 16 * levels;
  return repeated_byte || high_byte || stretched;
}

// `view` is `whole` within the crop, and `channel` the one that was read.
template <typename Sample>
Heights Finish(Heights heights, const detail::Voids& voids, const PixelView& whole,
               const PixelView& view, Channel channel, const ImportOptions& options) {
  if (voids.count != 0) FillHeights<Sample>(heights, voids, whole, channel, options);
  const auto [low, high] = [&] {
    if constexpr (std::is_same_v<Sample, float>) {
      return *detail::FiniteExtent(heights.samples.View(), 0);
    } else {
      return std::ranges::minmax(heights.samples.Samples<Sample>());
    }
  }();
  const double ends[] = {low * heights.scale + heights.offset,
                         high * heights.scale + heights.offset};
  heights.extent = {std::ranges::min(ends), std::ranges::max(ends)};
  detail::InspectPacking(view, options.channel, heights.findings);
  if (low != high && HoldsEightBits(view, channel)) {
    heights.notes.emplace_back(
        "the heights have only 8 bits, so slopes will terrace; use a 16-bit original if there is "
        "one");
  }
  return heights;
}

Channel ForHeights(Channel wanted) { return wanted == Channel::kAuto ? Channel::kGray : wanted; }

}  // namespace

double MetresInUnit(std::string_view name) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {" m meter meters metre metres ", 1},
      {" ft foot feet intlfoot footintl internationalfoot internationalfeet ", kFoot},
      {" usft ftus footus usfoot usfeet ussurveyfoot ussurveyfeet surveyfoot surveyfeet ",
       kSurveyFoot},
      {" km kilometer kilometers kilometre kilometres ", 1000},
      {" dm decimeter decimeters decimetre decimetres ", 0.1},
      {" cm centimeter centimeters centimetre centimetres ", 0.01},
      {" mm millimeter millimeters millimetre millimetres ", 0.001}};
  std::string letters = Lower(name);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  for (const auto& [names, metres] : kUnits) {
    if (names.find(' ' + letters + ' ') != std::string_view::npos) return metres;
  }
  return 0;
}

bool HasOwnUnits(const PixelView& pixels, Channel channel) {
  return !detail::IsMixed(channel) &&
         (detail::IsPacked(channel) || pixels.meaning.elevation || pixels.type == SampleType::kF32);
}

Result<Heights> ReadHeights(const PixelView& pixels, const ImportOptions& options) {
  ImportOptions plain = options;
  plain.channel = ForHeights(options.channel);
  plain.range.reset();
  plain.auto_range = false;
  if (!HasOwnUnits(pixels, plain.channel)) return ReadHeightsAsPlane(pixels, plain);

  const Result<PixelView> view = detail::CheckedView(pixels, plain);
  if (!view) return view.error();
  const bool first_band = pixels.meaning.elevation && plain.channel == Channel::kGray;
  const Channel channel = first_band ? Channel::kRed : ChooseChannel(*view, plain.channel);
  Result<detail::Measured> measured = detail::MeasureChannel(*view, channel);
  if (!measured) return measured.error();
  const double stated = detail::IsPacked(channel) ? 0 : pixels.meaning.height_unit;
  const double unit = options.height_unit != 0 ? options.height_unit : stated != 0 ? stated : 1;
  return Finish<float>(
      {std::move(measured->floats), measured->scale * unit, measured->offset * unit, true},
      measured->voids, pixels, *view, channel, plain);
}

Result<Heights> ReadHeightsAsPlane(const PixelView& pixels, const ImportOptions& options) {
  ImportOptions colour = options;
  colour.channel = ForHeights(options.channel);
  const Result<PixelView> view = detail::CheckedView(pixels, colour);
  if (!view) return view.error();
  if (options.height_unit != 0 && options.height_unit != 1 && colour.range) {
    colour.range = {colour.range->low / options.height_unit,
                    colour.range->high / options.height_unit};
  }
  Result<detail::Levels> levels = detail::ExtractLevels(*view, colour, detail::Peak::kRefused);
  if (!levels) return levels.error();
  SetDepth(levels->plane, 16);
  return Finish<std::uint16_t>(
      {.samples = std::move(levels->plane), .notes = std::move(levels->notes)}, levels->voids,
      pixels, *view, levels->channel, colour);
}

}  // namespace tsbm
