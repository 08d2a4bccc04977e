// GIMP's brush tips, which Krita reads and writes too. A gray tip is stored as coverage: 255
// paints.

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

constexpr std::uint32_t kFirstHeaderBytes = 20;  // Version 1. The name follows.
constexpr std::uint32_t kLaterHeaderBytes = 28;  // With "GIMP" and the spacing.
constexpr std::uint32_t kShortFloatDepth = 18;   // CinePaint's mark, in version 3.

struct GbrHeader {
  explicit GbrHeader(Cursor file)
      : bytes(file.Big<std::uint32_t>()),
        version(file.Big<std::uint32_t>()),
        width(file.Big<std::uint32_t>()),
        height(file.Big<std::uint32_t>()),
        depth(file.Big<std::uint32_t>()),
        magic(AsText(file.Take(4))) {}

  std::uint32_t bytes, version, width, height, depth;
  std::string_view magic;
};

// CinePaint's 16-bit floats are the upper halves of floats.
Pixels WidenFloats(Bytes samples, Size size) {
  Pixels pixels(size, 1, SampleType::kF32);
  Cursor cursor(samples);
  for (float& sample : pixels.Samples<float>()) {
    sample = SmallFloat(cursor.Big<std::uint16_t>(), 8, 7);
  }
  return pixels;
}

}  // namespace

bool IsGbr(Bytes file) {
  const GbrHeader header{Cursor(file)};
  if (header.version != 1) return header.magic == "GIMP" && header.version < 256;
  // Version 1 has no signature, but few other files start with five such small numbers.
  return header.bytes >= kFirstHeaderBytes && header.magic != "GPAT" &&
         std::max({header.bytes, header.width, header.height}) < 1 << 16 &&
         (header.depth == 1 || header.depth == 4);
}

Result<Pixels> ReadGbr(Bytes file, const ReadOptions& options) {
  const GbrHeader header{Cursor(file)};
  if (header.version > 3) return Unsupported("a GBR of a later version", "export it as PNG");
  if (header.version < 1 || (header.version > 1 && header.bytes < kLaterHeaderBytes)) {
    return Corrupt("GBR", "its version or the size of its header is wrong");
  }
  const bool floats = header.version == 3 && header.depth == kShortFloatDepth;
  if (!floats && (header.version == 3 || header.depth < 1 || header.depth > 4)) {
    return Unsupported("a GBR of depth " + std::to_string(header.depth), "export it as PNG");
  }
  const Result<Size> size = CheckSize("GBR", header.width, header.height);
  if (!size) return size.error();
  Cursor cursor(file, header.bytes);
  const Bytes samples = cursor.Take(size->Area() * (floats ? 2 : header.depth));
  if (cursor.Overran()) return Truncated("GBR");

  Announce(options, *size, samples.size() * (floats ? 2 : 1));
  Pixels pixels =
      floats ? WidenFloats(samples, *size)
             : CopyPixels(samples, *size, static_cast<int>(header.depth), SampleType::kU8, true);
  pixels.Meaning().white_paints = true;
  return pixels;
}

}  // namespace tsbm::detail
