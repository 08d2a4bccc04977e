#include "tsbm/terrain/world/tiles.h"

#include <algorithm>
#include <cassert>
#include <new>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/text.h"
#include "tsbm/base/vectors.h"
#include "tsbm/mask/detail/content_hash.h"

namespace tsbm::detail {
namespace {

constexpr std::align_val_t kTileAlignment{64};
constexpr std::size_t kTilesWorthSharing = 32;

}  // namespace

std::uint64_t HashOfTile(std::string_view layer, TileId id, const std::uint32_t* posts,
                         std::uint32_t base, const Region& inside) {
  const Region box = id.Posts() & inside;
  bool at_base = true;
  for (std::int64_t y = box.row0; at_base && y < box.Bottom(); ++y) {
    const std::uint32_t* row = posts + OffsetInTile(box.col0, y, kWorldTileSide);
    at_base = std::all_of(row, row + box.cols, [base](std::uint32_t post) { return post == base; });
  }
  if (at_base) return 0;

  std::uint8_t header[16 + 32];
  StoreLittle<std::uint64_t>(header, id.x);
  StoreLittle<std::uint64_t>(header + 8, id.y);
  const std::span named(header, 16 + layer.copy(reinterpret_cast<char*>(header + 16), 32));
  if (kLittleEndian && inside.Contains(id.Posts())) {
    return ContentHash(named, {reinterpret_cast<const std::uint8_t*>(posts), kWorldTileBytes});
  }
  std::uint8_t bytes[kWorldTileBytes];
  const Region tile = id.Posts();
  for (std::size_t i = 0; i < kWorldTilePosts; ++i) {
    const std::int64_t x = tile.col0 + static_cast<std::int64_t>(i % kWorldTileSide);
    const std::int64_t y = tile.row0 + static_cast<std::int64_t>(i / kWorldTileSide);
    StoreLittle(bytes + 4 * i, box.Contains({x, y, 1, 1}) ? posts[i] : base);
  }
  return ContentHash(named, std::span<const std::uint8_t>(bytes));
}

Tiles::Tiles(const WorldSpec& spec, const WorldOptions& options)
    : spec_(spec),
      options_(options),
      layers_{std::string(kHeightLayer)},
      bases_(3 * kWorldTilePosts),
      hash_(options.starting_hash) {
  std::fill_n(bases_.begin(), kWorldTilePosts, BaseOf(0));
  layers_.insert(layers_.end(), spec.layers.begin(), spec.layers.end());
  if (spec.blended != 0) std::fill_n(&bases_[kWorldTilePosts], kWorldTilePosts, kPostMax);
  if (options.starting_hash != 0) return;
  const Region tiles = TilesOf(spec.bounds);
  summed_layers_ =
      tiles.cols * tiles.rows <= kMostTilesToSum ? static_cast<int>(layers_.size()) : 0;
}

Tiles::~Tiles() {
  Discard(open_);
  for (auto& [id, slot] : slots_) Free(slot.now.posts);
}

int Tiles::FindLayer(std::string_view name) const {
  const auto found = std::ranges::find(layers_, name);
  return found == layers_.end() ? -1 : static_cast<int>(found - layers_.begin());
}

int Tiles::LayerOf(std::string_view name) {
  if (FindLayer(name) < 0) layers_.emplace_back(name);
  return FindLayer(name);
}

std::uint64_t Tiles::HashOf(TileId id, const std::uint32_t* posts) const {
  return HashOfTile(layers_[id.layer], id, posts, BaseOf(id.layer), spec_.bounds);
}

const std::uint32_t* Tiles::OrBase(int layer, const std::uint32_t* posts) const {
  return posts != nullptr ? posts
                          : &bases_[(layer == 0 || layer == 1 ? layer : 2) * kWorldTilePosts];
}

// Memory, and making room.

Result<std::uint32_t*> Tiles::Allocate() {
  while (true) {
    if (bytes_ + kWorldTileBytes <= options_.budget_bytes) {
      void* memory = options_.allocate_tile
                         ? options_.allocate_tile()
                         : ::operator new(kWorldTileBytes, kTileAlignment, std::nothrow);
      if (memory != nullptr) {
        bytes_ += kWorldTileBytes;
        return static_cast<std::uint32_t*>(memory);
      }
    }
    if (Status room = DropOldest(); !room) return room.error();
  }
}

Result<Tiles::Spare> Tiles::MakeSpare() {
  const auto memory = Allocate();
  if (!memory) return memory.error();
  return Spare(*memory, {this});
}

void Tiles::Free(std::uint32_t* posts) {
  if (posts == nullptr) return;
  bytes_ -= kWorldTileBytes;
  if (options_.free_tile) return options_.free_tile(posts);
  ::operator delete(posts, kTileAlignment);
}

void Tiles::Unlist(Slot& slot) {
  if (slot.newer == nullptr && newest_ != &slot) return;
  (slot.newer ? slot.newer->older : newest_) = slot.older;
  (slot.older ? slot.older->newer : oldest_) = slot.newer;
  slot.newer = slot.older = nullptr;
}

void Tiles::Use(Slot& slot) {
  Unlist(slot);
  slot.used = epoch_;
  if (!Streams() || slot.entry != SIZE_MAX || slot.lifted) return;
  if (slot.unstored && !options_.store_tile) return;
  slot.older = newest_;
  (newest_ ? newest_->newer : oldest_) = &slot;
  newest_ = &slot;
}

Status Tiles::Store(Slot& slot) {
  if (!slot.unstored) return {};
  const std::uint32_t* posts =
      slot.entry == SIZE_MAX ? slot.now.posts : open_[slot.entry].other.posts;
  Status stored =
      options_.store_tile(KeyOf(slot.id), {OrBase(slot.id.layer, posts), kWorldTilePosts});
  slot.unstored = !stored;
  return stored;
}

Status Tiles::StoreAll() {
  if (!options_.store_tile) return Error{ErrorCode::kBadValue, "the world has no store_tile"};
  for (auto& [id, slot] : slots_) {
    if (Status stored = Store(slot); !stored) return stored;
  }
  return {};
}

void Tiles::Adopt(TileId id, std::uint64_t hash) {
  Slot& slot = slots_.try_emplace(id, Slot{id, {nullptr, hash}, hash}).first->second;
  if (!std::exchange(slot.changed, true)) hash_ += slot.counted - hash;
}

Status Tiles::DropOldest() {
  if (oldest_ == nullptr || oldest_->used == epoch_) {
    return Error{ErrorCode::kOverBudget,
                 "there is no memory for another tile, beside the " + std::to_string(bytes_ >> 10) +
                     " KiB in use; allow more, keep less for undo, or make the edit smaller"};
  }
  Slot& slot = *oldest_;
  if (Status stored = Store(slot); !stored) return stored;
  Rehash(slot);
  Count(slot);
  Unlist(slot);
  Free(std::exchange(slot.now.posts, nullptr));
  Retire(slot);
  return {};
}

// Forgets a tile of which there is nothing to remember.
void Tiles::Retire(Slot& slot) {
  if (slot.changed || slot.lifted || slot.now.posts != nullptr ||
      !std::ranges::all_of(slot.untold, &Region::Empty))
    return;
  Recent(slot.id) = nullptr;
  slots_.erase(TileId(slot.id));
}

std::size_t Tiles::RecentPlace(TileId id) {
  return (id.x + 67 * id.y + std::int64_t{1237} * id.layer) & 4095;
}

const Tiles::Slot* Tiles::Find(TileId id) const {
  if (const Slot* slot = recent_[RecentPlace(id)]; slot != nullptr && slot->id == id) return slot;
  const auto found = slots_.find(id);
  return found == slots_.end() ? nullptr : &found->second;
}

// Returns the tile's hash.
Result<std::uint64_t> Tiles::Load(TileId id, std::span<std::uint32_t> posts) const {
  std::ranges::fill(posts, BaseOf(id.layer));
  if (Status loaded = options_.load_tile(KeyOf(id), posts); !loaded) return loaded.error();
  std::uint32_t highest = 0;
  Vectorised([&highest, posts] {
    std::uint32_t most = 0;
    for (const std::uint32_t post : posts) most = std::max(most, post);
    highest = most;
  });
  if (highest > kPostMax) {
    return Error{ErrorCode::kBadValue, "load_tile gave a post above kPostMax"};
  }
  return HashOf(id, posts.data());
}

Status Tiles::SumGround() {
  if (!Streams() || options_.starting_hash != 0 || summed_layers_ == 0) return {};
  std::vector<std::uint32_t> posts(kWorldTilePosts);
  Result<std::uint64_t> hash = hash_ = 0;
  for (int layer = 0; hash && layer < summed_layers_; ++layer) {
    ForEachTile(layer, spec_.bounds, [&](TileId id) {
      const auto known = slots_.find(id);
      hash = known != slots_.end() ? known->second.counted : Load(id, posts);
      if (hash) hash_ += *hash;
      return static_cast<bool>(hash);
    });
  }
  return hash ? Status{} : hash.error();
}

Result<Tiles::Slot*> Tiles::Fetch(TileId id) {
  if (Slot* slot = Recent(id); slot && slot->id == id && (slot->now.posts || !Streams())) {
    Use(*slot);
    return slot;
  }
  auto found = slots_.find(id);
  if (Streams() && (found == slots_.end() || found->second.now.posts == nullptr)) {
    const auto memory = Allocate();
    if (!memory) return memory.error();
    const std::span posts(*memory, kWorldTilePosts);
    Unless kept([&] { Free(posts.data()); });
    const auto hash = Load(id, posts);
    if (!hash) return hash.error();
    if (*hash != 0 && found == slots_.end() && id.layer >= summed_layers_) {
      return Error{ErrorCode::kBadValue,
                   "load_tile gave posts on the layer " + Quoted(layers_[id.layer]) +
                       " that the world's hash does not count; " +
                       (summed_layers_ == 0
                            ? "set starting_hash to the sum of TileHash over the starting tiles"
                            : "name the layer in the spec")};
    }
    const Version loaded{posts.data(), *hash};
    found = slots_.try_emplace(id, Slot{.id = id, .counted = loaded.hash}).first;
    kept.dismissed = true;
    // One that was spoiled in the store shows in the hash from here on.
    Slot& slot = found->second;
    if (loaded.hash != slot.counted) Tell(slot, id.Posts());
    slot.now = loaded;
    Count(slot);
  } else if (found == slots_.end()) {
    found = slots_.emplace(id, Slot{id}).first;
  }
  Use(found->second);
  return Recent(id) = &found->second;
}

Result<Tiles::Slot*> Tiles::Claim(TileId id) {
  auto slot = Fetch(id);
  if (slot) (*slot)->changed = true;
  return slot;
}

// Reading and writing.

Result<const std::uint32_t*> Tiles::Read(TileId id, bool before) {
  if (id.layer < 0 || (!Streams() && Find(id) == nullptr)) return OrBase(id.layer, nullptr);
  const auto slot = Fetch(id);
  if (!slot) return slot.error();
  const bool replaced = before && (*slot)->entry != SIZE_MAX;
  return OrBase(id.layer, (replaced ? open_[(*slot)->entry].other : (*slot)->now).posts);
}

Status Tiles::Copy(int layer, const Region& box, std::uint32_t* out, std::size_t pitch) {
  Release();
  viewed_.clear();
  const auto view = View::Of(*this, layer, false, box, spec_.bounds, viewed_);
  if (!view) return view.error();
  view->Copy(box, out, pitch);
  return {};
}

// The first blended layer never counts, since it takes what the others give up.
bool Tiles::IsZero(TileId id) const {
  if (id.layer <= 1 || Streams()) return false;
  const Slot* slot = Find(id);
  return slot == nullptr || slot->now.posts == nullptr;
}

bool Tiles::IsAtBase(TileId id) const {
  const Slot* slot = Find(id);
  return slot == nullptr || (slot->now.hash == 0 && slot->unhashed.Empty());
}

Result<Canvas::Target> Tiles::Write(TileId id, const Region& posts) {
  const Slot* known = Find(id);
  if ((known == nullptr || (!known->changed && known->entry == SIZE_MAX)) && may_add-- <= 0) {
    return Error{ErrorCode::kPastLimit,
                 "the player's edits would add more to the world's memory than is allowed; "
                 "ground that has been edited already can still be changed"};
  }
  const auto fetched = Fetch(id);
  if (!fetched) return fetched.error();
  Slot& slot = **fetched;
  const std::uint32_t* unfilled = nullptr;
  if (journaling ? slot.entry == SIZE_MAX : slot.now.posts == nullptr) {
    const auto copy = Allocate();
    if (!copy) return copy.error();
    Unless kept([&] { Free(*copy); });
    if (journaling) {
      open_.push_back({&slot, slot.now});
      slot.entry = open_.size() - 1;
    }
    kept.dismissed = true;
    unfilled = OrBase(id.layer, std::exchange(slot.now.posts, *copy));
  }
  if (journaling) {
    if (slot.unhashed.Empty()) written_.push_back(&slot);
    open_[slot.entry].box = open_[slot.entry].box | posts;
  } else {
    slot.changed = slot.unstored = true;
  }
  slot.unhashed = slot.unhashed | posts;
  Use(slot);
  return Target{slot.now.posts, unfilled};
}

Status Tiles::Replace(TileId id, const std::uint32_t* posts) {
  const auto known = slots_.find(id);
  const auto found = known != slots_.end() && known->second.changed ? &known->second : Fetch(id);
  if (!found) return found.error();
  Slot& slot = **found;
  assert(slot.entry == SIZE_MAX);
  if (slot.now.posts == nullptr) {
    const auto memory = Allocate();
    if (!memory) return memory.error();
    slot.now.posts = *memory;
  }
  std::copy_n(posts, kWorldTilePosts, slot.now.posts);
  slot.changed = slot.unstored = true;
  slot.unhashed = id.Posts();
  Rehash(slot);
  Count(slot);
  Use(slot);
  return {};
}

void Tiles::Replace(Slot& slot, Version version, const Region& box) {
  Free(std::exchange(slot.now, version).posts);
  slot.unstored = true;
  Tell(slot, box);
  Count(slot);
  Use(slot);
}

void Tiles::Clear() {
  assert(!Streams());
  for (auto& [id, slot] : slots_) {
    if (slot.now.posts != nullptr) Replace(slot, {}, id.Posts());
  }
}

// Journals.

void Tiles::Rehash() {
  const std::size_t most = std::max(options_.executor.workers, 1);
  const std::size_t workers =
      std::clamp<std::size_t>(written_.size() / kTilesWorthSharing, 1, most);
  options_.executor.Run(static_cast<int>(workers), [this, workers](int worker) {
    for (std::size_t i = worker; i < written_.size(); i += workers) {
      written_[i]->next_hash = HashOf(written_[i]->id, written_[i]->now.posts);
    }
  });
  for (Slot* slot : written_) TakeHash(*slot, slot->next_hash);
  written_.clear();
}

void Tiles::Tidy() {
  std::size_t kept = 0;
  for (const Entry& entry : open_) {
    Slot& slot = *entry.slot;
    if (slot.now.hash != entry.other.hash) {
      open_[slot.entry = kept++] = entry;
      continue;
    }
    Free(std::exchange(slot.now.posts, entry.other.posts));
    slot.entry = SIZE_MAX;
    Use(slot);
    Retire(slot);
  }
  open_.resize(kept);
}

void Tiles::Commit(Journal& journal) {
  journal.reserve(open_.size());  // Nothing after this can fail.
  Rehash();
  Tidy();
  journal.assign(open_.begin(), open_.end());
  for (const Entry& entry : open_) {
    entry.slot->entry = SIZE_MAX;
    entry.slot->changed = entry.slot->unstored = true;
    Count(*entry.slot);
    Use(*entry.slot);
  }
  open_.clear();
}

// A lifted tile is never dropped, so that lowering cannot fail.
void Tiles::Lift() {
  lifted_.swap(open_);
  for (Entry& entry : lifted_) {
    std::swap(entry.slot->now, entry.other);
    entry.slot->entry = SIZE_MAX;
    entry.slot->lifted = true;
  }
  lifting_ = true;
}

void Tiles::Lower() {
  assert(open_.empty());
  lifted_.swap(open_);
  for (Entry& entry : open_) {
    std::swap(entry.slot->now, entry.other);
    entry.slot->entry = &entry - open_.data();
    entry.slot->lifted = false;
  }
  lifting_ = false;
}

void Tiles::RollBack(std::size_t mark) {
  for (Slot* slot : written_) slot->unhashed = {};
  written_.clear();
  for (Entry& entry : std::span(open_).subspan(mark)) {
    Slot& slot = *entry.slot;
    if (slot.now.hash != entry.other.hash) Tell(slot, entry.box);
    Free(std::exchange(slot.now, entry.other).posts);
    slot.entry = SIZE_MAX;
    Use(slot);
    Retire(slot);
  }
  open_.resize(mark);
}

void Tiles::Forget() {
  for (const Entry& entry : open_) {
    entry.slot->entry = SIZE_MAX;
    entry.slot->changed = entry.slot->unstored = true;
    Use(*entry.slot);
  }
  Discard(open_);
  written_.clear();
  Release();
}

void Tiles::Settle() {
  for (auto& [id, slot] : slots_) {
    if (!slot.unhashed.Empty()) written_.push_back(&slot);
  }
  Rehash();
  for (auto& [id, slot] : slots_) Count(slot);
}

Status Tiles::Exchange(Journal& journal) {
  for (const Entry& entry : journal) {
    if (const auto slot = Fetch(entry.slot->id); !slot) return slot.error();
  }
  for (Entry& entry : journal) {
    Slot& slot = *entry.slot;
    assert(slot.entry == SIZE_MAX);
    std::swap(slot.now, entry.other);
    slot.unstored = true;
    Tell(slot, entry.box);
    Count(slot);
    Use(slot);
  }
  return {};
}

void Tiles::Discard(Journal& journal) {
  for (const Entry& entry : journal) Free(entry.other.posts);
  journal.clear();
}

std::size_t Tiles::BytesOf(const Journal& journal) {
  const std::size_t held =
      std::ranges::count_if(journal, [](const Entry& e) { return e.other.posts; });
  return held * kWorldTileBytes + (journal.size() + 1) * sizeof(Entry);
}

// Hashes and changes.

void Tiles::Rehash(Slot& slot) {
  if (!slot.unhashed.Empty()) TakeHash(slot, HashOf(slot.id, slot.now.posts));
}

void Tiles::TakeHash(Slot& slot, std::uint64_t hash) {
  if (std::exchange(slot.now.hash, hash) != hash) Tell(slot, slot.unhashed);
  slot.unhashed = {};
}

void Tiles::Count(Slot& slot) {
  hash_ += slot.now.hash - slot.counted;
  slot.counted = slot.now.hash;
}

void Tiles::Tell(Slot& slot, const Region& box) {
  const Region inside = box & spec_.bounds;
  if (inside.Empty()) return;
  const auto tell = [&](Listener listener) {
    Region& untold = slot.untold[listener];
    if (untold.Empty()) slot.next_untold[listener] = std::exchange(untold_[listener], &slot);
    untold = untold | inside;
  };
  tell(kCaller);
  if (slot.id.layer == 0) tell(kPyramid);
  if (lifting_) tell(kLiftedStrokes);
}

std::vector<WorldChange> Tiles::TakeChanges() {
  std::vector<WorldChange> changes;
  TellAll(kCaller,
          [&](TileId id, const Region& box) { changes.push_back({layers_[id.layer], box}); });
  return changes;
}

Result<std::uint64_t> Tiles::Hash(int layer, const Region& box) {
  const Region bounds = spec_.bounds;
  const Region inside = box & bounds;
  Result<std::uint64_t> sum = std::uint64_t{0};
  const auto add = [&](TileId id) {
    const auto known = slots_.find(id);
    if (known != slots_.end() && inside.Contains(id.Posts() & bounds)) {
      *sum += known->second.counted;
      return true;
    }
    Release();
    const auto posts = Read(id, true);
    sum = posts ? *sum + HashOfTile(layers_[layer], id, *posts, BaseOf(layer), inside)
                : Result<std::uint64_t>(posts.error());
    return static_cast<bool>(posts);
  };
  if (layer < 0) return sum;
  if (Streams()) {
    ForEachTile(layer, inside, add);
  } else {
    ForEachEntry(slots_, layer, inside, [&](TileId id, const Slot&) { return add(id); });
  }
  return sum;
}

}  // namespace tsbm::detail
