// Finds the masks that `encode` once wrote for pictures that have since gone.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/output/output_set.h"
#include "inputs/operands.h"

namespace tsbm::cli {

/// The file that a mask is made from, as Author::origin wants it.
std::filesystem::path SourceOf(const Input& input);

/// Makes orphans the stale files of `files`. Only the folders and whole sets among the operands
/// have any. `mirror` is the folder that the masks go to, or "" if they lie beside their pictures.
void SupersedeOrphans(const Operands& operands, const std::vector<Input>& inputs,
                      const std::string& mirror, OutputSet& files);

}  // namespace tsbm::cli
