// Walks edits from the last to the first, to learn which posts each must get right for those after
// it, and what that will cost.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tsbm/terrain/sculpt/filters.h"
#include "tsbm/terrain/sculpt/wanted.h"
#include "tsbm/terrain/shapes/shape.h"

namespace tsbm::detail {

// Each edit has two stages. What it reads as it was before is wanted only up to its start. What a
// dab reads of the dabs before it is wanted all through it.
inline std::size_t UpToStartOf(std::size_t edit) { return 2 * edit; }
inline std::size_t UpToEndOf(std::size_t edit) { return 2 * edit + 1; }

/// A sound edit, or the dabs so far of a live stroke.
struct Pass {
  std::unique_ptr<Shape> MakeShape() const;

  const Edit& edit;
  const Estimate& estimate;
  bool live = false;
};

class Planner final : Sink {
 public:
  /// It keeps references to all four.
  Planner(const WorldSpec& spec, Canvas& canvas, Wanted& wanted, const WorldOptions& options);

  /// Wants what the edit reads. Returns its work on the wanted posts, which is 0 if it touches
  /// none.
  Result<double> Plan(const Pass& pass, std::size_t number);

  /// The most that the mode of any edit so far will take.
  double ModeBytes() const { return mode_bytes_; }

 private:
  bool Wants(const Bunch& bunch) override;
  const Region& WorldBounds() const override { return wanted_.bounds; }
  std::int64_t Ground(WorldPoint at) override;
  void Add(const Dab& dab) override;
  void Cover(const Region& box) override;
  void Count(std::int64_t passes, std::int64_t side);
  void Read(int layer, const Region& posts);
  double Work();

  const WorldSpec& spec_;
  Canvas& canvas_;
  Wanted& wanted_;
  const WorldOptions& options_;
  std::int64_t dabs_ = 0;
  double mode_bytes_ = 0;

  // The edit under way.
  const Edit* edit_ = nullptr;
  std::size_t number_ = 0;
  Filters filters_;
  int own_layer_ = 0;
  int layer_ = 0;  // The one of its layers that is being planned.
  double passes_ = 0;
  double posts_ = 0;
  bool counts_work_ = false;  // Toward the limit on one edit.
  std::optional<Estimate> counted_;
  std::vector<Region> parts_;
  std::vector<std::pair<int, Region>> earlier_;
};

}  // namespace tsbm::detail
