#include "tsbm/mask/brush_mask_registry.h"

#include <algorithm>
#include <mutex>
#include <string>

namespace tsbm {

Result<BrushMask::Ptr> BrushMaskRegistry::Add(BrushMask::Ptr mask) {
  assert(mask != nullptr);
  std::unique_lock lock(mutex_);
  if (const auto found = masks_.find(mask->Hash()); found != masks_.end()) {
    BrushMask::Ptr held = found->second.mask;
    lock.unlock();  // Comparing large masks is slow, and readers need not wait for it.
    if (held == mask || held->SameSamples(*mask)) return held;
    return Error{ErrorCode::kHashCollision, "other samples already go by the hash " +
                                                HashText(mask->Hash()) +
                                                "; change any sample of one of the two masks"};
  }
  if (mask->Bytes() > budget_ - bytes_) {
    return Error{ErrorCode::kOverBudget, "the mask takes " + std::to_string(mask->Bytes()) +
                                             " bytes, and the registry's budget has " +
                                             std::to_string(budget_ - bytes_) + " left"};
  }
  masks_.emplace(mask->Hash(), Held{mask});
  bytes_ += mask->Bytes();
  return mask;
}

BrushMask::Ptr BrushMaskRegistry::Find(std::uint64_t hash) const {
  const std::shared_lock lock(mutex_);
  const auto found = masks_.find(hash);
  return found == masks_.end() ? nullptr : found->second.mask;
}

std::vector<std::uint64_t> BrushMaskRegistry::Hashes() const {
  const std::shared_lock lock(mutex_);
  std::vector<std::uint64_t> hashes;
  hashes.reserve(masks_.size());
  for (const auto& [hash, held] : masks_) hashes.push_back(hash);
  std::ranges::sort(hashes);
  return hashes;
}

bool BrushMaskRegistry::Remove(std::uint64_t hash) {
  const std::unique_lock lock(mutex_);
  const auto found = masks_.find(hash);
  if (found == masks_.end() || found->second.pinned) return false;
  bytes_ -= found->second.mask->Bytes();
  masks_.erase(found);
  return true;
}

bool BrushMaskRegistry::SetPinned(std::uint64_t hash, bool pinned) {
  const std::unique_lock lock(mutex_);
  const auto found = masks_.find(hash);
  if (found == masks_.end()) return false;
  found->second.pinned = pinned;
  return true;
}

std::size_t BrushMaskRegistry::DropUnused() {
  const std::unique_lock lock(mutex_);
  return std::erase_if(masks_, [this](const auto& entry) {
    const bool unused = !entry.second.pinned && entry.second.mask.use_count() == 1;
    if (unused) bytes_ -= entry.second.mask->Bytes();
    return unused;
  });
}

std::size_t BrushMaskRegistry::Count() const {
  const std::shared_lock lock(mutex_);
  return masks_.size();
}

std::size_t BrushMaskRegistry::Bytes() const {
  const std::shared_lock lock(mutex_);
  return bytes_;
}

}  // namespace tsbm
