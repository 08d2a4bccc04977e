// Where an edit acts. A shape says what it would cost, and lays itself on a sink: as dabs of the
// brush, or as one sweep whose weights it finds itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "tsbm/terrain/edit/checks.h"
#include "tsbm/terrain/shapes/grid.h"
#include "tsbm/terrain/shapes/way.h"

namespace tsbm::detail {

/// A worker's own memory, for one shape or mode at a time. It is too much for a fibre's stack.
struct Scratch {
  template <typename Arrays>
  Arrays& As() {
    static_assert(sizeof(Arrays) <= sizeof(bytes));
    return *new (bytes) Arrays;
  }

  alignas(64) std::byte bytes[4 * kWorldTileBytes];
};

struct Dab {
  WorldPoint centre;
  Brush brush;
  std::uint32_t strength = 0;
  const Span* span = nullptr;  ///< It lies `along` this, which gives its amount.
  std::int64_t along = 0;
};

/// A part of a shape, which a sink may pass over whole.
struct Bunch {
  Region box;                  ///< Around all that it touches.
  std::int64_t dabs = 0;       ///< If their number is certain.
  std::int64_t side = 0;       ///< Of each dab, at most, in posts.
  const Span* span = nullptr;  ///< Null if its dabs read only the ground under them.
};

/// What takes a shape: the sculptor, or the planner of a window.
class Sink {
 public:
  virtual bool Wants(const Bunch& bunch) = 0;
  /// The post nearest to a place, on the edit's layer, as it was before the edit.
  virtual std::int64_t Ground(WorldPoint at) = 0;
  virtual void Add(const Dab& dab) = 0;
  /// For a sweep: Shape::Weigh may give these posts weight. Boxes may overlap.
  virtual void Cover(const Region& box) = 0;
  virtual const Region& WorldBounds() const = 0;
  virtual void Report(const PathReport&) {}

  /// The amount so far along a span, with any ground added.
  std::int64_t AmountAt(const Span& span, std::int64_t along);

  /// Visits the numbers from `begin` up to `end`, but for ranges whose bunch is not wanted. Those
  /// take time that hardly grows with their length.
  template <typename BunchOf, typename Visit>
  void Bisect(std::int64_t begin, std::int64_t end, const BunchOf& bunch_of, const Visit& visit) {
    if (begin == end || !status || !Wants(bunch_of(begin, end - 1))) return;
    if (end - begin == 1) return visit(begin);
    const std::int64_t middle = begin + (end - begin) / 2;
    Bisect(backward ? middle : begin, backward ? end : middle, bunch_of, visit);
    Bisect(backward ? begin : middle, backward ? middle : end, bunch_of, visit);
  }

  bool backward = false;   ///< It wants the dabs from last to first.
  bool has_ground = true;  ///< Otherwise Ground only notes what is read, and gives 0.
  Status status;           ///< Once this is an error, the sink wants nothing more.

 protected:
  ~Sink() = default;
};

/// Which posts an edit reads, besides the one that it changes.
struct Reads {
  Reads() = default;
  Reads(const Edit& edit, const WorldSpec& spec);

  std::int64_t reach = 0;  ///< Around each post, on the edit's own layer.
  bool filters = false;    ///< Heights or layers, as they were before the edit.
  bool ground = false;     ///< Single posts, which its amounts are counted from.
  bool piles = false;      ///< Each dab works on what the dabs before it left.
  bool before = false;     ///< It may change a post and then need it as it was before the edit.
};

/// What the brush takes for each post, whatever the shape, in the terms of EditCost.
double WorkAPost(const EditBrush& brush);

/// What an edit would take, in the terms of EditCost.
struct Estimate {
  /// Only work within the spec's bounds counts, if it has any. It keeps pointers into both.
  Estimate(const Edit& edit, const WorldSpec& world, std::int64_t most);

  /// Adds `count` passes over squares of `side` posts, which lie on at most so many tiles.
  void AddPasses(double count, double side, double most_tiles);
  double TilesUnder(double cols, double rows) const;
  /// With what the mode itself takes over the extent.
  double Work() const { return work + ModeCost().first; }
  double Bytes() const;
  std::pair<double, double> ModeCost() const;
  bool IsOver() const { return most_work != INT64_MAX && Work() > static_cast<double>(most_work); }
  /// Refuses an edit that is past a limit.
  Status Check(std::size_t most_bytes) const;

  const EditBrush* brush;
  const WorldSpec* spec;
  Region bounds;
  Reads reads;
  double work_a_post;
  std::int64_t most_work;

  Region extent;  ///< Around all that the edit may change, and the ground that it may read.
  double dabs = 0;
  double doubtful_dabs = 0;  ///< Those among them that chance may drop.
  double dabs_inside = 0;    ///< Those that may reach the bounds.
  double work = 0;
  double tiles = 0;
  double segments = 0;
  double more_bytes = 0;
};

/// A piece of a sweep, which lies in one tile. Rows of weights, amounts and grain are kRow apart.
struct SweepPiece {
  Region box;
  const std::uint32_t* posts;  ///< As they are now.
  std::size_t pitch;
  const BrushMask* mask;
  Scratch& scratch;
  std::int32_t* weights;
  std::int64_t* amounts;
  std::int32_t* grain;  ///< If the brush has noise or a mask: the noise, for the shape to multiply
                        ///< by the mask.
};

class Shape {
 public:
  virtual ~Shape() = default;

  /// Adds its extent and its cost, in time that grows with its points and not with its dabs or
  /// posts. It may stop once the estimate is over.
  virtual void Measure(Estimate& estimate) = 0;
  virtual void Lay(Sink& sink) = 0;
  /// For a sweep that has been laid: finds each post's weight, from 0 to 65536. Returns the amount,
  /// or else finds that too for each post that has weight. Several threads may call it at once.
  virtual std::optional<std::int64_t> Weigh(const SweepPiece&) const { return {}; }
};

/// The edit is sound, and outlives its shape.
inline std::unique_ptr<Shape> ShapeOf(const Edit& edit, const WorldSpec& spec) {
  return ShapeKindOf(edit)->make(edit, spec);
}
Estimate EstimateOf(const Edit& edit, const WorldSpec& spec, std::int64_t most_work);

/// Around the posts within `reach_mm` of the box from `a` to `b`, and the post nearest to each.
Region Around(WorldPoint a, WorldPoint b, std::int64_t reach_mm, std::int64_t cell_mm);
/// It may lie outside the world.
Region NearestPost(WorldPoint at, std::int64_t cell_mm);
/// The share of a segment's length that lies within a region. Below 0 if none does.
double ShareWithin(const Segment& segment, const Region& region, std::int64_t cell_mm);

/// Turns distances, with 2^24 to the half-side, into the brush's falloff, in place.
void ApplyFalloff(const Brush& brush, std::int32_t* values, std::int64_t count);

inline std::int64_t TimesShare(std::int64_t value, std::int64_t share) {
  return (value * share + 32768) >> 16;
}
/// The same for two values from 0 to 65536, in 32 bits.
inline std::int32_t TimesUnit(std::uint32_t value, std::uint32_t share) {
  return static_cast<std::int32_t>(((value * share + 32768) >> 16) + (value & share & kShareOne));
}
inline double Real(std::int64_t value) { return static_cast<double>(value); }

}  // namespace tsbm::detail
