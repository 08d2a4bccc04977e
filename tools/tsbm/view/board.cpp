#include "view/board.h"

#include <utility>

namespace tsbm::cli {

void Board::Announce() {
  ++serial_;
  changed_.notify_all();
}

void Board::Post(const char* key, Json value) {
  const std::lock_guard lock(mutex_);
  if (state_.contains(key) && state_[key] == value) return;
  state_[key] = std::move(value);
  Announce();
}

void Board::Show(std::shared_ptr<const Save> save, int level, ViewTiles tiles) {
  Json world = save->Describe();
  const std::lock_guard lock(mutex_);
  world["version"] = ++version_;
  world["level"] = level;
  state_["world"] = std::move(world);
  save_ = std::move(save);
  whole_ = std::move(tiles);
  fine_.clear();
  wanted_.reset();
  ++deliveries_;
  Announce();
}

void Board::ShowFine(ViewTiles tiles) {
  const std::lock_guard lock(mutex_);
  fine_ = std::move(tiles);
  ++deliveries_;
  Announce();
}

std::optional<Sheet> Board::Wanted(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  if (patience.count() != 0) changed_.wait_for(lock, patience, [&] { return wanted_.has_value(); });
  return wanted_;
}

void Board::Dismiss(const Sheet& sheet) {
  const std::lock_guard lock(mutex_);
  if (wanted_ == sheet) wanted_.reset();
}

Json Board::StateAfter(std::int64_t serial) {
  std::unique_lock lock(mutex_);
  // A page that has gone away holds a thread for no longer than this.
  changed_.wait_for(lock, std::chrono::seconds(5), [&] { return serial_ != serial; });
  Json state = state_;
  state["serial"] = serial_;
  state["deliveries"] = deliveries_;
  return state;
}

std::shared_ptr<const Save> Board::Shown() {
  const std::lock_guard lock(mutex_);
  return save_;
}

std::vector<std::shared_ptr<const ViewTile>> Board::Ask(std::int64_t version, const Sheet& sheet) {
  constexpr std::int64_t kWidestWindow = 4;
  const std::lock_guard lock(mutex_);
  if (!save_ || version != version_) return {};
  const bool fine = sheet.level < save_->whole;
  const ViewTiles& held = fine ? fine_ : whole_;
  std::vector<std::shared_ptr<const ViewTile>> tiles;
  for (const ViewTileId& id : ViewTilesIn(sheet.level, sheet.tiles)) {
    if (const auto found = held.find(id); found != held.end()) tiles.push_back(found->second);
  }
  if (tiles.size() == sheet.tiles.Area()) return tiles;
  if (!fine || std::max(sheet.tiles.cols, sheet.tiles.rows) > kWidestWindow) return {};
  const Region& bounds = save_->levels[sheet.level].bounds;
  if (ViewTilesOver(bounds, bounds).Contains(sheet.tiles)) wanted_ = sheet;
  changed_.notify_all();
  return {};
}

}  // namespace tsbm::cli
