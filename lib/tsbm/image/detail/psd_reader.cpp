// The flattened picture at the end of a Photoshop document, PSD or PSB.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "tsbm/image/detail/formats.h"
#include "tsbm/image/detail/psd_sections.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

enum PsdCompression { kRaw, kPackBits };

// One row of one channel each, channel after channel.
Result<std::vector<Bytes>> FindRows(const PsdDocument& psd, bool packed, Cursor data) {
  constexpr std::size_t kMaxPackBitsRatio = 64;
  const std::size_t count = static_cast<std::size_t>(psd.channels) * psd.size.height;
  Cursor lengths(data.Take(packed ? count * (psd.large ? 4 : 2) : 0));
  std::vector<Bytes> rows;
  while (rows.size() < count) {
    std::size_t length = psd.RowBytes();
    if (packed) length = psd.large ? lengths.Big<std::uint32_t>() : lengths.Big<std::uint16_t>();
    rows.push_back(data.Take(length));
    if (rows.back().size() * kMaxPackBitsRatio < psd.RowBytes()) return Truncated("PSD");
  }
  return rows;
}

// False unless the runs make exactly one row.
bool UnpackBits(Bytes packed, std::span<std::uint8_t> row) {
  constexpr int kNothing = 128;
  Cursor runs(packed);
  while (!row.empty()) {
    const int code = runs.Byte();
    if (code == kNothing) continue;
    const std::size_t count = code < kNothing ? code + 1 : 257 - code;
    const Bytes values = runs.Take(code < kNothing ? count : 1);
    if (runs.Overran() || count > row.size()) return false;
    if (code < kNothing) {
      std::ranges::copy(values, row.begin());
    } else {
      std::fill_n(row.begin(), count, values[0]);
    }
    row = row.subspan(count);
  }
  return std::ranges::all_of(runs.Rest(), [](int pad) { return pad == kNothing || pad == 0; });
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

Result<Pixels> Interleave(const PsdDocument& psd, bool packed, std::span<const Bytes> rows,
                          std::span<const int> channels) {
  const std::size_t stride = channels.size();
  const std::size_t sample_bytes = SampleBytes(TypeOf(psd));
  Pixels pixels(psd.size, static_cast<int>(stride), TypeOf(psd));
  std::vector<std::uint8_t> unpacked(psd.RowBytes());
  for (std::size_t y = 0; y < static_cast<std::size_t>(psd.size.height); ++y) {
    for (std::size_t c = 0; c < stride; ++c) {
      Bytes row = rows[channels[c] * psd.size.height + y];
      if (packed && !UnpackBits(row, unpacked)) return Corrupt("PSD", "a row has the wrong length");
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

Result<Pixels> ReadPsd(Bytes file, const ReadOptions& options) {
  const Result<PsdDocument> psd = ReadPsdSections(file);
  if (!psd) return psd.error();
  Cursor data(psd->picture);
  const int compression = data.Big<std::uint16_t>();
  if (compression != kRaw && compression != kPackBits) {
    return Unsupported("a PSD whose flattened picture is not raw or RLE", "export it as PNG");
  }
  const Result<std::vector<Bytes>> rows = FindRows(*psd, compression == kPackBits, data);
  if (!rows) return rows.error();

  std::vector<int> channels(psd->colours);
  for (int c = 0; c < psd->colours; ++c) channels[c] = c;
  if (psd->alpha) channels.push_back(*psd->alpha);
  const std::size_t pixel_bytes = channels.size() * SampleBytes(TypeOf(*psd));
  Announce(options, psd->size, psd->size.Area() * (pixel_bytes + (psd->palette.empty() ? 0 : 4)));

  Result<Pixels> pixels = Interleave(*psd, compression == kPackBits, *rows, channels);
  if (!pixels) return pixels;
  if (!psd->palette.empty()) return ApplyPalette("PSD", *pixels, psd->palette);
  if (psd->alpha && psd->transparent) {
    if (psd->depth == 8) RestoreSingleInk<std::uint8_t>(*pixels);
    if (psd->depth == 16) RestoreSingleInk<std::uint16_t>(*pixels);
  }
  return pixels;
}

}  // namespace tsbm::detail
