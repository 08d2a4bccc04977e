// Photoshop's brush sets. Versions 1 and 2 are a list of brushes. From 6 on, one section holds the
// sampled tips, and another describes the presets, which name them.

#include <algorithm>
#include <map>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

constexpr std::size_t kAbrHeaderBytes = 2048;  // Enough for all that comes before a tip's bounds.

// UTF-16, after its length. Empty if it is not sound.
std::string TakeAbrText(Cursor& cursor) {
  Bytes units = cursor.Take(2 * std::uint64_t{cursor.Big<std::uint32_t>()});
  if (units.size() >= 2 && units[units.size() - 2] == 0 && units.back() == 0)
    units = units.first(units.size() - 2);
  std::string marked = "\xfe\xff";
  const Result<std::string> text = DecodeText(AsBytes(marked.append(AsText(units))));
  if (!text) return "";
  // Adobe's own names are keys to translations: "$$$/Presets/Brushes/Soft=Soft Round".
  return text->starts_with("$$$/") ? text->substr(text->find('=') + 1) : *text;
}

// From a tip's bounds on: its depth, its compression and its rows.
Image ReadAbrTip(const SetFile& file, std::uint64_t at, std::uint64_t length,
                 const ReadOptions& options) {
  const ByteBuffer bytes = ReadPart(file, at, length);
  Cursor tip(bytes.bytes());
  std::int64_t bounds[4];  // Top, left, bottom and right.
  for (std::int64_t& bound : bounds) bound = static_cast<std::int32_t>(tip.Big<std::uint32_t>());
  const int depth = tip.Big<std::uint16_t>();
  const int compression = tip.Byte();
  if (tip.Overran()) throw Truncated("ABR tip");
  const Size size = CheckSize("ABR tip", bounds[3] - bounds[1], bounds[2] - bounds[0]);
  if ((depth != 8 && depth != 16) || compression > 1) {
    throw Unsupported("an ABR tip of " + std::to_string(depth) + " bits with compression " +
                          std::to_string(compression),
                      "export it as PNG");
  }
  const std::size_t row_bytes = size.width * depth / 8;
  Cursor lengths(tip.Take(compression == 0 ? 0 : 2 * size.height));
  if (tip.Rest().size() * (compression == 0 ? 1 : 64) < row_bytes * size.height)
    throw Truncated("ABR tip");

  Announce(options, size, bytes.size() + row_bytes * size.height);
  Pixels pixels(size, 1, static_cast<SampleType>(depth / 8));
  for (int y = 0; y < size.height; ++y) {
    const std::span<std::uint8_t> row = pixels.Bytes().subspan(y * row_bytes, row_bytes);
    const Bytes stored = tip.Take(compression == 0 ? row_bytes : lengths.Big<std::uint16_t>());
    if (tip.Overran()) throw Truncated("ABR tip");
    if (compression != 0 && !UnpackBits(stored, row))
      throw Corrupt("ABR tip", "a row has the wrong length");
    CopyInByteOrder(compression == 0 ? stored : row, row.data(), depth / 8, /*big_endian=*/true);
  }
  // Photoshop works with 15 bits, so that 32768 is white, though other writers use all 16.
  if (depth == 16) static_cast<void>(RescaleToWholeRange(pixels, 32768));
  pixels.Meaning().white_paints = true;
  return Image{std::move(pixels), "ABR"};
}

// The record has `length` bytes from `at`. `header` has read its `start` up to the tip's bounds.
Tip AbrTip(const SetFile& file, std::uint64_t at, std::uint64_t length, Bytes start,
           const Cursor& header, std::string name) {
  if (header.Overran()) return DamagedTip(std::move(name), Truncated("ABR tip"));
  const std::size_t used = start.size() - header.Rest().size();
  return MakeTip(std::move(name), std::bind_front(ReadAbrTip, file, at + used, length - used));
}

std::string NoSamples(const std::string& which, std::string_view kind) {
  return which + " is " + std::string(kind) + " tip, which has no picture to read";
}

BrushSet ListOldAbr(const SetFile& file, int version, int count) {
  constexpr int kSampled = 2;
  BrushSet set{"ABR"};
  std::uint64_t at = 4;
  for (int brush = 1; brush <= count; ++brush) {
    const ByteBuffer start = ReadPart(file, at, kAbrHeaderBytes);
    Cursor record(start.bytes());
    const int type = record.Big<std::uint16_t>();
    const std::uint64_t length = record.Big<std::uint32_t>();
    if (record.Overran()) {
      set.tips.push_back(DamagedTip("", Truncated("ABR")));
      break;
    }
    at += 6;
    if (type == kSampled) {
      const Bytes body = record.Take(std::min<std::uint64_t>(length, record.Rest().size()));
      Cursor header(body, 6);  // Past its flags and spacing.
      std::string name = version == 2 ? TakeAbrText(header) : "";
      header.Skip(9);  // Whether it is smoothed, and its bounds in 16 bits.
      set.tips.push_back(AbrTip(file, at, length, body, header, std::move(name)));
      if (at + length > file.size) break;
    } else {
      set.skipped.push_back(NoSamples("brush " + std::to_string(brush),
                                      type == 1 ? "a computed" : "an unknown kind of"));
    }
    at += length;
  }
  return set;
}

// The tips are named by their identifiers, for now.
void ListAbrSamples(const SetFile& file, std::uint64_t at, std::uint64_t end, int minor_version,
                    BrushSet& set) {
  while (at + 4 <= end && set.tips.size() <= kMaxTips) {
    const ByteBuffer start = ReadPart(file, at, kAbrHeaderBytes);
    Cursor record(start.bytes());
    const std::uint64_t length = record.Big<std::uint32_t>();
    const Bytes body = record.Take(std::min<std::uint64_t>(length, record.Rest().size()));
    Cursor header(body);
    std::string id(AsText(header.Take(header.Byte())));
    header.Skip(minor_version == 1 ? 10 : 264);
    set.tips.push_back(AbrTip(file, at + 4, length, body, header, std::move(id)));
    at += 4 + 4 * UnitsToHold(length, 4);
    if (record.Overran() || at > file.size + 3) break;
  }
}

// Reads the presets' descriptor. We need only names from it, so damage just ends the reading.
class AbrPresets {
 public:
  struct Preset {
    std::string name;
    std::string_view kind;  // The class of its tip.
    std::string sample;     // That tip's identifier, if it is sampled.
  };

  explicit AbrPresets(Bytes section) : cursor_(section, 4) { ReadObject(0, ""); }
  std::vector<Preset> presets;

 private:
  static constexpr int kPresetDepth = 2;  // In a list, in the root.

  std::string_view TakeKey() {
    const auto length = cursor_.Big<std::uint32_t>();
    return AsText(cursor_.Take(length != 0 ? length : 4));
  }

  void ReadObject(int depth, std::string_view own_key) {
    TakeAbrText(cursor_);
    const std::string_view kind = TakeKey();
    if (depth == kPresetDepth) presets.emplace_back();
    const bool is_tip = depth == kPresetDepth + 1 && own_key == "Brsh" && !presets.empty();
    if (is_tip) presets.back().kind = kind;
    for (auto count = cursor_.Big<std::uint32_t>(); count > 0 && !cursor_.Overran(); --count) {
      const std::string_view key = TakeKey();
      std::string text = ReadValue(depth + 1, key);
      if (depth == kPresetDepth && key == "Nm  ") presets.back().name = text;
      if (is_tip && key == "sampledData") presets.back().sample = std::move(text);
    }
  }

  // Returns it if it is text.
  std::string ReadValue(int depth, std::string_view key) {
    constexpr int kDeepest = 16;
    const std::string_view type = depth <= kDeepest ? AsText(cursor_.Take(4)) : "";
    if (type == "TEXT") return TakeAbrText(cursor_);
    if (type == "Objc" || type == "GlbO") {
      ReadObject(depth, key);
    } else if (type == "VlLs") {
      for (auto count = cursor_.Big<std::uint32_t>(); count > 0 && !cursor_.Overran(); --count) {
        ReadValue(depth + 1, "");
      }
    } else if (type == "enum") {
      TakeKey();
      TakeKey();
    } else if (type == "tdta" || type == "alis") {
      cursor_.Skip(cursor_.Big<std::uint32_t>());
    } else if (type == "UnFl") {
      cursor_.Skip(4);  // The unit of a list of doubles.
      cursor_.Skip(8 * std::uint64_t{cursor_.Big<std::uint32_t>()});
    } else {
      static const std::map<std::string_view, int> sizes{
          {"bool", 1}, {"long", 4}, {"doub", 8}, {"comp", 8}, {"UntF", 12}};
      const auto size = sizes.find(type);
      cursor_.Skip(size != sizes.end() ? size->second : UINT64_MAX);
    }
    return "";
  }

  Cursor cursor_;
};

void NameAbrTips(Bytes description, BrushSet& set) {
  std::map<std::string, std::string> names;
  for (const AbrPresets::Preset& preset : AbrPresets(description).presets) {
    if (preset.kind == "sampledBrush") {
      names.emplace(preset.sample, preset.name);
    } else if (!preset.kind.empty()) {
      const char* kind = preset.kind == "dBrush"  ? "a bristle"
                         : preset.kind == "dTips" ? "an erodible or airbrush"
                                                  : "a computed";
      set.skipped.push_back(NoSamples(Quoted(preset.name), kind));
    }
  }
  for (Tip& tip : set.tips) tip.name = names[tip.name];
}

BrushSet ListNewAbr(const SetFile& file, int minor_version) {
  constexpr std::uint64_t kMostDescription = std::uint64_t{1} << 26;
  BrushSet set{"ABR"};
  ByteBuffer description;
  for (std::uint64_t at = 4; at < file.size;) {
    const ByteBuffer start = ReadPart(file, at, 15);
    // Some writers pad a section to four bytes, and some do not.
    const std::size_t padding = AsText(start.bytes()).find("8BIM");
    if (padding > 3) break;
    Cursor header(start.bytes(), padding + 4);
    const std::string_view key = AsText(header.Take(4));
    const std::uint64_t length = header.Big<std::uint32_t>();
    at += padding + 12;
    if (key == "samp") {
      ListAbrSamples(file, at, at + length, minor_version, set);
    } else if (key == "desc" && description.size() == 0) {
      description = ReadPart(file, at, std::min(length, kMostDescription));
    }
    at += length;
    if (at > file.size + 3)
      set.skipped.emplace_back("the file is cut short, so tips or their names may be missing");
  }
  NameAbrTips(description.bytes(), set);
  return set;
}

}  // namespace

bool IsAbr(Bytes start) {
  return Cursor(start).Big<std::uint16_t>() < 256 &&
         AsText(Cursor(start, 4).Rest()).starts_with("8BIM");
}

BrushSet ListAbr(const SetFile& file, Nesting& /*nesting*/) {
  const ByteBuffer start = ReadPart(file, 0, 4);
  Cursor header(start.bytes());
  const int version = header.Big<std::uint16_t>();
  const int second = header.Big<std::uint16_t>();
  if (header.Overran()) throw Truncated("ABR");
  if (version == 1 || version == 2) return ListOldAbr(file, version, second);
  if (version >= 6 && version <= 10 && (second == 1 || second == 2))
    return ListNewAbr(file, second);
  throw Unsupported("an ABR of version " + std::to_string(version) + "." + std::to_string(second),
                    "export each of its tips as PNG");
}

}  // namespace tsbm::detail
