// The readers in formats/. Each checks the header, calls Announce, and only then decodes.
#pragma once

#include <optional>
#include <string_view>

#include "tsbm/image/detail/codec.h"

namespace tsbm::detail {

Result<Pixels> ReadPng(Bytes file, const ReadOptions& options);
Result<Pixels> ReadPngInPlace(std::span<std::uint8_t> file, const ReadOptions& options);
Result<Pixels> ReadExr(Bytes file, const ReadOptions& options);
Result<Pixels> ReadTiff(Bytes file, const ReadOptions& options);
Result<Pixels> ReadPsd(Bytes file, const ReadOptions& options);
Result<Pixels> ReadJpeg(Bytes file, const ReadOptions& options);

Result<Pixels> ReadTerragen(Bytes file, const ReadOptions& options);

bool IsAsc(Bytes file);
Result<Pixels> ReadAsc(Bytes file, const ReadOptions& options);

Result<Size> HgtSize(std::uint64_t file_bytes);
Result<Pixels> ReadHgt(Bytes file, const ReadOptions& options);

bool IsBmp(Bytes file);
Result<Pixels> ReadBmp(Bytes file, const ReadOptions& options);

bool IsGbr(Bytes file);
Result<Pixels> ReadGbr(Bytes file, const ReadOptions& options);

/// Such as "PGM", or empty if the file has no such signature.
std::string_view NetpbmName(Bytes file);
Result<Pixels> ReadNetpbm(Bytes file, const ReadOptions& options);

/// Only later TGAs have one.
bool HasTgaFooter(Bytes file);
bool HasTgaHeader(Bytes file);
Result<Pixels> ReadTga(Bytes file, const ReadOptions& options);

/// The type that an extension such as ".r16" stands for.
std::optional<SampleType> RawTypeOf(std::string_view extension);
/// The type whose samples would fill the file at this size.
std::optional<SampleType> RawTypeFor(std::uint64_t file_bytes, Size size);
Result<Size> RawSize(std::uint64_t file_bytes, SampleType type, const ReadOptions& options);
Result<Image> ReadRaw(Bytes file, SampleType type, const ReadOptions& options);

}  // namespace tsbm::detail
