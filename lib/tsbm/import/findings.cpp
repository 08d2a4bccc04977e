#include "tsbm/import/findings.h"

#include <algorithm>
#include <cmath>

#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/detail/stages.h"

namespace tsbm {
namespace {

constexpr std::uint32_t kWhite = 65535;

// The lowest and highest sample of an area, on the scale of 0 to 65535. It may stop short once they
// are `enough` apart.
template <typename Sample>
std::ranges::minmax_result<std::uint32_t> Extremes(const PixelView& plane, Region area,
                                                   std::uint32_t enough) {
  std::uint32_t low = kWhite;
  std::uint32_t high = 0;
  for (int y = 0; y < area.rows && (high < low || high - low < enough); ++y) {
    // From the middle, where a brush has its peak.
    const auto row = static_cast<int>(area.row0 + (area.rows / 2 + y) % area.rows);
    const auto found =
        std::ranges::minmax(std::span(plane.Row<Sample>(row) + area.col0, area.cols));
    low = std::min(low, detail::Unorm(found.min));
    high = std::max(high, detail::Unorm(found.max));
  }
  return {low, high};
}

// The outermost ring of an area, on the scale of 0 to 65535.
template <typename Sample>
std::vector<std::uint16_t> Border(const PixelView& plane, Region area) {
  const Size size = SizeOf(area);
  std::vector<std::uint16_t> border;
  for (int y = 0; y < size.height; ++y) {
    const Sample* row = plane.Row<Sample>(static_cast<int>(area.row0) + y) + area.col0;
    const int step = y == 0 || y == size.height - 1 ? 1 : std::max(1, size.width - 1);
    for (int x = 0; x < size.width; x += step) {
      border.push_back(static_cast<std::uint16_t>(detail::Unorm(row[x])));
    }
  }
  return border;
}

std::uint32_t TwiceTheMedian(std::vector<std::uint16_t>& values) {
  const auto upper = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), upper, values.end());
  return *upper + (values.size() % 2 == 1 ? *upper : *std::max_element(values.begin(), upper));
}

// Rounded up, so that nothing shows as 0%.
std::string Percent(std::size_t part, std::size_t whole = kWhite) {
  return std::to_string((100 * part + whole - 1) / whole) + "%";
}

void InspectBorder(const std::vector<std::uint16_t>& border, std::uint32_t zero,
                   const std::string& fix, std::vector<Finding>& findings) {
  std::uint32_t step = 0;
  std::size_t stepped = 0;
  for (const std::uint32_t u : border) {
    const std::uint32_t off = std::max(u, zero) - std::min(u, zero);
    step = std::max(step, off);
    stepped += 50 * off > kWhite;
  }
  if (stepped == 0) return;
  const std::string seen = (zero == 0 ? "the border reaches " : "the border strays from zero by ") +
                           Percent(step) + ", and is past 2% along " +
                           Percent(stepped, border.size()) + " of its length";
  const bool slight = 10 * step < kWhite || (50 * stepped < border.size() && 4 * step < kWhite);
  findings.push_back(
      {FindingCode::kHardBorder,
       slight ? "slight: " + seen + ", which seldom shows; --allow hard-border, or try " + fix
              : seen + ", which leaves a step in the terrain; try " + fix +
                    ", or --allow hard-border"});
}

template <typename Sample>
void InspectShapeOf(const PixelView& plane, Region picture, std::uint32_t zero,
                    std::vector<Finding>& findings) {
  if (Extremes<Sample>(plane, {0, 0, plane.size.width, plane.size.height}, 1).max == 0) {
    findings.push_back({FindingCode::kBlank, "every sample is zero; try another --channel"});
    return;
  }
  std::vector<std::uint16_t> border = Border<Sample>(plane, picture);
  const std::uint32_t twice_median = TwiceTheMedian(border);
  const auto near_half = [](std::uint32_t u) { return 5 * u >= 2 * kWhite && 5 * u <= 3 * kWhite; };
  const bool gray_border = 10 * std::ranges::count_if(border, near_half) >= 9 * std::ssize(border);
  const auto [low, high] = Extremes<Sample>(plane, picture, gray_border ? kWhite : kWhite / 8);

  if (10 * twice_median >= 18 * kWhite && 10 * low < 9 * kWhite) {
    findings.push_back({FindingCode::kInverted,
                        "the border is white, as if the shape were drawn in black; try --invert"});
  }
  if (20 * high < kWhite) {
    findings.push_back({FindingCode::kFaint, "the peak is only " + Percent(high) +
                                                 ", so a dab will hardly show; try --normalize"});
  }
  // A fade takes the whole of a border sample, which leaves a tiny mask next to nothing.
  const bool tiny = std::min(picture.cols, picture.rows) < 8;
  const std::string fade =
      tiny ? "--side " + std::to_string(std::max(64, plane.size.width)) + " --fit stretch --fade 20"
           : "--fade 20";
  std::string fix = fade;
  const std::uint32_t median = twice_median / 2;
  if (gray_border && low + kWhite / 50 < median && high > median + kWhite / 50) {
    const std::string share = detail::FloatText(std::round(1000.0 * median / kWhite) / 1000);
    findings.push_back({FindingCode::kMidGray,
                        "the border is mid-gray, with samples above and below, so it both raises "
                        "and lowers; give its brush zero=" +
                            share});
    fix = "--zero " + share + " " + fade;
    // A mask does not record its zero, so this is also what one looks like after that fix.
    const auto level = [=](std::uint32_t u) {
      return 50 * std::abs(int(u - median)) <= int{kWhite};
    };
    if (zero == 0 && SizeOf(picture) == plane.size && std::ranges::all_of(border, level)) {
      findings.push_back({FindingCode::kHardBorder,
                          "slight: the border is level, and leaves no step under zero=" + share +
                              "; --allow hard-border"});
      return;
    }
  }
  InspectBorder(border, zero, fix, findings);
}

// How a byte behaves beside the byte above it, between neighbouring pixels.
struct Carries {
  int steps = 0;  // The upper byte moved by one.
  int wraps = 0;  // And the lower one wrapped round to make up for it.

  void Add(int upper, int lower) {
    if (std::abs(upper) != 1) return;
    ++steps;
    wraps += std::abs(256 * upper + lower) < 128;
  }
  bool Many() const { return wraps >= 8 && 2 * wraps > steps; }
};

}  // namespace

std::string_view Name(FindingCode code) {
  constexpr std::string_view kNames[kFindingCodes] = {
      "blank",       "inverted",   "two-shapes", "scaled-float", "swapped-bytes",
      "hard-border", "few-levels", "voids",      "packed-rgb",   "faint",
      "mid-gray",    "clipped",    "cell"};
  return kNames[static_cast<int>(code)];
}

bool FailsStrictCheck(FindingCode code) {
  return code != FindingCode::kVoids && code != FindingCode::kFaint &&
         code != FindingCode::kMidGray;
}

bool SuggestsMisread(FindingCode code) {
  return FailsStrictCheck(code) && code != FindingCode::kHardBorder &&
         code != FindingCode::kFewLevels;
}

void detail::InspectShape(const PixelView& plane, Region picture, std::uint32_t zero,
                          std::vector<Finding>& findings) {
  WithPlaneLayout(plane, [&]<typename L>(L) {
    InspectShapeOf<typename L::Sample>(plane, picture, zero, findings);
  });
}

void detail::InspectLevels(const PixelView& plane, std::vector<Finding>& findings) {
  if (plane.type != SampleType::kU16 || plane.size.Area() < 64 * 64) return;
  std::vector<std::uint8_t> seen(kWhite + 1);
  int levels = 0;
  // From the middle, where a brush has its detail: a rich picture is usually known in a row or two.
  for (int i = 0; i < plane.size.height; ++i) {
    const auto* row = plane.Row<std::uint16_t>((plane.size.height / 2 + i) % plane.size.height);
    for (const std::uint16_t u : std::span(row, plane.size.width)) {
      if (seen[u] != 0) continue;
      seen[u] = 1;
      if (++levels > 256) return;
    }
  }
  if (levels < 3) return;
  const std::string count = std::to_string(levels) + " distinct values";
  const std::string step = "1/" + std::to_string(levels - 1) + " of its height";
  findings.push_back(
      {FindingCode::kFewLevels,
       levels >= 128
           ? "slight: " + count + ", as in 8-bit art; steps of " + step +
                 " show only in a tall stamp; --allow few-levels, or export a deeper original"
           : "only " + count + ", so slopes will terrace in steps of " + step +
                 "; export a deeper original, or --allow few-levels"});
}

void detail::InspectPacking(const PixelView& pixels, Channel wanted,
                            std::vector<Finding>& findings) {
  if (pixels.type != SampleType::kU8 || pixels.channels < 3 ||
      (wanted != Channel::kAuto && wanted != Channel::kGray))
    return;
  constexpr int kMostRows = 64;
  Carries red_green;
  Carries green_blue;
  std::int64_t pairs = 0;
  std::int64_t red_steps = 0;
  std::int64_t green_steps = 0;
  std::int64_t blue_steps = 0;
  int reddest = 0;
  int least_red = 255;
  int bluest = 0;
  for (int y = 0; y < pixels.size.height; y += 1 + pixels.size.height / kMostRows) {
    const std::uint8_t* left = pixels.Row<std::uint8_t>(y);
    for (int x = 1; x < pixels.size.width; ++x, left += pixels.channels) {
      const std::uint8_t* right = left + pixels.channels;
      if (pixels.channels == 4 && (left[3] == 0 || right[3] == 0)) continue;
      red_green.Add(right[0] - left[0], right[1] - left[1]);
      green_blue.Add(right[1] - left[1], right[2] - left[2]);
      ++pairs;
      red_steps += std::abs(right[0] - left[0]);
      green_steps += std::abs(right[1] - left[1]);
      blue_steps += std::abs(right[2] - left[2]);
      reddest = std::max<int>(reddest, right[0]);
      least_red = std::min<int>(least_red, right[0]);
      bluest = std::max<int>(bluest, right[2]);
    }
  }
  // Low ground has too few carries. Red is then that of sea level, and blue is a noisy fraction.
  const bool sea_level = (least_red >= 127 && reddest <= 128) || (least_red >= 1 && reddest <= 2);
  const bool low_ground = sea_level && green_steps > 0 && blue_steps > 8 * green_steps;
  // In Terrarium, red counts 256 m from 128. Whole metres leave no blue, and on steep ground the
  // other two bytes are both noise.
  const bool land = least_red >= 127 && reddest <= 162 && green_steps > 16 * red_steps;
  const bool whole_or_steep = bluest == 0 || std::min(green_steps, blue_steps) > 48 * pairs;
  if (!red_green.Many() && !green_blue.Many() && !low_ground && !(land && whole_or_steep)) return;
  findings.push_back(
      {FindingCode::kPackedRgb,
       std::string(
           "it looks like heights packed in RGB, of which one byte was read; try --channel ") +
           (reddest <= 3 ? "mapbox" : "terrarium") + " --range auto"});
}

std::vector<Finding> Inspect(const PixelView& plane) {
  std::vector<Finding> findings;
  detail::InspectShape(plane, {0, 0, plane.size.width, plane.size.height}, 0, findings);
  detail::InspectLevels(plane, findings);
  std::ranges::sort(findings, {}, &Finding::code);
  return findings;
}

}  // namespace tsbm
