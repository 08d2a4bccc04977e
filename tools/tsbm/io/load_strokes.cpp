#include "load_strokes.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "common/io/console.h"
#include "common/io/files.h"
#include "inputs.h"
#include "load.h"
#include "tsbm/base/text.h"
#include "tsbm/brush/stroke_file.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

class Loader {
 public:
  Loader(const std::string& path, BrushMaskRegistry& masks)
      : path_(path), folder_(fs::path(path).parent_path()), masks_(masks) {
    if (folder_.empty()) folder_ = ".";
  }

  void Parse() {
    const ByteBuffer file = ReadFile(path_);
    std::optional<Failure> mask_failure;
    const auto load = [&](std::string_view name) -> Result<std::uint64_t> {
      try {
        return ByPath(std::string(name));
      } catch (...) {
        mask_failure = CurrentFailure(std::string(name));
        return Error{ErrorCode::kBadValue, ""};
      }
    };
    auto list = ParseStrokes({reinterpret_cast<const char*>(file.data()), file.size()}, load);
    if (mask_failure) {
      const auto& [exit, code, message, mask_path, line] = *mask_failure;
      const std::string where = line == 0 ? mask_path : fmt::format("{}:{}", mask_path, line);
      throw Failure{exit, code, fmt::format("mask {}: {}", where, message), path_,
                    list.error().line};
    }
    loaded_.list = Must(std::move(list), path_);
  }

  void FindHashes(std::vector<std::string> folders) {
    std::set<std::uint64_t> wanted;
    for (const BrushPass& pass : loaded_.list.passes) {
      const std::uint64_t hash = pass.brush.MaskHash;
      if (hash != 0 && !masks_.Find(hash)) wanted.insert(hash);
    }
    FindMasks(folders, folder_, wanted, [this](const LoadedMask& mask) { Keep(mask); });

    for (const BrushPass& pass : loaded_.list.passes) {
      if (!wanted.contains(pass.brush.MaskHash)) continue;
      folders.push_back(fmt::format("the .tsbm files in {}", (folder_ / "").string()));
      const std::string message =
          fmt::format("no mask has the hash {}; searched {}. Name its folder with --masks DIR",
                      HashText(pass.brush.MaskHash), fmt::join(folders, " and "));
      throw InputFailure({ErrorCode::kUnknownHash, message, pass.line}, path_);
    }
  }

  LoadedStrokes Take() { return std::move(loaded_); }

 private:
  Result<std::uint64_t> ByPath(const std::string& name) {
    if (const auto known = by_path_.find(name); known != by_path_.end()) return known->second;
    const std::string file = folder_ / Respelled(name, folder_);
    if (!NamesAFile(file) && name.find_first_not_of("0123456789abcdefABCDEF") == name.npos) {
      return Error{ErrorCode::kBadValue,
                   Quoted(name) + " is neither a file nor a hash of 16 hex digits"};
    }
    const auto known = by_path_.find(Identity(file));
    const std::uint64_t hash = known != by_path_.end() ? known->second : Keep(LoadMask(file, {}));
    return by_path_[name] = by_path_[Identity(file)] = hash;
  }

  std::uint64_t Keep(const LoadedMask& mask) {
    Announce(mask.facts);
    loaded_.mask_files.push_back(FileOf(mask.facts.path));
    return Must(masks_.Add(Must(MakeMask(mask.plane))), mask.facts.path)->Hash();
  }

  std::string path_;
  fs::path folder_;
  BrushMaskRegistry& masks_;
  std::map<std::string, std::uint64_t> by_path_;
  LoadedStrokes loaded_;
};

}  // namespace

LoadedStrokes LoadStrokes(const std::string& path, const std::vector<std::string>& folders,
                          BrushMaskRegistry& masks) {
  for (const std::string& folder : folders) {
    std::error_code problem;
    if (!fs::exists(fs::status(folder, problem))) {
      throw SystemFailure("read", folder, problem.value());
    }
  }
  Loader loader(path, masks);
  loader.Parse();
  loader.FindHashes(folders);
  return loader.Take();
}

}  // namespace tsbm::cli
