// Where a picture has one colour. A pixel's own colour cannot tell orange paint from the edge
// between red and yellow, so each pixel is explained by the flat regions around it.
#include "tsbm/import/colour.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/detail/stages.h"
#include "tsbm/import/steps.h"

namespace tsbm {
namespace {

using PaintColour = std::array<std::uint8_t, 3>;

int PaintDistance(PaintColour a, PaintColour b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

// A colour as a mixture of two others.
struct PaintBlend {
  PaintBlend(PaintColour mixed, PaintColour from, PaintColour to) : span(PaintDistance(from, to)) {
    for (std::size_t c = 0; c < 3; ++c) {
      along += (mixed[c] - from[c]) * (to[c] - from[c]);
      whole += (to[c] - from[c]) * (to[c] - from[c]);
    }
    whole = std::max(whole, 1);
    along = std::clamp(along, 0, whole);
    for (std::size_t c = 0; c < 3; ++c)
      miss = std::max(miss, std::abs((mixed[c] - from[c]) * whole - (to[c] - from[c]) * along));
    miss /= whole;
  }

  bool IsExact(int slack) const { return miss <= slack + span / 32; }
  // From 0 to 255. Within `noise` of an end, it is that end.
  int Share(int noise) const {
    const int length = whole - 2 * noise * span;
    return (255 * std::clamp(along - noise * span, 0, length) + length / 2) / length;
  }

  int span;
  int along = 0;
  int whole = 0;
  int miss = 0;  // How far the colour lies from every mixture.
};

struct PaintPixel {
  PaintColour colour{};
  std::uint8_t alpha = 0;
  bool flat = false;  // Its neighbours all have its colour.
  bool seed = false;  // It wholly has the wanted colour.
};

class PaintedMap {
 public:
  PaintedMap(std::vector<PaintPixel> pixels, Size size, PaintColour wanted)
      : pixels_(std::move(pixels)), size_(size), wanted_(wanted), noise_(IsNoisy() ? 12 : 0) {
    ForEach([&](PaintPixel& pixel, int x, int y) {
      pixel.flat = !Any(x, y, 1, [&](const PaintPixel& other) {
        return PaintDistance(other.colour, pixel.colour) > noise_;
      });
    });
    ForEach([&](PaintPixel& pixel, int x, int y) { pixel.seed = IsSeed(pixel, x, y); });
  }

  bool HasColour() const { return std::ranges::any_of(pixels_, &PaintPixel::seed); }

  Pixels Shares() {
    Pixels plane(size_, 1, SampleType::kU8);
    std::ranges::fill(plane.Bytes(), std::uint8_t{0});
    ForEach([&](const PaintPixel& pixel, int x, int y) {
      plane.Bytes()[Index(x, y)] =
          static_cast<std::uint8_t>((ShareOf(pixel, x, y) * pixel.alpha + 127) / 255);
    });
    return plane;
  }

  std::string Commonest() const {
    std::vector<std::uint32_t> counts(1 << 24);
    for (const auto& [colour, alpha, flat, seed] : pixels_)
      counts[static_cast<std::size_t>(colour[0] << 16 | colour[1] << 8 | colour[2])] += alpha != 0;
    std::string text;
    for (int i = 0; i < 6; ++i) {
      const auto most = std::ranges::max_element(counts);
      if (std::exchange(*most, 0) == 0) break;
      text += i == 0 ? "its commonest colours are " : ", ";
      text += ColourText(static_cast<std::uint32_t>(most - counts.begin()));
    }
    return text.empty() ? "it is wholly transparent" : text;
  }

 private:
  static constexpr int kReach = 4;
  static constexpr std::size_t kMostRegions = 8;

  std::size_t Index(int x, int y) const {
    return Size{size_.width, y}.Area() + static_cast<std::size_t>(x);
  }
  int Off(const PaintPixel& pixel) const { return PaintDistance(pixel.colour, wanted_); }

  // These two go row after row, and pass over transparent pixels.
  template <typename Visit>
  void ForEach(const Visit& visit) {
    for (int y = 0; y < size_.height; ++y) {
      for (int x = 0; x < size_.width; ++x) {
        if (PaintPixel& pixel = pixels_[Index(x, y)]; pixel.alpha != 0) visit(pixel, x, y);
      }
    }
  }
  template <typename Test>
  bool Any(int x, int y, int reach, const Test& test) const {
    for (int row = std::max(y - reach, 0); row <= std::min(y + reach, size_.height - 1); ++row) {
      for (int col = std::max(x - reach, 0); col <= std::min(x + reach, size_.width - 1); ++col) {
        if (const PaintPixel& pixel = pixels_[Index(col, row)]; pixel.alpha != 0 && test(pixel))
          return true;
      }
    }
    return false;
  }

  // Antialiasing runs one way across an edge, while JPEG and dither go up and down.
  bool IsNoisy() const {
    const auto close = [&](const PaintPixel& pixel) {
      return pixel.alpha != 0 && Off(pixel) <= 16;
    };
    std::int64_t steps = 0;
    std::int64_t ripples = 0;
    for (int y = 0; y < size_.height; ++y) {
      for (int x = 1; x + 1 < size_.width; ++x) {
        const PaintPixel* p = &pixels_[Index(x - 1, y)];
        if (p[0].colour == p[1].colour || !close(p[1])) continue;
        ++steps;
        bool turns = false;
        for (std::size_t c = 0; c < 3; ++c)
          turns |= (p[1].colour[c] - p[0].colour[c]) * (p[1].colour[c] - p[2].colour[c]) > 0;
        ripples += turns && p[0].colour != p[2].colour && close(p[0]) && close(p[2]);
      }
    }
    return ripples >= 8 && 16 * ripples > steps;
  }

  // The colours of the other flat regions within reach.
  std::vector<PaintColour> RegionsAround(int x, int y) const {
    std::vector<PaintColour> regions;
    Any(x, y, kReach, [&](const PaintPixel& other) {
      const auto same = [&](PaintColour known) {
        return PaintDistance(known, other.colour) <= noise_;
      };
      if (other.flat && Off(other) > 2 * noise_ && std::ranges::none_of(regions, same))
        regions.push_back(other.colour);
      return regions.size() == kMostRegions;
    });
    return regions;
  }

  static bool IsBetween(const PaintPixel& pixel, const std::vector<PaintColour>& regions,
                        int slack) {
    for (const PaintColour from : regions) {
      for (const PaintColour to : regions) {
        if (PaintBlend(pixel.colour, from, to).IsExact(slack)) return true;
      }
    }
    return false;
  }

  // Away from a region of the colour, it may be a thin line, or just the edge between two others.
  bool IsSeed(const PaintPixel& pixel, int x, int y) const {
    if (Off(pixel) > noise_) return false;
    const auto inner = [&](const PaintPixel& other) { return other.flat && Off(other) <= noise_; };
    if (pixel.flat || Any(x, y, kReach, inner)) return true;
    std::vector<PaintColour> others = RegionsAround(x, y);
    Any(x, y, 1, [&](const PaintPixel& other) {
      if (Off(other) > 4 * noise_) others.push_back(other.colour);
      return false;
    });
    return !IsBetween(pixel, others, 3 * noise_);
  }

  // The limit is loose, since some programs blend in linear light, and JPEG blurs hue.
  std::optional<int> ShareAgainst(PaintColour other, const PaintPixel& pixel) const {
    const PaintBlend blend(pixel.colour, other, wanted_);
    if (blend.miss > 2 * noise_ + blend.span / 4) return std::nullopt;
    return blend.Share(noise_);
  }

  int ShareOf(const PaintPixel& pixel, int x, int y) const {
    if (pixel.seed) return 255;
    if (pixel.flat && Off(pixel) > 2 * noise_) return 0;
    if (!Any(x, y, kReach, [](const PaintPixel& other) { return other.seed; })) return 0;
    std::vector<PaintColour> regions = RegionsAround(x, y);
    if (IsBetween(pixel, regions, noise_)) return 0;
    std::optional<int> least;
    for (const PaintColour region : regions) {
      const std::optional<int> share = ShareAgainst(region, pixel);
      if (!share) continue;
      // It may instead be the far edge of an outline.
      const auto outline = [&](const PaintPixel& other) {
        return !ShareAgainst(region, other) &&
               PaintBlend(pixel.colour, region, other.colour).IsExact(noise_);
      };
      least = std::min(least.value_or(255), Any(x, y, 1, outline) ? 0 : *share);
    }
    if (least) return *least;
    // What it borders is too thin to be flat, as an outline is.
    const PaintPixel* farthest = &pixel;
    Any(x, y, 1, [&](const PaintPixel& other) {
      if (Off(other) > Off(*farthest)) farthest = &other;
      return false;
    });
    if (Off(*farthest) <= 4 * noise_) return 255;
    regions.push_back(farthest->colour);
    if (IsBetween(pixel, regions, noise_)) return 0;
    return ShareAgainst(farthest->colour, pixel).value_or(0);
  }

  std::vector<PaintPixel> pixels_;
  Size size_;
  PaintColour wanted_;
  int noise_;  // Colours this close are the same.
};

}  // namespace

Result<std::uint32_t> ParseColour(std::string_view text) {
  const std::string digits(text.substr(text.starts_with('#') ? 1 : 0));
  const char* end = digits.c_str() + digits.size();
  std::uint32_t colour = 0;
  if (digits.size() == 6 && std::from_chars(digits.c_str(), end, colour, 16).ptr == end)
    return colour;
  return Error{ErrorCode::kBadValue,
               Quoted(text) + " is not a colour of six hex digits, such as ff8000"};
}

std::string ColourText(std::uint32_t colour) {
  std::string text = "#";
  for (int shift = 20; shift >= 0; shift -= 4) text += "0123456789abcdef"[(colour >> shift) & 15];
  return text;
}

bool ChoosePart(std::string_view part, ImportOptions& options) {
  for (const Channel channel : {Channel::kRed, Channel::kGreen, Channel::kBlue, Channel::kAlpha}) {
    if (Lower(part) != Name(channel)) continue;
    options.channel = channel;
    return true;
  }
  const Result<std::uint32_t> colour = ParseColour(part);
  if (!colour || part.starts_with('#')) return false;
  options.channel = Channel::kColour;
  options.colour = *colour;
  return true;
}

Result<Pixels> ExtractColour(const PixelView& pixels, std::uint32_t colour) {
  if (colour > 0xffffff) return Error{ErrorCode::kBadValue, "a colour is from 0 to 0xffffff"};
  const std::optional<Pixels> straight = detail::Straightened(pixels);
  PixelView view = straight ? straight->View() : pixels;
  view.meaning = {};
  std::vector<PaintPixel> read(view.size.Area());
  constexpr Channel kChannels[] = {Channel::kRed, Channel::kGreen, Channel::kBlue, Channel::kAlpha};
  for (std::size_t c = 0; c < 4; ++c) {
    auto levels = detail::FromPicture(view, kChannels[c], Range{}, /*auto_range=*/false,
                                      detail::Peak::kBecomesWhite);
    if (!levels) return levels.error();
    SetDepth(levels->plane, 8);
    const std::uint8_t* sample = levels->plane.Bytes().data();
    for (PaintPixel& pixel : read) (c < 3 ? pixel.colour[c] : pixel.alpha) = *sample++;
  }
  const auto byte = [colour](int shift) { return static_cast<std::uint8_t>(colour >> shift); };
  PaintedMap map(std::move(read), view.size, {byte(16), byte(8), byte(0)});
  if (map.HasColour()) return map.Shares();
  return Error{ErrorCode::kBadValue,
               "no part of the picture is " + ColourText(colour) + "; " + map.Commonest()};
}

}  // namespace tsbm
