#include "shelf.h"

#include <filesystem>
#include <utility>

#include "common/io/system.h"
#include "inputs/options.h"
#include "inputs/sets.h"

namespace tsbm::cli {
namespace {

std::vector<std::string> FilesBehindPicture(const std::string& path) {
  const std::string file = FileOf(path);
  const std::string suffix(kOptionsFileSuffix);
  // FileOf cannot tell where the name of a missing file ends.
  return {file, file.substr(0, file.rfind('#')), file + suffix, path + suffix,
          TextOf(std::filesystem::path(file).parent_path() / suffix)};
}

}  // namespace

Shelf::Stamp Shelf::Stamp::Of(const std::string& file) {
  std::error_code missing;
  return {WriteTime(file), std::filesystem::file_size(file, missing)};
}

void Shelf::Begin() {
  watched_.clear();
  for (auto& [key, kept] : kept_) kept.used = false;
  ForgetSets();
  ForgetOptionsFiles();
}

void Shelf::Tidy() {
  std::erase_if(kept_, [](const auto& entry) { return !entry.second.used; });
  ForgetSets();  // On Windows, a pack that we keep open could not be saved over.
}

void Shelf::Watch(const std::string& file) {
  if (!watched_.contains(file)) watched_[file] = Stamp::Of(file);
}

void Shelf::WatchPicture(const std::string& path) {
  for (const std::string& file : FilesBehindPicture(path)) Watch(file);
}

bool Shelf::Changed() {
  bool changed = false;
  for (auto& [file, stamp] : watched_) {
    const Stamp was = std::exchange(stamp, Stamp::Of(file));
    changed |= was != stamp;
  }
  return changed;
}

const std::any* Shelf::FindAny(const std::string& key) {
  const auto found = kept_.find(key);
  if (found == kept_.end()) return nullptr;
  for (const auto& [file, stamp] : found->second.sources) {
    Watch(file);
    if (watched_[file] != stamp) return nullptr;
  }
  found->second.used = true;
  return &found->second.value;
}

void Shelf::Keep(const std::string& key, const std::string& path, std::any value) {
  Kept& kept = kept_[key] = {std::move(value)};
  for (const std::string& file : FilesBehindPicture(path)) {
    Watch(file);
    kept.sources[file] = watched_[file];
  }
}

}  // namespace tsbm::cli
