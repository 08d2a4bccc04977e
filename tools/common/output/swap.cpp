#include "common/output/swap.h"

#include <cerrno>
#include <utility>

#include "common/io/console.h"
#include "common/io/files.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

Ledger LedgerAt(const fs::path& path) try {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return {};
  return ParseLedger(AsText(ReadFile(TextOf(path)).bytes()));
} catch (const Failure&) {
  return {};
}

void WriteLedger(const fs::path& draft, const fs::path& target, const Ledger& ledger) {
  File file = File::Create(draft, target, TextOf(target));
  file.Write(AsBytes(LedgerText(ledger)));
  file.Close();
}

// Keeps what a killed run's ledger says of the files that it placed, and discards the rest.
void Recover(const fs::path& folder) {
  const fs::path work = folder / kSwapFolderName;
  std::error_code ignored;
  if (!fs::is_directory(work, ignored) || IsLink(work) || !IsWritable(work)) return;
  Ledger ledger = ReadLedger(folder);
  std::erase_if(ledger,
                [&](const auto& listed) { return !fs::exists(folder / listed.first, ignored); });
  if (ledger.empty()) {
    fs::remove(folder / kLedgerName, ignored);
  } else {
    fs::remove(work / "merged", ignored);
    WriteLedger(work / "merged", folder / kLedgerName, ledger);
    SyncToDisk({work / "merged"});
    ignored = Rename(work / "merged", folder / kLedgerName);
  }
  fs::remove_all(work, ignored);
}

void StopIfInterrupted(const std::string& name) {
  if (HeldSignals::Pending()) throw SystemFailure("write", name, EINTR);
}

}  // namespace

Ledger ReadLedger(const fs::path& folder) {
  Ledger ledger = LedgerAt(folder / kLedgerName);
  for (auto& [name, entry] : LedgerAt(folder / kSwapFolderName / kLedgerName)) {
    const auto old = ledger.find(name);
    if (old != ledger.end() && old->second == entry) continue;
    if (FileChecksum(folder / name) == entry.hash) ledger[name] = std::move(entry);
  }
  return ledger;
}

Swap::~Swap() {
  std::error_code ignored;
  for (const Step& step : steps_) {
    std::error_code problem;
    if (!step.backup.empty()) {
      problem = Rename(step.backup, step.target);
    } else if (step.placed) {
      fs::remove(step.target, problem);
    }
    if (problem) NoteAbout(step.name, "could not be put back as it was; run the command again");
    if (problem) touched_.erase(step.target.parent_path());  // Leaves it for Recover.
  }
  for (const fs::path& folder : touched_) fs::remove_all(folder / kSwapFolderName, ignored);
  for (; !made_.empty(); made_.pop_back()) fs::remove(made_.back(), ignored);
}

void Swap::Lock(const fs::path& folder, bool make) {
  std::error_code problem;
  std::vector<fs::path> absent;
  for (fs::path above = folder;
       make && above.has_relative_path() && !fs::is_directory(above, problem);
       above = above.parent_path()) {
    absent.push_back(above);
  }
  for (; !absent.empty(); absent.pop_back()) {
    if (fs::create_directory(absent.back(), problem)) made_.push_back(absent.back());
    if (problem) throw SystemFailure("make the folder", TextOf(absent.back()), problem);
  }
  StopIfInterrupted(TextOf(folder));
  locks_.emplace_back(folder);
  Recover(folder);
}

fs::path Swap::WorkFolder(const fs::path& folder, const std::string& name) {
  StopIfInterrupted(name);
  fs::path work = folder / kSwapFolderName;
  if (touched_.contains(folder)) return work;
  std::error_code problem;
  if (!fs::create_directory(work, problem)) {
    throw problem ? SystemFailure("write", name, problem)
                  : SystemFailure("clear away", TextOf(work), EEXIST);
  }
  touched_.insert(folder);
  return work;
}

void Swap::Put(const fs::path& target, const std::string& name,
               const std::function<void(const File&)>& fill) {
  const fs::path work = WorkFolder(target.parent_path(), name);
  steps_.push_back({target, name, work / fmt::format("new{}", steps_.size())});
  File file = File::Create(steps_.back().draft, target, name);
  fill(file);
  file.Close();
}

void Swap::Remove(const fs::path& target) {
  WorkFolder(target.parent_path(), TextOf(target));
  steps_.push_back({target, TextOf(target)});
}

void Swap::PutLedger(const fs::path& folder, const Ledger& ledger) {
  // A run that changes nothing in a folder needs no right to write there.
  if (!touched_.contains(folder) && !IsWritable(folder)) return;
  Step step{folder / kLedgerName, TextOf(folder / kLedgerName)};
  const fs::path draft = WorkFolder(folder, step.name) / kLedgerName;
  if (!ledger.empty()) WriteLedger(step.draft = draft, step.target, ledger);
  ledgers_.push_back(std::move(step));
}

void Swap::Place(Step& step, std::size_t number) {
  const fs::path backup =
      step.target.parent_path() / kSwapFolderName / fmt::format("old{}", number);
  // A second link keeps the old file under its name until the new one takes that over. Windows
  // could not remove that link from a file that another program has open, so there the old file is
  // moved.
  const bool links = !step.draft.empty() && !kOnWindows;
  std::error_code problem;
  if (links) fs::create_hard_link(step.target, backup, problem);
  const bool absent = problem == std::errc::no_such_file_or_directory;
  if (!links || (problem && !absent)) problem = Rename(step.target, backup);
  if (!problem) step.backup = backup;
  if (problem == std::errc::no_such_file_or_directory) problem.clear();
  if (!problem && !step.draft.empty()) problem = Rename(step.draft, step.target);
  if (problem) {
    throw SystemFailure(step.draft.empty() ? "remove" : "write", step.name, problem);
  }
  step.placed = !step.draft.empty();
}

void Swap::Land() {
  std::vector<fs::path> to_sync;
  for (const auto* list : {&steps_, &ledgers_}) {
    for (const Step& step : *list) {
      if (!step.draft.empty()) to_sync.push_back(step.draft);
    }
  }
  SyncToDisk(to_sync);
  StopIfInterrupted({});
  for (std::size_t number = 0; number < steps_.size(); ++number) Place(steps_[number], number);
  steps_.clear();

  std::set<fs::path> changed = std::exchange(touched_, {});
  for (const Step& step : ledgers_) {
    std::error_code problem;  // Such as another user's ledger in /tmp.
    if (step.draft.empty()) {
      fs::remove(step.target, problem);
    } else {
      problem = Rename(step.draft, step.target);
    }
    if (!problem) continue;
    NoteAbout(step.name, fmt::format("cannot write: {}; the next run may need --force to replace "
                                     "these outputs",
                                     problem.message()));
  }
  std::error_code ignored;
  for (const fs::path& folder : changed) fs::remove_all(folder / kSwapFolderName, ignored);
  for (const fs::path& folder : std::exchange(made_, {})) changed.insert(folder.parent_path());
  SyncToDisk({changed.begin(), changed.end()});
}

}  // namespace tsbm::cli
