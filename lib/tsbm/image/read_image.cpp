// The table of formats, and which of their readers a file goes to.

#include "tsbm/image/read_image.h"

#include <algorithm>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/image/detail/grid.h"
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
bool IsTerragen(Bytes f) { return StartsWith(f, "TERRAGENTERRAIN "); }
bool IsVbr(Bytes f) { return StartsWith(f, "GIMP-VBR"); }
bool IsZip(Bytes f) { return StartsWith(f, "PK\x03\x04", "PK\x05\x06"); }

struct Format {
  std::string_view name;
  std::string_view extensions;
  bool (*has_signature)(Bytes);
  Pixels (*read)(Bytes, const ReadOptions&);
  BrushSet (*list)(const SetFile&, Nesting&) = nullptr;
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
    {"Terragen", ".ter", IsTerragen, ReadTerragen},
    {"ASC", ".asc", IsAsc, ReadAsc},
    {"HGT", ".hgt", nullptr, ReadHgt},
    {"raw", ".r8 .r16 .raw .r32", nullptr, nullptr},  // ReadRaw is told its type by the name.
    {"ABR", ".abr", IsAbr, nullptr, ListAbr},
    {"VBR", ".vbr", IsVbr, nullptr, ListVbr},
    {"zip", ".zip", IsZip, nullptr, ListZip},
    {"Krita bundle", ".bundle", nullptr, nullptr, ListZip},
    {"GIH", ".gih", IsGih, nullptr, ListGih},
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
    {4, "ftypavi", "AVIF"},
    {4, "ftyphei", "HEIF"},
    {4, "ftypmif1", "HEIF"},
    {0, "\xff\x0a", "JPEG XL"},
    {4, "JXL \r\n", "JPEG XL"},
    {4, "jP  \r\n", "JPEG 2000"},
    {0, "qoif", "QOI"},
    {20, "GPAT", "a GIMP pattern", kExportPng},
    {0, "gimp xcf", "a GIMP document (XCF)", kExportPng},
    {0, "%PDF", "PDF", kExportPng},
    {0, "<svg", "SVG", kExportPng},
    {0, "<?xml", "SVG or other XML", kExportPng},
    {0, "<!DOCTYPE html", "a web page", "download the picture itself"},
    {0, "<!doctype html", "a web page", "download the picture itself"},
    {0, "\x1f\x8b", "a gzip archive", kUnpack},
    {0, "7z\xbc\xaf", "a 7z archive", kUnpack},
    {0, "Rar!", "a RAR archive", kUnpack},
    {0, "TSBM", "a mask as an image", "run 'tsbm decode' to make a picture of it"},
};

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

std::optional<Error> KnownForeign(Bytes file) {
  for (const Foreign& foreign : kForeign) {
    if (AsText(Cursor(file, foreign.at).Rest()).starts_with(foreign.signature)) {
      return Unsupported(foreign.what, foreign.remedy);
    }
  }
  return std::nullopt;
}

// By its signature. Failing that, by a name that stands for a set, or for ASC in UTF-16.
const Format* FormatOf(Bytes file, const std::string& extension) {
  const Format* named = FormatByExtension(extension);
  // A GIH starts with its title, which may pass for another signature.
  const Format* found = extension == ".gih" && IsGih(file) ? named : FormatBySignature(file);
  if (found != nullptr) return found->list == ListZip && extension == ".bundle" ? named : found;
  const bool name_will_do =
      named != nullptr && (named->list != nullptr || extension == ".asc" || extension == ".hgt");
  return name_will_do && !file.empty() && !KnownForeign(file) ? named : nullptr;
}

// Why a file that no reader claims is refused, with its format's name if we know it.
Error RefuseForeign(Bytes file, std::string_view extension) {
  if (const std::optional<Error> known = KnownForeign(file)) return *known;
  if (file.empty()) return {ErrorCode::kUnknownFormat, "it is empty; export or download it again"};
  if (extension == ".tga") return Corrupt("TGA", "its header is cut short or makes no sense");
  std::string names;
  for (const Format& format : kFormats) {
    if (format.name != "raw") names.append(names.empty() ? "" : ", ").append(format.name);
  }
  return {ErrorCode::kUnknownFormat,
          "it is none of " + names +
              "; if it is raw samples, name it .r8, .r16 or .r32, or pipe it with --raw-size WxH"};
}

Result<Image> Read(const Format& format, Bytes file, const ReadOptions& options) try {
  if (format.list != nullptr) {
    return Unsupported("a set (" + std::string(format.name) + ") as one picture",
                       "name one of its tips, as in PATH#1");
  }
  Pixels pixels = format.read(file, options);
  // TIFF and the elevation formats have read the files beside them already.
  if (format.read != ReadTiff && !pixels.Meaning().elevation)
    pixels = FinishGrid(std::move(pixels), {}, options);
  return Image{std::move(pixels), format.name};
} catch (const Error& error) {
  return error;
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

  Result<Image> raw = Caught(ReadRaw, file, type, options);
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
  // Heights too can start with any bytes.
  if (extension == ".hgt" && Caught(HgtSize, bytes.size()) &&
      !StartsWith(bytes, kPngSignature, "version https://")) {
    return Read(*FormatByExtension(extension), bytes, options);
  }
  if (const Format* format = FormatOf(bytes, extension)) return Read(*format, bytes, options);
  // With no name to go by, as from a pipe, the size or the header must do.
  if (extension.empty() && options.raw_size) {
    const std::optional<SampleType> type = RawTypeFor(bytes.size(), *options.raw_size);
    if (type) return Caught(ReadRaw, bytes, *type, options);
  }
  if ((extension.empty() || extension == ".tga") && HasTgaHeader(bytes)) {
    return Read(*FormatByExtension(".tga"), bytes, options);
  }
  return RefuseForeign(bytes, extension);
}

Result<Image> ReadImageInPlace(std::span<std::uint8_t> bytes, const ReadOptions& options) {
  if (!StartsWith(bytes, kPngSignature)) return ReadImage(bytes, options);
  return Caught(
      [&] { return Image{FinishGrid(ReadPngInPlace(bytes, options), {}, options), "PNG"}; });
}

Status CheckImageStart(std::span<const std::uint8_t> start, std::uint64_t file_bytes,
                       const ReadOptions& options) {
  if (file_bytes <= start.size()) return {};
  const Format* format = FormatBySignature(start);
  const std::string extension = ExtensionOf(options.name);
  if (const std::optional<SampleType> type = RawTypeOf(extension)) {
    const bool can_only_be_raw = format == nullptr && !HasTgaHeader(start) && !KnownForeign(start);
    const Result<Size> size = Caught(RawSize, file_bytes, *type, options);
    return !size && can_only_be_raw ? size.error() : Status();
  }
  if (extension == ".hgt") {
    const Result<Size> size = Caught(HgtSize, file_bytes);
    return !size && size.error().code == ErrorCode::kPastLimit ? size.error() : Status();
  }
  // Every reader weighs the picture's size against the limit before it looks for the samples.
  if (format == nullptr && extension != ".tga") return {};
  const Result<Image> image = ReadImage(start, {.name = options.name});
  return !image && image.error().code == ErrorCode::kPastLimit ? image.error() : Status();
}

std::vector<ImageFormat> ImageFormats() {
  std::vector<ImageFormat> formats;
  for (const Format& format : kFormats)
    formats.push_back({format.name, format.extensions, format.list != nullptr});
  return formats;
}

bool HasImageExtension(std::string_view name) {
  const Format* format = FormatByExtension(ExtensionOf(name));
  return format != nullptr && format->list == nullptr;
}

bool HasSetExtension(std::string_view name) {
  const Format* format = FormatByExtension(ExtensionOf(name));
  return format != nullptr && format->list != nullptr && format->extensions != ".zip";
}

bool IsBrushSet(std::span<const std::uint8_t> start, std::string_view name) {
  const std::string extension = ExtensionOf(name);
  const Format* format = FormatOf(start, extension);
  return format != nullptr && format->list != nullptr && !RawTypeOf(extension) &&
         extension != ".hgt";
}

BrushSet detail::OpenNested(const SetFile& file, std::string_view name, Nesting& nesting) {
  const ByteBuffer start = ReadPart(file, 0, 4096);
  const Format* format = FormatOf(start.bytes(), ExtensionOf(name));
  if (format == nullptr) throw RefuseForeign(start.bytes(), "");
  nesting.named_bundle = format->extensions == ".bundle";
  if (format->list != nullptr) return format->list(file, nesting);
  throw Error{ErrorCode::kUnknownFormat,
              "it is one picture (" + std::string(format->name) + "), and not a set"};
}

Result<BrushSet> OpenBrushSet(const SetFile& file, std::string_view name) {
  Nesting nesting;
  Result<BrushSet> set = Caught(OpenNested, file, name, nesting);
  if (set && set->tips.size() > kMaxTips) {
    return Error{ErrorCode::kPastLimit,
                 "the set holds more than the limit of 65536 tips; split it"};
  }
  if (!set || !set->tips.empty()) return set;
  constexpr std::size_t kMostNamed = 8;
  std::string message = "the set holds no tip that can be read";
  for (std::size_t i = 0; i < std::min(set->skipped.size(), kMostNamed); ++i) {
    message.append(i == 0 ? ": " : "; ").append(set->skipped[i]);
  }
  return Error{ErrorCode::kUnsupportedFormat, message};
}

Result<BrushSet> OpenBrushSet(std::span<const std::uint8_t> bytes, std::string_view name) {
  const auto copy = [bytes](std::uint64_t offset, std::span<std::uint8_t> out) {
    std::ranges::copy(bytes.subspan(offset, out.size()), out.begin());
    return true;
  };
  return OpenBrushSet(SetFile{bytes.size(), copy}, name);
}

}  // namespace tsbm
