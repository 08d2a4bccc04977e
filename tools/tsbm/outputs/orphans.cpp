#include "orphans.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "common/io/system.h"
#include "common/output/names.h"
#include "tsbm/image/brush_set.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

struct EncodedFolder {
  fs::path pictures;
  fs::path masks;

  // The mask must lie just where encoding this folder would have put it. One that was moved or
  // copied elsewhere, along with its ledger, is somebody's to keep.
  bool HasLost(const EarlierOutput& mask) const {
    std::error_code problem;
    if (!IsWithin(mask.origin, pictures)) return false;
    if (fs::symlink_status(mask.origin, problem).type() != fs::file_type::not_found) return false;
    const fs::path expected =
        TargetOf(masks / mask.origin.parent_path().lexically_relative(pictures));
    const fs::path folder = mask.path.parent_path();
    return expected == (HasSetExtension(TextOf(mask.origin)) ? folder.parent_path() : folder);
  }
};

}  // namespace

// Links below the operand are not followed, so that the source stays within the operand.
fs::path SourceOf(const Input& input) {
  const fs::path file = input.set ? input.set->path : FileOf(input.path);
  fs::path operand = file.parent_path();
  for ([[maybe_unused]] const fs::path& part : fs::path(input.folder)) {
    operand = operand.parent_path();
  }
  return AbsolutePath(TargetOf(operand) / input.folder / file.filename());
}

void SupersedeOrphans(const Operands& operands, const std::vector<Input>& inputs,
                      const std::string& mirror, OutputSet& files) {
  std::vector<EncodedFolder> folders;
  for (const std::string& operand : operands) {
    std::error_code missing;
    if (!fs::is_directory(operand, missing)) continue;
    folders.push_back({TargetOf(operand), TargetOf(mirror.empty() ? operand : mirror)});
    files.Search(folders.back().masks, std::numeric_limits<int>::max());
  }
  std::map<const Set*, std::size_t> tips;
  std::set<std::pair<fs::path, fs::path>> whole_sets;  // Each with the folder of its masks.
  for (const Input& input : inputs) {
    if (!input.set || ++tips[input.set.get()] != input.set->tips.size()) continue;
    const fs::path mask = mirror.empty() ? fs::path(input.MaskBeside())
                                         : fs::path(mirror) / input.folder / input.MaskName();
    whole_sets.emplace(SourceOf(input), TargetOf(mask.parent_path()));
  }
  if (folders.empty() && whole_sets.empty()) return;
  files.Supersede([folders, whole_sets](const EarlierOutput& mask) {
    const auto lost = [&](const EncodedFolder& folder) { return folder.HasLost(mask); };
    return mask.entry.maker == "encode" &&
           (whole_sets.contains({mask.origin, mask.path.parent_path()}) ||
            std::ranges::any_of(folders, lost));
  });
}

}  // namespace tsbm::cli
