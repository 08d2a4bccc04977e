// Files that people will try, and that we can name but do not read.

#include <string>

#include "tsbm/image/detail/formats.h"

namespace tsbm::detail {
namespace {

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

}  // namespace

Error RefuseForeign(Bytes file, std::string_view extension) {
  for (const Foreign& foreign : kForeign) {
    if (AsText(Cursor(file, foreign.at).Rest()).starts_with(foreign.signature)) {
      return Unsupported(foreign.what, foreign.remedy);
    }
  }
  if (IsGih(AsText(file))) return Unsupported("a GIH animated brush", kExportTips);
  // The early versions have no signature.
  if (extension == "abr") return Unsupported("an ABR brush set", kExportTips);
  if (file.empty()) return {ErrorCode::kUnknownFormat, "it is empty; export or download it again"};
  if (extension == "tga") return Corrupt("TGA", "its header is cut short or makes no sense");
  return {ErrorCode::kUnknownFormat,
          "not a PNG, EXR, TIFF, PSD, TGA, BMP, JPEG, PGM, PPM or GBR image; if it is raw "
          "samples, name it .r8, .r16 or .r32, or pipe it with --raw-size WxH"};
}

}  // namespace tsbm::detail
