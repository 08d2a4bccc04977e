#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/base/buffer.h"
#include "tsbm/base/result.h"

namespace tsbm {

inline constexpr std::uint8_t kBrushMaskFormatVersion = 1;
inline constexpr std::uint32_t kBrushMaskOne = 65536;  ///< White, in Q16.
inline constexpr int kBrushMaskMaxSide = 16384;

/// All that a mask's header says. Its canonical bytes are the header and then the samples, row
/// after row, little-endian.
struct MaskShape {
  static constexpr std::size_t kHeaderBytes = 8;

  int side = 1;
  int bits = 16;

  /// Checks all of a mask's canonical bytes, which may be untrusted, without reading its samples.
  static Result<MaskShape> Of(std::span<const std::uint8_t> bytes);

  /// Refuses a side or a depth that no mask has. The other calls want a shape that passes.
  Result<void> Check() const;
  std::array<std::uint8_t, kHeaderBytes> Header() const;
  std::size_t SampleBytes() const {
    return static_cast<std::size_t>(side) * static_cast<std::size_t>(side) *
           static_cast<std::size_t>(bits / 8);
  }
  /// What BrushMask::LevelFor gives for any mask of this side.
  int LevelFor(std::int64_t half_side_mm, std::int64_t cell_mm) const;
};

namespace detail {
struct MaskCodec;
}

/// A square of 8- or 16-bit samples with its mips, named by the hash of its content.
/// It never changes once made, so any thread may read it.
class BrushMask {
 public:
  using Ptr = std::shared_ptr<const BrushMask>;

  // Each maker copies what it is given into one block, from `resource` if there is one. The
  // resource must outlive the mask, and whatever it throws passes through.

  /// From canonical bytes, which may be untrusted.
  static Result<Ptr> Decode(std::span<const std::uint8_t> bytes,
                            std::pmr::memory_resource* resource = nullptr);
  /// From exactly side * side samples, row after row. The side is a power of two.
  static Result<Ptr> FromSamples8(int side, std::span<const std::uint8_t> samples,
                                  std::pmr::memory_resource* resource = nullptr);
  static Result<Ptr> FromSamples16(int side, std::span<const std::uint16_t> samples,
                                   std::pmr::memory_resource* resource = nullptr);
  /// A copy that answers to `hash`, so that a test can stage a collision.
  static Ptr RenamedForTest(const BrushMask& mask, std::uint64_t hash);

  /// Appends the canonical bytes to `out`.
  void Encode(std::vector<std::uint8_t>& out) const;

  /// The hash of the canonical bytes. Never 0, which stands for no mask.
  std::uint64_t Hash() const { return hash_; }
  int Side() const { return side_; }
  int Bits() const { return bits_; }
  /// log2(Side) + 1: the last level is one sample.
  int Levels() const;
  /// 0 if there is no such level.
  int LevelSide(int level) const;
  /// LevelSide squared samples on a scale of 0 to 65535, or null if there is no such level.
  const std::uint16_t* LevelTexels(int level) const;
  /// One sample in Q16, 0 to kBrushMaskOne. All three arguments are clamped to what exists.
  std::uint32_t Texel(int level, std::int64_t col, std::int64_t row) const;
  /// The level that a dab reads: the coarsest with at least one sample to a cell, or else 0.
  int LevelFor(std::int64_t half_side_mm, std::int64_t cell_mm) const;
  /// The memory this mask holds: all levels, and the object.
  std::size_t Bytes() const { return sizeof(*this) + texels_.size(); }
  /// Whether both would encode to the same bytes.
  bool SameSamples(const BrushMask& other) const;

 private:
  friend detail::MaskCodec;  // Unpacks straight into the texels.

  BrushMask(int side, int bits, std::uint64_t hash, std::pmr::memory_resource* resource);

  template <typename Load>
  static Ptr Make(int side, int bits, std::uint64_t hash, std::pmr::memory_resource* resource,
                  Load load);

  std::uint64_t hash_;
  int side_;
  int bits_;
  ByteBuffer texels_;  // Every level, finest first, with nothing between or after.
};

/// 16 lower-case hex digits.
std::string HashText(std::uint64_t hash);
/// From exactly 16 hex digits in either case.
std::optional<std::uint64_t> ParseHash(std::string_view text);

}  // namespace tsbm
