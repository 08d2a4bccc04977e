#include "tsbm/mask/brush_mask_registry.h"

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <unordered_map>

namespace tsbm {

struct BrushMaskRegistry::State {
  struct Held {
    BrushMask::Ptr mask;
    bool pinned = false;
  };

  std::shared_mutex mutex;
  std::unordered_map<std::uint64_t, Held> masks;
  std::size_t bytes = 0;
  std::size_t budget = 0;
};

BrushMaskRegistry::BrushMaskRegistry(std::size_t budget_bytes) : state_(std::make_shared<State>()) {
  state_->budget = budget_bytes;
}
BrushMaskRegistry::BrushMaskRegistry(std::shared_ptr<State> state) : state_(std::move(state)) {}
BrushMaskRegistry::~BrushMaskRegistry() = default;

std::shared_ptr<const BrushMaskRegistry> BrushMaskRegistry::Shared() const {
  return std::shared_ptr<const BrushMaskRegistry>(new BrushMaskRegistry(state_));
}

Result<BrushMask::Ptr> BrushMaskRegistry::Add(BrushMask::Ptr mask) {
  assert(mask != nullptr);
  std::unique_lock lock(state_->mutex);
  if (const auto found = state_->masks.find(mask->Hash()); found != state_->masks.end()) {
    BrushMask::Ptr held = found->second.mask;
    lock.unlock();  // Comparing large masks is slow, and readers need not wait for it.
    if (held == mask || held->SameSamples(*mask)) return held;
    return Error{ErrorCode::kHashCollision, "other samples already go by the hash " +
                                                HashText(mask->Hash()) +
                                                "; change any sample of one of the two masks"};
  }
  if (mask->Bytes() > state_->budget - state_->bytes) {
    return Error{ErrorCode::kOverBudget, "the mask takes " + std::to_string(mask->Bytes()) +
                                             " bytes, and the registry's budget has " +
                                             std::to_string(state_->budget - state_->bytes) +
                                             " left"};
  }
  state_->masks.emplace(mask->Hash(), State::Held{mask});
  state_->bytes += mask->Bytes();
  return mask;
}

BrushMask::Ptr BrushMaskRegistry::Find(std::uint64_t hash) const {
  const std::shared_lock lock(state_->mutex);
  const auto found = state_->masks.find(hash);
  return found == state_->masks.end() ? nullptr : found->second.mask;
}

std::vector<std::uint64_t> BrushMaskRegistry::Hashes() const {
  const std::shared_lock lock(state_->mutex);
  std::vector<std::uint64_t> hashes;
  hashes.reserve(state_->masks.size());
  for (const auto& [hash, held] : state_->masks) hashes.push_back(hash);
  std::ranges::sort(hashes);
  return hashes;
}

bool BrushMaskRegistry::Remove(std::uint64_t hash) {
  const std::unique_lock lock(state_->mutex);
  const auto found = state_->masks.find(hash);
  if (found == state_->masks.end() || found->second.pinned) return false;
  state_->bytes -= found->second.mask->Bytes();
  state_->masks.erase(found);
  return true;
}

bool BrushMaskRegistry::SetPinned(std::uint64_t hash, bool pinned) {
  const std::unique_lock lock(state_->mutex);
  const auto found = state_->masks.find(hash);
  if (found == state_->masks.end()) return false;
  found->second.pinned = pinned;
  return true;
}

std::size_t BrushMaskRegistry::DropUnused() {
  const std::unique_lock lock(state_->mutex);
  return std::erase_if(state_->masks, [this](const auto& entry) {
    const bool unused = !entry.second.pinned && entry.second.mask.use_count() == 1;
    if (unused) state_->bytes -= entry.second.mask->Bytes();
    return unused;
  });
}

std::size_t BrushMaskRegistry::Count() const {
  const std::shared_lock lock(state_->mutex);
  return state_->masks.size();
}

std::size_t BrushMaskRegistry::Bytes() const {
  const std::shared_lock lock(state_->mutex);
  return state_->bytes;
}

}  // namespace tsbm
