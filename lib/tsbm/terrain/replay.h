// Any window of a list of edits, computed alone, with exactly the bits that it has in the whole.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "tsbm/terrain/world.h"

namespace tsbm {

/// The most dabs that one window, or one edit of a world, may compute.
inline constexpr std::int64_t kMaxComputedDabs = 10'000'000;

struct ReplayedWindow {
  /// Its bounds are the window. It has no history. Over the whole of the bounds, it is the world
  /// that made the edits, and can be edited further.
  World world;
  std::int64_t edits = 0;  ///< Those that the window depends on.
  std::int64_t dabs = 0;   ///< Those that were computed.
  /// How many times an edit would have taken a height in the window below 0, or above 65535.
  std::int64_t saturated_low = 0;
  std::int64_t saturated_high = 0;
  std::vector<PathReport> paths = {};  ///< Among the edits that the window depends on.
};

/// Edits that have been checked, with `undo` and `redo` carried out. It never changes, so several
/// threads may each compute a window.
class Replay {
 public:
  using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

  /// The list may be untrusted, and its spec needs bounds. Refuses what World::Apply does, with the
  /// edit's line. `masks` must outlive the replay and its worlds.
  static Result<Replay> Make(EditList list, const BrushMaskRegistry& masks);

  const WorldSpec& Spec() const;
  /// Those in force, in order.
  std::span<const Edit> Edits() const;

  /// Costs only the edits that the window, which lies within the bounds, depends on. Before any
  /// work, refuses more than kMaxComputedDabs, an edit whose part in the window is over
  /// options.most_work, and more than options.most_edit_bytes outside the window. Starting posts
  /// come from options.load_tile, and options.starting_hash is theirs within the window. What
  /// store_tile gets outside the window means nothing. `progress` is called on the caller's thread.
  Result<ReplayedWindow> Window(const Region& window, WorldOptions options = {},
                                const Progress& progress = {}) const;

 private:
  struct Checked;
  explicit Replay(std::shared_ptr<const Checked> checked) : checked_(std::move(checked)) {}

  std::shared_ptr<const Checked> checked_;
};

/// The edits in force: the list without `undo` and `redo`, and without what they took back. Refuses
/// an undo or a redo with nothing to act on (kCannotUndo).
Result<std::vector<Edit>> EditsInForce(std::vector<Edit> edits);

}  // namespace tsbm
