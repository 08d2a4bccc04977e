// ESRI's ASCII grids: named numbers, then the heights, north first. Line breaks mean nothing.

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/image/detail/grid.h"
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

// NaN for a void. ArcGIS writes its locale's decimal comma.
double ParseAscNumber(std::string_view word) {
  std::string mended;
  if (const std::size_t comma = word.find(','); comma != std::string_view::npos) {
    mended = word;
    mended[comma] = '.';
  }
  Result<double> number = ParseReal(mended.empty() ? word : mended);
  if (number) return *number;
  const std::string name = Lower(word.substr(word.starts_with('-'), 8));
  // As C libraries print what is not finite, and as GRASS writes a void.
  for (const std::string_view start : {"nan", "inf", "1.#", "null", "*"}) {
    if (name.starts_with(start)) return double{NAN};
  }
  throw Corrupt("ASC", Quoted(Printable(word)) + " is not a number");
}

// Watches the heights' spelling, to detect thousands separators and a truncated last number.
class AscSpelling {
 public:
  void AddHeaderValue(std::string_view word) {
    if (word.find('.') != std::string_view::npos) header_point_ = word;
  }

  void AddHeight(std::string_view word, double height) {
    fewest_decimals_ = std::min(fewest_decimals_, last_decimals_);
    const auto mark = std::ranges::find_if(word, [](char c) { return c == '.' || c == ','; });
    last_decimals_ = mark == word.end() ? 0 : word.end() - mark - 1;
    last_ = word;
    if (mark == word.end()) {
      if (std::abs(height) >= 100) hundreds_ = word;
    } else if (*mark == '.') {
      point_ = word;
    } else {
      comma_ = word;
      all_like_thousands_ &= last_decimals_ == 3 && std::abs(height) >= 1 && std::abs(height) < 100;
    }
  }

  // `rest` is the text after the last height, or after any voids that follow that.
  void Check(std::string_view rest) const {
    std::string_view other = point_;
    if (other.empty() && all_like_thousands_) other = hundreds_.empty() ? header_point_ : hundreds_;
    if (!comma_.empty() && !other.empty()) {
      throw Error{ErrorCode::kCorruptImage,
                  "the grid mixes " + Quoted(Printable(other)) + " with " +
                      Quoted(Printable(comma_)) +
                      ", so a comma may mark thousands or decimals; save it with decimal points "
                      "and no commas"};
    }
    if (rest.empty() && last_.data() + last_.size() == rest.data() &&
        fewest_decimals_ != kNoHeight && last_decimals_ < fewest_decimals_) {
      throw Error{ErrorCode::kCorruptImage,
                  "the grid's last height, " + Quoted(Printable(last_)) +
                      ", seems cut short: it lacks the decimals of all the others. Download it "
                      "again, or if that height is right, add a line end after it"};
    }
  }

 private:
  static constexpr std::ptrdiff_t kNoHeight = PTRDIFF_MAX;

  std::string_view point_, header_point_, comma_, hundreds_, last_;  // An example of each.
  bool all_like_thousands_ = true;
  std::ptrdiff_t last_decimals_ = kNoHeight;
  std::ptrdiff_t fewest_decimals_ = kNoHeight;  // Before the last.
};

}  // namespace

bool IsAsc(Bytes file) {
  std::string_view text = AsText(file).substr(0, 256);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::string_view first = TakeAscWord(text);
  return first.size() > 2 && IsAscKey(first);
}

Pixels ReadAsc(Bytes file, const ReadOptions& options) {
  const Result<std::string> decoded = DecodeText(file);
  if (!decoded || !IsAsc(AsBytes(*decoded))) {
    throw Error{ErrorCode::kUnknownFormat,
                "it is not an ESRI ASCII grid, which starts with ncols and nrows"};
  }
  std::string_view text = *decoded;
  std::map<std::string, double> header;
  AscSpelling spelling;
  for (std::string_view ahead = text; IsAscKey(TakeAscWord(ahead)); ahead = text) {
    const std::string key = Lower(TakeAscWord(text));
    const std::string_view value = TakeAscWord(text);
    if (text.empty()) throw Truncated("ASC");
    if (key == "byteorder") continue;
    header[key] = ParseAscNumber(value);
    spelling.AddHeaderValue(value);
  }
  const auto field = [&](const char* key, double otherwise) {
    const auto found = header.find(key);
    return found != header.end() ? found->second : otherwise;
  };
  const auto side = [&](const char* key) {
    const double count = field(key, 0);
    return count == std::floor(count) && std::abs(count) < 1e15 ? static_cast<std::int64_t>(count)
                                                                : 0;
  };
  const double no_data = field("nodata_value", -9999);
  const Size size = CheckSize("ASC", side("ncols"), side("nrows"));
  if (text.size() < 2 * size.Area()) throw Truncated("ASC");

  Announce(options, size, decoded->size() + 4 * size.Area());
  Pixels pixels(size, 1, SampleType::kF32);
  for (float& sample : pixels.Samples<float>()) {
    const std::string_view word = TakeAscWord(text);
    if (word.empty()) throw Truncated("ASC");
    const double height = ParseAscNumber(word);
    sample = NearestFloat(height);
    // Voids are spelled in their own ways.
    if (height != no_data && std::abs(height) < 1e38) spelling.AddHeight(word, height);
  }
  spelling.Check(text);
  MarkVoids(pixels.Samples<float>(), no_data);
  if (!TakeAscWord(text).empty())
    throw Corrupt("ASC", "it holds more heights than its header says");
  pixels.Meaning().elevation = true;

  GridFacts facts;
  const double across = field("dx", field("cellsize", 0));
  const double down = field("dy", field("cellsize", 0));
  if (across > 0 && down > 0) {
    const double west = field("xllcorner", field("xllcenter", 0) - across / 2);
    const double south = field("yllcorner", field("yllcenter", 0) - down / 2);
    facts.transform = {west, across, 0, south + down * size.height, 0, -down};
    facts.placed = header.contains("xllcorner") || header.contains("xllcenter");
  }
  return FinishGrid(std::move(pixels), facts, options);
}

}  // namespace tsbm::detail
