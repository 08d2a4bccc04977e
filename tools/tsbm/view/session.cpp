#include "view/session.h"

#include <thread>
#include <utility>

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kBetweenLooks{15};
// An editor may empty or move a file before it writes the new one. That is no error to show.
constexpr milliseconds kErrorGrace{200};
// If the exact posts come this soon, a draft before them would only flicker.
constexpr milliseconds kDraftDelay{150};
constexpr milliseconds kSlowDraft{40};  // After one, they cannot come that soon.
constexpr milliseconds kBetweenProgress{100};

struct Superseded {};

}  // namespace

Session::Session(std::string path, const SceneFlags& flags, int jobs, Board& board)
    : path_(std::move(path)), flags_(flags), jobs_(jobs), board_(board) {
  board_.Post("file", Printable(path_.empty() ? flags.heightmap : path_));
  PostProgress("load", 0, 0);
  try {
    Load();
  } catch (const Failure& failure) {
    if (failure.line == 0) throw;
    PostFailure(failure);
  }
}

void Session::Run() {
  for (;;) {
    try {
      Step();
    } catch (const Superseded&) {
      continue;
    } catch (...) {
      PostFailure(CurrentFailure(path_));
    }
  }
}

void Session::Step() {
  if (SawSave()) return Reload();
  if (pending_) return Compute();
  if (const std::optional<Sheet> sheet = board_.Wanted()) return Refine(*sheet);
  board_.Post("busy", nullptr);
  board_.Wanted(kBetweenLooks);
}

bool Session::SawSave() {
  const Clock::time_point now = Clock::now();
  if (saved_ || now < next_look_) return saved_;
  saved_ = shelf_.Changed();
  // With very many files, looking must not crowd out the work.
  next_look_ = now + std::max<Clock::duration>(kBetweenLooks, 10 * (Clock::now() - now));
  return saved_;
}

void Session::Load() {
  shelf_.Begin();
  pending_ = std::make_shared<const Save>(path_, flags_, jobs_, shelf_);
  shelf_.Tidy();
  Json notes = Json::array();
  for (const Error& note : pending_->scene.Notes()) {
    notes.push_back({{"line", note.line}, {"message", Printable(note.message)}});
  }
  board_.Post("notes", std::move(notes));
  board_.Post("error", nullptr);
}

void Session::Reload() {
  do {
    std::this_thread::sleep_for(kBetweenLooks);
  } while (shelf_.Changed());
  saved_ = false;
  PostProgress("load", 0, 0);
  try {
    Load();
  } catch (const Failure&) {
    for (const auto until = Clock::now() + kErrorGrace; Clock::now() < until;) {
      std::this_thread::sleep_for(kBetweenLooks);
      if (SawSave()) return;
    }
    throw;
  }
}

void Session::Compute() {
  const std::shared_ptr<const Save> save = pending_;
  const int quickest = static_cast<int>(save->levels.size()) - 1;
  const Clock::time_point began = Clock::now();
  Clock::time_point draft_due = began + kDraftDelay;
  const ViewTiles* draft = nullptr;
  const OnWork on_work = [&](double share, std::int64_t line) {
    if (SawSave()) throw Superseded();
    if (draft != nullptr && Clock::now() >= draft_due) {
      board_.Show(save, quickest, *std::exchange(draft, nullptr));
    }
    PostProgress("sculpt", share, line);
  };
  try {
    const OnWork on_draft = [&](double, std::int64_t line) { on_work(0, line); };
    if (quickest != save->whole) draft = &draft_.Follow(save, quickest, on_draft);
  } catch (const Failure&) {
    draft = nullptr;  // It may be only the draft's coarse ground that an edit does not suit.
  }
  if (Clock::now() - began > kSlowDraft) draft_due = began;
  try {
    good_tiles_ = whole_.Follow(save, save->whole, on_work);
  } catch (const Superseded&) {
    throw;
  } catch (...) {
    pending_.reset();
    if (good_) board_.Show(good_, good_->whole, good_tiles_);
    throw;
  }
  good_ = std::exchange(pending_, nullptr);
  fine_.Follow(good_);
  PostEditsRun();
  board_.Show(good_, good_->whole, good_tiles_);
}

void Session::Refine(const Sheet& sheet) {
  try {
    if (good_) {
      fine_.Make(sheet.level, sheet.tiles, [&](double share, std::int64_t line) {
        if (SawSave() || board_.Wanted() != sheet) throw Superseded();
        PostProgress("refine", share, line);
      });
      PostEditsRun();
      board_.ShowFine(fine_.Ready());
    }
  } catch (const Superseded&) {
    throw;
  } catch (...) {
    board_.Dismiss(sheet);
    throw;
  }
  board_.Dismiss(sheet);
}

void Session::PostProgress(const char* task, double share, std::int64_t line) {
  if (Clock::now() < next_progress_) return;
  next_progress_ = Clock::now() + kBetweenProgress;
  board_.Post("busy", {{"task", task}, {"share", share}, {"line", line}});
}

// In all, and apart from the quick draft. It shows what a save cost, on a machine of any speed.
void Session::PostEditsRun() { board_.Post("edits_run", whole_.EditsRun() + fine_.EditsRun()); }

void Session::PostFailure(const Failure& failure) {
  Report(failure, /*json=*/false);
  const bool quotable = failure.line != 0 && failure.path == path_ && !path_.ends_with(".edits");
  board_.Post("error", {{"file", Printable(failure.path)},
                        {"line", failure.line},
                        {"message", Printable(failure.message)},
                        {"text", quotable ? LineText(LinesOfFile(path_), failure.line) : ""}});
}

}  // namespace tsbm::cli
