#include "tsbm/import/findings.h"

#include <algorithm>

#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/detail/inspect.h"

namespace tsbm {
namespace {

constexpr std::uint32_t kWhite = 65535;

// Whether every sample of an area lies from `low` to `high`, on the scale of 0 to 65535.
template <typename Sample>
bool AllWithin(const PixelView& plane, Region area, std::uint32_t low, std::uint32_t high) {
  for (int y = area.row; y < area.row + area.size.height; ++y) {
    const auto row =
        std::ranges::minmax(std::span(plane.Row<Sample>(y) + area.col, area.size.width));
    if (detail::Unorm(row.min) < low || detail::Unorm(row.max) > high) return false;
  }
  return true;
}

// The outermost ring of an area, on the scale of 0 to 65535.
template <typename Sample>
std::vector<std::uint16_t> Border(const PixelView& plane, Region area) {
  const Size size = area.size;
  std::vector<std::uint16_t> border;
  for (int y = 0; y < size.height; ++y) {
    const Sample* row = plane.Row<Sample>(area.row + y) + area.col;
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

template <typename Sample>
void InspectShapeOf(const PixelView& plane, Region picture, std::vector<Finding>& findings) {
  if (AllWithin<Sample>(plane, {0, 0, plane.size}, 0, 0)) {
    findings.push_back(
        {FindingCode::kBlank, "every sample is zero; try another --channel, or --invert"});
    return;
  }
  std::vector<std::uint16_t> border = Border<Sample>(plane, picture);
  if (10 * TwiceTheMedian(border) >= 18 * kWhite &&
      !AllWithin<Sample>(plane, picture, 9 * kWhite / 10 + 1, kWhite)) {
    findings.push_back({FindingCode::kInverted,
                        "the border is white, as if the shape were drawn in black; try --invert"});
  }
  if (const std::uint32_t highest = std::ranges::max(border); 50 * highest > kWhite) {
    findings.push_back(
        {FindingCode::kHardBorder, "the border reaches " +
                                       std::to_string((100 * highest + kWhite - 1) / kWhite) +
                                       "%, which can leave a step in the terrain; try --fade 20"});
  }
}

}  // namespace

std::string_view Name(FindingCode code) {
  constexpr std::string_view kNames[] = {"blank",        "inverted",      "two-shapes",
                                         "scaled-float", "swapped-bytes", "hard-border",
                                         "few-levels"};
  return kNames[static_cast<int>(code)];
}

bool SuggestsMisread(FindingCode code) {
  return code != FindingCode::kHardBorder && code != FindingCode::kFewLevels;
}

void detail::InspectShape(const PixelView& plane, Region picture, std::vector<Finding>& findings) {
  WithPlaneLayout(
      plane, [&]<typename L>(L) { InspectShapeOf<typename L::Sample>(plane, picture, findings); });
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
  findings.push_back({FindingCode::kFewLevels,
                      "only " + std::to_string(levels) +
                          " distinct values, so slopes will terrace; export a deeper original, or "
                          "accept it with --bits 8"});
}

std::vector<Finding> Inspect(const PixelView& plane) {
  std::vector<Finding> findings;
  detail::InspectShape(plane, {0, 0, plane.size}, findings);
  detail::InspectLevels(plane, findings);
  return findings;
}

}  // namespace tsbm
