// The table of modes, and the modes that find their own levels.
#include <algorithm>
#include <bit>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/sculpt/blend.h"
#include "tsbm/terrain/sculpt/canvas.h"
#include "tsbm/terrain/sculpt/erosion.h"
#include "tsbm/terrain/shapes/shape.h"

namespace tsbm::detail {
namespace {

using std::int64_t;

// Smoothing.

constexpr int kMostRadius = 256;

Status CheckSmooth(const EditBrush& brush, const WorldSpec& spec) {
  if (brush.radius_mm / spec.cell_mm <= kMostRadius) return {};
  return TooMuch("the radius is past the limit of 256 cells; use at most " +
                 LengthText(kMostRadius * spec.cell_mm) + ", or smooth twice");
}

int64_t SmoothingRadius(const EditBrush& brush, const WorldSpec& spec) {
  return std::max<int64_t>(brush.radius_mm / spec.cell_mm, 1);
}

// The nearest whole number to sum / count, for a sum under 2^52 and an odd count up to 513^2. The
// product is within 2^-20 of that ratio, which is never within 2^-19.1 of a half.
std::uint32_t RoundedMean(std::uint64_t sum, double one_over_count) {
  constexpr double kWhole = 0x1p52;  // From here up, a double's low bits are a whole number.
  const double real = std::bit_cast<double>(sum | std::bit_cast<std::uint64_t>(kWhole)) - kWhole;
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(real * one_over_count + kWhole));
}

// Column sums slide down the box, and a running sum goes along them, so that each post costs the
// same whatever the radius.
void FindMeans(const EditBrush& brush, const WorldSpec& spec, const View& view, const Region& box,
               Scratch& memory, std::uint32_t* means) {
  constexpr int kWidest = kMostLevelsAcross + 2 * kMostRadius;
  struct Sums {
    std::uint32_t entering[kWidest];
    std::uint32_t leaving[kWidest];
    std::uint64_t columns[kWidest];
    std::uint64_t running[kWidest + 1];
  };
  Sums& scratch = memory.As<Sums>();
  const auto radius = static_cast<int>(SmoothingRadius(brush, spec));
  Vectorised64([&] {
    const int side = 2 * radius + 1;
    const auto cols = static_cast<int>(box.cols);
    const int wide = cols + 2 * radius;
    const double one_over_count = 1.0 / (side * side);
    std::fill_n(scratch.columns, wide, 0);
    std::fill_n(scratch.leaving, wide, 0);
    for (std::int64_t y = box.row0 - 2 * radius; y < box.Bottom(); ++y) {
      view.CopyRow(y + radius, box.col0 - radius, box.Right() + radius, scratch.entering);
      if (y > box.row0)
        view.CopyRow(y - radius - 1, box.col0 - radius, box.Right() + radius, scratch.leaving);
      for (int i = 0; i < wide; ++i) {
        scratch.columns[i] += std::uint64_t{scratch.entering[i]} - scratch.leaving[i];
      }
      if (y < box.row0) continue;
      std::uint64_t sum = scratch.running[0] = 0;
      for (int i = 0; i < wide; ++i) scratch.running[i + 1] = sum += scratch.columns[i];
      const std::uint64_t* running = scratch.running;
      std::uint32_t* row = means + (y - box.row0) * cols;
      for (int i = 0; i < cols; ++i) {
        row[i] = RoundedMean(running[i + side] - running[i], one_over_count);
      }
    }
  });
}

// Terraces.

Status CheckTerrace(const EditBrush& brush, const WorldSpec&) {
  if (Within(brush.step, kPostUnit << 16, int64_t{kPostMax} << 16)) return {};
  return Meaningless(
      "a terrace needs a step from one unit to the whole range, as step=5m or TerraceStep gives");
}

// Reciprocals guess at the two quotients, and integers correct the guesses. Heights are in Q32.
void FindTerraces(const EditBrush& brush, const WorldSpec& spec, const Patch& patch,
                  int64_t* amounts) {
  const int64_t step = brush.step;
  const int64_t riser = std::max<int64_t>(RoundRatio(step, brush.riser, 1 << 24), 1);
  const int64_t above_zero = spec.HasHeights() ? -spec.Level(0) * 65536 : 0;
  const int64_t phase = above_zero - FloorDivide(above_zero, step) * step;
  const double by_step = 1 / Real(step);
  const double by_riser = 0x1p30 / Real(riser);
  const auto level = [=](int64_t post) {
    const int64_t height = (post << 16) + phase;
    const auto steps = static_cast<int64_t>(Real(height) * by_step + 0.25);
    const int64_t into_step = height - steps * step + ((height - steps * step) >> 63 & step);
    const int64_t foot = post - (into_step >> 16);
    const int64_t rise = into_step - (step - riser) / 2;
    if (rise <= 0) return foot;
    if (rise >= riser) return foot + (step >> 16);
    auto t = static_cast<int64_t>(Real(rise) * by_riser);
    t += CrossDifference(rise, 1 << 30, t, riser) >= (riser + 1) / 2 ? 1 : 0;
    const int64_t eased = (t * t >> 30) * ((int64_t{3} << 30) - 2 * t) >> 30;
    return foot + ((step >> 16) * eased >> 30);
  };
  for (int row = 0; row < patch.rows; ++row) {
    const std::uint32_t* was =
        (patch.before != nullptr ? patch.before : patch.posts) + row * patch.pitch;
    for (int col = 0, at = row * kRow; col < patch.cols; ++col, ++at) {
      amounts[at] = patch.weights[at] != 0 ? level(was[col]) : 0;
    }
  }
}

// Erosion.

constexpr int64_t kMostErosionCells = 4096;

Status CheckErode(const EditBrush& brush, const WorldSpec& spec) {
  if (Status real = NeedHeights("erosion", spec); !real) return real;
  if (brush.layer != kHeightLayer)
    return Meaningless("erosion works on heights; to paint, use flow=LAYER or deposit=LAYER");
  if (!brush.flow.empty() && brush.flow == brush.deposit)
    return Meaningless("flow and deposit need a layer each");
  if (brush.size_mm < spec.cell_mm) {
    return Meaningless(
        "erosion needs a size of a cell or more, which is about the spacing of its largest "
        "valleys, as in size=250m");
  }
  if (brush.size_mm / spec.cell_mm <= kMostErosionCells) return {};
  return TooMuch("the size is past the limit of 4096 cells; use at most " +
                 LengthText(kMostErosionCells * spec.cell_mm));
}

int64_t ErosionReach(const EditBrush& brush, const WorldSpec& spec) {
  return Erosion::Reach(brush.size_mm / spec.cell_mm);
}

ErosionSettings ErosionOf(const EditBrush& brush, const WorldSpec& spec, const Region& world) {
  return {brush.size_mm / spec.cell_mm,
          static_cast<std::uint32_t>((brush.amount.value + 32767) / 65535), brush.seed,
          std::max<int64_t>(spec.Rise(spec.cell_mm), 1), world};
}

std::pair<double, double> ErosionCost(const EditBrush& brush, const WorldSpec& spec, double cols,
                                      double rows) {
  const Region any = Region{}.Grown(1 << 30);
  const auto [work, bytes] =
      Erosion::CostOf(ErosionOf(brush, spec, spec.bounds.Empty() ? any : spec.bounds), cols, rows);
  return {work, bytes};
}

constexpr Mode kModes[] = {
    {"raise", Takes::kRise, Blending::kAdd},
    {"lower", Takes::kRise, Blending::kSubtract},
    {"set", Takes::kLevelOrGround, Blending::kToward},
    {"max", Takes::kLevel, Blending::kMax},
    {"fill", Takes::kLevelOrGround, Blending::kUpTo},
    {"cut", Takes::kLevelOrGround, Blending::kDownTo},
    {.name = "smooth",
     .blending = Blending::kTowardLevels,
     .work = 2,
     .check = CheckSmooth,
     .reach = SmoothingRadius,
     .find_levels = FindMeans},
    {.name = "terrace", .work = 10, .check = CheckTerrace, .find_amounts = FindTerraces},
    {.name = "erode",
     .takes = Takes::kShare,
     .work = 4,
     .check = CheckErode,
     .reach = ErosionReach,
     .erosion = ErosionOf,
     .cost = ErosionCost},
};

}  // namespace

std::span<const Mode> Modes() { return kModes; }

}  // namespace tsbm::detail
