// Samples with no header. Their size and byte order can only be inferred or told.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <string>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/write_image.h"

namespace tsbm::detail {
namespace {

constexpr SampleType kTypes[] = {SampleType::kU8, SampleType::kU16, SampleType::kF32};

std::string RawExtension(SampleType type) { return ".r" + std::to_string(8 * SampleBytes(type)); }

// The size that was given, or else the square, if the samples fill the file exactly.
std::optional<Size> FittingSize(std::uint64_t file_bytes, SampleType type,
                                const ReadOptions& options) {
  const std::uint64_t samples = file_bytes / SampleBytes(type);
  const int side = static_cast<int>(std::sqrt(static_cast<double>(samples)));
  const Size size = options.raw_size.value_or(Size{side, side});
  if (size.Area() * SampleBytes(type) != file_bytes) return std::nullopt;
  return size;
}

Error WrongSize(std::uint64_t file_bytes, SampleType type, const ReadOptions& options) {
  const std::optional<Size>& given = options.raw_size;
  std::string message = std::to_string(file_bytes) + " bytes are not " +
                        (given ? SizeText(given->width, given->height) : "a square of") + " " +
                        std::to_string(8 * SampleBytes(type)) + "-bit samples; " +
                        (given ? "check --raw-size" : "give --raw-size WxH");
  for (const SampleType other : kTypes) {
    const std::optional<Size> size = FittingSize(file_bytes, other, options);
    if (size && Caught(CheckSize, "", size->width, size->height)) {
      message += ", or name the file " + RawExtension(other) + " to read it as " +
                 SizeText(size->width, size->height);
    }
  }
  return {ErrorCode::kNeedsRawSize, message};
}

template <std::unsigned_integral Word>
Word Load(const std::uint8_t* bytes, bool big_endian) {
  return big_endian ? LoadBig<Word>(bytes) : LoadLittle<Word>(bytes);
}

// The steps from each sample to the next, in units of the samples' range. Without that unit, 8 bits
// kept in the high byte would look smoother moved to the low one.
template <bool kBigEndian>
double Roughness(Bytes file) {
  int low = 65535;
  int high = 0;
  std::uint64_t steps = 0;
  for (std::size_t at = 2; at < file.size(); at += 2) {
    const int before = Load<std::uint16_t>(&file[at - 2], kBigEndian);
    const int sample = Load<std::uint16_t>(&file[at], kBigEndian);
    low = std::min(low, std::min(before, sample));
    high = std::max(high, std::max(before, sample));
    steps += std::abs(sample - before);
  }
  return high > low ? static_cast<double>(steps) / (high - low) : 0;
}

// How many floats are too large or too small to be heights. Swapping scatters the exponents.
template <bool kBigEndian>
double Wildness(Bytes file) {
  // Magnitudes are in the order of their bits.
  constexpr auto kSmallest = std::bit_cast<std::uint32_t>(0x1p-64F);
  constexpr auto kLargest = std::bit_cast<std::uint32_t>(0x1p32F);
  std::uint32_t count = 0;
  Vectorised([&count, file] {
    std::uint32_t wild = 0;
    for (std::size_t i = 0; i < file.size() / 4; ++i) {
      const std::uint32_t magnitude = Load<std::uint32_t>(&file[4 * i], kBigEndian) & 0x7fffffff;
      wild += (magnitude != 0) & ((magnitude <= kSmallest) | (magnitude >= kLargest));
    }
    count = wild;
  });
  return count;
}

bool LooksSwapped(Bytes file, SampleType type, bool big_endian) {
  constexpr double kFarWorse = 3;
  constexpr std::size_t kFewestSamples = 16;
  if (type == SampleType::kU8 || file.size() < kFewestSamples * SampleBytes(type)) return false;
  const bool floats = type == SampleType::kF32;
  const auto badness = [=](bool big) {
    if (floats) return big ? Wildness<true>(file) : Wildness<false>(file);
    return big ? Roughness<true>(file) : Roughness<false>(file);
  };
  const double as_read = badness(big_endian);
  return as_read > 0 && as_read > kFarWorse * badness(!big_endian);
}

}  // namespace

std::optional<SampleType> RawTypeOf(std::string_view extension) {
  for (const SampleType type : kTypes) {
    if (RawExtension(type) == (extension == ".raw" ? ".r16" : extension)) return type;
  }
  return std::nullopt;
}

std::optional<SampleType> RawTypeFor(std::uint64_t file_bytes, Size size) {
  for (const SampleType type : kTypes) {
    if (FittingSize(file_bytes, type, {.raw_size = size})) return type;
  }
  return std::nullopt;
}

Size RawSize(std::uint64_t file_bytes, SampleType type, const ReadOptions& options) {
  const std::optional<Size> fitting = FittingSize(file_bytes, type, options);
  if (!fitting) throw WrongSize(file_bytes, type, options);
  return CheckSize("raw file", fitting->width, fitting->height);
}

Image ReadRaw(Bytes file, SampleType type, const ReadOptions& options) {
  const Size size = RawSize(file.size(), type, options);

  Announce(options, size, file.size());
  Image image{CopyPixels(file, size, 1, type, options.big_endian), "raw"};
  if (!LooksSwapped(file, type, options.big_endian)) return image;

  const std::string message =
      std::string("the samples are far smoother in the other byte order; ") +
      (options.big_endian ? "leave out --big-endian" : "try --big-endian");
  if (type == SampleType::kF32) {
    // Import would refuse these before any finding was seen, and name the wrong fix.
    for (const float sample : image.pixels.Samples<float>()) {
      if (!std::isfinite(sample)) throw Error{ErrorCode::kNotFinite, message};
      if (sample < -1) throw Error{ErrorCode::kNeedsRange, message};
    }
  }
  image.findings.push_back({FindingCode::kSwappedBytes, message});
  return image;
}

}  // namespace tsbm::detail

namespace tsbm {

Result<std::vector<std::uint8_t>> WriteRaw(const PixelView& pixels) {
  const Status writable =
      detail::CheckWritable("raw file", pixels, pixels.channels == 1, "one channel");
  if (!writable) return writable.error();

  std::vector<std::uint8_t> file;
  detail::AppendSamples(pixels, /*big_endian=*/false, file);
  return file;
}

}  // namespace tsbm
