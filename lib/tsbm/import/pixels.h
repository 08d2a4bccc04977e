// Pictures in memory, before they become masks.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "tsbm/base/buffer.h"
#include "tsbm/base/region.h"
#include "tsbm/import/placement.h"

namespace tsbm {

/// Integers use their whole range, in the processor's byte order. For floats, white is 1.
enum class SampleType { kU8 = 1, kU16 = 2, kF32 = 4 };

constexpr std::size_t SampleBytes(SampleType type) { return static_cast<std::size_t>(type); }

struct Size {
  int width = 0;
  int height = 0;

  std::size_t Area() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  friend bool operator==(Size, Size) = default;
};

/// Of a region that a picture can hold.
inline Size SizeOf(const Region& region) {
  return {static_cast<int>(region.cols), static_cast<int>(region.rows)};
}

// Metres in each unit.
inline constexpr double kFoot = 0.3048;
inline constexpr double kSurveyFoot = 1200.0 / 3937;

/// The distance between a grid's samples, as its file states it.
struct GridCell {
  enum class Unit {
    kLength,  ///< `metres` says which.
    kDegrees,
    kUnknown,  ///< Metres or feet: the file gives only the number of its coordinate system.
  };
  double across = 0;  ///< In the file's own unit, as is `down`.
  double down = 0;
  Unit unit = Unit::kLength;
  double metres = 1;    ///< On the ground, for one of that unit.
  bool skewed = false;  ///< Rows and columns do not meet at a right angle.
};

/// What a file says of its samples, beyond their values.
struct SampleMeaning {
  bool premultiplied = false;  ///< The colour has been multiplied by alpha already.
  bool white_paints = false;   ///< The format fixes the polarity, so `inverted` is not reported.
  /// The first channel is heights: sample * scale + offset, in the file's own units. Its voids are
  /// NaN, or `void_sample` among integers.
  bool elevation = false;
  double scale = 1;
  double offset = 0;
  int void_sample = -1;
  /// If the file held signed or 32-bit integers, or whole heights, the one that counts as white.
  /// Floats that are not elevation have been divided by it.
  double integer_white = 0;
  /// If the samples were scaled up from fewer bits, the highest that the file could hold. `scale`
  /// applies to the samples as the file held them.
  int stored_white = 0;
  bool alpha_marks_voids = false;  ///< A pixel whose alpha is 0 is a void. Alpha holds no shape.
  bool alpha_is_shape = false;     ///< The format says so, whatever the colour holds.
  bool never_void = false;         ///< The format has no voids, so -32768 is a height.
  double height_unit = 0;          ///< Metres in the unit of heights, or 0 if none is stated.
  bool height_unit_from_cell = false;  ///< The file states only the cell's, which heights share.
  std::optional<GridCell> cell{};
  std::shared_ptr<const Placement> placement{};  ///< Of the samples as the reader gives them.
};

/// Someone else's pixels: top row first, channels interleaved, aligned for their type.
struct PixelView {
  const void* data = nullptr;
  Size size = {};
  int channels = 1;  ///< 1 gray, 2 gray and alpha, 3 RGB, 4 RGBA.
  SampleType type = SampleType::kU8;
  std::size_t row_bytes = 0;  ///< From one row to the next; 0 if there is no padding.
  SampleMeaning meaning{};

  template <typename Sample>
  const Sample* Row(int y) const {
    assert(sizeof(Sample) == SampleBytes(type));
    const std::size_t packed =
        sizeof(Sample) * static_cast<std::size_t>(channels) * static_cast<std::size_t>(size.width);
    const std::size_t start = (row_bytes != 0 ? row_bytes : packed) * static_cast<std::size_t>(y);
    return reinterpret_cast<const Sample*>(static_cast<const std::uint8_t*>(data) + start);
  }
};

/// Owned pixels, laid out as a PixelView with no padding. A *plane* is one of these with a single
/// channel of integers.
class Pixels {
 public:
  Pixels() = default;
  /// The samples start uninitialised.
  Pixels(Size size, int channels, SampleType type)
      : Pixels(size, channels, type,
               ByteBuffer(BytesFor(size.Area(),
                                   static_cast<std::size_t>(channels) * SampleBytes(type)))) {}
  /// For the library's readers: takes over a buffer that starts with the samples.
  Pixels(Size size, int channels, SampleType type, ByteBuffer buffer)
      : size_(size), channels_(channels), type_(type), buffer_(std::move(buffer)) {
    assert(buffer_.size() >= Count() * SampleBytes(type));
  }

  Size Dimensions() const { return size_; }
  int Channels() const { return channels_; }
  SampleType Type() const { return type_; }
  PixelView View() const { return {buffer_.data(), size_, channels_, type_, 0, meaning_}; }
  SampleMeaning& Meaning() { return meaning_; }

  /// `Sample` is the type that Type() names.
  template <typename Sample>
  std::span<Sample> Samples() {
    assert(sizeof(Sample) == SampleBytes(type_));
    return {reinterpret_cast<Sample*>(buffer_.data()), Count()};
  }
  template <typename Sample>
  std::span<const Sample> Samples() const {
    assert(sizeof(Sample) == SampleBytes(type_));
    return {reinterpret_cast<const Sample*>(buffer_.data()), Count()};
  }
  std::span<std::uint8_t> Bytes() { return {buffer_.data(), Count() * SampleBytes(type_)}; }
  std::span<const std::uint8_t> Bytes() const {
    return {buffer_.data(), Count() * SampleBytes(type_)};
  }

 private:
  // With 32 bits the product may wrap round; then it asks for more than can be had.
  static std::size_t BytesFor(std::size_t pixels, std::size_t each) {
    return each != 0 && pixels > SIZE_MAX / each ? SIZE_MAX / 2 : pixels * each;
  }
  std::size_t Count() const { return size_.Area() * static_cast<std::size_t>(channels_); }

  Size size_;
  int channels_ = 1;
  SampleType type_ = SampleType::kU8;
  ByteBuffer buffer_;
  SampleMeaning meaning_;
};

}  // namespace tsbm
