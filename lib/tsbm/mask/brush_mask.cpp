#include "tsbm/mask/brush_mask.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/mask/detail/content_hash.h"
#include "tsbm/mask/detail/mip_chain.h"

namespace tsbm {
namespace {

constexpr std::array<std::uint8_t, 4> kMagic = {'T', 'S', 'B', 'M'};
constexpr std::size_t kVersionAt = 4;
constexpr std::size_t kBitsAt = 5;
constexpr std::size_t kSideAt = 6;
constexpr std::size_t kHashDigits = 16;

int LevelCount(int side) { return std::countr_zero(static_cast<unsigned>(side)) + 1; }

Status CheckSamples(MaskShape shape, std::size_t sample_bytes) {
  if (Status sound = shape.Check(); !sound) return sound;
  if (sample_bytes == shape.SampleBytes()) return {};
  const std::string counts = "side " + std::to_string(shape.side) + " at " +
                             std::to_string(shape.bits) + " bits takes " +
                             std::to_string(shape.SampleBytes()) + " bytes of samples, not " +
                             std::to_string(sample_bytes);
  if (sample_bytes < shape.SampleBytes()) {
    return Error{ErrorCode::kTooFewBytes, "the mask is cut short: " + counts};
  }
  return Error{ErrorCode::kTrailingBytes, "the mask has trailing bytes: " + counts};
}

}  // namespace

Result<MaskShape> MaskShape::Of(std::span<const std::uint8_t> bytes) {
  if (bytes.size() < kHeaderBytes) {
    return Error{ErrorCode::kShortHeader,
                 "a mask's header takes 8 bytes, not " + std::to_string(bytes.size())};
  }
  if (!std::ranges::equal(bytes.first(kMagic.size()), kMagic)) {
    return Error{ErrorCode::kBadMagic, "not a mask: it lacks the magic bytes 'TSBM'"};
  }
  if (bytes[kVersionAt] != kBrushMaskFormatVersion) {
    return Error{ErrorCode::kBadVersion, "the mask has format version " +
                                             std::to_string(bytes[kVersionAt]) +
                                             ", and this release reads version 1"};
  }
  const MaskShape shape{detail::LoadLittle<std::uint16_t>(&bytes[kSideAt]), bytes[kBitsAt]};
  if (Status sound = CheckSamples(shape, bytes.size() - kHeaderBytes); !sound) {
    return sound.error();
  }
  return shape;
}

Status MaskShape::Check() const {
  if (bits != 8 && bits != 16) {
    return Error{ErrorCode::kBadBits,
                 "a mask has 8 or 16 bits a sample, not " + std::to_string(bits)};
  }
  if (side < 1 || side > kBrushMaskMaxSide || !std::has_single_bit(static_cast<unsigned>(side))) {
    return Error{ErrorCode::kBadSide,
                 "a mask's side is a power of two from 1 to 16384, not " + std::to_string(side)};
  }
  return {};
}

std::array<std::uint8_t, MaskShape::kHeaderBytes> MaskShape::Header() const {
  assert(Check());
  std::array<std::uint8_t, kHeaderBytes> header{};
  std::ranges::copy(kMagic, header.begin());
  header[kVersionAt] = kBrushMaskFormatVersion;
  header[kBitsAt] = static_cast<std::uint8_t>(bits);
  detail::StoreLittle(&header[kSideAt], static_cast<std::uint16_t>(side));
  return header;
}

int MaskShape::LevelFor(std::int64_t half_side_mm, std::int64_t cell_mm) const {
  const int last = LevelCount(side) - 1;
  if (cell_mm <= 0) return 0;
  if (half_side_mm <= 0) return last;
  // The level needs a sample for every cell across the brush, a part of one included.
  const std::uint64_t cells = (2 * static_cast<std::uint64_t>(half_side_mm) - 1) / cell_mm + 1;
  const int doublings = static_cast<int>(std::bit_width(cells - 1));
  return doublings < last ? last - doublings : 0;
}

BrushMask::BrushMask(int side, int bits, std::uint64_t hash, std::pmr::memory_resource* resource)
    : hash_(hash),
      side_(side),
      bits_(bits),
      texels_(detail::LevelOffset(side, LevelCount(side)) * sizeof(std::uint16_t), resource) {}

// `load(i)` is sample i of level 0, as u.
template <typename Load>
BrushMask::Ptr BrushMask::Make(int side, int bits, std::uint64_t hash,
                               std::pmr::memory_resource* resource, Load load) {
  auto mask = std::make_shared<BrushMask>(BrushMask(side, bits, hash, resource));
  auto* chain = reinterpret_cast<std::uint16_t*>(mask->texels_.data());
  for (int row = 0; row < side; row += 2) {
    const int end_row = std::min(row + 2, side);
    const std::size_t end = static_cast<std::size_t>(end_row) * side;
    for (std::size_t i = static_cast<std::size_t>(row) * side; i < end; ++i) chain[i] = load(i);
    detail::ExtendMips(chain, side, row, end_row);
  }
  return mask;
}

Result<BrushMask::Ptr> BrushMask::Decode(std::span<const std::uint8_t> bytes,
                                         std::pmr::memory_resource* resource) {
  const Result<MaskShape> shape = MaskShape::Of(bytes);
  if (!shape) return shape.error();
  const auto body = bytes.subspan(MaskShape::kHeaderBytes);
  if (shape->bits == 8) return FromSamples8(shape->side, body, resource);
  const std::uint64_t hash = detail::ContentHash(bytes.first(MaskShape::kHeaderBytes), body);
  return Make(shape->side, 16, hash, resource, [data = body.data()](std::size_t i) {
    return detail::LoadLittle<std::uint16_t>(data + 2 * i);
  });
}

Result<BrushMask::Ptr> BrushMask::FromSamples8(int side, std::span<const std::uint8_t> samples,
                                               std::pmr::memory_resource* resource) {
  if (Status sound = CheckSamples({side, 8}, samples.size()); !sound) return sound.error();
  const std::uint64_t hash = detail::ContentHash(MaskShape{side, 8}.Header(), samples);
  return Make(side, 8, hash, resource, [data = samples.data()](std::size_t i) {
    return static_cast<std::uint16_t>(257 * data[i]);
  });
}

Result<BrushMask::Ptr> BrushMask::FromSamples16(int side, std::span<const std::uint16_t> samples,
                                                std::pmr::memory_resource* resource) {
  if (Status sound = CheckSamples({side, 16}, samples.size_bytes()); !sound) {
    return sound.error();
  }
  const std::uint64_t hash = detail::ContentHash(MaskShape{side, 16}.Header(), samples);
  return Make(side, 16, hash, resource, [data = samples.data()](std::size_t i) { return data[i]; });
}

BrushMask::Ptr BrushMask::RenamedForTest(const BrushMask& mask, std::uint64_t hash) {
  return Make(mask.side_, mask.bits_, hash, nullptr,
              [data = mask.LevelTexels(0)](std::size_t i) { return data[i]; });
}

void BrushMask::Encode(std::vector<std::uint8_t>& out) const {
  const MaskShape shape{side_, bits_};
  const std::size_t start = out.size();
  out.resize(start + MaskShape::kHeaderBytes + shape.SampleBytes());
  std::uint8_t* body = std::ranges::copy(shape.Header(), &out[start]).out;
  const std::span texels(LevelTexels(0), detail::LevelOffset(side_, 1));
  if (bits_ == 8) {
    for (const std::uint16_t u : texels) *body++ = static_cast<std::uint8_t>(u);
  } else {
    for (std::size_t i = 0; i < texels.size(); ++i) detail::StoreLittle(body + 2 * i, texels[i]);
  }
}

int BrushMask::Levels() const { return LevelCount(side_); }

int BrushMask::LevelSide(int level) const {
  return level >= 0 && level < Levels() ? side_ >> level : 0;
}

const std::uint16_t* BrushMask::LevelTexels(int level) const {
  if (LevelSide(level) == 0) return nullptr;
  return reinterpret_cast<const std::uint16_t*>(texels_.data()) + detail::LevelOffset(side_, level);
}

std::uint32_t BrushMask::Texel(int level, std::int64_t col, std::int64_t row) const {
  level = std::clamp(level, 0, Levels() - 1);
  const std::int64_t last = LevelSide(level) - 1;
  const auto inside = [last](std::int64_t at) { return std::clamp<std::int64_t>(at, 0, last); };
  const std::uint32_t u = LevelTexels(level)[inside(row) * (last + 1) + inside(col)];
  return u + (u >> 15);
}

int BrushMask::LevelFor(std::int64_t half_side_mm, std::int64_t cell_mm) const {
  return MaskShape{side_}.LevelFor(half_side_mm, cell_mm);
}

bool BrushMask::SameSamples(const BrushMask& other) const {
  // Not by hash: this is what tells a collision from a duplicate.
  return side_ == other.side_ && bits_ == other.bits_ &&
         std::equal(LevelTexels(0), LevelTexels(0) + detail::LevelOffset(side_, 1),
                    other.LevelTexels(0));
}

std::string HashText(std::uint64_t hash) {
  std::string text(kHashDigits, '0');
  for (std::size_t i = kHashDigits; i-- > 0; hash >>= 4) text[i] = "0123456789abcdef"[hash & 15];
  return text;
}

std::optional<std::uint64_t> ParseHash(std::string_view text) {
  std::uint64_t hash = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), hash, 16).ptr;
  if (text.size() != kHashDigits || end != text.data() + text.size()) return std::nullopt;
  return hash;
}

}  // namespace tsbm
