// Dabs at a spacing along a way. This is the one shape that can be drawn live.
#pragma once

#include <optional>

#include "tsbm/terrain/shapes/shape.h"
#include "tsbm/terrain/stroke.h"

namespace tsbm::detail {

class Stroke final : public Shape {
 public:
  /// All that is carried from point to point, besides the way's own pen.
  struct Pen {
    std::optional<DabSpacer> spacer;  // Once the first dab has a place.
    std::uint32_t heading = 0;
    std::uint64_t dabs = 0;
    std::uint64_t rests = 0;
  };

  /// A live stroke is given its points one by one, and measures and lays only the dabs since Clear.
  Stroke(const Edit& edit, std::int64_t cell_mm, bool live)
      : way(edit.curve, cell_mm), edit_(edit), cell_(cell_mm), live_(live) {}

  void Measure(Estimate& estimate) override;
  void Lay(Sink& sink) override;

  void Add(const EditPoint& point);
  void Rest(std::uint32_t dabs);
  void Finish();
  void Clear();

  Way way;
  Pen pen;

 private:
  // The dabs on one segment.
  struct Run {
    DabSpacer spacer;
    std::int64_t dabs = 0;
    std::uint64_t number = 0;  // Of the first. Those of a resting pen count down from -1.
    std::uint32_t heading = 0;
    bool resting = false;
  };

  template <typename Deal>
  void Follow(bool whole, Deal deal);
  void SpaceNewSegments();
  void AddSpot(std::int64_t dabs, std::uint64_t number, bool resting);
  void LayRun(std::size_t index, Sink& sink) const;

  const Edit& edit_;
  std::int64_t cell_;
  bool live_;
  std::vector<Run> runs_;  // One for each of the way's segments.
};

}  // namespace tsbm::detail
