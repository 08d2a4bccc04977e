// Writing pictures in the format that their name asks for. Everything throws Failure.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/output/names.h"
#include "outputs/marks.h"
#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"

namespace tsbm::cli {

enum class PlaneFormat { kPng, kPgm, kRaw8, kRaw16, kRawFloat, kExr, kTiff };

bool HoldsFloats(PlaneFormat format);

/// By extension; standard output gets PNG. Ask before doing the work, since others are refused.
PlaneFormat PlaneFormatOf(const std::string& path);
/// The same for a terrain, which may also be a TIFF of floats, and needs more than 8 bits.
PlaneFormat HeightsFormatOf(const std::string& path);
/// Refuses a name that would pass a PNG off as something else.
void RequirePngName(const std::string& path);
/// Refuses to write binary data to a terminal.
void RequireBinaryOutput(const std::string& path);
/// Refuses to mix a file and JSON on standard output.
void RequireRoomForJson(const std::string& path, bool json);

/// A file's bytes, with nothing lost. In float formats, black and white become the range's ends,
/// unless the pixels are floats already.
std::vector<std::uint8_t> PlaneBytes(Pixels plane, PlaneFormat format, Range range = {});
/// For a run whose one output is this picture.
void SavePicture(const std::string& path, std::vector<std::uint8_t> bytes, PlaneFormat format,
                 const Author& author);
void SavePng(const std::string& path, const PixelView& pixels, const Author& author);

}  // namespace tsbm::cli
