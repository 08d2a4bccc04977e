#include "png_strips.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "tsbm/base/vectors.h"

namespace tsbm::cli {
namespace {

using PngBytes = std::vector<std::uint8_t>;

constexpr std::size_t kChunkFrame = 12;  // Its length and type before the data, and its CRC after.
constexpr std::size_t kEndBytes = 3 * kChunkFrame + 6 + 4;

void AppendBig(PngBytes& bytes, std::uint64_t value) {
  for (int shift = 24; shift >= 0; shift -= 8)
    bytes.push_back(static_cast<std::uint8_t>(value >> shift));
}

std::uint32_t BigAt(std::span<const std::uint8_t> bytes, std::size_t at) {
  return std::uint32_t{bytes[at]} << 24 | bytes[at + 1] << 16 | bytes[at + 2] << 8 | bytes[at + 3];
}

void AppendAll(PngBytes& bytes, std::span<const std::uint8_t> more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

PngBytes Seal(std::uint32_t sum) {
  PngBytes data;
  AppendBig(data, sum);
  PngBytes chunks = PngChunk("tsBM", data);
  AppendAll(chunks, PngChunk("IEND", {}));
  return chunks;
}

// Both rows have a pixel of zeros before them.
void SubtractPaeth(const std::uint8_t* __restrict row, const std::uint8_t* __restrict above,
                   std::ptrdiff_t count, std::ptrdiff_t pixel, std::uint8_t* __restrict out) {
  const auto size = [](int value) {
    return std::max(static_cast<std::int16_t>(value), static_cast<std::int16_t>(-value));
  };
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const std::int16_t a = row[i - pixel];
    const std::int16_t b = above[i];
    const std::int16_t c = above[i - pixel];
    const std::int16_t to_a = size(b - c);
    const std::int16_t to_b = size(a - c);
    const std::int16_t to_c = size(a + b - 2 * c);
    const std::int16_t other = to_b <= to_c ? b : c;
    out[i] = static_cast<std::uint8_t>(row[i] - (to_a <= std::min(to_b, to_c) ? a : other));
  }
}

// The first row cannot see the strip above it. Under a row of zeros, Paeth's filter is Sub.
ByteBuffer FilterRows(const Pixels& rows) {
  constexpr std::uint8_t kSub = 1;
  constexpr std::uint8_t kPaeth = 4;
  const auto [width, height] = rows.Dimensions();
  const auto pixel = static_cast<std::ptrdiff_t>(rows.Channels() * SampleBytes(rows.Type()));
  const std::ptrdiff_t count = pixel * width;
  ByteBuffer filtered((count + 1) * height);
  PngBytes row(pixel + count);
  PngBytes above(pixel + count);
  for (int y = 0; y < height; ++y) {
    std::uint8_t* bytes = &row[pixel];
    if (rows.Type() == SampleType::kU8) {
      std::copy_n(rows.View().Row<std::uint8_t>(y), count, bytes);
    } else {
      const auto* samples = rows.View().Row<std::uint16_t>(y);
      for (std::ptrdiff_t x = 0; x < count / 2; ++x) {
        const std::uint16_t sample = samples[x];
        bytes[2 * x] = static_cast<std::uint8_t>(sample >> 8);
        bytes[2 * x + 1] = static_cast<std::uint8_t>(sample);
      }
    }
    std::uint8_t* out = filtered.data() + y * (count + 1);
    out[0] = y == 0 ? kSub : kPaeth;
    Vectorised([&] { SubtractPaeth(bytes, &above[pixel], count, pixel, out + 1); });
    row.swap(above);
  }
  return filtered;
}

}  // namespace

PngBytes PngChunk(std::string_view type, std::span<const std::uint8_t> data) {
  PngBytes chunk;
  chunk.reserve(kChunkFrame + data.size());
  AppendBig(chunk, data.size());
  for (const char letter : type) chunk.push_back(static_cast<std::uint8_t>(letter));
  AppendAll(chunk, data);
  AppendBig(chunk, crc32_gzip_refl(0, &chunk[4], chunk.size() - 4));
  return chunk;
}

PngBytes PngStart(Size size, int channels, SampleType type) {
  constexpr std::uint8_t kColourTypes[] = {0, 4, 2, 6};
  PngBytes header;
  AppendBig(header, size.width);
  AppendBig(header, size.height);
  const std::uint8_t rest[] = {static_cast<std::uint8_t>(8 * SampleBytes(type)),
                               kColourTypes[channels - 1], 0, 0, 0};
  AppendAll(header, rest);
  PngBytes start = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
  AppendAll(start, PngChunk("IHDR", header));
  return start;
}

// A full flush ends on a byte and refers to nothing before it, so strips join into one stream.
PngStrip CompressPngStrip(const Pixels& rows, bool first) {
  ByteBuffer filtered = FilterRows(rows);
  ByteBuffer packed(filtered.size() + filtered.size() / 1024 +
                    1024);  // Enough to store it as it is.
  ByteBuffer tables(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();  // The next call does not set all of it.
  isal_deflate_stateless_init(stream.get());
  stream->level = 2;
  stream->level_buf = tables.data();
  stream->level_buf_size = static_cast<std::uint32_t>(tables.size());
  stream->flush = FULL_FLUSH;
  stream->end_of_stream = 0;
  stream->next_in = filtered.data();
  stream->avail_in = static_cast<std::uint32_t>(filtered.size());
  constexpr std::uint8_t kZlibHeader[] = {0x78, 0x01};
  stream->next_out = std::copy_n(kZlibHeader, first ? 2 : 0, packed.data());
  stream->avail_out = static_cast<std::uint32_t>(packed.size() - 2);
  [[maybe_unused]] const int status = isal_deflate_stateless(stream.get());
  assert(status == COMP_OK);

  PngStrip strip{PngChunk("IDAT", {packed.data(), stream->next_out})};
  strip.sums = {filtered.size(), isal_adler32(1, filtered.data(), filtered.size()),
                BigAt(strip.chunk, strip.chunk.size() - 4)};
  return strip;
}

PngBytes PngEnd(std::span<const PngSums> strips) {
  constexpr std::uint64_t kPrime = 65521;
  std::uint64_t low = 1;
  std::uint64_t high = 0;
  std::uint32_t crcs = 0;
  for (const auto& [bytes, adler, crc] :
       strips) {  // Each strip's Adler-32 began from 1, not `low`.
    high = (high + (adler >> 16) + bytes % kPrime * (low + kPrime - 1)) % kPrime;
    low = (low + (adler & 0xffff) + kPrime - 1) % kPrime;
    crcs += crc;
  }
  PngBytes last = {0x03, 0x00};  // A final block that holds nothing.
  AppendBig(last, high << 16 | low);
  PngBytes end = PngChunk("IDAT", last);
  AppendAll(end, Seal(crcs));
  return end;
}

bool IsSealedPng(std::span<const std::uint8_t> strips_and_end) {
  std::span<const std::uint8_t> rest = strips_and_end;
  std::uint32_t crcs = 0;
  while (rest.size() > kEndBytes) {
    const std::size_t length = BigAt(rest, 0);
    if (length > rest.size() - kChunkFrame) return false;
    crcs += crc32_gzip_refl(0, &rest[4], length + 4);
    rest = rest.subspan(length + kChunkFrame);
  }
  const PngBytes seal = Seal(crcs);
  return rest.size() == kEndBytes && std::ranges::equal(rest.last(seal.size()), seal);
}

}  // namespace tsbm::cli
