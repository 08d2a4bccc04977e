// Terrain of any size that can be edited live, queried, revised, streamed and saved. net.h shares
// it.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/base/executor.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm {

inline constexpr int kWorldTileSide = 64;
inline constexpr std::size_t kWorldTilePosts = 4096;
inline constexpr std::size_t kWorldTileBytes = 16384;
inline constexpr std::int64_t kMostTilesToSum = 1 << 17;

/// The tile whose first post is (64 x, 64 y).
struct TileKey {
  std::string layer;
  std::int64_t x = 0;
  std::int64_t y = 0;

  friend auto operator<=>(const TileKey&, const TileKey&) = default;
};

/// What a tile of these posts adds, modulo 2^64, to the hash of a world. 0 if it is at its base.
std::uint64_t TileHash(const WorldSpec& spec, const TileKey& key,
                       std::span<const std::uint32_t, kWorldTilePosts> posts);

/// The functions are called on the thread that called the world, and must not call it back.
struct WorldOptions {
  std::size_t budget_bytes = SIZE_MAX;  ///< For all tiles, those kept for undo too.
  /// Past this, or half the budget, the oldest edits become final.
  std::size_t undo_bytes = std::size_t{64} << 20;
  /// An edit that CostOf puts above this is refused before any work.
  std::int64_t most_work = kDefaultMostWork;

  /// Supplies a tile's exact posts, row after row, as it was last stored or else as it starts.
  /// `posts` arrives at its base. WorldSpec::Level gives a post for a height.
  std::function<Result<void>(const TileKey&, std::span<std::uint32_t> posts)> load_tile = {};
  /// Takes back a changed tile, to make room. Without it, only unchanged tiles are dropped.
  std::function<Result<void>(const TileKey&, std::span<const std::uint32_t> posts)> store_tile = {};
  /// The sum of TileHash over all that load_tile starts with. If it is 0, a world of up to
  /// kMostTilesToSum tiles loads each once to find it. A larger one must then start at its base.
  std::uint64_t starting_hash = 0;

  /// Gives kWorldTileBytes, aligned as operator new does, or null. Set both or neither.
  std::function<void*()> allocate_tile = {};
  std::function<void(void*)> free_tile = {};
  /// Sets those two from a PageResource, or the like, which must outlive the world.
  template <typename Resource>
  void TakeTilesFrom(Resource& resource) {
    allocate_tile = [&resource] { return resource.TryAllocate(kWorldTileBytes, 64); };
    free_tile = [&resource](void* tile) { resource.deallocate(tile, kWorldTileBytes, 64); };
  }

  Executor executor = {};                                ///< The posts do not depend on it.
  std::size_t most_edit_bytes = std::size_t{512} << 20;  ///< The same as most_work, for memory.
  /// Called now and then while Apply works. An error stops the edit, and is what Apply returns.
  std::function<Result<void>()> on_work = {};
};

struct WorldChange {
  std::string layer;
  Region posts;  ///< Within one tile.
};

/// A place or a direction, in metres. In a world with no real heights, a height is from 0 to 1.
struct WorldVector {
  /// To the nearest millimetre, for an edit.
  WorldPoint Point() const;

  double x = 0;
  double y = 0;
  double height = 0;
};

/// A quarter of the half-side, at which a stroke's dabs run together.
inline std::int64_t UsualSpacing(const EditBrush& brush) {
  return (brush.shape.HalfSide_mm + 3) / 4;
}

struct HeightRange {
  double low = 0;
  double high = 0;
};

/// Names an edit in a world's history. They count up from 1, and none is used twice.
using EditId = std::uint64_t;

/// Far more than a world that fits in memory, though a small file can claim it.
inline constexpr std::uint64_t kDefaultMostLoadedBytes = std::uint64_t{16} << 30;

class World;
namespace detail {
class Editor;
Editor& EditorOf(World& world);
}  // namespace detail

/// Layers of posts, of which only the tiles that edits touched take memory. One thread at a time
/// may use it. A call that fails changes nothing: edits and bytes may be untrusted, and any call
/// that needs a tile may give kOverBudget, or the error of load_tile or store_tile.
class World {
 public:
  /// A flat world. It keeps the registry alive, and every mask that it has been edited with.
  static Result<World> Make(WorldSpec spec, const BrushMaskRegistry& masks = BrushMaskRegistry(),
                            WorldOptions options = {});
  // One that starts from a height for each post of the spec's bounds, row after row, on the scales
  // of Read. A height that is not a number, or lies outside the spec's, is refused.
  static Result<World> FromHeights(WorldSpec spec, std::span<const float> metres,
                                   const BrushMaskRegistry& masks = BrushMaskRegistry(),
                                   WorldOptions options = {});
  static Result<World> FromHeights(WorldSpec spec, std::span<const std::uint16_t> units,
                                   const BrushMaskRegistry& masks = BrushMaskRegistry(),
                                   WorldOptions options = {});
  /// From what Save gave, with as much of its history as `undo_bytes` holds. A world that had a
  /// load_tile needs one that gives the same starting ground. A mask is needed only when an edit
  /// that used it is done again. Refuses more than `most_bytes` of tiles before unpacking any.
  static Result<World> Load(std::span<const std::uint8_t> saved,
                            const BrushMaskRegistry& masks = BrushMaskRegistry(),
                            WorldOptions options = {},
                            std::uint64_t most_bytes = kDefaultMostLoadedBytes);
  /// The spec, the changed tiles and the history, without strokes that are live or on offer.
  Result<std::vector<std::uint8_t>> Save();
  /// The hashes of the masks that a saved world's history uses.
  static Result<std::vector<std::uint64_t>> MasksOf(std::span<const std::uint8_t> saved);
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  const WorldSpec& Spec() const;  ///< Its layers grow as edits name them.
  std::size_t Bytes() const;      ///< Of the tiles in memory, those kept for undo too.

  /// Refuses what CostOf does, a mask that the registry lacks (kUnknownHash), and an undo or redo
  /// that the history does not hold (kCannotUndo). Strokes that are live or on offer stay on
  /// top of the edit, if there is still room. One that is this very edit, come back, ends.
  Result<void> Apply(const Edit& edit);
  /// Applies all of the edits, or none. The budget must hold all the tiles that they touch.
  Result<void> Apply(std::span<const Edit> edits);
  /// The same for the brush and edit lines of a stroke file.
  Result<void> ApplyText(std::string_view lines, const MaskLoader& load_mask = {});
  Result<void> Undo() { return Apply({.kind = EditKind::kUndo}); }
  Result<void> Redo() { return Apply({.kind = EditKind::kRedo}); }
  bool CanUndo() const;
  bool CanRedo() const;

  // Any edit that the history still holds can be changed. The posts are then those of the changed
  // list of edits. That costs only what depends on the edit, and leaves nothing to redo. An edit
  // that has become final is refused (kCannotUndo).
  std::vector<EditId> History() const;  ///< Of the edits in force, oldest first.
  EditId LastEdit() const;              ///< The last of those, or 0.
  Result<Edit> EditAt(EditId id) const;
  Result<void> TakeBack(EditId id);
  Result<void> PutBack(EditId id);  ///< One that was taken back, where it was.
  Result<void> Replace(EditId id, const Edit& edit);

  // A live stroke starts with one point or more. A point's strength is the pen's pressure, which
  // scales the brush's strength. The stroke that comes back holds the products, and applying it
  // gives exactly what was drawn. Reads and queries show it at once, and hashes once it ends.
  Result<void> BeginStroke(Edit stroke);
  /// Along a curve, from the keys of a `brush` line. A spacing of 0 is the usual one.
  Result<void> BeginStroke(std::string_view brush, const EditPoint& first,
                           std::int64_t spacing_mm = 0, const MaskLoader& load_mask = {});
  Result<void> ExtendStroke(const EditPoint& point);
  Result<void> RestStroke(std::uint32_t dabs = 1);  ///< On the last point.
  Result<Edit> EndStroke();                         ///< Makes it count, and returns it to log.
  /// Ends it for a server to put in order. It is on offer, and shows as if live, until Apply meets
  /// it or a later offer. The next stroke may begin at once.
  Result<Edit> OfferStroke();
  /// Cancels the live stroke, or if there is none, the oldest on offer. The others stay.
  void CancelStroke();
  const Edit* LiveStroke() const;  ///< So far, or null.

  /// What has changed since the last call, by any means.
  std::vector<WorldChange> TakeChanges();

  // Refuses a layer that neither the spec nor an edit has named (kUnknownName).
  // Rows start `pitch` apart; 0 means region.cols. Past the world's edge lie the edge's posts.
  // 16-bit posts are rounded half up. Floats are WorldSpec::Metres, or 0 to 1 on other layers.
  // With a `level`, it reads every 2^level-th post: the region's (c, r) is the world's post
  // (c * 2^level, r * 2^level).
  Result<void> Read(std::string_view layer, const Region& region, std::span<std::uint32_t> exact,
                    std::size_t pitch = 0, int level = 0);
  Result<void> Read(std::string_view layer, const Region& region, std::span<std::uint16_t> rounded,
                    std::size_t pitch = 0, int level = 0);
  Result<void> Read(std::string_view layer, const Region& region, std::span<float> real,
                    std::size_t pitch = 0, int level = 0);

  // The surface is two triangles a cell, which meet on the diagonal from post (c, r) to post
  // (c + 1, r + 1). A place past the world's edge is moved to the edge.
  Result<double> HeightAt(double x, double y);
  Result<WorldVector> NormalAt(double x, double y);  ///< Of the triangle there, with length 1.
  /// Where a ray first meets the surface, from above or below, within the bounds and the distance.
  /// Over tiles that have been in memory, it takes about the logarithm of its length.
  Result<std::optional<WorldVector>> Raycast(WorldVector origin, WorldVector direction,
                                             double most_metres = HUGE_VAL);
  /// The lowest and the highest post of a region, at the cost of its outline at most.
  Result<HeightRange> RangeOf(const Region& region);

  /// Of the exact posts of every layer, whatever made them. It is kept up, so it costs nothing.
  std::uint64_t Hash() const;
  /// The same, as if all posts outside the region were at their base.
  Result<std::uint64_t> Hash(const Region& region);
  Result<std::uint64_t> Hash(const TileKey& key);

  /// The tiles that this world has changed, with their hashes, as bytes for a peer.
  std::vector<std::uint8_t> Inventory() const;
  /// The tiles to send to the peer whose inventory this is. For no bytes, all that have changed.
  Result<std::vector<TileKey>> Differences(std::span<const std::uint8_t> inventory);
  Result<std::vector<std::uint8_t>> SaveTile(const TileKey& key);
  /// Refuses bytes that are not a whole saved tile (kDamaged). If the tile changes, all
  /// edits so far become final.
  Result<void> RestoreTile(std::span<const std::uint8_t> saved);
  /// Gives store_tile every tile that it has not seen as it is now. To go on later, keep Hash() for
  /// the next world's starting_hash, and Inventory() for its Resume.
  Result<void> StoreAll();
  /// Learns which stored tiles an earlier world had changed, so that peers can be repaired from
  /// them, and one that is spoiled shows in the hash once it is loaded.
  Result<void> Resume(std::span<const std::uint8_t> inventory);

 private:
  friend class Replay;
  friend detail::Editor& detail::EditorOf(World& world);
  explicit World(std::unique_ptr<detail::Editor> editor);

  std::unique_ptr<detail::Editor> editor_;
};

}  // namespace tsbm
