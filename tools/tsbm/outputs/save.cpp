#include "save.h"

#include <algorithm>
#include <map>
#include <utility>

#include "common/io/console.h"
#include "common/io/files.h"
#include "inputs/operands.h"
#include "tsbm/base/text.h"
#include "tsbm/image/write_image.h"
#include "tsbm/import/steps.h"

namespace tsbm::cli {
namespace {

Pixels ToFloats(Pixels plane, Range range) {
  SetDepth(plane, 16);
  Pixels floats(plane.Dimensions(), 1, SampleType::kF32);
  std::ranges::transform(plane.Samples<std::uint16_t>(), floats.Samples<float>().begin(),
                         [range](double u) {
                           const double above_low = u / 65535 * (range.high - range.low);
                           return static_cast<float>(range.low + above_low);
                         });
  return floats;
}

PlaneFormat FormatOf(const std::string& path, std::map<std::string, PlaneFormat> formats,
                     std::string_view endings) {
  RequireBinaryOutput(path);
  formats.insert({{".png", PlaneFormat::kPng},
                  {".pgm", PlaneFormat::kPgm},
                  {".exr", PlaneFormat::kExr},
                  {".r16", PlaneFormat::kRaw16},
                  {".raw", PlaneFormat::kRaw16},
                  {".r32", PlaneFormat::kRawFloat}});
  if (const auto found = formats.find(Extension(path)); found != formats.end())
    return found->second;
  if (IsStream(path)) return PlaneFormat::kPng;
  throw UsageFailure(
      fmt::format("{} names no format that we write; end it in {}", Quoted(path), endings));
}

}  // namespace

bool HoldsFloats(PlaneFormat format) {
  return format == PlaneFormat::kRawFloat || format == PlaneFormat::kExr ||
         format == PlaneFormat::kTiff;
}

PlaneFormat PlaneFormatOf(const std::string& path) {
  return FormatOf(path, {{".r8", PlaneFormat::kRaw8}}, ".png, .pgm, .exr, .r8, .r16, .raw or .r32");
}

PlaneFormat HeightsFormatOf(const std::string& path) {
  if (Extension(path) == ".r8") throw UsageFailure("heights need 16 bits; write .r16, not .r8");
  return FormatOf(path, {{".tif", PlaneFormat::kTiff}, {".tiff", PlaneFormat::kTiff}},
                  ".png, .pgm, .exr, .tif, .r16, .raw or .r32");
}

void RequirePngName(const std::string& path) {
  RequireBinaryOutput(path);
  if (IsStream(path) || Extension(path) == ".png") return;
  throw UsageFailure(Quoted(path) + " would be a PNG; end its name in .png");
}

void RequireBinaryOutput(const std::string& path) {
  if (path != "-" || !OutputIsTerminal()) return;
  throw UsageFailure("the output is binary and this is a terminal; redirect it, or give -o FILE");
}

void RequireRoomForJson(const std::string& path, bool json) {
  if (path != "-" || !json) return;
  throw UsageFailure("a file and --json cannot share standard output; give -o FILE");
}

std::vector<std::uint8_t> PlaneBytes(Pixels plane, PlaneFormat format, Range range) {
  if (format == PlaneFormat::kRaw8 && plane.Type() != SampleType::kU8) {
    throw UsageFailure("16-bit samples would lose their low byte in .r8; write .r16 instead");
  }
  if (format == PlaneFormat::kRaw16) SetDepth(plane, 16);
  if (HoldsFloats(format) && plane.Type() != SampleType::kF32) {
    plane = ToFloats(std::move(plane), range);
  }
  const auto write = format == PlaneFormat::kPng    ? WritePng
                     : format == PlaneFormat::kPgm  ? WritePgm
                     : format == PlaneFormat::kExr  ? WriteExr
                     : format == PlaneFormat::kTiff ? WriteTiff
                                                    : WriteRaw;
  return Must(write(plane.View()));
}

void SavePicture(const std::string& path, std::vector<std::uint8_t> bytes, PlaneFormat format,
                 const Author& author) {
  if (format == PlaneFormat::kPng) MarkPng(bytes, author.maker);
  WriteOutput(path, {bytes}, author);
}

void SavePng(const std::string& path, const PixelView& pixels, const Author& author) {
  SavePicture(path, Must(WritePng(pixels), path), PlaneFormat::kPng, author);
}

}  // namespace tsbm::cli
