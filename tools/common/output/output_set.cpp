#include "common/output/output_set.h"

#include <algorithm>
#include <cerrno>
#include <numeric>

#include "common/io/console.h"
#include "common/output/names.h"
#include "common/output/swap.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

// Adds the folders below this one that have a ledger, or the remains of a killed run.
void FindLedgers(const fs::path& folder, int depth, std::set<fs::path>& found) {
  std::error_code problem;
  if (depth == 0) return;
  for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end;
       entry.increment(problem)) {
    std::error_code missing;
    const fs::path& path = entry->path();
    if (!entry->is_directory(missing) || IsLink(path)) continue;
    if (TextOf(path.filename()).starts_with('.')) continue;
    if (fs::exists(path / kLedgerName, missing) || fs::exists(path / kSwapFolderName, missing)) {
      found.insert(path);
    }
    FindLedgers(path, depth - 1, found);
  }
}

}  // namespace

OutputSet::Item OutputSet::ItemFor(const std::string& path, std::uint64_t hash,
                                   const Author& author) {
  Item item{path, {}, author, hash};
  if (IsStream(path)) return item;
  item.target = TargetOf(path);

  // A link may lead elsewhere next time, and the file that it leads to now is not stale then.
  if (IsLink(path)) item.author.origin.clear();
  return item;
}

// Throws if the file that is there may not be replaced.
bool OutputSet::NeedsWriting(const Item& item, const Ledger& ledger) {
  std::error_code missing;
  if (!fs::exists(item.target, missing)) return true;
  if (fs::is_directory(item.target, missing)) throw SystemFailure("write", item.path, EISDIR);
  const std::optional<std::uint64_t> hash = FileChecksum(item.target);
  if (hash == item.hash) return false;
  // Version control locks a file this way.
  if (!IsWritable(item.target)) throw SystemFailure("write", item.path, EACCES);
  if (item.author.force || fs::is_empty(item.target, missing)) return true;
  if (const auto listed = ledger.find(TextOf(item.target.filename())); listed != ledger.end()) {
    if (hash != listed->second.hash) {
      throw WouldOverwrite(item.path, "the file has been changed since it was written");
    }
    if (listed->second.maker == item.author.maker) return true;
  }
  if (item.author.recognises && item.author.recognises(item.path)) return true;
  throw WouldOverwrite(item.path, "the file exists, and is not an earlier output of this kind");
}

// Commit checks again. This check spares the rest of a long run, and fails one input of a batch.
void OutputSet::CheckEarly(const Item& item) {
  if (item.target.empty()) return;
  const fs::path folder = item.target.parent_path();
  std::error_code missing;
  if (!make_folders_ && !fs::is_directory(folder, missing)) {
    throw SystemFailure("write", item.path, missing ? missing.value() : ENOTDIR);
  }
  const auto ledger = [&](bool afresh) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const Ledger>& seen = seen_[folder];
    if (!seen || afresh) seen = std::make_shared<Ledger>(ReadLedger(folder));
    return seen;
  };
  try {
    NeedsWriting(item, *ledger(false));
  } catch (const Failure&) {
    // Another run may have written the file since we read the ledger. If so, it lists the hash.
    const FolderLock lock(folder);
    const std::string hash = fmt::format("{:016x}", FileChecksum(item.target).value_or(0));
    const bool listed =
        fs::exists(folder / kSwapFolderName, missing) || !fs::exists(item.target, missing) ||
        (fs::is_regular_file(folder / kLedgerName, missing) &&
         AsText(ReadFile(TextOf(folder / kLedgerName)).bytes()).find(hash) != hash.npos);
    NeedsWriting(item, *ledger(listed));
  }
}

void OutputSet::Claim(Item item) {
  const std::lock_guard lock(mutex_);
  if (spool_failure_) throw Failure(*spool_failure_);
  if (!item.target.empty()) {
    if (!targets_.insert(item.target).second) throw SharedOutput(item.path);
    written_folders_.insert(item.target.parent_path());
  }
  items_.push_back(std::move(item));
}

Spooled OutputSet::Spool(const std::string& path, Pieces pieces) {
  const std::lock_guard lock(mutex_);
  if (spool_failure_) throw Failure(*spool_failure_);
  try {
    if (!spool_) {
      fs::path folder = IsStream(path) ? fs::temp_directory_path() : TargetOf(path).parent_path();
      for (std::error_code missing; !fs::exists(folder, missing);) folder = folder.parent_path();
      spool_.emplace(File::Temporary(folder, path));
    }
    Spooled part{spooled_};
    spool_->Seek(spooled_);
    for (const ByteSpan piece : pieces) {
      spool_->Write(piece);
      part.size += piece.size();
    }
    spooled_ += part.size;
    return part;
  } catch (Failure& failure) {
    failure.path = path;
    spool_failure_ = failure;  // A full disk stops the whole run.
    throw;
  }
}

void OutputSet::Add(const std::string& path, Pieces pieces, const Author& author,
                    std::shared_ptr<const void> keeper) {
  Item item = ItemFor(path, Checksum(pieces), author);
  CheckEarly(item);
  if (keeper) {
    item.pieces = pieces;
    item.keeper = std::move(keeper);
  } else {
    item.spooled = {Spool(path, pieces)};
  }
  Claim(std::move(item));
}

void OutputSet::AddSpooled(const std::string& path, std::vector<Spooled> parts,
                           const Author& author) {
  Item item = ItemFor(path, 0, author);
  item.spooled = std::move(parts);
  item.hash = Checksum([&](const ByteSink& sink) {
    const std::lock_guard lock(mutex_);
    Pour(item, sink);
  });
  CheckEarly(item);
  Claim(std::move(item));
}

void OutputSet::Keep(const std::string& path, Pieces pieces, const Author& author) {
  if (!IsStream(path)) Claim(ItemFor(path, Checksum(pieces), author));
}

void OutputSet::Pour(const Item& item, const ByteSink& sink) const {
  constexpr std::uint64_t kAtATime = 1 << 18;
  std::ranges::for_each(item.pieces, sink);
  ByteBuffer chunk(item.spooled.empty() ? 0 : kAtATime);
  for (auto [offset, left] : item.spooled) {
    spool_->Seek(offset);
    while (left > 0) {
      const std::span part(chunk.data(), std::min(left, kAtATime));
      if (spool_->Read(part) != part.size()) throw SystemFailure("write", item.path, EIO);
      sink(part);
      left -= part.size();
    }
  }
}

void OutputSet::Fill(const Item& item, const File& file) const {
  if (!item.keeper && item.spooled.empty()) {
    throw Failure{Exit::kSystem, "io",
                  "another program changed it during this run; run the command again", item.path};
  }
  Pour(item, [&file](ByteSpan bytes) { file.Write(bytes); });
}

void OutputSet::Search(const fs::path& folder, int depth) {
  int& deepest = searched_[TargetOf(folder)];
  deepest = std::max(deepest, depth);
}

std::set<fs::path> OutputSet::Folders() const {
  std::set<fs::path> folders = written_folders_;
  for (const auto& [folder, depth] : searched_) {
    folders.insert(folder);
    FindLedgers(folder, depth, folders);
  }
  return folders;
}

std::vector<EarlierOutput> OutputSet::StaleIn(const Ledgers& ledgers) const {
  std::vector<EarlierOutput> stale;
  if (!is_earlier_) return stale;
  for (const auto& [folder, ledger] : ledgers) {
    for (const auto& [name, entry] : ledger) {
      EarlierOutput file{AbsolutePath(folder / name), AbsolutePath(folder / entry.origin), entry};
      std::error_code missing;
      if (entry.origin.empty() || !fs::is_regular_file(file.path, missing) || IsLink(file.path)) {
        continue;
      }
      if (is_earlier_(file) && !targets_.contains(file.path)) stale.push_back(std::move(file));
    }
  }
  return stale;
}

std::vector<EarlierOutput> OutputSet::Stale() {
  Ledgers ledgers;
  for (const fs::path& folder : Folders()) ledgers[folder] = ReadLedger(folder);
  return StaleIn(ledgers);
}

// Starts again if another run has added a folder while this one waited.
OutputSet::Ledgers OutputSet::Lock(std::optional<Swap>& swap) const {
  std::set<fs::path> locked;
  for (std::set<fs::path> wanted = Folders(); !swap || !std::ranges::includes(locked, wanted);
       wanted = Folders()) {
    locked = wanted;
    swap.emplace();
    // The folder at the top is made first, so that runs which share it meet at its lock.
    for (const fs::path& folder : locked) {
      const auto written = written_folders_.lower_bound(folder);
      const bool needed = written != written_folders_.end() && IsWithin(*written, folder);
      swap->Lock(folder, make_folders_ && needed);
    }
  }
  Ledgers ledgers;
  for (const fs::path& folder : locked) ledgers[folder] = ReadLedger(folder);
  return ledgers;
}

// Returns the folders that lose a file.
std::set<fs::path> OutputSet::RemoveStale(Swap& swap, Ledgers& ledgers) {
  std::set<fs::path> folders;
  for (const EarlierOutput& file : StaleIn(ledgers)) {
    if (FileChecksum(file.path) != file.entry.hash || !IsWritable(file.path)) {
      NoteAbout(Shown(file.path),
                "this run no longer makes it, but it was changed or is read-only, so it stays; "
                "delete it if it is not wanted");
      continue;
    }
    swap.Remove(file.path);
    ledgers[file.path.parent_path()].erase(TextOf(file.path.filename()));
    folders.insert(file.path.parent_path());
    ++removed_;
  }
  return folders;
}

bool OutputSet::SwapIn() {
  std::optional<Swap> swap;
  const Ledgers before = Lock(swap);
  Ledgers after = before;
  const std::set<fs::path> thinned = RemoveStale(*swap, after);
  bool changed = false;
  // How much of the spool the items before each one need, and standard output, which comes last.
  std::vector<std::uint64_t> still_needed(items_.size() + 1);
  for (std::size_t i = 0; i < items_.size(); ++i) {
    for (const auto [offset, size] : items_[i].spooled) {
      std::uint64_t& end = still_needed[items_[i].path == "-" ? 0 : i + 1];
      end = std::max(end, offset + size);
    }
  }
  std::partial_sum(still_needed.begin(), still_needed.end(), still_needed.begin(),
                   std::ranges::max);
  Progress bar("Writing");
  // From the last, so that the spool gives the disk back as fast as the files take it.
  for (std::size_t done = 0; done < items_.size(); bar.Update(++done, items_.size())) {
    const Item& item = items_[items_.size() - 1 - done];
    if (item.target.empty()) continue;
    const fs::path folder = item.target.parent_path();
    if (NeedsWriting(item, before.at(folder))) {
      swap->Put(item.target, item.path, [&](const File& file) { Fill(item, file); });
      changed = true;
    }
    if (!item.spooled.empty()) spool_->Truncate(still_needed[items_.size() - 1 - done]);
    if (item.author.maker.empty()) continue;
    LedgerEntry& entry = after[folder][TextOf(item.target.filename())];
    // Making the same bytes does not take a file over from another kind of output.
    if (entry.hash == item.hash && entry.maker != item.author.maker && !item.author.force) continue;
    entry = {item.hash, item.author.maker, TextOf(item.author.origin.lexically_proximate(folder)),
             item.author.grid};
  }
  for (auto& [folder, ledger] : after) {
    if (ledger == before.at(folder)) continue;
    std::erase_if(ledger, [&, &in = folder](const auto& listed) {
      std::error_code missing;
      return !targets_.contains(in / listed.first) && !fs::exists(in / listed.first, missing);
    });
    swap->PutLedger(folder, ledger);
  }
  swap->Land();
  for (fs::path folder : thinned) {
    std::error_code not_empty;
    const auto holds = [&](const auto& top) { return IsWithin(folder.parent_path(), top.first); };
    while (std::ranges::any_of(searched_, holds) && fs::remove(folder, not_empty)) {
      folder = folder.parent_path();
    }
  }
  return changed;
}

// A device that fails leaves the files alone. Standard output comes last, since a reader that
// closes it ends the program.
bool OutputSet::Commit() {
  if (spool_failure_) throw Failure(*spool_failure_);
  bool streamed = false;
  for (const Item& item : items_) {
    if (item.target.empty() && item.path != "-") Fill(item, File::Device(item.path));
    streamed |= item.target.empty();
  }
  const bool changed = SwapIn();
  for (const Item& item : items_) {
    if (item.path == "-") Pour(item, [](ByteSpan bytes) { Write(AsText(bytes)); });
  }
  return changed || streamed;
}

bool WriteOutput(const std::string& path, Pieces pieces, const Author& author) {
  OutputSet files;
  files.Add(path, pieces, author, std::make_shared<int>());  // The caller keeps the pieces alive.
  return files.Commit();
}

}  // namespace tsbm::cli
