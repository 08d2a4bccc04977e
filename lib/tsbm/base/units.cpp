#include "tsbm/base/units.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <sstream>

#include "tsbm/base/text.h"

namespace tsbm {
namespace {

constexpr std::string_view kDigits = "0123456789";

Error BadValue(std::string_view text, const char* complaint) {
  return {ErrorCode::kBadValue, Quoted(text) + complaint};
}

// from_chars takes a minus sign but no plus.
std::string WithoutPlus(std::string_view text) {
  return PlainMinus(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

Error NotA(std::string_view text, std::string_view wanted) {
  std::string message = Quoted(text) + " is not " + std::string(wanted);
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const auto digit = [&](std::size_t i) { return kDigits.find(text[i]) != kDigits.npos; };
    if (text[at] != ',' || !digit(at - 1) || !digit(at + 1)) continue;
    message += "; in place of a decimal comma, write a point, as in 0.5";
    break;
  }
  return {ErrorCode::kBadValue, std::move(message)};
}

Result<std::int64_t> ParseInteger(std::string_view text, std::int64_t min, std::int64_t max) {
  const std::string number = WithoutPlus(text);
  std::int64_t value = 0;
  const auto [end, problem] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (problem == std::errc::invalid_argument || end != number.data() + number.size()) {
    return NotA(text, "a whole number");
  }
  if (problem != std::errc{} || value < min || value > max) {
    return Error{ErrorCode::kPastLimit, Quoted(text) + " is outside the limits of " +
                                            std::to_string(min) + " to " + std::to_string(max)};
  }
  return value;
}

Result<double> ParseReal(std::string_view text) {
  const std::string number = WithoutPlus(text);
  double value = 0;
#ifdef __cpp_lib_to_chars
  const auto [end, problem] = std::from_chars(number.data(), number.data() + number.size(), value);
  const bool read = problem == std::errc{} && end == number.data() + number.size();
#else  // Before version 20, libc++ reads only integers that way.
  std::istringstream stream{number};
  stream.imbue(std::locale::classic());
  const bool read = number.find_first_not_of("0123456789.eE+-") == number.npos &&
                    !number.starts_with('+') && stream >> value && stream.eof();
#endif
  if (!read || !std::isfinite(value)) return NotA(text, "a number such as 30 or 0.5");
  return value;
}

Result<double> ParseShare(std::string_view text) {
  const bool percent = text.ends_with('%');
  const Result<double> real = ParseReal(text.substr(0, text.size() - (percent ? 1 : 0)));
  const double share = !real ? -1 : percent ? *real / 100 : *real;
  if (share < 0 || share > 1) return NotA(text, "a share from 0 to 1, such as 0.5 or 50%");
  return share;
}

Result<std::int64_t> ParseLength(std::string_view text) {
  const std::string plain = PlainMinus(text);
  std::string_view rest = plain;
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  std::string digits(TakeDigits(rest));
  std::string fraction;
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    fraction = TakeDigits(rest);
  }
  const std::string unit = Lower(Trim(rest));
  const bool known_unit =
      unit.empty() || unit == "mm" || unit == "cm" || unit == "m" || unit == "km";
  if (!known_unit || (digits.empty() && fraction.empty())) {
    return NotA(text, "a length such as 500, 500mm, 50cm, 0.5m or 2km");
  }

  // Moving the decimal point in the text keeps this exact.
  const std::size_t places = unit == "km" ? 6 : unit == "m" ? 3 : unit == "cm" ? 1 : 0;
  if (fraction.find_first_not_of('0', places) != std::string::npos) {
    return BadValue(text, " is not a whole number of millimetres");
  }
  fraction.resize(places, '0');
  digits.insert(digits.begin(), '0');
  const Result<std::int64_t> length = ParseInteger(digits + fraction, 0, kMaxLengthMm);
  if (!length) return Error{ErrorCode::kPastLimit, Quoted(text) + " is past the limit of 10^12 mm"};
  return negative ? -*length : *length;
}

Result<std::int64_t> ParsePositiveLength(std::string_view text) {
  Result<std::int64_t> length = ParseLength(text);
  if (length && *length <= 0) return BadValue(text, " must be a length above zero");
  return length;
}

std::string LengthText(std::int64_t millimetres) {
  const std::int64_t magnitude = millimetres < 0 ? -millimetres : millimetres;
  if (magnitude < 1000) return std::to_string(millimetres) + "mm";
  std::string text = std::to_string(millimetres);
  text.insert(text.end() - 3, '.');
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text + "m";
}

Result<Region> ParseRegion(std::string_view text) {
  const std::string lower = Lower(text);
  std::string_view rest = lower;
  Region region;
  for (const auto& [field, end] : {std::pair(&region.col0, ','),
                                   {&region.row0, ','},
                                   {&region.cols, 'x'},
                                   {&region.rows, '\0'}}) {
    const std::string_view part = rest.substr(0, rest.find(end));
    const auto number = ParseInteger(Trim(part), INT64_MIN, INT64_MAX);
    if (!number) return BadValue(text, " is not COL,ROW,WxH, such as 0,0,1025x1025");
    *field = *number;
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  }
  const Status sound = CheckRegion(region);
  return sound ? Result<Region>(region) : sound.error();
}

Status CheckRegion(const Region& region) {
  if (region.Empty()) return Error{ErrorCode::kBadValue, "the rectangle has no posts"};
  if (std::max(region.cols, region.rows) > std::int64_t{1} << 31) {
    return Error{ErrorCode::kPastLimit, "the rectangle is past the limit of 2^31 posts a side"};
  }
  const auto [least, most] = std::minmax(region.col0, region.row0);
  if (least >= -kMaxLengthMm && most <= kMaxLengthMm) return {};
  return Error{ErrorCode::kPastLimit, "a post is past the limit of 10^12"};
}

std::string RegionText(const Region& region) {
  return std::to_string(region.col0) + "," + std::to_string(region.row0) + "," +
         std::to_string(region.cols) + "x" + std::to_string(region.rows);
}

Result<std::int64_t> ParseByteSize(std::string_view text) {
  std::string_view rest = text;
  const std::string_view digits = TakeDigits(rest);
  const std::string unit = Lower(Trim(rest));
  const std::size_t prefix = unit.empty() ? std::string::npos : std::string("kmg").find(unit[0]);
  const int shift = prefix == std::string::npos ? 0 : 10 * static_cast<int>(prefix + 1);
  const std::string_view suffix = std::string_view(unit).substr(shift == 0 ? 0 : 1);
  const bool known_unit = suffix.empty() || suffix == "b" || (shift != 0 && suffix == "ib");
  if (!known_unit || digits.find_first_not_of('0') == std::string_view::npos) {
    return BadValue(text, " is not a size above zero such as 4096, 4K, 2M or 1G");
  }
  const Result<std::int64_t> count =
      ParseInteger(digits, 1, std::numeric_limits<std::int64_t>::max() >> shift);
  if (!count)
    return Error{ErrorCode::kPastLimit, Quoted(text) + " is past the limit of 2^63 bytes"};
  return *count << shift;
}

}  // namespace tsbm
