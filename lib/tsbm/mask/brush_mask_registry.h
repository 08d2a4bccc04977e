#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tsbm/mask/brush_mask.h"

namespace tsbm {

/// Masks by hash. Any thread may call anything.
class BrushMaskRegistry {
 public:
  /// The budget caps the sum of the held masks' Bytes().
  explicit BrushMaskRegistry(std::size_t budget_bytes = SIZE_MAX);
  BrushMaskRegistry(const BrushMaskRegistry&) = delete;
  BrushMaskRegistry& operator=(const BrushMaskRegistry&) = delete;
  ~BrushMaskRegistry();

  /// A view of the same masks, which keeps them alive after this registry is gone.
  std::shared_ptr<const BrushMaskRegistry> Shared() const;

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
  struct State;
  explicit BrushMaskRegistry(std::shared_ptr<State> state);

  bool SetPinned(std::uint64_t hash, bool pinned);

  std::shared_ptr<State> state_;
};

}  // namespace tsbm
