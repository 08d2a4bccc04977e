// The tiles of a world: which are in memory, what they were before an edit, and their hashes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/terrain/sculpt/canvas.h"

namespace tsbm::detail {

/// What a tile adds to a hash, with its posts outside `inside` taken to be at `base`.
std::uint64_t HashOfTile(std::string_view layer, TileId id, const std::uint32_t* posts,
                         std::uint32_t base, const Region& inside);

class Tiles final : public Canvas {
 public:
  struct Version {
    std::uint32_t* posts = nullptr;  ///< Null if at its base, or with a loader, if not in memory.
    std::uint64_t hash = 0;
  };

  /// Those who are told which posts change, and ask when they please.
  enum Listener : std::uint8_t { kCaller, kPyramid, kLiftedStrokes, kListeners };
  struct Entry;

  /// A tile that has changed, or that is in memory.
  struct Slot {
    TileId id;
    Version now;
    std::uint64_t counted = 0;  ///< Its part of the world's hash.
    bool changed = false;       ///< By an edit that counted, even if that was undone.
    bool unstored = false;
    Region unhashed;              ///< Written since `now.hash` was found.
    std::uint64_t next_hash = 0;  ///< From a worker.
    std::array<Region, kListeners> untold = {};
    std::array<Slot*, kListeners> next_untold = {};
    std::size_t entry = SIZE_MAX;  ///< In the open journal.
    bool lifted = false;
    Entry* next_change = nullptr;  ///< Only while the history is being revised.
    // Those that can be dropped are listed by their last use.
    std::uint64_t used = 0;
    Slot* newer = nullptr;
    Slot* older = nullptr;
  };

  /// The versions that an edit replaced, or that undoing it did. They are owned: see Discard.
  struct Entry {
    Slot* slot;
    Version other;
    Region box;
    Entry* next_change = nullptr;  ///< As in Slot.
  };
  using Journal = std::vector<Entry>;

  /// The memory of a tile that is not yet in the world or its history.
  struct Freeing {
    void operator()(std::uint32_t* posts) const { tiles->Free(posts); }
    Tiles* tiles;
  };
  using Spare = std::unique_ptr<std::uint32_t[], Freeing>;

  /// It keeps references to both.
  Tiles(const WorldSpec& spec, const WorldOptions& options);
  Tiles(const Tiles&) = delete;
  Tiles& operator=(const Tiles&) = delete;
  ~Tiles();

  /// The number of a layer, which it is given if it has none.
  int LayerOf(std::string_view name) override;
  /// Or -1.
  int FindLayer(std::string_view name) const;
  TileKey KeyOf(TileId id) const { return {layers_[id.layer], id.x, id.y}; }
  std::uint32_t BaseOf(int layer) const { return layer < 0 ? 0 : spec_.BaseOf(layers_[layer]); }

  Result<Target> Write(TileId id, const Region& posts) override;
  Result<const std::uint32_t*> Read(TileId id, bool before) override;
  /// Copies a few tiles' worth of posts as they are now. Past the world's edge lie the edge's.
  Status Copy(int layer, const Region& box, std::uint32_t* out, std::size_t pitch);
  bool IsZero(TileId id) const override;
  /// Whether a tile that has been read is known to be all at its base.
  bool IsAtBase(TileId id) const;
  void Release() override { epoch_ += holding ? 0 : 1; }
  std::size_t Pitch() const override { return kWorldTileSide; }

  /// Whether Write keeps what it replaces, in the open journal.
  bool journaling = true;
  /// Whether Release is put off, so that a tile once fetched cannot fail to be there.
  bool holding = false;
  /// How many more tiles may be written that have never been changed.
  std::int64_t may_add = INT64_MAX;

  // The open journal belongs to the edit under way, or to the strokes that are live or on offer.
  std::size_t Mark() const { return open_.size(); }
  /// Hashes what has been written since the last call, and notes what that changed.
  void Rehash();
  /// Makes the edit count, and moves what it really changed to `journal`.
  void Commit(Journal& journal);
  void RollBack(std::size_t mark);
  /// Sets the open journal aside, with what was written in it, so that edits can go in beneath.
  void Lift();
  /// Puts it back, over the tiles as they are now.
  void Lower();
  /// Drops from the open journal the tiles that are as they were before it.
  void Tidy();
  const Journal& Open() const { return open_; }
  /// Closes the journal with no way back and no hashing, for a replay, which ends with Settle.
  void Forget();
  void Settle();

  /// Trades a journal's versions for the present ones, which undoes or redoes its edit.
  Status Exchange(Journal& journal);
  void Discard(Journal& journal);
  static std::size_t BytesOf(const Journal& journal);
  /// Puts in a tile whole, without asking for the one it replaces if its hash is known.
  Status Replace(TileId id, const std::uint32_t* posts);
  /// The same for a version whose memory it takes over. It differs only within `box`.
  void Replace(Slot& slot, Version version, const Region& box);
  /// Puts every tile back at its base, in a world that does not stream.
  void Clear();
  Status StoreAll();
  /// Where no starting hash was given, makes the hash that of all the world's tiles as they are
  /// now.
  Status SumGround();
  /// Takes a stored tile to have been changed, and to be counted in the starting hash as `hash`.
  void Adopt(TileId id, std::uint64_t hash);

  std::size_t Bytes() const { return bytes_; }
  std::uint64_t Hash() const { return hash_; }
  /// Of one layer within `box`, as it was before the edit under way.
  Result<std::uint64_t> Hash(int layer, const Region& box);
  std::vector<WorldChange> TakeChanges();
  /// Visits each tile, with a box around its posts that changed since the listener last asked.
  template <typename Visit>
  void TellAll(Listener listener, Visit visit) {
    Slot*& first = untold_[listener];
    for (const Slot* slot = first; slot != nullptr; slot = slot->next_untold[listener])
      visit(slot->id, slot->untold[listener]);
    for (; first != nullptr; first = first->next_untold[listener]) first->untold[listener] = {};
  }
  const std::map<TileId, Slot>& Slots() const { return slots_; }
  const Slot* Find(TileId id) const;
  /// Fetches a tile that the history will name, so that its slot stays.
  Result<Slot*> Claim(TileId id);

  bool Streams() const { return static_cast<bool>(options_.load_tile); }
  std::uint64_t HashOf(TileId id, const std::uint32_t* posts) const;
  const std::uint32_t* OrBase(int layer, const std::uint32_t* posts) const;
  Result<Spare> MakeSpare();
  void Free(std::uint32_t* posts);

 private:
  Result<std::uint32_t*> Allocate();
  Result<std::uint64_t> Load(TileId id, std::span<std::uint32_t> posts) const;
  Result<Slot*> Fetch(TileId id);
  Status Store(Slot& slot);
  Status DropOldest();
  void Retire(Slot& slot);
  void Use(Slot& slot);
  void Unlist(Slot& slot);
  void Rehash(Slot& slot);
  void TakeHash(Slot& slot, std::uint64_t hash);
  Slot*& Recent(TileId id) { return recent_[RecentPlace(id)]; }
  static std::size_t RecentPlace(TileId id);
  void Tell(Slot& slot, const Region& box);
  void Count(Slot& slot);

  const WorldSpec& spec_;
  const WorldOptions& options_;
  std::vector<std::string> layers_;
  std::vector<std::uint32_t> bases_;  // A tile at the base of layer 0, of layer 1, and of the rest.
  std::map<TileId, Slot> slots_;
  std::array<Slot*, 4096> recent_{};  // Spares most searches of `slots_`.
  Journal open_;
  Journal lifted_;
  bool lifting_ = false;
  std::vector<Slot*> written_;
  std::vector<const std::uint32_t*> viewed_;
  std::array<Slot*, kListeners> untold_{};
  Slot* newest_ = nullptr;
  Slot* oldest_ = nullptr;
  std::uint64_t epoch_ = 1;
  std::size_t bytes_ = 0;
  std::uint64_t hash_;
  // The hash counts what load_tile gives for this many layers. The rest must start at their base.
  int summed_layers_ = INT32_MAX;
};

/// Calls a function when it goes, unless it was dismissed. Others' code may throw through ours.
template <typename Undo>
class [[nodiscard]] Unless {
 public:
  explicit Unless(Undo undo) : undo_(std::move(undo)) {}
  Unless(const Unless&) = delete;
  Unless& operator=(const Unless&) = delete;
  ~Unless() {
    if (!dismissed) undo_();
  }

  bool dismissed = false;

 private:
  Undo undo_;
};

}  // namespace tsbm::detail
