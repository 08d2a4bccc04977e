// World's functions: reading posts, and exchanging tiles with a peer. Editor carries out the edits.
#include "tsbm/terrain/world.h"

#include <algorithm>
#include <set>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/base/text.h"
#include "tsbm/terrain/edit/checks.h"
#include "tsbm/terrain/edit/records.h"
#include "tsbm/terrain/world/editor.h"

namespace tsbm {
namespace {

using detail::TileId;

Status CheckKey(const TileKey& key, const WorldSpec& spec) {
  const Region tiles = detail::TilesOf(spec.bounds);
  if (key.x < tiles.col0 || key.x >= tiles.Right() || key.y < tiles.row0 ||
      key.y >= tiles.Bottom()) {
    return Error{ErrorCode::kBadValue, "the tile lies outside the world"};
  }
  return detail::CheckLayerName(key.layer);
}

// A pressure that is out of range is left for the checks to refuse.
EditPoint Pressed(EditPoint point, const EditBrush& brush) {
  if (point.strength && *point.strength <= kShareOne) {
    point.strength = Share::Exact((std::int64_t{*point.strength} * brush.strength + 32768) >> 16);
  }
  return point;
}

template <typename Post, typename Convert>
Status ReadPosts(detail::Editor& editor, std::string_view layer, const Region& region,
                 std::span<Post> out, std::size_t pitch, Convert convert) {
  if (editor.tiles.FindLayer(layer) < 0) {
    std::string known(kHeightLayer);
    for (const std::string& name : editor.spec.layers) known.append(", ").append(name);
    return Error{ErrorCode::kUnknownName,
                 "the world has no layer " + Quoted(layer) + "; it has " + known};
  }
  if (Status sound = CheckRegion(region); !sound) return sound;
  if (Status room = detail::CheckBuffer(out.size(), region, pitch); !room) return room;
  Status status;
  std::vector<const std::uint32_t*> pool;
  detail::ForEachTile(editor.tiles.FindLayer(layer), region, [&](TileId id) {
    const Region part = region & id.Posts();
    editor.tiles.Release();
    pool.clear();
    const auto view =
        detail::View::Of(editor.tiles, id.layer, false, part, editor.spec.bounds, pool);
    if (!view) return static_cast<bool>(status = view.error());
    Post* first = &out[(part.row0 - region.row0) * pitch + (part.col0 - region.col0)];
    if constexpr (std::same_as<Post, std::uint32_t>) {
      view->Copy(part, first, pitch);
    } else {
      std::uint32_t exact[kWorldTilePosts];
      view->Copy(part, exact, detail::kRow);
      Vectorised([&] {
        for (std::int64_t y = 0; y < part.rows; ++y) {
          const std::uint32_t* row = exact + y * detail::kRow;
          std::transform(row, row + part.cols, first + y * pitch, convert);
        }
      });
    }
    return true;
  });
  return status;
}

// A saved tile holds what each post differs by from this guess, which is small on smooth ground.
std::uint32_t Predicted(const std::uint32_t* posts, std::size_t i) {
  const bool left = i % kWorldTileSide != 0;
  if (i < kWorldTileSide) return left ? posts[i - 1] : 0;
  return posts[i - kWorldTileSide] + (left ? posts[i - 1] - posts[i - kWorldTileSide - 1] : 0);
}

void WriteKey(const TileKey& key, detail::RecordWriter& writer) {
  writer.Text(key.layer);
  writer.Signed(key.x);
  writer.Signed(key.y);
}

TileKey ReadKey(detail::RecordReader& reader) {
  return {reader.Text(), reader.Signed(), reader.Signed()};
}

using Listed = std::vector<std::pair<TileKey, std::uint64_t>>;

Result<Listed> ReadInventory(std::span<const std::uint8_t> bytes, const WorldSpec& spec) {
  Listed listed;
  if (bytes.empty()) return listed;
  auto reader = detail::RecordReader::Only(bytes, "the inventory");
  if (!reader) return reader.error();
  if (reader->Number() != detail::kInventoryTag) return detail::Unreadable("the inventory");
  while (reader->Left() > 0) {
    TileKey key = ReadKey(*reader);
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

Result<World> World::Make(WorldSpec spec, const BrushMaskRegistry& masks, WorldOptions options) {
  auto editor = detail::Editor::Make(std::move(spec), masks, std::move(options));
  if (!editor) return editor.error();
  if (Status summed = (*editor)->tiles.SumGround(); !summed) return summed.error();
  return World(std::move(*editor));
}

World::World(std::unique_ptr<detail::Editor> editor) : editor_(std::move(editor)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

const WorldSpec& World::Spec() const { return editor_->spec; }
std::size_t World::Bytes() const { return editor_->tiles.Bytes(); }
Status World::Apply(const Edit& edit) { return editor_->Apply(edit); }
Status World::Apply(std::span<const Edit> edits) { return editor_->Apply(edits); }
bool World::CanUndo() const { return editor_->CanStep(EditKind::kUndo); }
bool World::CanRedo() const { return editor_->CanStep(EditKind::kRedo); }
Status World::RestStroke(std::uint32_t dabs) { return editor_->Rest(dabs); }
Result<Edit> World::EndStroke() { return editor_->End(); }
Result<Edit> World::OfferStroke() { return editor_->Offer(); }
void World::CancelStroke() { editor_->CancelOne(); }
const Edit* World::LiveStroke() const { return editor_->Live(); }
std::vector<WorldChange> World::TakeChanges() { return editor_->tiles.TakeChanges(); }
std::uint64_t World::Hash() const { return editor_->tiles.Hash(); }
Status World::StoreAll() { return editor_->tiles.StoreAll(); }

Status World::BeginStroke(Edit stroke) {
  for (EditPoint& point : stroke.points) point = Pressed(point, stroke.brush);
  return editor_->Begin(std::move(stroke));
}

Status World::ExtendStroke(const EditPoint& point) {
  return editor_->Extend(LiveStroke() ? Pressed(point, LiveStroke()->brush) : point);
}

Status World::Read(std::string_view layer, const Region& region, std::span<std::uint32_t> exact,
                   std::size_t pitch) {
  return ReadPosts(*editor_, layer, region, exact, pitch, [](std::uint32_t post) { return post; });
}

Status World::Read(std::string_view layer, const Region& region, std::span<std::uint16_t> rounded,
                   std::size_t pitch) {
  return ReadPosts(*editor_, layer, region, rounded, pitch, [](std::uint32_t post) {
    return static_cast<std::uint16_t>((post + 32768) >> 16);
  });
}

Status World::Read(std::string_view layer, const Region& region, std::span<float> real,
                   std::size_t pitch) {
  const WorldSpec shares;
  const WorldSpec& scale = layer == kHeightLayer ? Spec() : shares;
  const double low = scale.Metres(0);
  const double per_unit = (scale.Metres(kPostMax) - low) / kPostMax;
  return ReadPosts(*editor_, layer, region, real, pitch,
                   [=](std::uint32_t post) { return static_cast<float>(low + post * per_unit); });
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
    if (!slot.changed || !id.Posts().Meets(Spec().bounds)) continue;
    WriteKey(editor_->tiles.KeyOf(id), writer);
    writer.Fixed(slot.counted);
  }
  return writer.Record();
}

Result<std::vector<TileKey>> World::Differences(std::span<const std::uint8_t> inventory) {
  std::set<TileKey> keys;
  for (const auto& [id, slot] : editor_->tiles.Slots()) {
    // The peer has a tile as it started unless it lists it. With no loader, that is its base.
    const bool moved = slot.changed && (slot.counted != 0 || editor_->options.load_tile);
    if (moved && id.Posts().Meets(Spec().bounds)) keys.insert(editor_->tiles.KeyOf(id));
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
  std::vector<std::uint32_t> posts(kWorldTilePosts, editor_->tiles.BaseOf(id.layer));
  const Region inside = id.Posts() & Spec().bounds;
  for (std::int64_t y = inside.row0; y < inside.Bottom(); ++y) {
    const std::size_t row = detail::OffsetInTile(inside.col0, y, kWorldTileSide);
    std::copy_n(*tile + row, inside.cols, &posts[row]);
  }
  detail::RecordWriter writer{{detail::kTileTag}};
  WriteKey(key, writer);
  for (std::size_t i = 0; i < kWorldTilePosts; ++i) {
    writer.Signed(static_cast<std::int32_t>(posts[i] - Predicted(posts.data(), i)));
  }
  return writer.Record();
}

Status World::RestoreTile(std::span<const std::uint8_t> saved) {
  auto reader = detail::RecordReader::Only(saved, "the saved tile");
  if (!reader) return reader.error();
  const bool tagged = reader->Number() == detail::kTileTag;
  const TileKey key = ReadKey(*reader);
  std::vector<std::uint32_t> posts(kWorldTilePosts);
  for (std::size_t i = 0; i < kWorldTilePosts; ++i) {
    posts[i] = Predicted(posts.data(), i) + static_cast<std::uint32_t>(reader->Signed());
  }
  if (!tagged || !reader->Done() || std::ranges::max(posts) > kPostMax) {
    return detail::Unreadable("the saved tile");
  }
  if (Status sound = CheckKey(key, Spec()); !sound) return sound;
  WorldSpec named = Spec();
  if (Status room = detail::NameLayer(key.layer, named); !room) return room;

  const TileId id{editor_->tiles.LayerOf(key.layer), key.y, key.x};
  const auto ours = Hash(key);
  if (ours && *ours == TileHash(Spec(), key, std::span(posts).first<kWorldTilePosts>())) {
    editor_->tiles.Adopt(id, *ours);  // The inventory lists it, so that it is not sent again.
    editor_->spec.layers.swap(named.layers);
    return {};
  }
  return editor_->Beneath(editor_->Drawn().Meets({key.x, key.y, 1, 1}), [&] {
    editor_->tiles.Release();
    Status replaced = editor_->tiles.Replace(id, posts.data());
    if (!replaced) return replaced;
    editor_->spec.layers.swap(named.layers);
    editor_->DropHistory();
    return replaced;
  });
}

}  // namespace tsbm
