// Files that hold many brush tips: ABR, GIH, VBR, Krita bundles, and zips of images and sets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/base/result.h"
#include "tsbm/image/read_image.h"

namespace tsbm {

inline constexpr std::uint64_t kMaxUnpackedBytes = std::uint64_t{4} << 30;  ///< Of a zip or bundle.
inline constexpr std::size_t kMaxTips = 65536;

/// A file that is read a piece at a time, so that a set need never be in memory whole.
struct SetFile {
  std::uint64_t size = 0;
  /// Fills `out` from that offset, which is within the file, or returns false. The tips keep a copy
  /// of it, and call it from whichever threads read them.
  std::function<bool(std::uint64_t offset, std::span<std::uint8_t> out)> read;
};

struct Tip {
  /// What the set calls it, or empty. It is the file's own text: never make a path of it unchecked.
  std::string name;
  /// Decodes this tip alone, on any thread. White is where it paints. An error costs no other tip.
  std::function<Result<Image>(const ReadOptions& options)> read;
};

struct BrushSet {
  std::string_view format;  ///< Such as "ABR". The text is static.
  std::vector<Tip> tips;    ///< In the file's order, damaged ones too. There is at least one.
  /// For people: what else the set holds and cannot be read, such as a computed or an SVG tip.
  std::vector<std::string> skipped;
};

/// Lists a set without decoding its tips. Untrusted bytes are safe. The name's extension matters
/// only to the first ABR versions, which have no signature.
Result<BrushSet> OpenBrushSet(const SetFile& file, std::string_view name = {});
/// The same for bytes in memory, which must outlive the tips.
Result<BrushSet> OpenBrushSet(std::span<const std::uint8_t> bytes, std::string_view name = {});

/// Whether a file with this name and these first 4096 bytes is for OpenBrushSet, and not ReadImage.
bool IsBrushSet(std::span<const std::uint8_t> start, std::string_view name = {});
/// Whether a scan of folders should take a file of this name as a set. It leaves zips alone.
bool HasSetExtension(std::string_view name);

}  // namespace tsbm
