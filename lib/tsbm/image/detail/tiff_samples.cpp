#include "tsbm/image/detail/tiff_samples.h"

#include <tiff.h>

#include <cstring>
#include <limits>

#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

// libtiff has put samples of whole bytes in the processor's order.
template <typename T>
T Whole(const TiffRun& run, std::size_t index) {
  T value{};
  std::memcpy(&value, run.row + index * sizeof(T), sizeof(T));
  return value;
}

std::uint32_t Triple(const TiffRun& run, std::size_t index) {
  const std::uint8_t* bytes = run.row + 3 * index;
  return bytes[kLittleEndian ? 2 : 0] << 16 | bytes[1] << 8 | bytes[kLittleEndian ? 0 : 2];
}

template <typename Sample>
Sample Packed(const TiffRun& run, std::size_t index) {
  return static_cast<Sample>(PackedSample(run.row, index, run.bits));
}

template <typename Integer>
float Signed(const TiffRun& run, std::size_t index) {
  return static_cast<float>(Whole<Integer>(run, index)) / std::numeric_limits<Integer>::max();
}

float Unsigned24(const TiffRun& run, std::size_t index) {
  return static_cast<float>(Triple(run, index)) / 0xffffff;
}

float Float16(const TiffRun& run, std::size_t index) {
  return SmallFloat(Whole<std::uint16_t>(run, index), 5, 10);
}

float Float24(const TiffRun& run, std::size_t index) {
  return SmallFloat(Triple(run, index), 7, 16);
}

float Float64(const TiffRun& run, std::size_t index) {
  return static_cast<float>(Whole<double>(run, index));
}

template <auto kSampleAt>
TiffSampleKind Kind() {
  using Sample = decltype(kSampleAt({}, 0));
  const auto copy = [](const TiffRun& run) {
    for (std::size_t i = 0; i < run.count; ++i) {
      const Sample sample = kSampleAt(run, run.first + i * run.step);
      std::memcpy(run.out + i * run.out_step * sizeof sample, &sample, sizeof sample);
    }
  };
  return {static_cast<SampleType>(sizeof(Sample)), copy};
}

}  // namespace

std::optional<TiffSampleKind> FindTiffSampleKind(int format, int bits) {
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
    if (bits == 8) return Kind<Whole<std::uint8_t>>();
    if (bits == 16) return Kind<Whole<std::uint16_t>>();
    if (bits == 24) return Kind<Unsigned24>();
    if (bits == 32) return Kind<Whole<std::uint32_t>>();
    if (bits > 0 && bits < 8) return Kind<Packed<std::uint8_t>>();
    if (bits > 8 && bits < 16) return Kind<Packed<std::uint16_t>>();
  } else if (format == SAMPLEFORMAT_INT) {
    if (bits == 8) return Kind<Signed<std::int8_t>>();
    if (bits == 16) return Kind<Signed<std::int16_t>>();
    if (bits == 32) return Kind<Whole<std::uint32_t>>();
  } else if (format == SAMPLEFORMAT_IEEEFP) {
    if (bits == 16) return Kind<Float16>();
    if (bits == 24) return Kind<Float24>();
    if (bits == 32) return Kind<Whole<std::uint32_t>>();
    if (bits == 64) return Kind<Float64>();
  }
  return std::nullopt;
}

}  // namespace tsbm::detail
