// Which reader a file goes to.

#include "tsbm/image/read_image.h"

#include <algorithm>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/image/detail/formats.h"
#include "tsbm/image/detail/png_chunks.h"

namespace tsbm {
namespace {

using namespace detail;
using namespace std::string_view_literals;

struct Format {
  std::string_view name;
  Result<Pixels> (*read)(Bytes, const ReadOptions&);
};

constexpr Format kTga{"TGA", ReadTga};

// In lower case, without the dot.
std::string ExtensionOf(std::string_view name) {
  const std::size_t dot = name.find_last_of("./\\");
  return dot != std::string_view::npos && name[dot] == '.' ? Lower(name.substr(dot + 1)) : "";
}

std::optional<SampleType> RawTypeOf(std::string_view extension) {
  if (extension == "r8") return SampleType::kU8;
  if (extension == "r16" || extension == "raw") return SampleType::kU16;
  if (extension == "r32") return SampleType::kF32;
  return std::nullopt;
}

template <typename... Text>
bool StartsWith(Bytes file, const Text&... signatures) {
  return (AsText(file).starts_with(signatures) || ...);
}

std::optional<Format> FormatBySignature(Bytes file) {
  // A transfer as text may have changed either end of PNG's signature.
  if (StartsWith(file, "\x89PNG") || StartsWith(Cursor(file, 1).Rest(), "PNG\r\n")) {
    return Format{"PNG", ReadPng};
  }
  if (StartsWith(file, "v/1\x01")) return Format{"EXR", ReadExr};
  if (StartsWith(file, "II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv)) return Format{"TIFF", ReadTiff};
  if (StartsWith(file, "8BPS")) return Format{"PSD", ReadPsd};
  if (StartsWith(file, "\xff\xd8\xff")) return Format{"JPEG", ReadJpeg};
  if (IsBmp(file)) return Format{"BMP", ReadBmp};
  if (IsNetpbm(file)) return Format{NetpbmName(file), ReadNetpbm};
  if (IsGbr(file)) return Format{"GBR", ReadGbr};
  if (HasTgaFooter(file)) return kTga;
  return std::nullopt;
}

Result<Image> Read(const Format& format, Bytes file, const ReadOptions& options) {
  Result<Pixels> pixels = format.read(file, options);
  if (!pixels) return pixels.error();
  return Image{std::move(*pixels), format.name};
}

// Raw samples can start with any bytes, so here a short signature counts only if the header behind
// it is sound.
Result<Image> ReadUnderRawName(Bytes file, SampleType type, const ReadOptions& options) {
  const std::optional<Format> format = FormatBySignature(file);
  bool is_certain = file.empty() || StartsWith(file, kPngSignature, "version https://");
  ReadOptions watched = options;
  watched.before_allocating = [&](Size size, std::size_t bytes) {
    is_certain = true;
    Announce(options, size, bytes);
  };
  Result<Image> by_content = format ? Read(*format, file, watched) : RefuseForeign(file, "");
  if (is_certain) return by_content;

  Result<Image> raw = ReadRaw(file, type, options);
  if (raw || by_content.error().code == ErrorCode::kUnknownFormat) return raw;
  return Error{raw.error().code,
               raw.error().message + " (if it is not raw: " + by_content.error().message + ")"};
}

}  // namespace

Result<Image> ReadImage(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
  const std::string extension = ExtensionOf(options.name);
  if (const std::optional<SampleType> type = RawTypeOf(extension)) {
    return ReadUnderRawName(bytes, *type, options);
  }
  if (const std::optional<Format> format = FormatBySignature(bytes)) {
    return Read(*format, bytes, options);
  }
  if (extension == "tga" && HasTgaHeader(bytes)) return Read(kTga, bytes, options);
  if (extension.empty()) {
    // As from a pipe. There is no name to go by, so the size or the header must do.
    const auto type = options.raw_size ? RawTypeFor(bytes, *options.raw_size) : std::nullopt;
    if (type) return ReadRaw(bytes, *type, options);
    if (HasTgaHeader(bytes)) return Read(kTga, bytes, options);
  }
  return RefuseForeign(bytes, extension);
}

bool HasImageExtension(std::string_view name) {
  constexpr std::string_view kExtensions[] = {"bmp", "exr", "gbr", "jpeg", "jpg", "pam",
                                              "pbm", "pfm", "pgm", "png",  "pnm", "ppm",
                                              "psb", "psd", "tga", "tif",  "tiff"};
  const std::string extension = ExtensionOf(name);
  return RawTypeOf(extension) || std::ranges::count(kExtensions, extension) != 0;
}

}  // namespace tsbm
