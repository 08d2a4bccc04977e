// The files of one run of `sculpt`, and what they do to those of earlier runs. Everything throws
// Failure.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "common/output/output_set.h"
#include "outputs/layout.h"

namespace tsbm::cli {

class TerrainSet {
 public:
  /// `inputs` is every file that was read. `only` is whether just some tiles will be made. Refuses
  /// all that can be refused before the work.
  TerrainSet(const Layout& layout, const WorldSpec& spec, const std::set<std::string>& inputs,
             bool only, bool force);

  OutputSet& Files() { return files_; }
  Author AuthorOf(const Output& output) const;
  void Commit();

 private:
  void CheckNames(const std::set<std::string>& inputs);
  bool IsSuperseded(const EarlierOutput& file) const;

  const Layout& layout_;
  bool only_;
  bool force_;
  std::string part_;  // "whole", or the --region.
  std::string grid_;  // Starts with part_.
  std::set<std::filesystem::path> origins_;
  std::set<std::filesystem::path> targets_;
  std::set<std::filesystem::path> inputs_;
  OutputSet files_;
};

}  // namespace tsbm::cli
