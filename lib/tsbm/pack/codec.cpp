#include "tsbm/pack/detail/codec.h"

#include <algorithm>
#include <memory>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/detail/cpu.h"
#include "tsbm/mask/detail/content_hash.h"
#include "tsbm/mask/detail/mip_chain.h"

#ifdef TSBM_WITH_ZSTD
#include <zstd.h>
#endif

namespace tsbm::detail {

// A residual is the change in (sample - above) from the left, so a running sum undoes it. An 8-bit
// sample is the low byte of its texel, and no higher bit ever reaches that byte.
void RestoreRowScalar(const std::uint8_t* low, const std::uint8_t* high, const std::uint16_t* above,
                      std::uint16_t* row, std::size_t side) {
  unsigned rise = 0;
  for (std::size_t x = 0; x < side; ++x) {
    const unsigned zigzag = high ? low[x] | high[x] << 8 : low[x];
    rise += (zigzag >> 1) ^ (0 - (zigzag & 1));
    const unsigned sample = above[x] + rise;
    row[x] = static_cast<std::uint16_t>(high ? sample : (sample & 255) * 257);
  }
}

#ifdef TSBM_WITH_ZSTD
namespace {

// Part of the format. A band is restored and mipped while it is in cache.
constexpr std::size_t kBandSamples = 65536;
static_assert(kBandSamples >= std::size_t{2} * kBrushMaskMaxSide, "mips take rows in pairs");

// Not part of it. Short matches in residuals are chance: they save nothing, and slow the reader.
constexpr int kZstdLevel = 7;
constexpr int kZstdMinMatch = 7;

void PredictRow(const std::uint16_t* row, const std::uint16_t* above, std::size_t side, int bits,
                std::uint8_t* low, std::uint8_t* high) {
  const auto store = [=](std::size_t x, unsigned residual) {
    const unsigned zigzag = residual << 1 ^ (0 - (residual >> (bits - 1) & 1));
    low[x] = static_cast<std::uint8_t>(zigzag);
    high[x] = static_cast<std::uint8_t>(zigzag >> 8);
  };
  store(0, row[0] - above[0]);
  for (std::size_t x = 1; x < side; ++x) store(x, row[x] - above[x] - row[x - 1] + above[x - 1]);
}

// Takes one frame off the front of `data`. It must fill `plane`.
bool ExpandPlane(ZSTD_DCtx* zstd, std::span<const std::uint8_t>& data,
                 std::span<std::uint8_t> plane) {
  // Some builds of zstd would also take frames older than its standard.
  if (data.size() < 4 || LoadLittle<std::uint32_t>(data.data()) != ZSTD_MAGICNUMBER) return false;
  const std::size_t size = ZSTD_findFrameCompressedSize(data.data(), data.size());
  if (ZSTD_isError(size)) return false;
  const std::uint8_t* frame = data.data();
  data = data.subspan(size);
  return ZSTD_decompressDCtx(zstd, plane.data(), plane.size(), frame, size) == plane.size();
}

Error ZstdLacksMemory() { return {ErrorCode::kOverBudget, "zstd cannot get the memory it needs"}; }

Error Damaged(const char* cause) { return {ErrorCode::kCorruptPack, cause}; }

}  // namespace

Result<std::vector<std::uint8_t>> MaskCodec::Compress(const BrushMask& mask) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!zstd) return ZstdLacksMemory();
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, kZstdLevel);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_minMatch, kZstdMinMatch);

  const std::size_t side = mask.Side();
  const std::size_t band = std::min(side * side, kBandSamples);
  const std::vector<std::uint16_t> zeros(side);
  ByteBuffer planes(2 * band);
  ByteBuffer frame(ZSTD_compressBound(band));
  std::vector<std::uint8_t> data;
  for (std::size_t start = 0; start < side * side; start += band) {
    for (std::size_t at = 0; at < band; at += side) {
      const std::uint16_t* row = mask.LevelTexels(0) + start + at;
      PredictRow(row, start + at == 0 ? zeros.data() : row - side, side, mask.Bits(),
                 planes.data() + at, planes.data() + band + at);
    }
    for (int plane = 0; plane < mask.Bits() / 8; ++plane) {
      const std::size_t size = ZSTD_compress2(zstd.get(), frame.data(), frame.size(),
                                              planes.data() + plane * band, band);
      if (ZSTD_isError(size)) return ZstdLacksMemory();
      data.insert(data.end(), frame.data(), frame.data() + size);
    }
  }
  data.shrink_to_fit();
  return data;
}

Result<BrushMask::Ptr> MaskCodec::Expand(std::span<const std::uint8_t> data, MaskShape shape,
                                         std::uint64_t hash, std::pmr::memory_resource* resource) {
  assert(shape.Check());
  const std::size_t side = shape.side;
  const std::size_t band = std::min(side * side, kBandSamples);
  const bool deep = shape.bits == 16;
  // A frame takes ten bytes or more, so a false side is refused before its memory is taken.
  if (data.size() / 10 < shape.SampleBytes() / band) return Damaged("its data is too short");
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!zstd) return ZstdLacksMemory();

  auto mask = std::make_shared<BrushMask>(BrushMask(shape.side, shape.bits, hash, resource));
  auto* chain = reinterpret_cast<std::uint16_t*>(mask->texels_.data());
  const auto restore_row = side < 16 ? RestoreRowScalar : TSBM_BEST_TWIN(RestoreRow);
  const std::vector<std::uint16_t> zeros(side);
  // At 8 bits each band's samples take the place of its residuals, and stay for the hash.
  ByteBuffer planes(deep ? 2 * band : side * side);
  for (std::size_t start = 0; start < side * side; start += band) {
    std::uint8_t* low = planes.data() + (deep ? 0 : start);
    if (!ExpandPlane(zstd.get(), data, {low, band}) ||
        (deep && !ExpandPlane(zstd.get(), data, {low + band, band}))) {
      return Damaged("zstd cannot unpack it");
    }
    std::uint16_t* texels = chain + start;
    for (std::size_t at = 0; at < band; at += side) {
      restore_row(low + at, deep ? low + band + at : nullptr,
                  start + at == 0 ? zeros.data() : texels + at - side, texels + at, side);
    }
    if (!deep) {
      std::transform(texels, texels + band, low,
                     [](std::uint16_t u) { return static_cast<std::uint8_t>(u); });
    }
    ExtendMips(chain, shape.side, static_cast<int>(start / side),
               static_cast<int>((start + band) / side));
  }
  if (!data.empty()) return Damaged("bytes follow its last band");
  const std::uint64_t found =
      deep ? ContentHash(shape.Header(), std::span<const std::uint16_t>(chain, side * side))
           : ContentHash(shape.Header(), planes.bytes());
  if (found != hash) return Damaged("its samples do not have its hash");
  return BrushMask::Ptr(std::move(mask));
}

#else

static Error WithoutZstd() {
  return {ErrorCode::kUnsupportedFormat,
          "packs need zstd, which this build lacks; build with -DTSBM_WITH_ZSTD=ON"};
}

Result<std::vector<std::uint8_t>> MaskCodec::Compress(const BrushMask&) { return WithoutZstd(); }

Result<BrushMask::Ptr> MaskCodec::Expand(std::span<const std::uint8_t>, MaskShape, std::uint64_t,
                                         std::pmr::memory_resource*) {
  return WithoutZstd();
}

#endif

}  // namespace tsbm::detail
