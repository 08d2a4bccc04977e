// From a command's operands to the files it works on.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/cli/command.h"
#include "inputs/sets.h"

namespace tsbm::cli {

struct Input {
  std::string path;
  std::string folder{};              ///< Its own, below the folder that it was found in.
  std::optional<Failure> failure{};  ///< Already known, and to be reported in its turn.
  std::shared_ptr<const Set> set{};  ///< If it is a tip.
  std::size_t tip = 0;               ///< Counted from 0.

  /// What its mask is called, beside its file and without an extension.
  std::string MaskName() const;
  /// The file that `encode` writes beside its own.
  std::string MaskBeside() const;
};

/// The one picture or mask that a path names: a file, PATH#N, PATH#NAME, or a set of one tip.
Input OneInput(const std::string& path);

struct Listing {
  std::vector<Input> inputs;
  std::map<std::string, std::size_t> skipped;  ///< Counts by extension, or as "hidden".
  bool has_folder = false;                     ///< Or a set.

  void Skip(const std::string& path);
  /// "3 skipped (2 .webp, 1 hidden)".
  std::string SkippedText() const;
};

enum class Wanted { kImages, kMasksAndImages };

/// Files stand for themselves, a set for its tips, and a folder for the wanted files and the sets
/// below it, in sorted order. What a set holds besides is named in a note.
Listing ListInputs(const Operands& operands, Wanted wanted);

/// Masks and images, with a note of how many files were skipped. With no operands: standard input
/// if that is a pipe or a file, else the masks in the current folder. Throws Failure.
std::vector<Input> MaskInputs(const Operands& operands);

/// For the --help of a command that uses MaskInputs.
inline constexpr const char* kWithNoPath =
    "With no path, reads standard input if that is a pipe or a file, or else the .tsbm files here.";

/// In lower case, with its dot.
std::string Extension(const std::string& path);
bool HasMaskExtension(const std::string& path);
/// `name` as seen from `folder`.
std::string PathIn(const std::string& folder, const std::string& name);
/// A path from a file that may have been written on Windows: as it is if that exists below
/// `folder`, and otherwise with / for each backslash.
std::string Respelled(std::string path, const std::string& folder = ".");
/// The same for every spelling of a path, whether or not the file exists.
std::string Identity(const std::string& path);

}  // namespace tsbm::cli
