// The table of formats, and which of their readers a file goes to.

#include "tsbm/image/read_image.h"

#include <algorithm>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/formats/png/png.h"

namespace tsbm {
namespace {

using namespace detail;
using namespace std::string_view_literals;

template <typename... Text>
bool StartsWith(Bytes file, const Text&... signatures) {
  return (AsText(file).starts_with(signatures) || ...);
}

// A transfer as text may have changed either end of PNG's signature.
bool IsPng(Bytes f) {
  return StartsWith(f, "\x89PNG") || StartsWith(Cursor(f, 1).Rest(), "PNG\r\n");
}
bool IsTiff(Bytes f) { return StartsWith(f, "II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv); }

struct Format {
  std::string_view name;
  std::string_view extensions;
  bool (*has_signature)(Bytes);
  Result<Pixels> (*read)(Bytes, const ReadOptions&);
};

// Signatures are tried in this order. The build reads the extensions from here, for tsbm_add_masks.
constexpr Format kFormats[] = {
    {"PNG", ".png", IsPng, ReadPng},
    {"EXR", ".exr", [](Bytes f) { return StartsWith(f, "v/1\x01"); }, ReadExr},
    {"TIFF", ".tif .tiff", IsTiff, ReadTiff},
    {"PSD", ".psd .psb", [](Bytes f) { return StartsWith(f, "8BPS"); }, ReadPsd},
    {"JPEG", ".jpg .jpeg", [](Bytes f) { return StartsWith(f, "\xff\xd8\xff"); }, ReadJpeg},
    {"BMP", ".bmp", IsBmp, ReadBmp},
    {"PBM", ".pbm", [](Bytes f) { return NetpbmName(f) == "PBM"; }, ReadNetpbm},
    {"PGM", ".pgm .pnm", [](Bytes f) { return NetpbmName(f) == "PGM"; }, ReadNetpbm},
    {"PPM", ".ppm", [](Bytes f) { return NetpbmName(f) == "PPM"; }, ReadNetpbm},
    {"PAM", ".pam", [](Bytes f) { return NetpbmName(f) == "PAM"; }, ReadNetpbm},
    {"PFM", ".pfm", [](Bytes f) { return NetpbmName(f) == "PFM"; }, ReadNetpbm},
    {"GBR", ".gbr", IsGbr, ReadGbr},
    {"TGA", ".tga", HasTgaFooter, ReadTga},
    {"raw", ".r8 .r16 .raw .r32", nullptr, nullptr},  // ReadRaw is told its type by the name.
};

// Files that people will try, and that we can name but do not read.
struct Foreign {
  std::size_t at;
  std::string_view signature;
  std::string_view what;
  std::string_view remedy = "convert it to PNG";
};

constexpr std::string_view kUnpack = "unpack it first";
constexpr std::string_view kExportPng = "export it as PNG";
constexpr std::string_view kExportTips = "export each of its tips as PNG";
constexpr std::string_view kKeepDepth = "convert it to EXR or 16-bit PNG";
constexpr std::string_view kPull = "run 'git lfs pull' to fetch the picture itself";

constexpr Foreign kForeign[] = {
    {0, "version https://git-lfs", "a Git LFS pointer", kPull},
    {0, "version https://hawser", "a Git LFS pointer", kPull},
    {8, "WEBP", "WebP"},
    {0, "GIF8", "GIF"},
    {0, "DDS ", "DDS", kKeepDepth},
    {0, "\xabKTX ", "KTX", kKeepDepth},
    {0, "#?RADIANCE", "Radiance HDR", kKeepDepth},
    {0, "#?RGBE", "Radiance HDR", kKeepDepth},
    {0, "TERRAGENTERRAIN", "a Terragen terrain", kKeepDepth},
    {4, "8BIMsamp", "an ABR brush set", kExportTips},
    {4, "ftypavi", "AVIF"},
    {4, "ftyphei", "HEIF"},
    {4, "ftypmif1", "HEIF"},
    {0, "\xff\x0a", "JPEG XL"},
    {4, "JXL \r\n", "JPEG XL"},
    {4, "jP  \r\n", "JPEG 2000"},
    {0, "qoif", "QOI"},
    {20, "GPAT", "a GIMP pattern", kExportPng},
    {0, "GIMP-VBR", "a GIMP parametric brush (VBR)", "paint one dab and export that as PNG"},
    {0, "gimp xcf", "a GIMP document (XCF)", kExportPng},
    {0, "%PDF", "PDF", kExportPng},
    {0, "<svg", "SVG", kExportPng},
    {0, "<?xml", "SVG or other XML", kExportPng},
    {0, "<!DOCTYPE html", "a web page", "download the picture itself"},
    {0, "<!doctype html", "a web page", "download the picture itself"},
    {0, "PK\x03\x04", "a zip archive, such as a Krita bundle", kUnpack},
    {0, "\x1f\x8b", "a gzip archive", kUnpack},
    {0, "7z\xbc\xaf", "a 7z archive", kUnpack},
    {0, "Rar!", "a RAR archive", kUnpack},
    {0, "TSBM", "a mask as an image", "run 'tsbm decode' to make a picture of it"},
};

// Two lines of text, then a brush.
bool IsGih(std::string_view text) {
  const std::size_t name_end = text.substr(0, 1024).find('\n');
  if (name_end == std::string_view::npos) return false;
  const std::size_t header_end = text.substr(0, 4096).find('\n', name_end + 1);
  return header_end != std::string_view::npos && IsGbr(AsBytes(text.substr(header_end + 1)));
}

// In lower case, with its dot.
std::string ExtensionOf(std::string_view name) {
  const std::size_t dot = name.find_last_of("./\\");
  return dot != std::string_view::npos && name[dot] == '.' ? Lower(name.substr(dot)) : "";
}

const Format* FormatByExtension(const std::string& extension) {
  const Format* found = std::ranges::find_if(kFormats, [&](const Format& format) {
    return (std::string(format.extensions) + ' ').find(extension + ' ') != std::string::npos;
  });
  return !extension.empty() && found != std::end(kFormats) ? found : nullptr;
}

const Format* FormatBySignature(Bytes file) {
  const Format* found = std::ranges::find_if(kFormats, [&](const Format& format) {
    return format.has_signature != nullptr && format.has_signature(file);
  });
  return found != std::end(kFormats) ? found : nullptr;
}

// Why a file that no reader claims is refused, with its format's name if we know it.
Error RefuseForeign(Bytes file, std::string_view extension) {
  for (const Foreign& foreign : kForeign) {
    if (AsText(Cursor(file, foreign.at).Rest()).starts_with(foreign.signature)) {
      return Unsupported(foreign.what, foreign.remedy);
    }
  }
  if (IsGih(AsText(file))) return Unsupported("a GIH animated brush", kExportTips);
  // The early versions have no signature.
  if (extension == ".abr") return Unsupported("an ABR brush set", kExportTips);
  if (file.empty()) return {ErrorCode::kUnknownFormat, "it is empty; export or download it again"};
  if (extension == ".tga") return Corrupt("TGA", "its header is cut short or makes no sense");
  std::string names;
  for (const Format& format : kFormats) {
    if (format.read != nullptr) names.append(names.empty() ? "" : ", ").append(format.name);
  }
  return {ErrorCode::kUnknownFormat,
          "it is none of " + names +
              "; if it is raw samples, name it .r8, .r16 or .r32, or pipe it with --raw-size WxH"};
}

Result<Image> Read(const Format& format, Bytes file, const ReadOptions& options) {
  Result<Pixels> pixels = format.read(file, options);
  if (!pixels) return pixels.error();
  return Image{std::move(*pixels), format.name};
}

// Raw samples can start with any bytes, so here a short signature counts only if the header behind
// it is sound.
Result<Image> ReadUnderRawName(Bytes file, SampleType type, const ReadOptions& options) {
  const Format* format = FormatBySignature(file);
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
  if (const Format* format = FormatBySignature(bytes)) return Read(*format, bytes, options);
  // With no name to go by, as from a pipe, the size or the header must do.
  if (extension.empty() && options.raw_size) {
    const std::optional<SampleType> type = RawTypeFor(bytes.size(), *options.raw_size);
    if (type) return ReadRaw(bytes, *type, options);
  }
  if ((extension.empty() || extension == ".tga") && HasTgaHeader(bytes)) {
    return Read(*FormatByExtension(".tga"), bytes, options);
  }
  return RefuseForeign(bytes, extension);
}

Result<Image> ReadImageInPlace(std::span<std::uint8_t> bytes, const ReadOptions& options) {
  if (!StartsWith(bytes, kPngSignature)) return ReadImage(bytes, options);
  Result<Pixels> pixels = ReadPngInPlace(bytes, options);
  if (!pixels) return pixels.error();
  return Image{std::move(*pixels), "PNG"};
}

Status CheckImageStart(std::span<const std::uint8_t> start, std::uint64_t file_bytes,
                       const ReadOptions& options) {
  if (file_bytes <= start.size()) return {};
  const Format* format = FormatBySignature(start);
  if (const std::optional<SampleType> type = RawTypeOf(ExtensionOf(options.name))) {
    const bool can_only_be_raw = format == nullptr && !HasTgaHeader(start) &&
                                 RefuseForeign(start, "").code == ErrorCode::kUnknownFormat;
    const Result<Size> size = RawSize(file_bytes, *type, options);
    return !size && can_only_be_raw ? size.error() : Status();
  }
  // Every reader weighs the picture's size against the limit before it looks for the samples.
  if (format == nullptr && ExtensionOf(options.name) != ".tga") return {};
  const Result<Image> image = ReadImage(start, {.name = options.name});
  return !image && image.error().code == ErrorCode::kPastLimit ? image.error() : Status();
}

std::vector<ImageFormat> ImageFormats() {
  std::vector<ImageFormat> formats;
  for (const Format& format : kFormats) formats.push_back({format.name, format.extensions});
  return formats;
}

bool HasImageExtension(std::string_view name) { return FormatByExtension(ExtensionOf(name)); }

}  // namespace tsbm
