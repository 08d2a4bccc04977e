// Replaces and removes files in locked folders, all together or not at all.
//
// New files and the new ledger are written to a hidden folder beside their places, and synced. Then
// each is renamed into place, the ledgers last. The old files wait in the hidden folder, so that an
// error can put them back. After a kill or a power cut each file is whole, and is listed in the old
// ledger or in the new one, so the next run knows them all as its own.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <set>
#include <string>
#include <vector>

#include "common/io/system.h"
#include "common/output/ledger.h"

namespace tsbm::cli {

/// A folder's ledger, with whatever a run that was killed had already put in place.
Ledger ReadLedger(const std::filesystem::path& folder);

/// All paths are absolute and free of links. Everything throws Failure. While a Swap exists, a
/// request to stop either makes it fail, or waits until it has landed.
class Swap {
 public:
  Swap() = default;
  Swap(const Swap&) = delete;
  Swap& operator=(const Swap&) = delete;
  /// Undoes everything, unless Land has put it all in place.
  ~Swap();

  /// Locks a folder, and clears up after a run that was killed there. Runs avoid deadlock by
  /// locking folders in sorted order.
  void Lock(const std::filesystem::path& folder, bool make);

  /// `name` is the one to report errors under.
  void Put(const std::filesystem::path& target, const std::string& name,
           const std::function<void(const File&)>& fill);
  void Remove(const std::filesystem::path& target);
  /// An empty ledger is removed.
  void PutLedger(const std::filesystem::path& folder, const Ledger& ledger);
  void Land();

 private:
  struct Step {
    std::filesystem::path target;
    std::string name;
    std::filesystem::path draft{};   // Empty for a removal.
    std::filesystem::path backup{};  // Set once the old file is there.
    bool placed = false;
  };

  std::filesystem::path WorkFolder(const std::filesystem::path& folder, const std::string& name);
  void Place(Step& step, std::size_t number);

  HeldSignals signals_;  // First, so that a signal acts after all the clearing up.
  std::list<FolderLock> locks_;
  std::vector<std::filesystem::path> made_;
  std::set<std::filesystem::path> touched_;
  std::vector<Step> steps_;
  std::vector<Step> ledgers_;
};

}  // namespace tsbm::cli
