#pragma once

#include <cstddef>
#include <cstdint>
#include <shared_mutex>
#include <unordered_map>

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
  /// Forgets the masks that no one else holds, and returns how many.
  std::size_t DropUnused();

  std::size_t Count() const;
  std::size_t Bytes() const;

 private:
  mutable std::shared_mutex mutex_;
  std::unordered_map<std::uint64_t, BrushMask::Ptr> masks_;
  std::size_t bytes_ = 0;
  const std::size_t budget_;
};

}  // namespace tsbm
