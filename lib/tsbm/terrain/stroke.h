// Strokes: what a game sends, and an editor saves, in place of heights.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "tsbm/brush/brush.h"

namespace tsbm {

/// What a dab of weight w, from 0 to 1, makes of a height h.
enum class StrokeMode : std::uint8_t {
  kRaise,  ///< h + amount * w
  kLower,  ///< h - amount * w
  kSet,    ///< h + (amount - h) * w
  kMax,    ///< The larger of h and amount * w.
};

/// A dab at the path's first point, and another after each spacing_mm along it.
struct Stroke {
  std::vector<WorldPoint> path;
  std::int64_t spacing_mm = 0;  ///< Above 0, unless the path is a single point.
};

/// Strokes made with one brush.
struct BrushPass {
  Brush brush;
  StrokeMode mode = StrokeMode::kRaise;
  std::uint16_t amount = 0;  ///< In units of height.
  std::vector<Stroke> strokes;
  std::int64_t line = 0;  ///< Where the brush is in a stroke file, for errors.
};

/// Everything a stroke file says.
struct StrokeList {
  std::int64_t cell_mm = 0;
  std::vector<BrushPass> passes;
};

inline constexpr std::int64_t kStrokeListMaxDabs = 10'000'000;

/// Places a stroke's dabs while its path is still being drawn. They fall where they would if the
/// whole path were replayed, however often the points arrive.
class DabSpacer {
 public:
  /// The spacing is above 0. It and all coordinates are within 10^12 mm.
  DabSpacer(WorldPoint start, std::int64_t spacing_mm);

  /// The centre of the next dab, starting with `start`, or nothing until the path grows.
  std::optional<WorldPoint> Next();
  /// Extends the path. Dabs that Next has not yet given are passed over; returns how many.
  std::int64_t LineTo(WorldPoint point);

 private:
  WorldPoint from_;
  WorldPoint to_;
  // In millimetres, with 20 bits of fraction.
  std::int64_t spacing_;
  std::int64_t length_ = 0;
  std::int64_t next_ = 0;  // From from_.
};

/// Gives the hash of the mask that a stroke file names by path, as a rule after loading it into a
/// registry. The path is as the file has it: the loader decides what it may reach.
using MaskLoader = std::function<Result<std::uint64_t>(std::string_view path)>;

/// Reads a whole stroke file from its bytes, UTF-8 or UTF-16, which may be untrusted. An error has
/// the line at fault. Without a loader, masks must be named by hash. Heightmap::Sculpt can refuse
/// the result only for a hash that it cannot find. What a StrokeList cannot hold is refused:
/// ParseEdits reads every stroke file.
Result<StrokeList> ParseStrokes(std::string_view text, const MaskLoader& load_mask = {});

}  // namespace tsbm
