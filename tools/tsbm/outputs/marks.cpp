#include "marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/io/files.h"
#include "common/io/system.h"
#include "render/png_strips.h"
#include "tsbm/image/read_image.h"
#include "tsbm/image/write_image.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

// A PNG's mark is a text chunk straight after its header, and so travels with it.
constexpr std::size_t kPngHeaderBytes = 33;

std::vector<std::uint8_t> PngMark(std::string_view maker) {
  return PngChunk("tEXt", AsBytes(fmt::format("Software{}tsbm {}", '\0', maker)));
}

// An editor may keep the mark. But it would break a seal, and in a file with none, it would not
// compress the pixels just as we do.
bool IsUnchangedPng(const std::string& path, std::string_view maker) {
  const std::vector<std::uint8_t> mark = PngMark(maker);
  const std::size_t start = kPngHeaderBytes + mark.size();
  if (!AsText(ReadStart(path, start).bytes()).ends_with(AsText(mark))) return false;
  const ByteBuffer file = ReadFile(path);
  if (IsSealedPng(file.bytes().subspan(std::min(start, file.size())))) return true;
  const Result<Image> image = ReadImage(file.bytes());
  if (!image) return false;
  auto again = WritePng(image->pixels.View());
  if (again) MarkPng(*again, maker);
  return again && std::ranges::equal(*again, file.bytes());
}

// Release 1.1 gave other files an extended attribute, which lapses when something writes there.
bool HasCurrentAttribute(const std::string& path, std::string_view maker) {
  std::error_code missing;
  return FileAttribute(path, "user.tsbm") ==
         fmt::format("{} {} {}", maker, fs::file_size(path, missing), WriteTime(path));
}

}  // namespace

void MarkPng(std::vector<std::uint8_t>& png, std::string_view maker) {
  const std::vector<std::uint8_t> mark = PngMark(maker);
  png.insert(png.begin() + kPngHeaderBytes, mark.begin(), mark.end());
}

bool HasMark(const std::string& path, std::string_view maker) {
  return HasCurrentAttribute(path, maker) || IsUnchangedPng(path, maker);
}

Author MarkedAuthor(std::string_view maker, bool force) {
  return {std::string(maker), force,
          [name = std::string(maker)](const std::string& path) { return HasMark(path, name); }};
}

}  // namespace tsbm::cli
