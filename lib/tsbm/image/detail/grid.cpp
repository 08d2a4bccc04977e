#include "tsbm/image/detail/grid.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

// How much Web Mercator magnifies the ground at a northing: cosh(y / R). The cell feeds hashes, so
// this is a series, and not the system's function.
double MercatorScale(double northing) {
  const double y = std::clamp(northing / 6378137, -4.0, 4.0);
  double sum = 1;
  for (int n = 32; n > 0; n -= 2) sum = 1 + sum * y * y / (n * (n - 1));
  return sum;
}

std::optional<GridCell> CellOf(const GridFacts& facts, Size size) {
  const auto [x0, x_across, x_down, y0, y_across, y_down] = *facts.transform;
  GridCell cell{std::sqrt(x_across * x_across + y_across * y_across),
                std::sqrt(x_down * x_down + y_down * y_down)};
  const double x = x0 + (x_across * size.width + x_down * size.height) / 2;
  const double y = y0 + (y_across * size.width + y_down * size.height) / 2;
  if (cell.across == 0 || cell.down == 0 || !std::isfinite(cell.across + cell.down + x + y))
    return std::nullopt;
  cell.skewed = std::abs(x_across * x_down + y_across * y_down) > cell.across * cell.down / 100;
  if (facts.system) {
    cell.unit = facts.system->unit;
    cell.metres = facts.system->metres / (facts.system->web_mercator ? MercatorScale(y) : 1);
  } else if (cell.across < 0.02 && std::abs(x) <= 360 && std::abs(y) <= 90) {
    cell.unit = GridCell::Unit::kDegrees;  // A tiny cell, at what can be a longitude and latitude.
  }
  return cell;
}

}  // namespace

std::optional<double> ParseNoData(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (const Result<double> number = ParseReal(text)) return *number;
  if (Lower(text).find("inf") == std::string::npos) return NAN;
  return text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
}

Pixels PlaceGrid(Pixels pixels, const GridFacts& facts) {
  SampleMeaning& meaning = pixels.Meaning();
  const GridSystem system = facts.system.value_or(GridSystem{});
  meaning.height_unit = facts.height_metres != 0 ? facts.height_metres : system.height_metres;
  if (meaning.height_unit == 0 && (std::abs(system.metres - kFoot) < 1e-4)) {
    meaning.height_unit = system.metres;
    meaning.height_unit_from_cell = true;
  }
  if (!facts.transform) return pixels;
  meaning.cell = CellOf(facts, pixels.Dimensions());
  if (meaning.cell && facts.placed)
    meaning.placement = std::make_shared<Placement>(Placement{*facts.transform, system.tags});
  const auto [x0, x_across, x_down, y0, y_across, y_down] = *facts.transform;
  if (x_down != 0 || y_across != 0) {  // A turned grid stays turned, but is not left mirrored.
    const bool mirrored = x_across * y_down > x_down * y_across;
    return Upright(std::move(pixels), mirrored ? kBottomUp : 0);
  }
  constexpr int kHalfTurn = 3;
  if (x_across < 0) return Upright(std::move(pixels), y_down > 0 ? kHalfTurn : kRightToLeft);
  return Upright(std::move(pixels), y_down > 0 ? kBottomUp : 0);
}

Pixels WithMaskBand(Pixels pixels, const Pixels& mask) {
  const std::span<const std::uint8_t> valid = mask.Samples<std::uint8_t>();
  if (std::ranges::find(valid, 0) == valid.end()) return pixels;
  const bool had_voids = pixels.Meaning().alpha_marks_voids;
  const auto step = static_cast<std::size_t>(mask.Channels());
  const auto mark = [&]<typename Sample>(Sample opaque) {
    return WithAlpha<Sample>(pixels, [&](std::size_t at, Sample alpha) {
      return valid[at * step] == 0 ? Sample{0} : had_voids ? alpha : opaque;
    });
  };
  pixels = pixels.Type() == SampleType::kF32  ? mark(1.0F)
           : pixels.Type() == SampleType::kU8 ? mark(std::uint8_t{255})
                                              : mark(std::uint16_t{65535});
  pixels.Meaning().alpha_marks_voids = true;
  return pixels;
}

Pixels WithMaskBeside(Pixels pixels, const ReadOptions& options) {
  const std::string path = options.name + ".msk";
  const ByteBuffer file = options.read_beside ? options.read_beside(path) : ByteBuffer();
  if (file.size() == 0) return pixels;
  const Result<Pixels> mask = Caught(ReadTiff, file.bytes(), ReadOptions{});
  if (mask && mask->Dimensions() == pixels.Dimensions() && mask->Type() == SampleType::kU8)
    return WithMaskBand(std::move(pixels), *mask);
  throw Error{ErrorCode::kCorruptImage,
              "the .msk file beside it is not a mask band of its size; restore or remove that"};
}

Pixels FinishGrid(Pixels pixels, GridFacts facts, const ReadOptions& options) {
  AddSidecars(options, facts);
  SampleMeaning& meaning = pixels.Meaning();
  // A picture that was scaled to its range often keeps the unit, scale and offset of its source.
  if (meaning.elevation) {
    meaning.scale = facts.scale.value_or(meaning.scale);
    meaning.offset = facts.offset.value_or(meaning.offset);
    if (facts.no_data) MarkVoids(pixels.Samples<float>(), *facts.no_data);
  } else if (facts.no_data && pixels.Type() != SampleType::kF32 && pixels.Channels() <= 2 &&
             *facts.no_data >= 0 && *facts.no_data <= 65535) {
    meaning.void_sample = static_cast<int>(*facts.no_data);
  }
  pixels = WithMaskBeside(std::move(pixels), options);
  if (!facts.transform && !facts.DescribesSamples()) return pixels;
  return PlaceGrid(std::move(pixels), facts);
}

}  // namespace tsbm::detail
