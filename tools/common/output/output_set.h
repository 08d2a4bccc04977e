// The one way in which the commands write files. tsbm-outputs(5) has the rules that it keeps.
// Everything throws Failure.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/io/files.h"
#include "common/io/system.h"
#include "common/output/ledger.h"

namespace tsbm::cli {

class Swap;

/// Who writes a file, and so what it may replace.
struct Author {
  std::string maker;  ///< The kind of output. One kind does not replace another.
  bool force = false;
  /// Whether a file that no ledger lists for this maker shows by itself that it may be replaced.
  std::function<bool(const std::string& path)> recognises{};
  std::filesystem::path origin{};  ///< Absolute. A later run finds the file by it.
  std::string grid{};
};

/// A file that a ledger lists. Both paths are absolute.
struct EarlierOutput {
  std::filesystem::path path;
  std::filesystem::path origin;
  LedgerEntry entry;
};

/// Bytes that wait in a run's temporary file.
struct Spooled {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// The outputs of one run. Nothing on the disk changes until Commit.
class OutputSet {
 public:
  explicit OutputSet(bool make_folders = false) : make_folders_(make_folders) {}

  /// Refuses a file that is in the way. With a `keeper`, which keeps the pieces alive, they stay in
  /// memory; otherwise they wait in a temporary file. Any thread may call this, and the next three.
  void Add(const std::string& path, Pieces pieces, const Author& author,
           std::shared_ptr<const void> keeper = {});
  /// For a file too large to hold: its parts are put aside as they are made, in any order, and then
  /// added together in the order of the file.
  Spooled Spool(const std::string& path, Pieces pieces);
  void AddSpooled(const std::string& path, std::vector<Spooled> parts, const Author& author);
  /// Counts a file that already holds the pieces as an output, without the cost of a copy.
  void Keep(const std::string& path, Pieces pieces, const Author& author);

  /// Looks for earlier outputs in this folder and `depth` levels below it, as well as in the
  /// folders that are written to.
  void Search(const std::filesystem::path& folder, int depth);
  /// `test` says whether a listed file belongs to an earlier run of this job. Commit removes
  /// those that this run does not make. It may throw, to refuse the run.
  void Supersede(std::function<bool(const EarlierOutput&)> test) { is_earlier_ = std::move(test); }
  /// The files that belong to an earlier run, and have not been added.
  std::vector<EarlierOutput> Stale();

  /// Returns whether any output changed.
  bool Commit();
  /// The stale files that Commit removed.
  std::size_t Removed() const { return removed_; }

 private:
  struct Item {
    std::string path;
    std::filesystem::path target;  // Empty for a stream.
    Author author;
    std::uint64_t hash = 0;
    std::vector<ByteSpan> pieces{};
    std::shared_ptr<const void> keeper{};
    std::vector<Spooled> spooled{};
  };
  using Ledgers = std::map<std::filesystem::path, Ledger>;

  static Item ItemFor(const std::string& path, std::uint64_t hash, const Author& author);
  static bool NeedsWriting(const Item& item, const Ledger& ledger);
  void CheckEarly(const Item& item);
  void Claim(Item item);
  void Pour(const Item& item, const ByteSink& sink) const;
  void Fill(const Item& item, const File& file) const;
  std::set<std::filesystem::path> Folders() const;
  std::vector<EarlierOutput> StaleIn(const Ledgers& ledgers) const;
  Ledgers Lock(std::optional<Swap>& swap) const;
  std::set<std::filesystem::path> RemoveStale(Swap& swap, Ledgers& ledgers);
  bool SwapIn();

  bool make_folders_;
  std::map<std::filesystem::path, int> searched_;
  std::function<bool(const EarlierOutput&)> is_earlier_;
  std::size_t removed_ = 0;

  std::mutex mutex_;  // Guards all below.
  std::vector<Item> items_;
  std::set<std::filesystem::path> targets_;
  std::set<std::filesystem::path> written_folders_;
  std::map<std::filesystem::path, std::shared_ptr<const Ledger>> seen_;  // Read without a lock.
  std::optional<File> spool_;
  std::uint64_t spooled_ = 0;
  std::optional<Failure> spool_failure_;
};

/// For a run with one output. Returns false if the file already held the pieces.
bool WriteOutput(const std::string& path, Pieces pieces, const Author& author);

}  // namespace tsbm::cli
