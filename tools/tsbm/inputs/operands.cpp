#include "operands.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "common/io/console.h"
#include "common/io/system.h"
#include "common/output/ledger.h"
#include "inputs/options.h"
#include "tsbm/base/text.h"
#include "tsbm/image/read_image.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

void NoteIfOrphan(const fs::path& options_file) {
  const std::string image = TextOf(fs::path(options_file).replace_extension());
  std::error_code missing;
  if (fs::is_regular_file(FileOf(image), missing) &&
      fs::exists(image + std::string(kOptionsFileSuffix), missing))
    return;
  NoteAbout(TextOf(options_file),
            "no image goes with it; name it in full, as in hill.png.tsbm-options");
}

Input TipOf(const std::string& path, const std::string& file) {
  const std::shared_ptr<const Set> set = OpenSet(file);
  if (!set && !NamesAFile(file) && file != "-") throw SystemFailure("read", path, ENOENT);
  if (!set) {
    throw InputFailure(
        {ErrorCode::kBadValue,
         fmt::format("{} is not a set, so it has no tips; after its # may come a colour as RRGGBB, "
                     "or red, green, blue or alpha",
                     file)});
  }
  return {path, "", {}, set, set->FindTip(path.substr(file.size() + 1))};
}

// Adds a file, a tip, or all the tips of a set. Returns whether it was a set.
bool Expand(Input input, std::vector<Input>& inputs) {
  try {
    const std::string path = input.path;
    const bool may_be_set = !input.failure && !HasMaskExtension(path) && !HasImageExtension(path);
    if (const std::string file = FileOf(path); file != path) {
      if (PartOf(path).empty()) input = TipOf(path, file);
    } else if (const auto set = may_be_set ? OpenSet(path) : nullptr) {
      for (const std::string& sentence : set->skipped) NoteAbout(path, sentence);
      for (std::size_t tip = 0; tip < set->tips.size(); ++tip) {
        inputs.push_back({set->TipPath(tip), input.folder, {}, set, tip});
      }
      return true;
    }
  } catch (...) {
    input.failure = CurrentFailure(input.path);
  }
  inputs.push_back(std::move(input));
  return false;
}

// Links are followed, except back into one of the folders that this one is `within`.
void Walk(const fs::path& folder, const fs::path& relative, Wanted wanted,
          std::vector<Input>& files, Listing& listing, std::set<std::string> within = {}) {
  if (!within.insert(Identity(TextOf(folder))).second) return;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end;
       entry.increment(problem)) {
    const std::string name = TextOf(entry->path().filename());
    const bool hidden = name.starts_with('.');
    const bool fits = HasImageExtension(name) || HasSetExtension(name) ||
                      (wanted == Wanted::kMasksAndImages && HasMaskExtension(name));
    std::error_code broken_link;  // Listed, so that reading it reports what is wrong.
    if (name == kOptionsFileSuffix || name == kLedgerName || name == kSwapFolderName) continue;
    if (!hidden && Extension(name) == kOptionsFileSuffix) {
      NoteIfOrphan(entry->path());
    } else if (!hidden && entry->is_directory(broken_link)) {
      Walk(entry->path(), relative / name, wanted, files, listing, within);
    } else if (!hidden && fits && !entry->is_other(broken_link)) {
      files.push_back({TextOf(entry->path()), TextOf(relative)});
    } else {
      listing.Skip(name);
    }
  }
  if (problem)
    files.push_back({TextOf(folder), "", SystemFailure("read", TextOf(folder), problem)});
}

Operands DefaultOperands() {
  if (InputIsPipeOrFile()) return {"-"};
  Operands masks;
  for (const fs::directory_entry& entry : fs::directory_iterator(".")) {
    const std::string name = TextOf(entry.path().filename());
    if (HasMaskExtension(name) && !name.starts_with('.') && entry.is_regular_file()) {
      masks.push_back(name);
    }
  }
  if (masks.empty()) {
    throw UsageFailure("there is no .tsbm file in this folder; give a mask, an image or a folder");
  }
  std::ranges::sort(masks);
  return masks;
}

}  // namespace

std::string Input::MaskName() const {
  if (set) return set->TipName(tip);
  const std::string part = failure ? "" : PartOf(path);
  return part.empty() ? fs::path(path).stem().string()
                      : fs::path(FileOf(path)).stem().string() + '-' + part;
}

std::string Input::MaskBeside() const {
  return TextOf(fs::path(set ? set->path : path).replace_filename(MaskName() + ".tsbm"));
}

Input OneInput(const std::string& path) {
  std::vector<Input> inputs;
  Expand({path}, inputs);
  if (inputs.size() == 1) return inputs.front();
  const std::string message =
      fmt::format("the set has {0} tips; name one, from {1}#1 to {1}#{0}", inputs.size(), path);
  return {path, "", InputFailure({ErrorCode::kBadValue, message}, path)};
}

void Listing::Skip(const std::string& path) {
  const std::string extension = Extension(path);
  const bool hidden = fs::path(path).filename().string().starts_with('.');
  ++skipped[hidden ? "hidden" : extension.empty() ? "other" : extension];
}

std::string Listing::SkippedText() const {
  constexpr std::size_t kMostKindsNamed = 8;
  std::size_t total = 0;
  std::size_t kinds = 0;
  std::string named;
  for (const auto& [kind, count] : skipped) {
    total += count;
    if (++kinds <= kMostKindsNamed)
      named += fmt::format("{}{} {}", kinds == 1 ? "" : ", ", count, kind);
  }
  if (kinds > kMostKindsNamed) named += ", ...";
  return total == 0 ? "0 skipped" : fmt::format("{} skipped ({})", total, named);
}

Listing ListInputs(const Operands& operands, Wanted wanted) {
  Listing listing;
  std::vector<Input>& inputs = listing.inputs;
  for (const std::string& operand : operands) {
    std::error_code missing;
    if (operand == "-" || !fs::is_directory(operand, missing)) {
      listing.has_folder |= Expand({operand}, inputs);
      continue;
    }
    listing.has_folder = true;
    std::vector<Input> files;
    Walk(operand, "", wanted, files, listing);
    std::ranges::sort(files, {}, &Input::path);
    for (const Input& file : files) Expand(file, inputs);
    if (!files.empty()) continue;
    const char* what = wanted == Wanted::kImages ? "images" : "masks or images";
    const std::string message =
        fmt::format("no {} in this folder; 'tsbm encode --help' lists the formats{}", what,
                    listing.skipped.contains(".zip") || listing.skipped.contains(".tsbmpack")
                        ? ", and a zip or a pack must be named"
                        : "");
    inputs.push_back({operand, "", Failure{Exit::kInvalid, "empty-folder", message, operand}});
  }
  return listing;
}

std::vector<Input> MaskInputs(const Operands& operands) {
  Listing listing =
      ListInputs(operands.empty() ? DefaultOperands() : operands, Wanted::kMasksAndImages);
  if (!listing.skipped.empty()) Note(listing.SkippedText());
  return std::move(listing.inputs);
}

std::string Extension(const std::string& path) {
  return Lower(fs::path(path).extension().string());
}

bool HasMaskExtension(const std::string& path) { return Extension(path) == ".tsbm"; }

std::string PathIn(const std::string& folder, const std::string& name) {
  return TextOf(fs::path(folder) / name);
}

std::string Respelled(std::string path, const std::string& folder) {
  if (!NamesAFile(PathIn(folder, path))) std::ranges::replace(path, '\\', '/');
  return path;
}

std::string Identity(const std::string& path) {
  std::error_code problem;
  const fs::path resolved = RealPath(path, problem);
  return problem ? path : TextOf(resolved);
}

}  // namespace tsbm::cli
