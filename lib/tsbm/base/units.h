// Numbers as people type them, whatever the locale. Errors quote the text and say what is wanted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tsbm/base/region.h"
#include "tsbm/base/result.h"

namespace tsbm {

inline constexpr std::int64_t kMaxLengthMm = 1'000'000'000'000;
inline constexpr int kMaxImageSide = 16385;  ///< Also of a Heightmap and of a dab.

/// The error for text that is not what is `wanted`. It points out a decimal comma.
Error NotA(std::string_view text, std::string_view wanted);

/// A whole decimal number from `min` to `max`. One outside them is kPastLimit.
Result<std::int64_t> ParseInteger(std::string_view text, std::int64_t min, std::int64_t max);

/// A finite decimal number, correctly rounded.
Result<double> ParseReal(std::string_view text);

/// From 0 to 1, or from 0% to 100%.
Result<double> ParseShare(std::string_view text);

/// Whole millimetres of either sign, bare or with mm, cm, m or km. Beyond 10^12 is kPastLimit.
Result<std::int64_t> ParseLength(std::string_view text);
/// The same, above zero.
Result<std::int64_t> ParsePositiveLength(std::string_view text);
/// The shortest exact spelling that ParseLength reads, such as "250mm" or "1.5m".
std::string LengthText(std::int64_t millimetres);

/// COL,ROW,WxH, with sides from 1 to 2^31.
Result<Region> ParseRegion(std::string_view text);
Result<void> CheckRegion(const Region& region);
std::string RegionText(const Region& region);

/// Bytes above zero, bare or with K, M or G (powers of 1024; KB and KiB mean the same).
Result<std::int64_t> ParseByteSize(std::string_view text);

}  // namespace tsbm
