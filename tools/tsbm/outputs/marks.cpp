#include "marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/io/files.h"
#include "common/io/system.h"
#include "tsbm/image/read_image.h"
#include "tsbm/image/write_image.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

// A PNG's mark is a text chunk straight after its header, and so travels with it.
constexpr std::size_t kPngHeaderBytes = 33;

std::string PngMark(std::string_view maker) {
  const auto big_endian = [](std::size_t n) {
    return fmt::format("{:c}{:c}{:c}{:c}", char(n >> 24), char(n >> 16), char(n >> 8), char(n));
  };
  const std::string chunk = fmt::format("tEXtSoftware{}tsbm {}", '\0', maker);
  std::uint32_t crc = ~0U;
  for (const std::uint8_t byte : AsBytes(chunk)) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
  }
  return big_endian(chunk.size() - 4) + chunk + big_endian(~crc);
}

// An editor may keep the chunk, but it would not compress the pixels just as we do.
bool IsUnchangedPng(const std::string& path, std::string_view maker) {
  const std::string mark = PngMark(maker);
  if (!AsText(ReadStart(path, kPngHeaderBytes + mark.size()).bytes()).ends_with(mark)) return false;
  const ByteBuffer file = ReadFile(path);
  const Result<Image> image = ReadImage(file.bytes());
  if (!image) return false;
  auto again = WritePng(image->pixels.View());
  if (again) MarkPng(*again, maker);
  return again && std::ranges::equal(*again, file.bytes());
}

// Release 1.1 gave other files an extended attribute, which lapses when something writes there.
bool HasCurrentAttribute(const std::string& path, std::string_view maker) {
  std::error_code missing;
  const std::int64_t time = fs::last_write_time(path, missing).time_since_epoch().count();
  return FileAttribute(path, "user.tsbm") ==
         fmt::format("{} {} {}", maker, fs::file_size(path, missing), time);
}

}  // namespace

void MarkPng(std::vector<std::uint8_t>& png, std::string_view maker) {
  const std::string mark = PngMark(maker);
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
