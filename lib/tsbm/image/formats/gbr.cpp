// GIMP's brush tips, alone (GBR) or one after another under two lines of text (GIH). Krita reads
// and writes them too. A gray tip is stored as coverage: 255 paints.

#include <charconv>
#include <utility>

#include "tsbm/base/units.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

constexpr std::uint32_t kFirstHeaderBytes = 20;  // Version 1. The name follows.
constexpr std::uint32_t kLaterHeaderBytes = 28;  // With "GIMP" and the spacing.
constexpr std::uint32_t kShortFloatDepth = 18;   // CinePaint's mark, in version 3.

struct GbrHeader {
  Cursor file;  // The fields are read from it in this order.
  std::uint32_t bytes = file.Big<std::uint32_t>();
  std::uint32_t version = file.Big<std::uint32_t>();
  std::uint32_t width = file.Big<std::uint32_t>();
  std::uint32_t height = file.Big<std::uint32_t>();
  std::uint32_t depth = file.Big<std::uint32_t>();
  std::string_view magic = AsText(file.Take(4));

  // Of the whole brush, if the rest is sound.
  std::uint64_t Length() const {
    return bytes + std::uint64_t{width} * height * (depth == kShortFloatDepth ? 2 : depth);
  }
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

// A colour tip paints where it is opaque. With no transparency there would be no shape; Krita makes
// such tips, and paints the dark.
Pixels WithShapeInAlpha(Pixels pixels) {
  bool opaque = true;
  for (std::size_t at = 3; pixels.Channels() == 4 && at < pixels.Bytes().size(); at += 4)
    opaque &= pixels.Bytes()[at] == 255;
  if (opaque) {
    const Pixels dark = DarkAndOpaque(pixels);
    pixels = WithAlpha<std::uint8_t>(pixels, [&](std::size_t at, int) { return dark.Bytes()[at]; });
  }
  pixels.Meaning().alpha_is_shape = true;
  return pixels;
}

constexpr std::size_t kGihTextBytes = 4000;

// Past the two lines of text, or npos.
std::size_t FirstTipAt(std::string_view text) {
  text = text.substr(0, kGihTextBytes);
  const std::size_t name_end = text.find('\n');
  const std::size_t end =
      name_end != std::string_view::npos ? text.find('\n', name_end + 1) : name_end;
  return end != std::string_view::npos ? end + 1 : end;
}

Image ReadGihTip(const SetFile& file, std::uint64_t at, std::uint64_t length,
                 const ReadOptions& options) {
  return {GbrCoverage(ReadGbr(ReadPart(file, at, length).bytes(), options)), "GIH"};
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

Pixels ReadGbr(Bytes file, const ReadOptions& options) {
  const GbrHeader header{Cursor(file)};
  if (header.version > 3) throw Unsupported("a GBR of a later version", "export it as PNG");
  if (header.version < 1 || (header.version > 1 && header.bytes < kLaterHeaderBytes)) {
    throw Corrupt("GBR", "its version or the size of its header is wrong");
  }
  const bool floats = header.version == 3 && header.depth == kShortFloatDepth;
  if (!floats && (header.version == 3 || header.depth < 1 || header.depth > 4)) {
    throw Unsupported("a GBR of depth " + std::to_string(header.depth), "export it as PNG");
  }
  const Size size = CheckSize("GBR", header.width, header.height);
  Cursor cursor(file, header.bytes);
  const Bytes samples = cursor.Take(size.Area() * (floats ? 2 : header.depth));
  if (cursor.Overran()) throw Truncated("GBR");

  Announce(options, size, samples.size() * (floats ? 2 : 1));
  Pixels pixels =
      floats ? WidenFloats(samples, size)
             : CopyPixels(samples, size, static_cast<int>(header.depth), SampleType::kU8, true);
  if (pixels.Channels() >= 3) pixels = WithShapeInAlpha(std::move(pixels));
  pixels.Meaning().white_paints = true;
  return pixels;
}

bool IsGih(Bytes start) {
  const std::size_t at = FirstTipAt(AsText(start));
  return at != std::string_view::npos && IsGbr(start.subspan(at));
}

BrushSet ListGih(const SetFile& file, Nesting& /*nesting*/) {
  const ByteBuffer start = ReadPart(file, 0, kGihTextBytes);
  const std::string_view text = AsText(start.bytes());
  std::uint64_t at = FirstTipAt(text);
  if (at == std::string_view::npos) throw Truncated("GIH");
  const std::string name(text.substr(0, text.find_first_of("\r\n")));
  const std::string_view count = text.substr(text.find_first_not_of(" \t", text.find('\n') + 1));
  std::size_t declared = 0;
  std::from_chars(count.data(), count.data() + count.size(), declared);
  if (declared == 0) throw Corrupt("GIH", "its second line does not count its tips");

  BrushSet set{"GIH"};
  while (set.tips.size() < std::min(declared, kMaxTips + 1) && at < file.size) {
    const ByteBuffer fields = ReadPart(file, at, kLaterHeaderBytes);
    const GbrHeader header{Cursor(fields.bytes())};
    if (header.magic == "GPAT" && header.bytes != 0 && header.depth == 3 &&
        header.width <= kMaxImageSide && header.height <= kMaxImageSide) {
      at += header.Length();  // The colours of the tip before, in the oldest files.
      continue;
    }
    if (!IsGbr(fields.bytes()) || header.bytes < kFirstHeaderBytes ||
        std::max(header.width, header.height) >= 1 << 20) {
      set.tips.push_back(DamagedTip(
          name, fields.size() < kLaterHeaderBytes
                    ? Truncated("GIH")
                    : Corrupt("GIH", "this tip's header is damaged, which hides any after it")));
      break;
    }
    set.tips.push_back(MakeTip(name, std::bind_front(ReadGihTip, file, at, header.Length())));
    at += std::min(header.Length(), file.size);
  }
  if (set.tips.size() < declared) {
    set.skipped.push_back("it declares " + std::to_string(declared) + " tips and holds " +
                          std::to_string(set.tips.size()));
  }
  return set;
}

}  // namespace tsbm::detail
