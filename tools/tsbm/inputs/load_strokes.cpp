#include "load_strokes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "common/io/console.h"
#include "common/io/files.h"
#include "common/io/system.h"
#include "inputs/load.h"
#include "inputs/operands.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kWorkASecond = 1'000'000'000;

std::string ShellWord(std::string_view path) {
  std::string word = "'";
  for (const char c : path) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

struct ShelvedMask {
  BrushMask::Ptr mask;
  std::string path;
};

// A sketch that is stretched over an area may well be white at its border.
ShelvedMask Shelve(const LoadedMask& mask, bool stretched, const std::string& key, Shelf& shelf) {
  MaskFacts facts = mask.facts;
  std::erase_if(facts.findings, [&](const Finding& finding) {
    return stretched && finding.code == FindingCode::kInverted;
  });
  Announce(facts);
  ShelvedMask made{Must(MakeMask(mask.plane)), facts.path};
  shelf.Keep(key, facts.path, made);
  return made;
}

// Nothing, for an edit that is quick, or slow for good reason and not for long.
std::string SlownessOf(const Edit& edit, const EditCost& cost, std::int64_t cell_mm) {
  const bool crowded = edit.spacing_mm != 0 && edit.spacing_mm < 1000 &&
                       4 * edit.spacing_mm <= cell_mm && cost.dabs != 0;
  if (cost.work < (crowded ? 1 : 60) * kWorkASecond) return {};
  const std::string time = DurationText(cost.work);
  if (cost.dabs == 0)
    return fmt::format("this edit may take {}; a smaller one would be quicker", time);
  const std::string fix =
      crowded ? fmt::format("the spacing is {0}mm, as a bare length is; was spacing={0}m meant?",
                            edit.spacing_mm)
              : "a wider spacing or a smaller half-side would be quicker";
  return fmt::format("{} may take {}; {}", Count(cost.dabs, "dab"), time, fix);
}

}  // namespace

Option MasksOption(std::vector<std::string>& sources) {
  return {"--masks", "DIR",
          "Look in this folder, set or pack for masks named by hash; may be repeated",
          [&sources](std::string_view source) -> Status {
            sources.emplace_back(source);
            return {};
          }};
}

StrokeFile::StrokeFile(std::string path, std::vector<std::string> mask_sources, bool salvage,
                       std::int64_t cell_mm, Shelf* shelf)
    : shelf_(shelf != nullptr ? *shelf : own_shelf_),
      path_(std::move(path)),
      folder_(TextOf(fs::path(path_).parent_path())),
      sources_(std::move(mask_sources)) {
  if (folder_.empty()) folder_ = ".";
  shelf_.Watch(path_);
  for (const std::string& source : sources_) {
    std::error_code problem;
    if (!fs::exists(fs::status(FileOf(source), problem))) {
      shelf_.Watch(source);
      throw SystemFailure("read", source, problem);
    }
  }
  const ByteBuffer file = ReadFile(path_);
  Result<DecodedLog> log = DecodeLog(file.bytes());
  is_log = log || log.error().code != ErrorCode::kBadMagic || Extension(path_) == ".edits";
  if (!is_log) {
    Parse(AsText(file.bytes()), cell_mm);
    return;
  }
  if (!log) throw InputFailure(log.error(), path_);
  list = std::move(log->list);
  if (!log->damage) return;
  const std::string whole =
      fmt::format("the {} before byte {}", Count(list.edits.size(), "record"), log->whole_bytes);
  if (!salvage) {
    throw InputFailure(
        {log->damage->code, fmt::format("{}; 'tsbm strokes {} --salvage -o NEW.edits' keeps {}",
                                        log->damage->message, path_, whole)},
        path_);
  }
  NoteAbout(path_, fmt::format("{}; kept {}, and left out {}", log->damage->message, whole,
                               Count(file.size() - log->whole_bytes, "byte")));
  salvaged = true;
}

std::uint64_t StrokeFile::Add(const BrushMask::Ptr& mask, const std::string& path) {
  mask_files.insert(FileOf(path));
  return Must(masks.Add(mask), path)->Hash();
}

void StrokeFile::Parse(std::string_view text, std::int64_t cell_mm) {
  std::map<std::pair<std::string, bool>, std::uint64_t> by_path;
  const auto load = [&](const std::string& name, bool stretched) -> Result<std::uint64_t> {
    if (const auto known = by_path.find({name, stretched}); known != by_path.end())
      return known->second;
    const std::string file = PathIn(folder_, Respelled(name, folder_));
    shelf_.WatchPicture(file);
    if (!NamesAFile(file) && name.find_first_not_of("0123456789abcdefABCDEF") == name.npos) {
      return Error{ErrorCode::kBadValue,
                   Quoted(name) + " is neither a file nor a hash of 16 hex digits"};
    }
    std::uint64_t& hash = by_path[{Identity(file), stretched}];
    if (hash == 0) {
      const std::string key = (stretched ? "stretched " : "padded ") + file;
      const auto* kept = shelf_.Find<ShelvedMask>(key);
      const ImportFlags flags = stretched ? ImportFlags::Stretching() : ImportFlags();
      hash =
          Add(kept ? kept->mask : Shelve(LoadMask(file, flags), stretched, key, shelf_).mask, file);
      if (!PartOf(file).empty())
        mask_commands[hash] =
            "tsbm encode " + ShellWord(file) + (stretched ? " --fit stretch" : "");
    }
    return by_path[{name, stretched}] = hash;
  };
  std::optional<Failure> mask_failure;
  const auto loader = [&](bool stretched) -> MaskLoader {
    return [&, stretched](std::string_view name) -> Result<std::uint64_t> {
      try {
        return load(std::string(name), stretched);
      } catch (...) {
        mask_failure = CurrentFailure(std::string(name));
        return Error{ErrorCode::kBadValue, ""};
      }
    };
  };
  std::optional<Failure> include_failure;
  const auto include = [&](std::string_view name) -> Result<std::string> {
    const std::string file = PathIn(folder_, std::string(name));
    try {
      included_files.insert(file);
      shelf_.Watch(file);
      return std::string(AsText(ReadFile(file).bytes()));
    } catch (...) {
      include_failure = CurrentFailure(file);
      return Error{ErrorCode::kBadValue,
                   fmt::format("include {}: {}", name, include_failure->message)};
    }
  };
  auto parsed = ParseEdits(text, loader(false), {cell_mm, &slips, include, loader(true)});
  constexpr std::size_t kMostNotes = 3;
  for (const Error& slip : std::span(slips).first(std::min(slips.size(), kMostNotes))) {
    NoteAbout(fmt::format("{}:{}", path_, slip.line), slip.message);
  }
  if (slips.size() > kMostNotes)
    NoteAbout(path_, "and " + Count(slips.size() - kMostNotes, "more such line"));
  if (include_failure) {
    throw Failure{include_failure->exit, include_failure->code, parsed.error().message, path_,
                  parsed.error().line};
  }
  if (mask_failure) {
    const std::string& said = parsed.error().message;  // It starts with any included file.
    const auto& [exit, code, message, mask_path, line] = *mask_failure;
    const std::string where = line == 0 ? mask_path : fmt::format("{}:{}", mask_path, line);
    std::string hint;
    if (!NamesAFile(mask_path)) {
      hint = "; a path with spaces needs quotes, and a mask in a pack goes by hash or as PACK#N";
    } else if (line == 0 && message.find(" --") != message.npos) {
      hint = fmt::format(", in a file {}.tsbm-options", mask_path);
    }
    throw Failure{
        exit, code,
        fmt::format("{}mask {}: {}{}", said.substr(0, said.rfind("mask")), where, message, hint),
        path_, parsed.error().line};
  }
  list = Must(std::move(parsed), path_);
}

// Wherever a mask that is named by its hash may yet turn up.
void StrokeFile::WatchForMasks() {
  std::error_code unreadable;
  shelf_.Watch(folder_);
  for (const auto& entry : fs::directory_iterator(folder_, unreadable)) {
    if (const std::string path = TextOf(entry.path()); HasMaskExtension(path)) shelf_.Watch(path);
  }
  for (const std::string& source : sources_) {
    shelf_.Watch(FileOf(source));
    for (fs::recursive_directory_iterator entry(source, unreadable), end; entry != end;
         entry.increment(unreadable)) {
      shelf_.Watch(TextOf(entry->path()));
    }
  }
}

std::optional<Failure> StrokeFile::FindMasksOf(std::span<const Edit> edits) {
  std::set<std::uint64_t> wanted;
  std::set<std::uint64_t> of_areas;
  for (const Edit& edit : edits) {
    for (const std::uint64_t hash : edit.Masks()) {
      if (masks.Find(hash)) continue;
      const auto* kept = shelf_.Find<ShelvedMask>(HashText(hash));
      if (kept != nullptr) Add(kept->mask, kept->path);
      if (kept == nullptr) wanted.insert(hash);
      if (edit.kind == EditKind::kArea) of_areas.insert(hash);
    }
  }
  FindMasks(sources_, folder_, wanted, [&](const LoadedMask& mask) {
    const std::uint64_t hash = mask.facts.hash;
    Add(Shelve(mask, of_areas.contains(hash), HashText(hash), shelf_).mask, mask.facts.path);
  });
  if (!wanted.empty()) WatchForMasks();

  for (const Edit& edit : edits) {
    for (const std::uint64_t hash : edit.Masks()) {
      if (!wanted.contains(hash)) continue;
      std::vector<std::string> searched = sources_;
      searched.push_back("the .tsbm files in " + PathIn(folder_, ""));
      const std::string message = fmt::format(
          "no mask has the hash {}; searched {}. Name its folder or pack with --masks DIR",
          HashText(hash), fmt::join(searched, " and "));
      return InputFailure(
          {ErrorCode::kUnknownHash, message, edit.brush_line != 0 ? edit.brush_line : edit.line},
          path_);
    }
  }
  return std::nullopt;
}

EditCost PointOutCost(const std::string& path, std::span<const Edit> edits, const WorldSpec& spec) {
  constexpr int kMostNotes = 5;
  const auto add = [](std::int64_t& sum, std::int64_t more) {
    sum += std::min(more, INT64_MAX - sum);
  };
  EditCost total;
  int slow = 0;
  for (const Edit& edit : edits) {
    const Result<EditCost> cost = CostOf(edit, spec);
    if (!cost) throw InputFailure({cost.error().code, cost.error().message, edit.line}, path);
    total.bounds = total.bounds | cost->bounds;
    add(total.dabs, cost->dabs);
    add(total.sure_dabs, cost->sure_dabs);
    add(total.work, cost->work);
    const std::string slowness = SlownessOf(edit, *cost, spec.cell_mm);
    if (!slowness.empty() && ++slow <= kMostNotes)
      NoteAbout(fmt::format("{}:{}", path, edit.line), slowness);
  }
  if (slow > kMostNotes) NoteAbout(path, "and " + Count(slow - kMostNotes, "more slow edit"));
  return total;
}

std::string DurationText(std::int64_t work) {
  const std::int64_t seconds = std::max<std::int64_t>(work / kWorkASecond, 1);
  if (seconds < 120) return Count(seconds, "second");
  return seconds < 7200 ? Count(seconds / 60, "minute") : Count(seconds / 3600, "hour");
}

}  // namespace tsbm::cli
