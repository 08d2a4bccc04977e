#include "common/output/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "common/io/system.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

// Those that the commands read or write, and others that a user may expect them to.
constexpr std::string_view kFormatExtensions =
    " .tsbm .tsbmpack .tsbm-options .strokes .edits .heap .ops .png .pgm .ppm .pbm .pnm .pam .pfm"
    " .exr .tif .tiff .psd .psb .tga .bmp .jpg .jpeg .gbr .gih .vbr .abr .bundle .zip .r8 .r16 .r32"
    " .raw .hgt .asc .ter .svg .gif .webp .avif .hdr .dds .ktx .ktx2 .pdf .html .json .obj .gltf"
    " .glb .gz .zst ";

}  // namespace

bool IsStream(const std::string& path) { return path == "-" || IsDevice(path); }

fs::path TargetOf(const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::error_code problem;
  fs::path target = path.empty() ? "." : path;
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path resolved = RealPath(target, problem);
    // Another run may remove a folder between the two looks that this takes.
    if (problem == std::errc::no_such_file_or_directory) continue;
    if (problem) throw SystemFailure("write", TextOf(path), problem);
    target = resolved;
    if (!target.has_filename()) target = target.parent_path();
    if (!fs::is_symlink(target, problem)) return target;
    target = target.parent_path() / fs::read_symlink(target);
  }
  throw SystemFailure("write", TextOf(path), ELOOP);
}

fs::path PlaceOf(const fs::path& path) {
  return AbsolutePath(TargetOf(path.parent_path()) / path.filename());
}

bool IsWithin(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

std::string Shown(const fs::path& path) {
  std::error_code missing;
  const fs::path here = RealPath(".", missing);
  return TextOf(!missing && IsWithin(path, here) ? path.lexically_relative(here) : path);
}

void RefuseOtherFormat(const std::string& path, std::string_view what,
                       std::initializer_list<std::string_view> own) {
  const std::string extension = Lower(fs::path(path).extension().string());
  if (std::ranges::count(own, extension) != 0) return;
  if (kFormatExtensions.find(fmt::format(" {} ", extension)) == std::string_view::npos) return;
  throw UsageFailure(
      fmt::format("{} would be {}; end its name in {}", Quoted(path), what, *own.begin()));
}

Failure SharedOutput(const std::string& path) {
  return UsageFailure(
      fmt::format("two outputs would be {}; give each a file of its own", Quoted(path)));
}

}  // namespace tsbm::cli
