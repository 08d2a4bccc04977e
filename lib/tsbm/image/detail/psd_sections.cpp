#include "tsbm/image/detail/psd_sections.h"

#include <string>

namespace tsbm::detail {
namespace {

enum Mode { kBitmap, kGray, kIndexed, kRgb, kCmyk, kMultichannel = 7, kDuotone, kLab };

constexpr int kOldChannelKinds = 1007;
constexpr int kTransparentIndex = 1047;
constexpr int kVersionInfo = 1057;
constexpr int kChannelKinds = 1077;

// Empty if there is none.
Bytes FindResource(Bytes resources, int wanted) {
  for (Cursor cursor(resources); !cursor.AtEnd();) {
    cursor.Skip(4);
    const int id = cursor.Big<std::uint16_t>();
    cursor.Skip(cursor.Byte() | 1);  // A name, padded with its length to an even size.
    const Bytes data = cursor.Take(cursor.Big<std::uint32_t>());
    if (id == wanted) return data;
    cursor.Skip(data.size() % 2);
  }
  return {};
}

// `extra` counts the channels after the colours.
bool IsSpotColour(Bytes resources, int extra) {
  constexpr int kSpot = 2;
  constexpr int kKindAt = 12;
  const Bytes kinds = FindResource(resources, kChannelKinds);
  if (!kinds.empty()) return Cursor(kinds, 4 + 13 * extra + kKindAt).Byte() == kSpot;
  return Cursor(FindResource(resources, kOldChannelKinds), 14 * extra + kKindAt).Byte() == kSpot;
}

Bytes TakeSection(Cursor& cursor, bool wide) {
  return cursor.Take(wide ? cursor.Big<std::uint64_t>() : cursor.Big<std::uint32_t>());
}

// A negative count of layers says so. Deep documents keep their layers in tagged blocks instead.
bool HasTransparency(Bytes layer_section, bool large) {
  const auto count_is_negative = [](Bytes layers) { return Cursor(layers).Byte() >= 0x80; };
  Cursor cursor(layer_section);
  if (count_is_negative(TakeSection(cursor, large))) return true;
  TakeSection(cursor, false);  // The global mask.
  while (AsText(cursor.Take(4)).starts_with("8B")) {
    const std::string_view key = AsText(cursor.Take(4));
    if (key == "Mtrn" || key == "Mt16" || key == "Mt32") return true;
    const bool layers = key == "Lr16" || key == "Lr32" || key == "Layr";
    const Bytes block = TakeSection(cursor, large && layers);
    if (layers) return count_is_negative(block);
    cursor.Skip((4 - block.size() % 4) % 4);
  }
  return false;
}

std::vector<Colour> ReadPalette(Bytes planes, Bytes transparent_index) {
  std::vector<Colour> palette(256);
  for (int i = 0; i < 256; ++i) palette[i] = Colour8(planes[i], planes[256 + i], planes[512 + i]);
  if (transparent_index.size() == 2 && transparent_index[0] == 0) {
    palette[transparent_index[1]][3] = 0;
  }
  return palette;
}

Status CheckMode(int mode, const PsdDocument& psd, Bytes mode_data) {
  if (mode == kCmyk || mode == kLab || (mode == kMultichannel && psd.channels > 1)) {
    const std::string name = mode == kCmyk ? "CMYK" : mode == kLab ? "Lab" : "multichannel";
    return Unsupported("a " + name + " PSD", "change its mode to grayscale or RGB");
  }
  const bool known_mode = mode <= kRgb || mode == kMultichannel || mode == kDuotone;
  const bool known_depth = psd.depth == 1 || psd.depth == 8 || psd.depth == 16 || psd.depth == 32;
  if (!known_mode || !known_depth || psd.channels < psd.colours || psd.channels > 56 ||
      (mode == kIndexed && (psd.depth != 8 || mode_data.size() < 768))) {
    return Corrupt("PSD", "its mode, depth and channels do not go together");
  }
  return {};
}

}  // namespace

Result<PsdDocument> ReadPsdSections(Bytes bytes) {
  Cursor file(bytes, 4);
  const int version = file.Big<std::uint16_t>();
  file.Skip(6);
  PsdDocument psd{.large = version == 2, .channels = file.Big<std::uint16_t>()};
  const auto height = file.Big<std::uint32_t>();
  const auto width = file.Big<std::uint32_t>();
  psd.depth = file.Big<std::uint16_t>();
  const int mode = file.Big<std::uint16_t>();
  psd.colours = mode == kRgb ? 3 : 1;
  const Bytes mode_data = TakeSection(file, false);
  const Bytes resources = TakeSection(file, false);
  const Bytes layers = TakeSection(file, psd.large);
  psd.picture = file.Rest();
  if (file.Overran()) return Truncated("PSD");
  if (version != 1 && version != 2) return Corrupt("PSD", "its version is unknown");

  const Result<Size> size = CheckSize("PSD", width, height);
  if (!size) return size.error();
  psd.size = *size;
  if (const Status known = CheckMode(mode, psd, mode_data); !known) return known.error();
  const Bytes version_info = FindResource(resources, kVersionInfo);
  if (version_info.size() > 4 && version_info[4] == 0 && !layers.empty()) {
    return Unsupported("a PSD that holds no flattened picture",
                       "save it with Maximize Compatibility on, or export it as PNG");
  }

  if (mode == kIndexed) {
    psd.palette = ReadPalette(mode_data, FindResource(resources, kTransparentIndex));
    return psd;
  }
  psd.transparent = HasTransparency(layers, psd.large);
  for (int channel = psd.colours; channel < psd.channels && !psd.alpha; ++channel) {
    if (psd.transparent || !IsSpotColour(resources, channel - psd.colours)) psd.alpha = channel;
  }
  return psd;
}

}  // namespace tsbm::detail
