// Where the session posts what the page may have, and the page leaves what it wants. Any thread may
// call anything.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "view/save.h"

namespace tsbm::cli {

/// A rectangle of one level's tiles.
struct Sheet {
  int level = 0;
  Region tiles;

  friend bool operator==(const Sheet&, const Sheet&) = default;
};

class Board {
 public:
  /// Sets one key of the state.
  void Post(const char* key, Json value);
  /// Starts a new version of the terrain, of which this level is complete.
  void Show(std::shared_ptr<const Save> save, int level, ViewTiles tiles);
  /// Replaces the tiles of finer levels.
  void ShowFine(ViewTiles tiles);
  /// Waits for a sheet to be wanted. It stays wanted until another is, or until Dismiss.
  std::optional<Sheet> Wanted(std::chrono::milliseconds patience = {});
  void Dismiss(const Sheet& sheet);

  /// Waits until the state's `serial` is another, or for some seconds.
  Json StateAfter(std::int64_t serial);
  /// Null before the first terrain.
  std::shared_ptr<const Save> Shown();
  /// A sheet's tiles, row after row. If any is missing there are none, and the sheet is wanted.
  /// There are also none if the version is not the latest.
  std::vector<std::shared_ptr<const ViewTile>> Ask(std::int64_t version, const Sheet& sheet);

 private:
  void Announce();

  std::mutex mutex_;
  std::condition_variable changed_;
  Json state_ = Json::object();
  std::int64_t serial_ = 1;      // Counts every change of the state.
  std::int64_t version_ = 0;     // Counts terrains.
  std::int64_t deliveries_ = 0;  // Counts arrivals of tiles.
  std::shared_ptr<const Save> save_;
  ViewTiles whole_;
  ViewTiles fine_;
  std::optional<Sheet> wanted_;
};

}  // namespace tsbm::cli
