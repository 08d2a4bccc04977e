// The readers of pictures and of sets in formats/. Each checks the header, calls Announce, and only
// then decodes. They refuse a file by throwing an Error.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tsbm/image/brush_set.h"
#include "tsbm/image/detail/codec.h"

namespace tsbm::detail {

Pixels ReadPng(Bytes file, const ReadOptions& options);
Pixels ReadPngInPlace(std::span<std::uint8_t> file, const ReadOptions& options);
Pixels ReadExr(Bytes file, const ReadOptions& options);
Pixels ReadTiff(Bytes file, const ReadOptions& options);
Pixels ReadPsd(Bytes file, const ReadOptions& options);
Pixels ReadJpeg(Bytes file, const ReadOptions& options);

Pixels ReadTerragen(Bytes file, const ReadOptions& options);

bool IsAsc(Bytes file);
Pixels ReadAsc(Bytes file, const ReadOptions& options);

Size HgtSize(std::uint64_t file_bytes);
Pixels ReadHgt(Bytes file, const ReadOptions& options);

bool IsBmp(Bytes file);
Pixels ReadBmp(Bytes file, const ReadOptions& options);

bool IsGbr(Bytes file);
Pixels ReadGbr(Bytes file, const ReadOptions& options);

/// Such as "PGM", or empty if the file has no such signature.
std::string_view NetpbmName(Bytes file);
Pixels ReadNetpbm(Bytes file, const ReadOptions& options);

/// Only later TGAs have one.
bool HasTgaFooter(Bytes file);
bool HasTgaHeader(Bytes file);
Pixels ReadTga(Bytes file, const ReadOptions& options);

/// The type that an extension such as ".r16" stands for.
std::optional<SampleType> RawTypeOf(std::string_view extension);
/// The type whose samples would fill the file at this size.
std::optional<SampleType> RawTypeFor(std::uint64_t file_bytes, Size size);
Size RawSize(std::uint64_t file_bytes, SampleType type, const ReadOptions& options);
Image ReadRaw(Bytes file, SampleType type, const ReadOptions& options);

/// Where a set lies among the archives around it.
struct Nesting {
  int depth = 0;
  bool named_bundle = false;         ///< The set that is being opened has the extension .bundle.
  std::uint64_t unpacked_bytes = 0;  ///< By all the archives of the outermost set, so far.
};

/// OpenBrushSet, for a set that may be an entry of another. It may have no tips.
BrushSet OpenNested(const SetFile& file, std::string_view name, Nesting& nesting);

BrushSet ListAbr(const SetFile& file, Nesting& nesting);
BrushSet ListGih(const SetFile& file, Nesting& nesting);
BrushSet ListVbr(const SetFile& file, Nesting& nesting);
/// A zip, or a Krita bundle if its name or its `mimetype` entry says so.
BrushSet ListZip(const SetFile& file, Nesting& nesting);

bool IsAbr(Bytes start);
bool IsGih(Bytes start);

/// Up to `count` bytes: fewer if the file ends first.
ByteBuffer ReadPart(const SetFile& file, std::uint64_t offset, std::uint64_t count);

/// A tip whose `read` may throw an Error.
Tip MakeTip(std::string name, std::function<Image(const ReadOptions&)> read);
/// A tip that is known to be unreadable, and keeps its number.
Tip DamagedTip(std::string name, const Error& error);

/// One channel, white where a tip paints, of a tip that paints where it is dark and opaque.
Pixels DarkAndOpaque(const Pixels& pixels);
/// The same for a GBR within a set: a gray tip as it is, or the alpha of a colour tip.
Pixels GbrCoverage(Pixels pixels);

}  // namespace tsbm::detail
