// The readers, one a file. Each checks the header, calls Announce, and only then decodes.
#pragma once

#include <optional>
#include <string_view>

#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {

Result<Pixels> ReadPng(Bytes file, const ReadOptions& options);
Result<Pixels> ReadExr(Bytes file, const ReadOptions& options);
Result<Pixels> ReadTiff(Bytes file, const ReadOptions& options);
Result<Pixels> ReadPsd(Bytes file, const ReadOptions& options);
Result<Pixels> ReadJpeg(Bytes file, const ReadOptions& options);

bool IsBmp(Bytes file);
Result<Pixels> ReadBmp(Bytes file, const ReadOptions& options);

bool IsGbr(Bytes file);
Result<Pixels> ReadGbr(Bytes file, const ReadOptions& options);

bool IsNetpbm(Bytes file);
/// Such as "PGM", for a file that IsNetpbm.
std::string_view NetpbmName(Bytes file);
Result<Pixels> ReadNetpbm(Bytes file, const ReadOptions& options);

/// Only later TGAs have one.
bool HasTgaFooter(Bytes file);
bool HasTgaHeader(Bytes file);
Result<Pixels> ReadTga(Bytes file, const ReadOptions& options);

/// The type whose samples would fill the file at this size.
std::optional<SampleType> RawTypeFor(Bytes file, Size size);
Result<Image> ReadRaw(Bytes file, SampleType type, const ReadOptions& options);

/// Why a file that no reader claims is refused, with its format's name if we know it.
Error RefuseForeign(Bytes file, std::string_view extension);

}  // namespace tsbm::detail
