// Hashes, inventories and saved tiles: how a peer finds and repairs the tiles that differ.
#include <algorithm>
#include <set>

#include "tsbm/terrain/world/editor.h"
#include "tsbm/terrain/world/packing.h"

namespace tsbm {
namespace {

using detail::CheckKey;
using detail::TileId;

// Not so a tile outside a window, or on a layer that only edits which failed together had named.
bool IsShared(const detail::Editor& editor, const detail::Tiles::Slot& slot) {
  return slot.changed && slot.id.Posts().Meets(editor.spec.bounds) &&
         (slot.id.layer == 0 ||
          std::ranges::count(editor.spec.layers, editor.tiles.KeyOf(slot.id).layer) != 0);
}

using Listed = std::vector<std::pair<TileKey, std::uint64_t>>;

Result<Listed> ReadInventory(std::span<const std::uint8_t> bytes, const WorldSpec& spec) {
  Listed listed;
  if (bytes.empty()) return listed;
  auto reader = detail::RecordReader::Only(bytes, "the inventory");
  if (!reader) return reader.error();
  if (reader->Number() != detail::kInventoryTag) return detail::Unreadable("the inventory");
  while (reader->Left() > 0) {
    TileKey key = detail::ReadKey(*reader);
    if (Status sound = CheckKey(key, spec); !sound) return sound.error();
    listed.emplace_back(std::move(key), reader->Fixed<std::uint64_t>());
  }
  if (!reader->Done()) return detail::Unreadable("the inventory");
  return listed;
}

}  // namespace

std::uint64_t TileHash(const WorldSpec& spec, const TileKey& key,
                       std::span<const std::uint32_t, kWorldTilePosts> posts) {
  if (!CheckKey(key, spec)) return 0;
  return detail::HashOfTile(key.layer, {0, key.y, key.x}, posts.data(), spec.BaseOf(key.layer),
                            spec.bounds);
}

Result<std::uint64_t> World::Hash(const Region& region) {
  if (Status sound = CheckRegion(region); !sound) return sound.error();
  auto sum = editor_->tiles.Hash(0, region);
  for (const std::string& layer : Spec().layers) {
    if (!sum) break;
    const auto more = editor_->tiles.Hash(editor_->tiles.FindLayer(layer), region);
    sum = more ? *sum + *more : more;
  }
  return sum;
}

Result<std::uint64_t> World::Hash(const TileKey& key) {
  if (Status sound = CheckKey(key, Spec()); !sound) return sound.error();
  return editor_->tiles.Hash(editor_->tiles.FindLayer(key.layer), TileId{0, key.y, key.x}.Posts());
}

std::vector<std::uint8_t> World::Inventory() const {
  detail::RecordWriter writer{{detail::kInventoryTag}};
  for (const auto& [id, slot] : editor_->tiles.Slots()) {
    if (!IsShared(*editor_, slot)) continue;
    detail::WriteKey(editor_->tiles.KeyOf(id), writer);
    writer.Fixed(slot.counted);
  }
  return writer.Record();
}

Result<std::vector<TileKey>> World::Differences(std::span<const std::uint8_t> inventory) {
  std::set<TileKey> keys;
  for (const auto& [id, slot] : editor_->tiles.Slots()) {
    // The peer has a tile as it started unless it lists it. With no loader, that is its base.
    const bool moved = slot.counted != 0 || editor_->options.load_tile;
    if (moved && IsShared(*editor_, slot)) keys.insert(editor_->tiles.KeyOf(id));
  }
  const auto listed = ReadInventory(inventory, Spec());
  if (!listed) return listed.error();
  for (const auto& [key, theirs] : *listed) {
    const auto ours = Hash(key);
    if (!ours) return ours.error();
    if (*ours == theirs) {
      keys.erase(key);
    } else {
      keys.insert(key);
    }
  }
  return std::vector(keys.begin(), keys.end());
}

Status World::Resume(std::span<const std::uint8_t> inventory) {
  if (!editor_->options.load_tile) {
    return Error{ErrorCode::kBadValue, "only a world with a load_tile can resume"};
  }
  const auto listed = ReadInventory(inventory, Spec());
  if (!listed) return listed.error();
  WorldSpec named = Spec();
  for (const auto& [key, hash] : *listed) {
    if (Status room = detail::NameLayer(key.layer, named); !room) return room;
  }
  editor_->spec.layers.swap(named.layers);
  for (const auto& [key, hash] : *listed) {
    editor_->tiles.Adopt({editor_->tiles.LayerOf(key.layer), key.y, key.x}, hash);
  }
  return {};
}

Result<std::vector<std::uint8_t>> World::SaveTile(const TileKey& key) {
  if (Status sound = CheckKey(key, Spec()); !sound) return sound.error();
  const TileId id{editor_->tiles.FindLayer(key.layer), key.y, key.x};
  editor_->tiles.Release();
  const auto tile = editor_->tiles.Read(id, true);
  if (!tile) return tile.error();
  const auto posts = std::make_unique<detail::TilePosts>();
  detail::Crop(Spec(), key, *tile, *posts);
  detail::RecordWriter writer{{detail::kPackedTileTag}};
  detail::WriteKey(key, writer);
  detail::Pack(*posts, writer);
  return writer.Record();
}

Status World::RestoreTile(std::span<const std::uint8_t> saved) {
  const auto reader = detail::RecordReader::Only(saved, "the saved tile");
  const auto posts = std::make_unique<detail::TilePosts>();
  const auto key = reader ? detail::ReadTile(*reader, *posts) : reader.error();
  if (!key) return key.error();
  if (Status sound = CheckKey(*key, Spec()); !sound) return sound;
  WorldSpec named = Spec();
  if (Status room = detail::NameLayer(key->layer, named); !room) return room;

  const TileId id{editor_->tiles.LayerOf(key->layer), key->y, key->x};
  const auto ours = Hash(*key);
  if (ours && *ours == TileHash(Spec(), *key, *posts)) {
    editor_->tiles.Adopt(id, *ours);  // The inventory lists it, so that it is not sent again.
    editor_->spec.layers.swap(named.layers);
    return {};
  }
  return editor_->Beneath([&] {
    editor_->tiles.Release();
    Status replaced = editor_->tiles.Replace(id, posts->data());
    if (!replaced) return replaced;
    editor_->spec.layers.swap(named.layers);
    editor_->DropHistory();
    return replaced;
  });
}

}  // namespace tsbm
