// Which channel holds the shape.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/import/detail/dispatch.h"
#include "tsbm/import/steps.h"

namespace tsbm {
namespace {

// For each channel, whether it varies. Green and blue are not to be trusted if red does.
template <typename L>
std::array<bool, 4> FindVarying(const PixelView& pixels) {
  using Sample = typename L::Sample;
  using Flag = std::conditional_t<L::kFloat, std::uint32_t, Sample>;
  // Whole rows are compared with a row of first pixels, so that the loop ignores channels.
  const std::size_t length = static_cast<std::size_t>(pixels.size.width) * L::kChannels;
  std::vector<Sample> first(length);
  for (std::size_t i = 0; i < length; ++i) first[i] = pixels.Row<Sample>(0)[i % L::kChannels];
  std::vector<Flag> differs(length);

  constexpr int kRowsBetweenLooks = 64;
  std::array<bool, 4> varies{};
  for (int y = 0; y < pixels.size.height; ++y) {
    const Sample* row = pixels.Row<Sample>(y);
    const Sample* reference = first.data();
    Flag* flags = differs.data();
    Vectorised([=] {
      for (std::size_t i = 0, end = length; i < end; ++i)
        flags[i] |= static_cast<Flag>(row[i] != reference[i]);
    });
    if (y % kRowsBetweenLooks != 0 && y + 1 < pixels.size.height) continue;
    for (std::size_t i = 0; i < length; ++i) varies[i % L::kChannels] |= flags[i] != 0;
    if (varies[0] && (!L::kHasAlpha || varies[L::kAlpha])) break;
  }
  return varies;
}

// What the colour does where pixels are at least half opaque.
template <typename L>
class OpaqueColour {
 public:
  using Sample = typename L::Sample;

  OpaqueColour(int width, int index) : index_(index), colours_(width), alphas_(width) {}

  void AddRow(const Sample* row) {
    // Locals, and a loop that only parts the channels, are what lets compilers vectorise this.
    const std::size_t width = colours_.size();
    Sample* colours = colours_.data();
    Sample* alphas = alphas_.data();
    for (std::size_t x = 0, index = index_; x < width; ++x) {
      colours[x] = row[x * L::kChannels + index];
      alphas[x] = row[x * L::kChannels + L::kAlpha];
    }
    Extremes seen = seen_;
    for (std::size_t x = 0; x < width; ++x) {
      const Sample colour = colours[x];
      const Sample alpha = alphas[x];
      const auto gap = static_cast<Sample>(std::max(colour, alpha) - std::min(colour, alpha));
      seen.low = std::min(seen.low, IfOpaque(alpha, colour, kHighest));
      seen.high = std::max(seen.high, IfOpaque(alpha, colour, kLowest));
      seen.from_alpha = std::max(seen.from_alpha, IfOpaque(alpha, gap, 0));
      seen.least_alpha = std::min(seen.least_alpha, alpha);
    }
    seen_ = seen;
  }

  bool SomeTransparent() const { return seen_.least_alpha < kHalf; }
  bool HasOwnShape() const {
    return seen_.from_alpha > kTolerance && seen_.high - seen_.low > kTolerance;
  }

 private:
  static constexpr Sample kHalf = L::kFloat ? Sample(0.5) : Sample(L::kWhite / 2 + 1);
  static constexpr Sample kTolerance = L::kWhite / 16;
  static constexpr Sample kLowest = std::numeric_limits<Sample>::lowest();
  static constexpr Sample kHighest = std::numeric_limits<Sample>::max();

  static Sample IfOpaque(Sample alpha, Sample value, Sample otherwise) {
    if constexpr (L::kFloat) {
      return alpha >= kHalf ? value : otherwise;
    } else {
      const auto opaque = static_cast<Sample>(-(alpha / kHalf));
      return static_cast<Sample>((value & opaque) | (otherwise & ~opaque));
    }
  }

  struct Extremes {
    Sample low = kHighest;
    Sample high = kLowest;
    Sample from_alpha = 0;  // The farthest that the colour strays from it.
    Sample least_alpha = kHighest;
  };

  int index_;
  std::vector<Sample> colours_;
  std::vector<Sample> alphas_;
  Extremes seen_;
};

template <typename L>
Channel Choose(const PixelView& pixels, Channel wanted) {
  if constexpr (L::kChannels == 1) return Channel::kGray;
  const std::array<bool, 4> varies = FindVarying<L>(pixels);
  Channel colour = Channel::kGray;
  if constexpr (L::kChannels >= 3) {
    colour = varies[0]   ? Channel::kRed
             : varies[1] ? Channel::kGreen
             : varies[2] ? Channel::kBlue
                         : Channel::kRed;
  }
  if constexpr (L::kHasAlpha) {
    if (wanted == Channel::kGray || !varies[L::kAlpha]) return colour;
    const int index = detail::ColourIndex(pixels, colour);
    if (!varies[index] && pixels.Row<typename L::Sample>(0)[index] == 0) return Channel::kAlpha;
    OpaqueColour<L> seen(pixels.size.width, index);
    for (int y = 0; y < pixels.size.height; ++y) {
      Vectorised([&] { seen.AddRow(pixels.Row<typename L::Sample>(y)); });
      if (seen.SomeTransparent() && !varies[index]) return Channel::kAlpha;
      if (seen.SomeTransparent() && seen.HasOwnShape()) return Channel::kMasked;
    }
    if (seen.SomeTransparent()) return Channel::kAlpha;
  }
  return colour;
}

template <typename L>
std::optional<Pixels> Straighten(const PixelView& pixels) {
  using Sample = typename L::Sample;
  const std::size_t width = pixels.size.width;
  // Calls `visit` with each row and its first sample's number, until that returns false.
  const auto all_rows = [&](auto visit) {
    bool all = true;
    for (int y = 0; all && y < pixels.size.height; ++y) {
      Vectorised([&] { all = visit(pixels.Row<Sample>(y), y * width * L::kChannels); });
    }
    return all;
  };
  const bool copies_alpha = all_rows([width](const Sample* row, std::size_t) {
    int differs = 0;
    for (std::size_t x = 0; x < width; ++x) {
      const Sample* pixel = row + x * L::kChannels;
      for (int c = 0; c < L::kAlpha; ++c) differs |= pixel[c] != pixel[L::kAlpha];
    }
    return differs == 0;
  });
  if (copies_alpha) return std::nullopt;

  double top = L::kWhite;
  if constexpr (L::kFloat) {
    // Above zero, floats are in the order of their bits, and compilers vectorise only those.
    std::int32_t brightest = 0;
    all_rows([&brightest, width](const float* row, std::size_t) {
      constexpr std::int32_t kInfinity = 0x7f800000;
      std::int32_t most = brightest;
      for (std::size_t i = 0; i < width * L::kChannels; ++i) {
        const auto bits = std::bit_cast<std::int32_t>(row[i]);
        const auto channel = static_cast<std::uint32_t>(i) % L::kChannels;
        const std::int32_t counted = bits & -((bits <= kInfinity) & (channel != L::kAlpha));
        most = counted > most ? counted : most;
      }
      brightest = most;
      return true;
    });
    if (const double colour = std::bit_cast<float>(brightest); colour > 1) top = 2 * colour;
  }

  Pixels straight(pixels.size, L::kChannels, pixels.type);
  const bool allowed =
      all_rows([=, samples = straight.Samples<Sample>()](const Sample* row, std::size_t first) {
        int refused = 0;
        for (std::size_t x = 0; x < width; ++x) {
          const Sample* pixel = row + x * L::kChannels;
          Sample* out = &samples[first + x * L::kChannels];
          const double share = double(pixel[L::kAlpha]) / L::kWhite;
          for (int c = 0; c < L::kAlpha; ++c) {
            const double colour = pixel[c];
            refused |= !(std::abs(colour) <= top * (share + 1.0 / 64));
            const double divided = share > 0 ? std::max(-top, std::min(top, colour / share)) : 0;
            out[c] = static_cast<Sample>(L::kFloat ? divided : divided + 0.5);
          }
          out[L::kAlpha] = pixel[L::kAlpha];
        }
        return refused == 0;
      });
  return allowed ? std::optional(std::move(straight)) : std::nullopt;
}

}  // namespace

std::optional<Pixels> detail::Straightened(const PixelView& pixels) {
  if (!pixels.meaning.premultiplied || pixels.channels % 2 != 0) return std::nullopt;
  return WithLayout(pixels, [&]<typename L>(L) {
    return FindVarying<L>(pixels)[L::kAlpha] ? Straighten<L>(pixels) : std::nullopt;
  });
}

std::string_view Name(Channel channel) {
  constexpr std::string_view kNames[] = {"auto", "gray",   "red",       "green",  "blue",  "alpha",
                                         "luma", "masked", "terrarium", "mapbox", "colour"};
  return kNames[static_cast<int>(channel)];
}

Channel ChooseChannel(const PixelView& pixels, Channel wanted) {
  if (wanted != Channel::kAuto && wanted != Channel::kGray) return wanted;
  if (wanted == Channel::kAuto && pixels.meaning.alpha_is_shape) return Channel::kAlpha;
  if (pixels.meaning.alpha_marks_voids) wanted = Channel::kGray;
  if (pixels.meaning.elevation && pixels.type == SampleType::kF32) {
    return pixels.channels < 3 ? Channel::kGray : Channel::kRed;  // The first band.
  }
  const std::optional<Pixels> straight = detail::Straightened(pixels);
  const PixelView view = straight ? straight->View() : pixels;
  return detail::WithLayout(view, [&]<typename L>(L) { return Choose<L>(view, wanted); });
}

}  // namespace tsbm
