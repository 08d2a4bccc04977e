#include "tsbm/mask/detail/canonical.h"

#include <algorithm>
#include <bit>
#include <string>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/mask/brush_mask.h"

namespace tsbm::detail {
namespace {

constexpr std::array<std::uint8_t, 4> kMagic = {'T', 'S', 'B', 'M'};
constexpr std::size_t kVersionAt = 4;
constexpr std::size_t kBitsAt = 5;
constexpr std::size_t kSideAt = 6;

}  // namespace

std::array<std::uint8_t, kMaskHeaderBytes> CanonicalHeader(MaskShape shape) {
  std::array<std::uint8_t, kMaskHeaderBytes> header{};
  std::ranges::copy(kMagic, header.begin());
  header[kVersionAt] = kBrushMaskFormatVersion;
  header[kBitsAt] = static_cast<std::uint8_t>(shape.bits);
  StoreLittle(&header[kSideAt], static_cast<std::uint16_t>(shape.side));
  return header;
}

bool HasMaskMagic(std::span<const std::uint8_t> bytes) {
  return bytes.size() >= kMagic.size() && std::ranges::equal(bytes.first(kMagic.size()), kMagic);
}

Status CheckSide(std::int64_t side) {
  if (side >= 1 && side <= kBrushMaskMaxSide && std::has_single_bit(static_cast<unsigned>(side))) {
    return {};
  }
  return Error{ErrorCode::kBadSide,
               "a mask's side is a power of two from 1 to 16384, not " + std::to_string(side)};
}

Status CheckShape(MaskShape shape, std::size_t sample_bytes) {
  if (shape.bits != 8 && shape.bits != 16) {
    return Error{ErrorCode::kBadBits,
                 "a mask has 8 or 16 bits a sample, not " + std::to_string(shape.bits)};
  }
  if (Status side = CheckSide(shape.side); !side) return side;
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

Result<MaskShape> ParseCanonical(std::span<const std::uint8_t> bytes) {
  if (bytes.size() < kMaskHeaderBytes) {
    return Error{ErrorCode::kShortHeader,
                 "a mask's header takes 8 bytes, not " + std::to_string(bytes.size())};
  }
  if (!HasMaskMagic(bytes)) {
    return Error{ErrorCode::kBadMagic, "not a mask: it lacks the magic bytes 'TSBM'"};
  }
  if (bytes[kVersionAt] != kBrushMaskFormatVersion) {
    return Error{ErrorCode::kBadVersion, "the mask has format version " +
                                             std::to_string(bytes[kVersionAt]) +
                                             ", and this release reads version 1"};
  }
  const MaskShape shape{LoadLittle<std::uint16_t>(&bytes[kSideAt]), bytes[kBitsAt]};
  if (Status sound = CheckShape(shape, bytes.size() - kMaskHeaderBytes); !sound) {
    return sound.error();
  }
  return shape;
}

}  // namespace tsbm::detail
