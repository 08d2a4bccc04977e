// Edits: what a game sends, and an editor saves, in place of heights. tsbm-strokes(5) says what
// each field means.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/brush/brush.h"
#include "tsbm/terrain/quantities.h"

namespace tsbm {

inline constexpr std::string_view kHeightLayer = "height";
inline constexpr int kMaxLayers = 32;  ///< Besides height.

/// What everyone who shares a world agrees on before the first edit.
struct WorldSpec {
  std::int64_t cell_mm = 0;
  Region bounds = {};       ///< Up to 2^31 a side. A stroke file may leave it all 0.
  std::int64_t low_mm = 0;  ///< What 0 and 65535 units stand for. Both 0 for no real heights.
  std::int64_t high_mm = 0;
  std::int64_t base = 0;                 ///< A level where heights start. See also BaseOf.
  std::vector<std::string> layers = {};  ///< Besides height, in the order first named.
  /// This many of the first layers are weight-blended, and sum to 1. The rest are then zones. With
  /// 0, layers cover one another.
  int blended = 0;
  std::optional<std::int64_t> sea = {};  ///< A level, for previews. It changes no post.

  /// Where a layer starts: at `base` for height, at 1 for the first blended layer, or else at 0.
  std::uint32_t BaseOf(std::string_view layer) const;
  /// The layers of the splat map, which are all but the zones.
  std::span<const std::string> DrawnLayers() const {
    return std::span(layers).first(blended != 0 ? static_cast<std::size_t>(blended)
                                                : layers.size());
  }
  bool HasHeights() const { return low_mm != high_mm; }
  // From real lengths, for a spec that has heights.
  Height Level(std::int64_t height_mm) const;
  Height Rise(std::int64_t length_mm) const;
  std::int64_t TerraceStep(std::int64_t length_mm) const;
  /// The height that a post stands for, or with no real heights, its share of the range.
  double Metres(std::int64_t post) const;

  friend bool operator==(const WorldSpec&, const WorldSpec&) = default;
};

enum class EditMode : std::uint8_t {
  kRaise,
  kLower,
  kSet,
  kMax,
  kFill,
  kCut,
  kSmooth,
  kTerrace,
  kErode
};
enum class EditEdge : std::uint8_t { kOutside, kInside };

struct EditAmount {
  Height value = {};    ///< A rise for kRaise and kLower, a share for kErode, else a level.
  bool ground = false;  ///< For kSet, kFill and kCut: `value` is a rise from the ground.

  friend bool operator==(const EditAmount&, const EditAmount&) = default;
};

/// Full weight from `low` to `high`, falling to none over `feather` outside them.
template <typename Value>
struct EditFilter {
  Value low = Value::Exact(INT64_MIN);
  Value high = Value::Exact(INT64_MAX);
  Value feather = {};

  bool IsSet() const { return low != INT64_MIN || high != INT64_MAX; }
  friend bool operator==(const EditFilter&, const EditFilter&) = default;
};

/// A `brush` line.
struct EditBrush {
  Brush shape = {};
  std::vector<std::uint64_t> more_masks = {};  ///< Each dab picks among shape.MaskHash and these.
  EditMode mode = EditMode::kRaise;
  EditAmount amount = {};
  Share strength = Share::Exact(kShareOne);
  /// Up to 32 bytes of lower-case letters, digits, '-', '_', '.' and what is not ASCII.
  std::string layer = std::string(kHeightLayer);
  bool pile = true;
  bool cubic = false;
  bool follow = false;
  Share zero = {};
  std::int64_t radius_mm = 0;  ///< For kSmooth; at least one cell is used.
  std::int64_t step = 0;       ///< For kTerrace, with 32 bits of fraction: see TerraceStep.
  FineShare riser = FineShare::Exact(1 << 22);  ///< For kTerrace.
  EditFilter<Height> height = {};
  EditFilter<Degrees> slope = {};
  std::int64_t jitter_position_mm = 0;
  Degrees jitter_angle = {};
  Share jitter_size = {};
  Share jitter_amount = {};
  std::uint32_t seed = 0;
  EditEdge edge = EditEdge::kOutside;
  std::int64_t noise_mm = 0;
  std::uint32_t octaves = 0;  ///< Or 0, to go down to two cells.
  Share roughness = Share::Exact(kShareOne / 2);
  bool ridged = false;
  std::int64_t warp_mm = 0;
  std::int64_t warp_size_mm = 0;  ///< Or 0, for four times the warp.
  std::string where = {};         ///< Layers, with spaces between. A '-' before one inverts it.
  Degrees bank = {};
  std::int64_t reach_mm = 100'000;  ///< Of a bank.
  std::int64_t size_mm = 0;         ///< For kErode, as are these two layers.
  std::string flow = {};
  std::string deposit = {};

  /// The layers that an edit with this brush changes.
  std::vector<std::string_view> Layers() const;

  friend bool operator==(const EditBrush&, const EditBrush&) = default;
};

/// What a point does not give, it takes from the brush.
struct EditPoint {
  WorldPoint at = {};
  std::optional<Pressure> strength = {};
  std::optional<std::int64_t> half_side_mm = {};
  std::optional<EditAmount> amount = {};
  std::uint32_t dabs = 0;  ///< On a stroke: this many more, on the spot.

  friend bool operator==(const EditPoint&, const EditPoint&) = default;
};

enum class EditKind : std::uint8_t { kStroke, kPath, kScatter, kUndo, kRedo, kArea };

/// One closed outline of a polygon that has several.
struct EditPart {
  std::uint32_t points = 0;
  bool curve = false;

  friend bool operator==(const EditPart&, const EditPart&) = default;
};

inline constexpr std::int32_t kGradeFall = -1;

/// A `dab` is a stroke of one point. A scatter with no parts has two, its corners. An area of the
/// whole world has none, as do undo and redo.
struct Edit {
  EditKind kind = EditKind::kStroke;
  EditBrush brush = {};
  std::vector<EditPoint> points = {};
  std::int64_t spacing_mm = 0;
  bool curve = false;
  std::int64_t line = 0;  ///< In a stroke file or a log, for errors. It is not compared or saved.
  std::int64_t brush_line = 0;  ///< Likewise, of its brush in a stroke file.
  bool even = false;            ///< Likewise: its text had grade=even, so it is reported.
  bool closed = false;
  std::optional<std::uint32_t> seed = {};
  std::int32_t grade = 0;  ///< A path's steepest, in millionths, or kGradeFall.
  /// For an area or a scatter: how the points divide into outlines, which count even-odd. An area
  /// with no parts is one outline.
  std::vector<EditPart> parts = {};

  /// Those that the edit needs, in a registry, to be applied.
  std::vector<std::uint64_t> Masks() const;

  friend bool operator==(const Edit& a, const Edit& b) {
    return a.kind == b.kind && a.brush == b.brush && a.points == b.points &&
           a.spacing_mm == b.spacing_mm && a.curve == b.curve && a.closed == b.closed &&
           a.seed == b.seed && a.grade == b.grade && a.parts == b.parts;
  }
};

/// Everything that a stroke file or a log says.
struct EditList {
  WorldSpec spec = {};
  std::vector<Edit> edits = {};

  friend bool operator==(const EditList&, const EditList&) = default;
};

/// What a path with a grade or a bank did along its centre line. The last three are the greatest.
struct PathReport {
  std::int64_t line = 0;
  double length_m = 0;
  double grade = 0;  ///< Rise over run.
  double cut_m = 0;
  double fill_m = 0;

  friend bool operator==(const PathReport&, const PathReport&) = default;
};

inline constexpr std::int64_t kDefaultMostWork = 100'000'000'000;  ///< A minute or so.

struct EditCost {
  Region bounds;          ///< No post outside these changes.
  std::int64_t dabs = 0;  ///< In all, also outside the world. For a scatter, its squares.
  /// An estimate of the time, from above: a post of a plain dab, about a nanosecond, counts 1.
  std::int64_t work = 0;
  std::int64_t bytes = 0;      ///< An estimate of the memory that it takes, from above.
  std::int64_t sure_dabs = 0;  ///< `dabs`, less those that chance may drop.
};

/// Checks an edit, which may be untrusted, and says what it would cost within the spec's bounds, if
/// it has any. That takes time for each point, but not for each dab or post. Refuses a field with
/// no meaning (kBadValue), and one past a limit or more work than `most_work` (kPastLimit).
Result<EditCost> CostOf(const Edit& edit, const WorldSpec& spec,
                        std::int64_t most_work = INT64_MAX);

/// The list under another `heights` line, with its levels and rises converted to mean the same in
/// metres.
EditList WithHeights(EditList list, std::int64_t low_mm, std::int64_t high_mm);

}  // namespace tsbm
