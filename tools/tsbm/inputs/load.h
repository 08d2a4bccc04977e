// Reading a mask, or an image in its place. Everything throws Failure.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "common/io/json.h"
#include "inputs/batch.h"
#include "inputs/options.h"
#include "tsbm/image/read_image.h"
#include "tsbm/import/import.h"

namespace tsbm::cli {

/// All about a loaded mask but its samples, and so cheap to keep.
struct MaskFacts {
  std::string path;
  std::uint64_t hash = 0;
  int side = 0;
  int bits = 0;
  std::string name;  ///< What its set calls it, if anything.

  // The rest is empty unless it was imported.
  std::string origin;  ///< What was read and done, such as "alpha of 300x200 PNG, padded".
  Channel channel = Channel::kGray;
  bool resampled = false;
  double enlarged = 1;           ///< How many times fitting enlarged the picture.
  std::optional<Range> heights;  ///< What --range auto made black and white, in the file's units.
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  std::string options_file;

  bool Imported() const { return !origin.empty(); }
};

struct LoadedMask {
  MaskFacts facts;
  Pixels plane;  ///< Level 0 alone; MakeMask adds the mips.
};

/// A mask as it is, or an image as the flags and the options files say. Prints nothing.
LoadedMask LoadMask(const Input& input, const ImportFlags& flags, Ration* ration = nullptr);
/// The same for OneInput of the path, which may thus be PATH#N.
LoadedMask LoadMask(const std::string& path, const ImportFlags& flags, Ration* ration = nullptr);
/// The same without the samples, which spares a very large picture most of its memory.
MaskFacts LoadFacts(const Input& input, const ImportFlags& flags, Ration* ration);
/// LoadMask, except that a mask is imported afresh like any image.
LoadedMask ImportPicture(const Input& input, const ImportFlags& flags, Ration* ration);
/// The pixels of an image, a tip or a mask, not imported.
Image ReadPicture(const Input& input, const Settings& settings, Ration* ration = nullptr);
Image ReadPicture(const std::string& path, const Settings& settings);
/// The settings that hold for it. A folder's options are for its images: masks have had theirs.
Settings SettingsFor(const Input& input, const ImportFlags& flags);

/// Looks for masks by hash in folders, sets, packs and files, and among the .tsbm files in
/// `beside`. Pictures are tried both padded and stretched. Each that is found goes to `keep`, and
/// is no longer wanted. What cannot be read gets a note.
void FindMasks(const Operands& sources, const std::string& beside, std::set<std::uint64_t>& wanted,
               const std::function<void(const LoadedMask&)>& keep);

/// Turns a mask's samples from little-endian into the processor's order, or back.
void SwapIfBigEndian(Pixels& plane);

/// Prints the notes of an import.
void AnnounceNotes(const MaskFacts& facts);
/// Prints the notes, and the findings that suggest a misread. Every command owes its user these.
void Announce(const MaskFacts& facts);
/// LoadMask, Announce and MakeMask, for a command that takes one mask.
BrushMask::Ptr OpenMask(const std::string& path, const ImportFlags& flags,
                        std::pmr::memory_resource* resource = nullptr);

/// The path, hash, side and bits of a square plane.
MaskFacts FactsOf(const std::string& path, const Pixels& plane);
/// The same four as JSON, and any name.
Json RecordOf(const MaskFacts& facts);
/// About what MakeMask sets aside.
std::size_t MipBytes(const MaskFacts& facts);
/// Such as "ft", for a unit of so many metres.
std::string UnitText(double metres);
/// "256x256 16-bit".
std::string ShapeText(const MaskFacts& facts);
/// The hash, the path and the shape: how every command introduces a mask.
std::string Headline(const MaskFacts& facts);
std::vector<std::string_view> FindingCodes(const std::vector<Finding>& findings);

struct Statistics {
  std::uint32_t min = UINT32_MAX;
  std::uint32_t max = 0;
  double mean = 0;
};
/// Of one or more samples, on a scale of 0 to 65535, or with `q16` to 65536.
Statistics Measure(std::span<const std::uint16_t> samples, bool q16 = false);

}  // namespace tsbm::cli
