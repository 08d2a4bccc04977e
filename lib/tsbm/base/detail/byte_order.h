// Unsigned integers in a stated byte order, at any alignment, on any processor.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tsbm::detail {

inline constexpr bool kLittleEndian = std::endian::native == std::endian::little;

template <std::unsigned_integral T>
constexpr T LoadLittle(const std::uint8_t* bytes) {
  T value = 0;
  for (std::size_t i = 0; i < sizeof(T); ++i) value |= static_cast<T>(T{bytes[i]} << (8 * i));
  return value;
}

template <std::unsigned_integral T>
constexpr T LoadBig(const std::uint8_t* bytes) {
  T value = 0;
  for (std::size_t i = 0; i < sizeof(T); ++i) value = static_cast<T>(value << 8 | bytes[i]);
  return value;
}

template <std::unsigned_integral T>
constexpr void StoreLittle(std::uint8_t* bytes, T value) {
  for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = static_cast<std::uint8_t>(value >> 8 * i);
}

template <std::unsigned_integral T>
constexpr void StoreBig(std::uint8_t* bytes, T value) {
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    bytes[sizeof(T) - 1 - i] = static_cast<std::uint8_t>(value >> 8 * i);
  }
}

/// The samples' own memory if that is little-endian already, else a copy made in `scratch`.
inline std::span<const std::uint8_t> LittleEndianBytes(std::span<const std::uint16_t> samples,
                                                       std::vector<std::uint8_t>& scratch) {
  if constexpr (kLittleEndian) {
    return {reinterpret_cast<const std::uint8_t*>(samples.data()), samples.size_bytes()};
  } else {
    scratch.resize(samples.size_bytes());
    for (std::size_t i = 0; i < samples.size(); ++i) StoreLittle(&scratch[2 * i], samples[i]);
    return scratch;
  }
}

}  // namespace tsbm::detail
