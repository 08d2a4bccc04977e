// A level of detail that is held whole, with its history, so that a save costs only the edits from
// the first that changed.
#pragma once

#include <exception>
#include <optional>

#include "view/save.h"

namespace tsbm::cli {

class WholeLevel {
 public:
  WholeLevel() = default;
  WholeLevel(const WholeLevel&) = delete;

  /// Returns every tile of that level. If it throws, the next call goes on from what was done.
  const ViewTiles& Follow(const std::shared_ptr<const Save>& save, int level,
                          const OnWork& on_work);

  std::int64_t EditsRun() const { return edits_run_; }

 private:
  bool Rewind(const Save& save, const Terrain& terrain);
  void Restart(const std::shared_ptr<const Save>& save, int level);
  void Apply(const Terrain& terrain, const Edit& edit, const std::function<void()>& between);

  // The world starts on this save's ground, and lasts as long as later saves start alike.
  std::shared_ptr<const Save> origin_;
  std::optional<Terrain> start_;
  std::optional<BrushMaskRegistry> masks_;
  std::optional<World> world_;
  std::vector<Edit> applied_;
  std::int64_t edits_run_ = 0;
  std::function<void()> between_;
  std::exception_ptr cancelled_;

  Look look_;
  ViewTiles tiles_;  // Those that changed are taken out, until they are read again.
};

}  // namespace tsbm::cli
