#pragma once

#include <cstddef>
#include <cstdint>
#include <shared_mutex>
#include <unordered_map>
#include <vector>

#include "tsbm/mask/brush_mask.h"

namespace tsbm {

/// Masks by hash. Any thread may call anything.
class BrushMaskRegistry {
 public:
  /// The budget caps the sum of the held masks' Bytes().
  explicit BrushMaskRegistry(std::size_t budget_bytes = SIZE_MAX) : budget_(budget_bytes) {}

  /// Returns the mask now held for these samples, which is the earlier one if there was one.
  /// Refuses other samples under a held hash (kHashCollision) and what would not fit (kOverBudget).
  Result<BrushMask::Ptr> Add(BrushMask::Ptr mask);
  /// Null if the hash is not held.
  BrushMask::Ptr Find(std::uint64_t hash) const;
  /// Those held, rising.
  std::vector<std::uint64_t> Hashes() const;

  /// Forgets a mask, which lives on for whoever has it. False if it is not held, or is pinned.
  bool Remove(std::uint64_t hash);
  /// Forgets the masks that are not pinned and that no one else holds, and returns how many.
  std::size_t DropUnused();
  /// A pinned mask stays until it is unpinned. Pins are not counted. False if it is not held.
  bool Pin(std::uint64_t hash) { return SetPinned(hash, true); }
  bool Unpin(std::uint64_t hash) { return SetPinned(hash, false); }

  std::size_t Count() const;
  std::size_t Bytes() const;

 private:
  struct Held {
    BrushMask::Ptr mask;
    bool pinned = false;
  };

  bool SetPinned(std::uint64_t hash, bool pinned);

  mutable std::shared_mutex mutex_;
  std::unordered_map<std::uint64_t, Held> masks_;
  std::size_t bytes_ = 0;
  const std::size_t budget_;
};

}  // namespace tsbm
