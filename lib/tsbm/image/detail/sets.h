// The listers of sets in formats/, and what they share.
#pragma once

#include <cstdint>
#include <string>

#include "tsbm/image/brush_set.h"
#include "tsbm/image/detail/codec.h"

namespace tsbm::detail {

/// Where a set lies among the archives around it.
struct Nesting {
  int depth = 0;
  std::uint64_t unpacked_bytes = 0;  ///< By all the archives of the outermost set, so far.
};

/// OpenBrushSet, for a set that may be an entry of another. It may have no tips.
Result<BrushSet> OpenNested(const SetFile& file, std::string_view name, Nesting& nesting);

Result<BrushSet> ListAbr(const SetFile& file, Nesting& nesting);
Result<BrushSet> ListGih(const SetFile& file, Nesting& nesting);
Result<BrushSet> ListVbr(const SetFile& file, Nesting& nesting);
Result<BrushSet> ListBundle(const SetFile& file, Nesting& nesting);
/// A bundle too, if it says that it is one.
Result<BrushSet> ListZip(const SetFile& file, Nesting& nesting);

bool IsAbr(Bytes start);
bool IsGih(Bytes start);

/// Up to `count` bytes: fewer if the file ends first.
Result<ByteBuffer> ReadPart(const SetFile& file, std::uint64_t offset, std::uint64_t count);

/// A tip that is known to be unreadable, and keeps its number.
Tip DamagedTip(std::string name, const Error& error);

/// One channel, white where a tip paints, of a tip that paints where it is dark and opaque.
Pixels DarkAndOpaque(const Pixels& pixels);
/// The same of a GBR within a set. Gray is coverage already, and ReadGbr puts a colour tip's in
/// alpha.
Pixels GbrCoverage(Pixels pixels);

}  // namespace tsbm::detail
