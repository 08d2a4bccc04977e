#include "tsbm/import/heights.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tsbm/import/detail/stages.h"
#include "tsbm/import/import.h"

namespace tsbm {
namespace {

constexpr std::int16_t kNoRow = -1;

// For each sample, the nearest row that is valid in its column; the upper on a tie.
std::vector<std::int16_t> NearestRows(const std::vector<std::uint8_t>& is_void, Size size) {
  const std::size_t width = size.width;
  std::vector<std::int16_t> rows(size.Area(), kNoRow);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (is_void[i] == 0) {
      rows[i] = static_cast<std::int16_t>(i / width);
    } else if (i >= width) {
      rows[i] = rows[i - width];
    }
  }
  for (int y = size.height - 2; y >= 0; --y) {
    for (std::size_t i = y * width; i < (y + 1) * width; ++i) {
      const std::int16_t below = rows[i + width];
      if (below > y && (rows[i] == kNoRow || below - y < y - rows[i])) rows[i] = below;
    }
  }
  return rows;
}

// Gives each void the nearest valid sample; the leftmost on a tie. Along a row, each column's
// squared distances make a parabola, and one sweep finds their lower envelope.
template <typename Sample>
void FillFromNearest(Pixels& pixels, const detail::Voids& voids) {
  if (voids.count == 0) return;
  const auto [width, height] = pixels.Dimensions();
  const std::vector<std::int16_t> nearest = NearestRows(voids.marks, pixels.Dimensions());
  const std::span<Sample> samples = pixels.Samples<Sample>();
  struct Reign {
    int column;
    int from;
  };
  std::vector<Reign> reigns;
  for (int y = 0; y < height; ++y) {
    const std::size_t start = static_cast<std::size_t>(y) * width;
    const std::int16_t* rows = &nearest[start];
    const auto distance = [&](int column, int x) {
      return (x - column) * (x - column) + (y - rows[column]) * (y - rows[column]);
    };
    reigns.clear();
    for (int column = 0; column < width; ++column) {
      if (rows[column] == kNoRow) continue;
      while (!reigns.empty() && distance(column, reigns.back().from) <
                                    distance(reigns.back().column, reigns.back().from)) {
        reigns.pop_back();
      }
      int from = 0;
      if (!reigns.empty()) {
        const int rival = reigns.back().column;
        from = 1 + (distance(column, 0) - distance(rival, 0)) / (2 * (column - rival));
      }
      if (from < width) reigns.push_back({column, from});
    }
    for (int x = width - 1; x >= 0; --x) {
      if (x < reigns.back().from) reigns.pop_back();
      const int column = reigns.back().column;
      samples[start + x] = samples[static_cast<std::size_t>(rows[column]) * width + column];
    }
  }
}

template <typename Sample>
Heights Finish(Heights heights, const detail::Voids& voids, const PixelView& source,
               Channel wanted) {
  FillFromNearest<Sample>(heights.samples, voids);
  const auto [low, high] = std::ranges::minmax(heights.samples.Samples<Sample>());
  const double ends[] = {low * heights.scale + heights.offset,
                         high * heights.scale + heights.offset};
  heights.extent = {std::ranges::min(ends), std::ranges::max(ends)};
  heights.voids = voids.count;
  if (voids.count != 0) {
    heights.findings.push_back({FindingCode::kVoids, std::to_string(voids.count) +
                                                         (voids.count == 1 ? " void" : " voids") +
                                                         " took the nearest valid height"});
  }
  detail::InspectPacking(source, wanted, heights.findings);
  if (source.type == SampleType::kU8 && !detail::IsPacked(wanted) && low != high) {
    heights.notes.emplace_back(
        "the heights have only 8 bits, so slopes will terrace; use a 16-bit original if there is "
        "one");
  }
  return heights;
}

Channel ForHeights(Channel wanted) { return wanted == Channel::kAuto ? Channel::kGray : wanted; }

}  // namespace

Result<Heights> ReadHeights(const PixelView& pixels, const ImportOptions& options) {
  const ImportOptions plain{.channel = ForHeights(options.channel), .crop = options.crop};
  const bool own_units = detail::IsPacked(plain.channel) || pixels.meaning.elevation ||
                         pixels.type == SampleType::kF32;
  if (!own_units || detail::IsMixed(plain.channel)) return ReadHeightsAsPlane(pixels, plain);

  const Result<PixelView> view = detail::CheckedView(pixels, plain);
  if (!view) return view.error();
  const bool first_band = pixels.meaning.elevation && plain.channel == Channel::kGray;
  Result<detail::Measured> measured =
      detail::Measure(*view, first_band ? Channel::kRed : ChooseChannel(*view, plain.channel));
  if (!measured) return measured.error();
  return Finish<float>({std::move(measured->floats), measured->scale, measured->offset, true},
                       measured->voids, *view, plain.channel);
}

Result<Heights> ReadHeightsAsPlane(const PixelView& pixels, const ImportOptions& options) {
  ImportOptions colour = options;
  colour.channel = ForHeights(options.channel);
  const Result<PixelView> view = detail::CheckedView(pixels, colour);
  if (!view) return view.error();
  Result<detail::Levels> levels = detail::ExtractLevels(*view, colour, detail::Peak::kRefused);
  if (!levels) return levels.error();
  SetDepth(levels->plane, 16);
  return Finish<std::uint16_t>(
      {.samples = std::move(levels->plane), .notes = std::move(levels->notes)}, levels->voids,
      *view, colour.channel);
}

Result<Pixels> ImportHeights(const PixelView& pixels, std::optional<Range> range) {
  Result<Heights> heights = ReadHeightsAsPlane(pixels, {.range = range});
  if (!heights) return heights.error();
  return std::move(heights->samples);
}

}  // namespace tsbm
