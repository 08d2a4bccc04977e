#include "own_output.h"

#include <algorithm>
#include <bit>
#include <filesystem>

#ifdef __linux__
#include <sys/xattr.h>
#endif

#include "common/io/console.h"
#include "common/io/files.h"
#include "inputs/operands.h"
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

// Any other file's mark is an extended attribute, which lapses when something else writes there.
[[maybe_unused]] std::string Attribute(const std::string& path, std::string_view maker) {
  std::error_code missing;
  return fmt::format(
      "{} {} {}", maker, fs::file_size(path, missing),
      static_cast<std::int64_t>(fs::last_write_time(path, missing).time_since_epoch().count()));
}

bool IsMarked(const std::string& path, std::string_view maker) {
  const std::string mark = PngMark(maker);
  if (AsText(ReadStart(path, kPngHeaderBytes + mark.size()).bytes()).ends_with(mark)) return true;
#ifdef __linux__
  char value[128];
  const ssize_t size = getxattr(path.c_str(), "user.tsbm", value, sizeof value);
  if (size > 0) return std::string_view(value, size) == Attribute(path, maker);
#endif
  return false;
}

// For a file with no mark, as 1.0 wrote them all and as copies are. If an operand is of the same
// type, a wildcard may have named it, and it gets no benefit of the doubt.
bool LooksOwn(const std::string& path, std::string_view maker, bool like_an_operand) {
  const std::string type = Extension(path);
  if (type != ".png" && type != ".pgm" && type != ".exr") return !like_an_operand;
  const ByteBuffer file = ReadFile(path);
  const Result<Image> image = ReadImage(file.bytes());
  if (!image) return false;
  const PixelView view = image->pixels.View();
  const bool may_be_art = type != ".png" || (view.type == SampleType::kU16) != (maker == "dab") ||
                          (view.channels == 1 && view.size.width == view.size.height &&
                           std::has_single_bit(view.size.Area()));  // As `decode` exports.
  if (like_an_operand && may_be_art) return false;
  const auto again = (type == ".png" ? WritePng : type == ".pgm" ? WritePgm : WriteExr)(view);
  return again && std::ranges::equal(*again, file.bytes());
}

}  // namespace

void RequireOwn(const std::string& path, std::string_view maker, const Operands& operands) {
  std::error_code not_a_file;
  if (path == "-" || fs::file_size(path, not_a_file) == 0 || not_a_file) return;
  const bool like_an_operand = std::ranges::count(operands, Extension(path), Extension) != 0;
  if (IsMarked(path, maker) || LooksOwn(path, maker, like_an_operand)) return;
  throw WouldOverwrite(
      path, fmt::format("the file exists, and is not known to come from 'tsbm {}'", maker));
}

void WriteOwn(const std::string& path, std::string_view maker, ByteSpan all) {
  if (AsText(all).starts_with("\x89PNG") && !Extension(path).starts_with(".r")) {
    WriteFile(path,
              {all.first(kPngHeaderBytes), AsBytes(PngMark(maker)), all.subspan(kPngHeaderBytes)});
  } else {
    WriteFile(path, {all});
    MarkOwn(path, maker);
  }
}

void MarkOwn([[maybe_unused]] const std::string& path, [[maybe_unused]] std::string_view maker) {
#ifdef __linux__
  const std::string value = Attribute(path, maker);
  if (path != "-") setxattr(path.c_str(), "user.tsbm", value.data(), value.size(), 0);
#endif
}

}  // namespace tsbm::cli
