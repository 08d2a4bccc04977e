// The flattened picture at the end of a Photoshop document, PSD or PSB.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>
#include <vector>
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

struct PsdDocument {
  bool large = false;  // PSB, whose lengths are twice as wide.
  Size size;
  int depth = 0;
  int channels = 0;
  int colours = 0;           // How many of the channels are colour: 1 or 3.
  std::optional<int> alpha;  // The first other channel that is not a spot colour.
  bool transparent = false;  // Whether that is the layers' transparency, not a saved selection.
  std::vector<Colour> palette;
  Bytes picture;  // Its compression method, then its rows.

  std::size_t RowBytes() const { return UnitsToHold(size.width * depth, 8); }
};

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

void CheckMode(int mode, const PsdDocument& psd, Bytes mode_data) {
  if (mode == kCmyk || mode == kLab || (mode == kMultichannel && psd.channels > 1)) {
    const std::string name = mode == kCmyk ? "CMYK" : mode == kLab ? "Lab" : "multichannel";
    throw Unsupported("a " + name + " PSD", "change its mode to grayscale or RGB");
  }
  const bool known_mode = mode <= kRgb || mode == kMultichannel || mode == kDuotone;
  const bool known_depth = psd.depth == 1 || psd.depth == 8 || psd.depth == 16 || psd.depth == 32;
  if (!known_mode || !known_depth || psd.channels < psd.colours || psd.channels > 56 ||
      (mode == kIndexed && (psd.depth != 8 || mode_data.size() < 768))) {
    throw Corrupt("PSD", "its mode, depth and channels do not go together");
  }
}

PsdDocument ReadPsdSections(Bytes bytes) {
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
  if (file.Overran()) throw Truncated("PSD");
  if (version != 1 && version != 2) throw Corrupt("PSD", "its version is unknown");

  psd.size = CheckSize("PSD", width, height);
  CheckMode(mode, psd, mode_data);
  const Bytes version_info = FindResource(resources, kVersionInfo);
  if (version_info.size() > 4 && version_info[4] == 0 && !layers.empty()) {
    throw Unsupported("a PSD that holds no flattened picture",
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

enum PsdCompression { kRaw, kPackBits };

// One row of one channel each, channel after channel.
std::vector<Bytes> FindRows(const PsdDocument& psd, bool packed, Cursor data) {
  constexpr std::size_t kMaxPackBitsRatio = 64;
  const std::size_t count = static_cast<std::size_t>(psd.channels) * psd.size.height;
  Cursor lengths(data.Take(packed ? count * (psd.large ? 4 : 2) : 0));
  std::vector<Bytes> rows;
  while (rows.size() < count) {
    std::size_t length = psd.RowBytes();
    if (packed) length = psd.large ? lengths.Big<std::uint32_t>() : lengths.Big<std::uint16_t>();
    rows.push_back(data.Take(length));
    if (rows.back().size() * kMaxPackBitsRatio < psd.RowBytes()) throw Truncated("PSD");
  }
  return rows;
}

// Writes one channel's row into every `stride`th sample of `out`.
template <typename Word>
void Scatter(Bytes row, std::uint8_t* out, std::size_t stride) {
  for (std::size_t at = 0; at < row.size(); at += sizeof(Word)) {
    const Word word = LoadBig<Word>(&row[at]);
    std::memcpy(out + at * stride, &word, sizeof word);
  }
}

SampleType TypeOf(const PsdDocument& psd) {
  return static_cast<SampleType>(std::max(psd.depth / 8, 1));
}

Pixels Interleave(const PsdDocument& psd, bool packed, std::span<const Bytes> rows,
                  std::span<const int> channels) {
  const std::size_t stride = channels.size();
  const std::size_t sample_bytes = SampleBytes(TypeOf(psd));
  Pixels pixels(psd.size, static_cast<int>(stride), TypeOf(psd));
  std::vector<std::uint8_t> unpacked(psd.RowBytes());
  for (std::size_t y = 0; y < static_cast<std::size_t>(psd.size.height); ++y) {
    for (std::size_t c = 0; c < stride; ++c) {
      Bytes row = rows[channels[c] * psd.size.height + y];
      if (packed && !UnpackBits(row, unpacked)) throw Corrupt("PSD", "a row has the wrong length");
      if (packed) row = unpacked;
      std::uint8_t* out = &pixels.Bytes()[(y * psd.size.width * stride + c) * sample_bytes];
      if (psd.depth == 8) Scatter<std::uint8_t>(row, out, stride);
      if (psd.depth == 16) Scatter<std::uint16_t>(row, out, stride);
      if (psd.depth == 32) Scatter<std::uint32_t>(row, out, stride);
      for (int x = 0; psd.depth == 1 && x < psd.size.width; ++x) {
        out[x * stride] = PackedSample(row.data(), x, 1) != 0 ? 0 : 255;
      }
    }
  }
  return pixels;
}

// Photoshop flattens a transparent picture over white, so a brush painted in one ink has a copy of
// its alpha in its colour, and would pass for two shapes. Such a brush gets its ink back. Any other
// picture stays as stored, since undoing the blend would mean dividing by alpha.
template <typename Sample>
void RestoreSingleInk(Pixels& pixels) {
  constexpr std::int64_t kWhite = Sample(~Sample{0});
  constexpr std::int64_t kRounding = 2 * (kWhite / 255);
  const std::span<Sample> samples = pixels.Samples<Sample>();
  const std::size_t stride = pixels.Channels();
  const std::size_t alpha = stride - 1;

  std::size_t densest = 0;
  for (std::size_t at = 0; at < samples.size(); at += stride) {
    if (samples[at + alpha] > samples[densest + alpha]) densest = at;
  }
  const std::int64_t peak = samples[densest + alpha];
  if (peak == 0) return;

  // Under one ink, how far a sample falls short of white is in proportion to its alpha.
  std::int64_t darkness[3] = {};
  for (std::size_t c = 0; c < alpha; ++c) darkness[c] = kWhite - samples[densest + c];
  bool alpha_varies = false;
  for (std::size_t at = 0; at < samples.size(); at += stride) {
    alpha_varies |= samples[at + alpha] < kWhite / 2;
    for (std::size_t c = 0; c < alpha; ++c) {
      const std::int64_t expected = darkness[c] * samples[at + alpha] / peak;
      if (std::abs(kWhite - samples[at + c] - expected) > kRounding) return;
    }
  }
  if (!alpha_varies || std::ranges::max(darkness) <= kRounding) return;
  for (std::size_t c = 0; c < alpha; ++c) {
    const auto ink = static_cast<Sample>(kWhite - std::min(kWhite, darkness[c] * kWhite / peak));
    for (std::size_t at = c; at < samples.size(); at += stride) samples[at] = ink;
  }
}

}  // namespace

Pixels ReadPsd(Bytes file, const ReadOptions& options) {
  const PsdDocument psd = ReadPsdSections(file);
  Cursor data(psd.picture);
  const int compression = data.Big<std::uint16_t>();
  if (compression != kRaw && compression != kPackBits) {
    throw Unsupported("a PSD whose flattened picture is not raw or RLE", "export it as PNG");
  }
  const std::vector<Bytes> rows = FindRows(psd, compression == kPackBits, data);

  std::vector<int> channels(psd.colours);
  for (int c = 0; c < psd.colours; ++c) channels[c] = c;
  if (psd.alpha) channels.push_back(*psd.alpha);
  const std::size_t pixel_bytes = channels.size() * SampleBytes(TypeOf(psd));
  Announce(options, psd.size, psd.size.Area() * (pixel_bytes + (psd.palette.empty() ? 0 : 4)));

  Pixels pixels = Interleave(psd, compression == kPackBits, rows, channels);
  if (!psd.palette.empty()) return ApplyPalette("PSD", pixels, psd.palette);
  if (psd.alpha && psd.transparent) {
    if (psd.depth == 8) RestoreSingleInk<std::uint8_t>(pixels);
    if (psd.depth == 16) RestoreSingleInk<std::uint16_t>(pixels);
  }
  return pixels;
}

}  // namespace tsbm::detail
