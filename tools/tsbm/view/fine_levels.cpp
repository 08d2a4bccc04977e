#include "view/fine_levels.h"

#include <algorithm>

#include "common/io/files.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::cli {
namespace {

constexpr std::size_t kMostCachedBytes = std::size_t{256} << 20;
constexpr std::size_t kMostCheckpoints = 4;

// Whether a post depends on no posts but its neighbours.
bool IsLocalEdit(const Edit& edit) {
  const auto reads_ground = [](const EditPoint& at) { return at.amount && at.amount->ground; };
  return edit.brush.mode != EditMode::kErode && edit.brush.mode != EditMode::kSmooth &&
         !edit.brush.amount.ground && std::ranges::none_of(edit.points, reads_ground);
}

Replay ReplayOf(std::span<const Edit> edits, const Terrain& terrain) {
  return Must(Replay::Make({terrain.Spec(), {edits.begin(), edits.end()}}, terrain.Masks()));
}

// Whole tiles of the world, with room for what local edits read.
Region WithMargin(const Region& window, const Region& bounds) {
  const Region grown = window.Grown(kWorldTileSide / 2);
  const auto down = [](std::int64_t post) { return post & -std::int64_t{kWorldTileSide}; };
  return bounds & Region::Between(down(grown.col0), down(grown.row0),
                                  down(grown.Right() + kWorldTileSide - 1),
                                  down(grown.Bottom() + kWorldTileSide - 1));
}

}  // namespace

void FineLevels::Follow(const std::shared_ptr<const Save>& save) {
  if (save_ && save->StartsAs(*save_) && save->look == save_->look) {
    unchanged_ = CommonEdits(save->Exact().Edits(), save_->Exact().Edits());
    for (auto& [id, cached] : cache_) cached.ready = false;
  } else {
    unchanged_ = 0;
    cache_.clear();
    checkpoints_.clear();
  }
  save_ = save;
}

void FineLevels::Make(int level, const Region& tiles, const OnWork& on_work) {
  const Terrain terrain = save_->At(level);
  const Region& bounds = terrain.Spec().bounds;
  std::vector<std::size_t> hashes;
  for (const Edit& edit : terrain.Edits()) {
    hashes.push_back(std::hash<std::string_view>()(AsText(EncodeEdit(edit))));
  }

  std::vector<ViewTileId> missing;
  Region window;
  for (const ViewTileId& id : ViewTilesIn(level, tiles)) {
    on_work(0, 0);
    Cached& cached = cache_[id];
    cached.used = ++clock_;
    if (cached.ready) continue;
    std::vector<std::size_t> edits = terrain.EditsOf(id.Posts(bounds));
    for (std::size_t& edit : edits) edit = hashes[edit];
    cached.ready = cached.tile && cached.edits == edits;
    if (cached.ready) continue;
    cached = {nullptr, std::move(edits), false, clock_};
    missing.push_back(id);
    window = window | id.Posts(bounds);
  }
  if (missing.empty()) return;

  World world = Compute(terrain, window, on_work);
  for (auto& [id, tile] : ReadViewTiles(world, bounds, missing, save_->look, terrain.Threads(),
                                        [&] { on_work(1, 0); })) {
    cache_[id].tile = std::move(tile);
    cache_[id].ready = true;
  }
  Trim();
}

Status FineLevels::Checkpoint::LoadTile(const TileKey& key, const Region& bounds,
                                        std::span<std::uint32_t> into) const {
  const Region tile{key.x * kWorldTileSide, key.y * kWorldTileSide, kWorldTileSide, kWorldTileSide};
  const Region part = tile & posts;
  if (part != (tile & bounds)) return Error{ErrorCode::kBadValue, "beyond the checkpoint"};
  const std::vector<std::uint32_t>& held = layers.at(key.layer);
  for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
    std::copy_n(&held[(row - posts.row0) * posts.cols + (part.col0 - posts.col0)], part.cols,
                &into[(row - tile.row0) * kWorldTileSide + (part.col0 - tile.col0)]);
  }
  return {};
}

// The edits after a checkpoint must be local, or they would need more than it holds. It comes as
// early as that allows, so that changes to any of them spare the slow ones before.
World FineLevels::Compute(const Terrain& terrain, const Region& window, const OnWork& on_work) {
  const auto progress = [&](std::int64_t done, std::int64_t total) {
    on_work(static_cast<double>(done) / static_cast<double>(std::max<std::int64_t>(total, 1)), 0);
  };
  const auto counted = [&](ReplayedWindow made) {
    edits_run_ += made.edits;
    return std::move(made.world);
  };
  const std::span<const Edit> edits = terrain.Edits();
  const std::size_t local =
      edits.rend() - std::find_if_not(edits.rbegin(), edits.rend(), IsLocalEdit);
  const Region held = WithMargin(window, terrain.Spec().bounds);
  auto from = std::ranges::find_if(checkpoints_, [&](const Checkpoint& old) {
    return old.every == terrain.Every() && old.posts.Contains(held) && old.edits.size() >= local &&
           CommonEdits(old.edits, edits) == old.edits.size();
  });
  if (from == checkpoints_.end()) {
    const std::span first = edits.first(local != 0 ? local : std::min(unchanged_, edits.size()));
    if (first.empty()) return counted(terrain.Window(window, progress));
    // The world itself is not kept, since it also holds all the ground that erosion read.
    World world = counted(Must(ReplayOf(first, terrain).Window(held, terrain.Options(), progress)));
    Checkpoint made{terrain.Every(), held, {first.begin(), first.end()}};
    std::vector<std::string> layers = terrain.Spec().layers;
    layers.emplace_back(kHeightLayer);
    for (const std::string& layer : layers) {
      made.layers[layer].resize(held.Area());
      Must(world.Read(layer, held, std::span(made.layers[layer])));
    }
    if (checkpoints_.size() == kMostCheckpoints) checkpoints_.pop_back();
    from = checkpoints_.insert(checkpoints_.begin(), std::move(made));
  }
  WorldOptions options = terrain.Options();
  options.load_tile = [&checkpoint = *from, &terrain](const TileKey& key,
                                                      std::span<std::uint32_t> posts) {
    return checkpoint.LoadTile(key, terrain.Spec().bounds, posts);
  };
  auto rest =
      ReplayOf(edits.subspan(from->edits.size()), terrain)
          .Window(window, std::move(options), [&](std::int64_t, std::int64_t) { on_work(1, 0); });
  return counted(rest ? std::move(*rest) : terrain.Window(window, progress));
}

void FineLevels::Trim() {
  std::erase_if(cache_, [](const auto& entry) { return !entry.second.tile; });
  std::size_t bytes = 0;
  for (const auto& [id, cached] : cache_) bytes += cached.tile->Bytes();
  while (bytes > kMostCachedBytes) {
    const auto oldest =
        std::ranges::min_element(cache_, {}, [](const auto& entry) { return entry.second.used; });
    bytes -= oldest->second.tile->Bytes();
    cache_.erase(oldest);
  }
}

ViewTiles FineLevels::Ready() const {
  ViewTiles tiles;
  for (const auto& [id, cached] : cache_) {
    if (cached.ready) tiles[id] = cached.tile;
  }
  return tiles;
}

}  // namespace tsbm::cli
