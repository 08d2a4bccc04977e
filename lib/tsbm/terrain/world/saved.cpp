// A whole world as bytes: a header, its changed tiles, and its history. See tsbm-world(5).
#include <algorithm>
#include <ranges>
#include <set>

#include "tsbm/terrain/world/editor.h"
#include "tsbm/terrain/world/packing.h"

namespace tsbm {
namespace detail {
namespace {

constexpr std::uint8_t kWorldMagic[] = {0x89, 'W', 'L', 'D'};
constexpr std::uint8_t kWorldVersion = 1;

struct SavedHeader {
  WorldSpec spec;
  std::uint64_t hash = 0;
  bool streamed = false;
  EditId next_id = 0;
  std::uint64_t tiles = 0;
  std::uint64_t undone = 0;
  std::uint64_t done = 0;
  std::vector<std::uint64_t> masks = {};
};

void WriteSavedHeader(const SavedHeader& header, std::vector<std::uint8_t>& bytes) {
  RecordWriter writer{{kSavedWorldTag}};
  writer.Blob(EncodeLog({header.spec}));
  writer.Fixed(header.hash);
  for (const std::uint64_t number :
       {std::uint64_t{header.streamed}, header.next_id, header.tiles, header.undone, header.done}) {
    writer.Number(number);
  }
  for (const std::uint64_t mask : header.masks) writer.Fixed(mask);
  writer.AppendTo(bytes);
}

Result<RecordReader> TakeSavedRecord(std::span<const std::uint8_t>& bytes) {
  auto reader = RecordReader::Take(bytes);
  if (reader) return reader;
  return Error{ErrorCode::kDamaged, "the saved world " + reader.error().message};
}

Result<SavedHeader> TakeSavedHeader(std::span<const std::uint8_t>& bytes) {
  constexpr std::size_t kSize = sizeof(kWorldMagic);
  if (bytes.size() <= kSize || !std::ranges::equal(bytes.first(kSize), kWorldMagic)) {
    return Error{ErrorCode::kBadMagic, DecodeLog(bytes)
                                           ? "this is an edit log, not a saved world; replay it"
                                           : "this is not a saved world"};
  }
  if (bytes[kSize] != kWorldVersion) {
    return Error{ErrorCode::kBadVersion, "the saved world has version " +
                                             std::to_string(bytes[kSize]) +
                                             ", and this release reads version 1"};
  }
  bytes = bytes.subspan(kSize + 1);
  auto reader = TakeSavedRecord(bytes);
  if (!reader) return reader.error();
  const bool tagged = reader->Number() == kSavedWorldTag;
  auto log = DecodeLog(reader->Blob());
  if (!tagged || !log) return Unreadable("the saved world's header");
  SavedHeader header{std::move(log->list.spec), reader->Fixed<std::uint64_t>(),
                     reader->Number() != 0,     reader->Number(),
                     reader->Number(),          reader->Number(),
                     reader->Number()};
  while (reader->Left() > 0) header.masks.push_back(reader->Fixed<std::uint64_t>());
  if (reader->Done() && header.next_id - 1 < std::uint64_t{1} << 62) return header;
  return Unreadable("the saved world's header");
}

// Walks away from the present through one half of the history. Each version of a tile is saved as
// its difference from the one met before it, which is 0 wherever the edit did nothing.
class VersionChain {
 public:
  explicit VersionChain(Editor& editor) : editor_(editor), tiles_(editor.tiles) {}

  Status Write(const PastEdit& past, std::vector<std::uint8_t>& bytes) {
    RecordWriter writer{{kPastEditTag}};
    writer.Number(past.id);
    writer.Number(past.in_force ? 1 : 0);
    writer.Blob(past.record);
    Tiles::Journal journal = past.journal;
    std::ranges::sort(journal, {},
                      [&](const Tiles::Entry& it) { return tiles_.KeyOf(it.slot->id); });
    for (const Tiles::Entry& entry : journal) {
      const TileId id = entry.slot->id;
      const TileKey key = tiles_.KeyOf(id);
      if (Status read = CropNearer(id, key); !read) return read;
      nearer_[id] = tiles_.OrBase(id.layer, entry.other.posts);
      Crop(editor_.spec, key, nearer_[id], *values_);
      std::ranges::transform(*values_, *cropped_, values_->begin(), std::minus());
      WriteKey(key, writer);
      Pack(*values_, writer);
    }
    writer.AppendTo(bytes);
    return {};
  }

  // Gives false, and reads no further, if the edit is more than `room` bytes.
  Result<bool> Read(RecordReader reader, PastEdit& past, std::size_t room) {
    const Error unreadable = Unreadable("the saved world's history");
    const bool tagged = reader.Number() == kPastEditTag;
    past.id = reader.Number();
    past.in_force = reader.Number() != 0;
    const auto record = reader.Blob();
    past.record.assign(record.begin(), record.end());
    const auto edit = DecodeEdit(record);
    if (!tagged || !edit || !IsSound(*edit)) return unreadable;
    const Estimate estimate = EstimateOf(*edit, editor_.spec, editor_.options.most_work);
    past.around = estimate.IsOver() ? editor_.spec.bounds : Editor::PostsAround(estimate);
    static_cast<void>(editor_.masks.Stock(*edit, *editor_.registry));

    std::size_t bytes = past.Bytes();
    for (TileKey last; reader.Left() > 0;) {
      const TileKey key = ReadKey(reader);
      const TileId id{tiles_.FindLayer(key.layer), key.y, key.x};
      if (!past.in_force || std::exchange(last, key) >= key || id.layer < 0 ||
          !CheckKey(key, editor_.spec) || !Unpack(reader, *values_)) {
        return unreadable;
      }
      if (Status read = CropNearer(id, key); !read) return read.error();
      std::ranges::transform(*values_, *cropped_, values_->begin(), std::plus());
      if (std::ranges::max(*values_) > kPostMax) return unreadable;
      const std::uint64_t hash = tiles_.HashOf(id, values_->data());
      const bool held = hash != 0 || tiles_.Streams();
      bytes += sizeof(Tiles::Entry) + (held ? kWorldTileBytes : 0);
      if (bytes > room) return false;
      if (Status kept = Keep(id, hash, held, past.journal); !kept) return kept.error();
    }
    if (!reader.Done()) return unreadable;
    return bytes <= room;
  }

 private:
  bool IsSound(const Edit& edit) const {
    return !IsUndoOrRedo(edit) && CheckEdit(edit, editor_.spec) &&
           std::ranges::all_of(edit.brush.Layers(),
                               [&](std::string_view name) { return tiles_.FindLayer(name) >= 0; });
  }

  Status CropNearer(TileId id, const TileKey& key) {
    const auto found = nearer_.find(id);
    tiles_.Release();
    const auto posts = found != nearer_.end() ? found->second : tiles_.Read(id, true);
    if (!posts) return posts.error();
    Crop(editor_.spec, key, *posts, *cropped_);
    return {};
  }

  Status Keep(TileId id, std::uint64_t hash, bool held, Tiles::Journal& journal) {
    const auto slot = tiles_.Claim(id);
    if (!slot) return slot.error();
    const Region box =
        BoxOfDifferences(id.Posts() & editor_.spec.bounds, values_->data(), cropped_->data());
    Tiles::Version& version = journal.emplace_back(Tiles::Entry{*slot, {nullptr, hash}, box}).other;
    if (held) {
      auto spare = tiles_.MakeSpare();
      if (!spare) return spare.error();
      std::ranges::copy(*values_, version.posts = spare->release());
    }
    nearer_[id] = tiles_.OrBase(id.layer, version.posts);
    return {};
  }

  Editor& editor_;
  Tiles& tiles_;
  std::map<TileId, const std::uint32_t*> nearer_;
  const std::unique_ptr<TilePosts> values_ = std::make_unique<TilePosts>();
  const std::unique_ptr<TilePosts> cropped_ = std::make_unique<TilePosts>();
};

Status LoadTiles(Editor& editor, std::uint64_t count, std::span<const std::uint8_t>& bytes) {
  const auto posts = std::make_unique<TilePosts>();
  for (; count > 0; --count) {
    const auto reader = TakeSavedRecord(bytes);
    const auto key = reader ? ReadTile(*reader, *posts) : reader.error();
    if (!key) return key.error();
    const int layer = editor.tiles.FindLayer(key->layer);
    if (layer < 0 || !CheckKey(*key, editor.spec)) return Unreadable("the saved world's tile");
    editor.tiles.Release();
    if (Status put = editor.tiles.Replace({layer, key->y, key->x}, posts->data()); !put) return put;
  }
  return {};
}

// The edits nearest the present come first, so those that do not fit are the ones to lose.
Status LoadHistory(Editor& editor, bool undone, std::uint64_t count,
                   std::span<const std::uint8_t>& bytes) {
  VersionChain chain(editor);
  const History& history = undone ? editor.undone : editor.done;
  for (bool fits = true; count > 0; --count) {
    const auto reader = TakeSavedRecord(bytes);
    if (!reader) return reader.error();
    if (!fits) continue;
    History one(1);
    const Unless finally([&] {
      for (PastEdit& lost : one) editor.tiles.Discard(lost.journal);
    });
    const Result<bool> read = chain.Read(*reader, one.front(), editor.HistoryRoom());
    if (!read) return read.error();
    const EditId id = one.front().id;
    const bool in_order =
        history.empty() || (undone ? id > history.front().id : id < history.front().id);
    if (!in_order || id == 0 || id >= editor.next_id || (undone && !one.front().in_force))
      return Unreadable("the saved world's history");
    fits = *read;
    if (fits) editor.AddPast(one, undone);
  }
  return {};
}

}  // namespace
}  // namespace detail

Result<std::vector<std::uint8_t>> World::Save() {
  const auto keys = Differences({});
  if (!keys) return keys.error();
  const detail::History* halves[] = {&editor_->undone, &editor_->done};
  std::set<std::uint64_t> masks;
  for (const detail::History* half : halves) {
    for (const detail::PastEdit& past : *half) {
      const auto edit = DecodeEdit(past.record);
      if (!edit) return edit.error();
      for (const std::uint64_t mask : edit->Masks()) masks.insert(mask);
    }
  }
  std::vector<std::uint8_t> bytes(std::begin(detail::kWorldMagic), std::end(detail::kWorldMagic));
  bytes.push_back(detail::kWorldVersion);
  detail::WriteSavedHeader({Spec(),
                            Hash(),
                            editor_->tiles.Streams(),
                            editor_->next_id,
                            keys->size(),
                            halves[0]->size(),
                            halves[1]->size(),
                            {masks.begin(), masks.end()}},
                           bytes);
  for (const TileKey& key : *keys) {
    const auto tile = SaveTile(key);
    if (!tile) return tile.error();
    bytes.insert(bytes.end(), tile->begin(), tile->end());
  }
  for (const detail::History* half : halves) {
    detail::VersionChain chain(*editor_);
    for (const detail::PastEdit& past : std::views::reverse(*half)) {
      if (Status written = chain.Write(past, bytes); !written) return written.error();
    }
  }
  return bytes;
}

Result<std::vector<std::uint64_t>> World::MasksOf(std::span<const std::uint8_t> saved) {
  auto header = detail::TakeSavedHeader(saved);
  if (!header) return header.error();
  return std::move(header->masks);
}

Result<World> World::Load(std::span<const std::uint8_t> saved, const BrushMaskRegistry& masks,
                          WorldOptions options, std::uint64_t most_bytes) {
  const auto header = detail::TakeSavedHeader(saved);
  if (!header) return header.error();
  if (header->tiles > most_bytes / kWorldTileBytes) {
    return Error{ErrorCode::kPastLimit,
                 "the saved world has " + std::to_string(header->tiles / 64) +
                     " MiB of tiles, past the limit of " + std::to_string(most_bytes >> 20) +
                     " MiB; raise most_bytes if you trust it"};
  }
  // Loading may store tiles, so damage is looked for first.
  std::uint64_t records = 0;
  for (std::span<const std::uint8_t> rest = saved; !rest.empty(); ++records) {
    if (const auto record = detail::TakeSavedRecord(rest); !record) return record.error();
  }
  if (const std::uint64_t listed = header->tiles + header->undone + header->done;
      records != listed) {
    return Error{ErrorCode::kDamaged, records < listed ? "the saved world is cut short"
                                                       : "the saved world has bytes after it"};
  }
  auto world = Make(header->spec, masks, std::move(options));
  if (!world) return world;
  detail::Editor& editor = *world->editor_;
  editor.next_id = header->next_id;
  editor.DropHistory();  // What came before the saved history is final.
  Status status = detail::LoadTiles(editor, header->tiles, saved);
  if (status && world->Hash() != header->hash) {
    if (!header->streamed && !editor.tiles.Streams())
      return Error{ErrorCode::kDamaged, "the saved world's tiles do not have its hash"};
    return Error{ErrorCode::kBadValue,
                 header->streamed
                     ? "the world was saved over other starting ground; give the "
                       "load_tile and starting_hash that it was made with"
                     : "the world was saved over flat ground, which load_tile does not give"};
  }
  if (status) status = detail::LoadHistory(editor, true, header->undone, saved);
  if (status) status = detail::LoadHistory(editor, false, header->done, saved);
  return status ? std::move(world) : status.error();
}

}  // namespace tsbm
