// ESRI's ASCII grids: named numbers, then the heights, north first. Line breaks mean nothing.

#include <algorithm>
#include <cmath>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

// Empty at the end.
std::string_view TakeAscWord(std::string_view& text) {
  const auto blank = [](unsigned char c) { return c <= ' '; };
  const auto start = std::ranges::find_if_not(text, blank);
  const auto end = std::find_if(start, text.end(), blank);
  text = {end, text.end()};
  return {start, end};
}

bool IsAscKey(std::string_view word) {
  constexpr std::string_view kKeys[] = {"ncols",     "nrows",        "xllcorner", "xllcenter",
                                        "yllcorner", "yllcenter",    "cellsize",  "dx",
                                        "dy",        "nodata_value", "byteorder"};
  return word.size() < 16 && std::ranges::count(kKeys, Lower(word)) != 0;
}

// NaN for a void. ArcGIS writes its locale's decimal comma, and never groups digits.
Result<double> ParseAscNumber(std::string_view word) {
  std::string mended;
  if (const std::size_t comma = word.find(','); comma != std::string_view::npos) {
    mended = word;
    mended[comma] = '.';
  }
  Result<double> number = ParseReal(mended.empty() ? word : mended);
  if (number) return number;
  const std::string name = Lower(word.substr(word.starts_with('-'), 8));
  // As C libraries print what is not finite, and as GRASS writes a void.
  for (const std::string_view start : {"nan", "inf", "1.#", "null", "*"}) {
    if (name.starts_with(start)) return double{NAN};
  }
  return Corrupt("ASC", Quoted(Printable(word)) + " is not a number");
}

}  // namespace

bool IsAsc(Bytes file) {
  std::string_view text = AsText(file).substr(0, 256);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::string_view first = TakeAscWord(text);
  return first.size() > 2 && IsAscKey(first);
}

Result<Pixels> ReadAsc(Bytes file, const ReadOptions& options) {
  const Result<std::string> decoded = DecodeText(file);
  if (!decoded || !IsAsc(AsBytes(*decoded))) {
    return Error{ErrorCode::kUnknownFormat,
                 "it is not an ESRI ASCII grid, which starts with ncols and nrows"};
  }
  std::string_view text = *decoded;
  std::int64_t sides[2] = {};
  double no_data = -9999;
  for (std::string_view ahead = text; IsAscKey(TakeAscWord(ahead)); ahead = text) {
    const std::string key = Lower(TakeAscWord(text));
    const std::string_view value = TakeAscWord(text);
    if (text.empty()) return Truncated("ASC");
    if (key[0] != 'n') continue;  // The place and the spacing do not matter to us.
    const Result<double> number = ParseAscNumber(value);
    if (!number) return number.error();
    if (key == "nodata_value") {
      no_data = *number;
    } else if (*number == std::floor(*number) && std::abs(*number) < 1e15) {
      sides[key == "nrows"] = static_cast<std::int64_t>(*number);
    }
  }
  const Result<Size> size = CheckSize("ASC", sides[0], sides[1]);
  if (!size) return size.error();
  if (text.size() < 2 * size->Area()) return Truncated("ASC");

  Announce(options, *size, decoded->size() + 4 * size->Area());
  Pixels pixels(*size, 1, SampleType::kF32);
  for (float& sample : pixels.Samples<float>()) {
    const std::string_view word = TakeAscWord(text);
    if (word.empty()) return Truncated("ASC");
    const Result<double> height = ParseAscNumber(word);
    if (!height) return height.error();
    sample = NearestFloat(*height);
  }
  MarkVoids(pixels.Samples<float>(), no_data);
  if (!TakeAscWord(text).empty())
    return Corrupt("ASC", "it holds more heights than its header says");
  pixels.Meaning().elevation = true;
  return pixels;
}

}  // namespace tsbm::detail
