// The two tables that say what an edit can be: its modes, and its shapes. Their rows are in
// sculpt/modes.cpp and shapes/shape.cpp, beside the code that they name.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "tsbm/terrain/edit.h"

namespace tsbm::detail {

class Shape;
class View;
struct ErosionSettings;
struct Patch;
struct Scratch;

/// What a mode's amount means.
enum class Takes : std::uint8_t { kNothing, kRise, kLevel, kLevelOrGround, kShare };

/// How a post moves, given its weight and an amount.
enum class Blending : std::uint8_t {
  kAdd,
  kSubtract,
  kMax,
  kToward,
  kUpTo,
  kDownTo,
  kTowardLevels
};

/// The widest box that a mode is asked to find levels for.
inline constexpr int kMostLevelsAcross = 1024;

struct Mode {
  std::string_view name;
  Takes takes = Takes::kNothing;
  Blending blending = Blending::kToward;
  double work = 0;  ///< What it adds to the work of a post, where a plain dab's is 1.
  /// Checks the keys that are the mode's own.
  Status (*check)(const EditBrush&, const WorldSpec&) = nullptr;
  /// For a mode that finds each post's amount from that post alone.
  void (*find_amounts)(const EditBrush&, const WorldSpec&, const Patch&,
                       std::int64_t* amounts) = nullptr;
  /// For kTowardLevels, a mode that reads around each post: how far, in posts, and the levels that
  /// it finds for `box`, row after row.
  std::int64_t (*reach)(const EditBrush&, const WorldSpec&) = nullptr;
  void (*find_levels)(const EditBrush&, const WorldSpec&, const View&, const Region& box, Scratch&,
                      std::uint32_t* levels) = nullptr;
  /// Or, for a mode that moves toward a simulation of the ground within its reach: its settings in
  /// a world with these bounds, and the work and the bytes of so many posts.
  ErosionSettings (*erosion)(const EditBrush&, const WorldSpec&, const Region& world) = nullptr;
  std::pair<double, double> (*cost)(const EditBrush&, const WorldSpec&, double cols,
                                    double rows) = nullptr;
};

/// In the order of EditMode.
std::span<const Mode> Modes();
inline const Mode& ModeOf(const EditBrush& brush) {
  return Modes()[static_cast<std::size_t>(brush.mode)];
}

struct ShapeKind {
  std::string_view name;  ///< The first word of its line.
  EditKind kind;
  /// Words, with a space between them: the keys that its line may have, and those of the brush's
  /// mask, edge, warp and bank that it acts on. `polygon` says that a named shape gives it
  /// outlines.
  std::string_view features;
  bool has_dabs;  ///< Otherwise it is one sweep, which gives each post one weight.
  /// Checks what is particular to the shape, in an edit whose keys and points are sound.
  Status (*check)(const Edit&, const WorldSpec&);
  std::unique_ptr<Shape> (*make)(const Edit&, const WorldSpec&);

  bool Has(std::string_view feature) const;
};

std::span<const ShapeKind> ShapeKinds();
/// Null for undo and redo, and for a number that is no kind of edit.
const ShapeKind* ShapeKindOf(const Edit& edit);
inline bool IsUndoOrRedo(const Edit& edit) {
  return edit.kind == EditKind::kUndo || edit.kind == EditKind::kRedo;
}

/// Gives each inner point that has no amount one, by its distance along the way between the nearest
/// points that do.
Status GradeEvenly(Edit& edit, std::int64_t cell_mm);
/// Refuses a graded path whose pins cannot be joined, as far as that is known without the ground.
Status CheckPins(const Edit& edit, const WorldSpec& spec);

}  // namespace tsbm::detail
