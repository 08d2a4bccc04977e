// Any window of a list of edits, computed alone, with exactly the bits that it has in the whole.
#pragma once

#include <array>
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
  /// For each of WindowExtras::tallied, its own two counts of saturation.
  std::vector<std::array<std::int64_t, 2>> tallies = {};
  /// For each of WindowExtras::watched, the lines of the edits that changed it, in order.
  std::vector<std::vector<std::int64_t>> lines = {};
};

/// What a window can find besides its posts.
struct WindowExtras {
  /// Heights are also right this far around the window, as normals and shadows need. The world's
  /// bounds then include that margin, where its other layers mean nothing.
  int margin = 0;
  std::span<const Region> tallied = {};  ///< Parts of the window, which may overlap.
  std::span<const Region> watched = {};  ///< Posts of the window, each 1 by 1.
};

struct WindowCost {
  double work = 0;   ///< As EditCost counts it, with all that the window depends on.
  double bytes = 0;  ///< An estimate of its memory, from above.
};

/// Edits that have been checked, with `undo` and `redo` carried out. It never changes, so several
/// threads may each compute a window.
class Replay {
 public:
  using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

  /// The list may be untrusted, and its spec needs bounds. Refuses what World::Apply does, with the
  /// edit's line. The replay and its worlds keep `masks` alive.
  static Result<Replay> Make(EditList list, const BrushMaskRegistry& masks);

  const WorldSpec& Spec() const;
  /// Those in force, in order.
  std::span<const Edit> Edits() const;
  const BrushMaskRegistry& Masks() const;

  /// The same terrain on a cell `every` times as large, so that its post (c, r) is about the post
  /// (c * every, r * every) of this one. Smoothing and erosion that are finer than that cell are
  /// left out.
  Result<Replay> Draft(int every) const;

  /// Costs only the edits that the window, which lies within the bounds, depends on. Before any
  /// work, refuses more than kMaxComputedDabs, an edit whose part in the window is over
  /// options.most_work, and more than options.most_edit_bytes outside the window. Starting posts
  /// come from options.load_tile, and options.starting_hash is theirs within the window. What
  /// store_tile gets outside the window means nothing. `progress` is called on the caller's thread,
  /// as options.on_work is, with amounts of work.
  Result<ReplayedWindow> Window(const Region& window, WorldOptions options = {},
                                const Progress& progress = {},
                                const WindowExtras& extras = {}) const;
  /// What Window would take, or its refusal. Windows that depend on much the same ground are
  /// cheaper as one.
  Result<WindowCost> CostOf(const Region& window, WorldOptions options = {}, int margin = 0) const;
  /// The places in Edits() of those that the window depends on, in order.
  Result<std::vector<std::size_t>> EditsOf(const Region& window, WorldOptions options = {},
                                           int margin = 0) const;
  /// How many dabs touch a post of the region.
  std::int64_t DabsOn(const Region& region) const;

 private:
  struct Checked;
  struct Plan;
  Result<std::unique_ptr<Plan>> PlanFor(const Region& window, WorldOptions options,
                                        int margin) const;
  explicit Replay(std::shared_ptr<const Checked> checked) : checked_(std::move(checked)) {}

  std::shared_ptr<const Checked> checked_;
};

/// The posts of a draft that lie in a region of the real terrain, or if none does, the one before
/// it.
Region DraftRegion(const Region& posts, int every);

/// The edits in force: the list without `undo` and `redo`, and without what they took back. Refuses
/// an undo or a redo with nothing to act on (kCannotUndo).
Result<std::vector<Edit>> EditsInForce(std::vector<Edit> edits);

}  // namespace tsbm
