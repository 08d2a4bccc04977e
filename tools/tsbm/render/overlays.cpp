#include "overlays.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/lettering.h"

namespace tsbm::cli {
namespace {

using Ink = std::array<double, 3>;

constexpr Ink kContourInk = {62, 36, 16};
constexpr Ink kGridInk = {20, 22, 30};
constexpr Ink kPaper = {255, 255, 255};
constexpr Ink kDraftInk = {200, 20, 20};
constexpr int kContoursToAHeavyOne = 5;

std::string MetresLabel(double mm) { return fmt::format("{:.12g}m", mm / 1000 + 0.0); }

class Pen {
 public:
  Pen(const PreviewSheet& sheet, const Region& part, Pixels& pixels)
      : sheet_(sheet),
        part_(part),
        pixels_(pixels),
        cell_(static_cast<double>(sheet.spec.cell_mm)),
        scale_(static_cast<int>(std::clamp<std::int64_t>(
            std::max(sheet.posts.cols, sheet.posts.rows) / 700 + 1, 1, 3))) {}

  // A pixel is inked by its distance from the nearest level, which its height and slope give.
  void DrawContours(double interval_mm) {
    std::vector<double> right(part_.cols);
    std::vector<double> down(part_.cols);
    for (std::int64_t row = part_.row0; row < part_.Bottom(); ++row) {
      sheet_.relief.GradientsAlong(part_.col0, row, right, down);
      for (std::int64_t x = 0; x < part_.cols; ++x) {
        const double levels_a_pixel =
            std::sqrt(right[x] * right[x] + down[x] * down[x]) * cell_ / interval_mm;
        if (levels_a_pixel == 0) continue;
        const double level = HeightAt(part_.col0 + x, row) / interval_mm;
        const double nearest = std::floor(level + 0.5);
        const double away = std::abs(level - nearest) / levels_a_pixel;
        if (away > 1.5) continue;
        const bool heavy = std::fmod(nearest, kContoursToAHeavyOne) == 0;
        // Lines fade where they would run together.
        const double room =
            std::clamp((heavy ? kContoursToAHeavyOne : 1) / levels_a_pixel / 3 - 0.5, 0.0, 1.0);
        const double cover = std::clamp((heavy ? 1.4 : 1.0) - away, 0.0, 1.0);
        Fill({part_.col0 + x, row, 1, 1}, kContourInk, room * cover * (heavy ? 0.85 : 0.6));
      }
    }
  }

  // At most one label goes near each point of a lattice that is fixed to the world, where a heavy
  // line crosses. All that decides it lies within the relief's margin.
  void LabelContours(double interval_mm) {
    constexpr std::int64_t kLattice = 256;
    constexpr std::int64_t kSearch = 32;
    const double heavy = kContoursToAHeavyOne * interval_mm;
    const Region near =
        Region{part_.col0 - 96, part_.row0 - 16, part_.cols + 192, part_.rows + 32} &
        sheet_.relief.region;
    const auto first = [](std::int64_t from) {
      return ((from + kLattice / 2 - 1) & -kLattice) + kLattice / 2;
    };
    for (std::int64_t row = first(near.row0); row < near.Bottom(); row += kLattice) {
      for (std::int64_t centre = first(near.col0); centre < near.Right(); centre += kLattice) {
        for (std::int64_t col = centre - kSearch; col < centre + kSearch; ++col) {
          const double from = std::floor(HeightAt(col, row) / heavy);
          const double to = std::floor(HeightAt(col + 1, row) / heavy);
          if (from == to) continue;
          const std::string text = MetresLabel(std::max(from, to) * heavy);
          const int scale = std::min(scale_, 2);
          Write(text, col - WidthOfText(text) * scale / 2, Down(row) - kLetterHeight * scale / 2,
                kContourInk, scale);
          break;
        }
      }
    }
  }

  void DrawGrid(double spacing_mm) {
    ForEachLine(part_.col0, part_.Right(), spacing_mm, [&](std::int64_t col, double) {
      Fill({col, part_.row0, 1, part_.rows}, kGridInk, 0.55);
    });
    ForEachLine(part_.row0, part_.Bottom(), spacing_mm, [&](std::int64_t row, double) {
      Fill({part_.col0, row, part_.cols, 1}, kGridInk, 0.55);
    });
  }

  // X goes along the top of the picture and Y down its left, on as many lines as there is room for.
  void LabelGrid(double spacing_mm) {
    const Region& all = sheet_.posts;
    const double farthest =
        cell_ * static_cast<double>(std::max({-all.col0, -all.row0, all.Right(), all.Bottom()}));
    const double longest = -std::ceil(farthest / spacing_mm) * spacing_mm;
    const double room_mm = cell_ * scale_ * (WidthOfText(MetresLabel(longest)) + 8);
    const double every_mm = spacing_mm * std::ceil(room_mm / spacing_mm);
    const std::int64_t gap = std::int64_t{2} * scale_;
    const std::int64_t height = std::int64_t{kLetterHeight} * scale_;
    ForEachLine(all.col0, all.Right(), every_mm, [&](std::int64_t col, double mm) {
      const std::string text = MetresLabel(mm);
      if (col + gap + std::int64_t{WidthOfText(text)} * scale_ <= all.Right())
        Write(text, col + gap, gap, kGridInk, scale_);
    });
    ForEachLine(all.row0, all.Bottom(), every_mm, [&](std::int64_t row, double mm) {
      const std::int64_t top = Down(row) + gap;
      if (top > height + 2 * gap && top + height <= all.rows)
        Write(MetresLabel(mm), all.col0 + gap, top, kGridInk, scale_);
    });
  }

  void MarkDraft() {
    const std::string text = fmt::format("DRAFT 1:{}", sheet_.draft);
    Write(text, sheet_.posts.Right() - std::int64_t{WidthOfText(text) + 3} * scale_,
          sheet_.posts.rows - std::int64_t{kLetterHeight + 3} * scale_, kDraftInk, scale_);
  }

 private:
  double HeightAt(std::int64_t col, std::int64_t row) const {
    return 1000 * sheet_.spec.Metres(sheet_.relief.At(col, row));
  }

  // How far down the finished picture a row lies.
  std::int64_t Down(std::int64_t row) const {
    return sheet_.bottom_up ? sheet_.posts.Bottom() - 1 - row : row - sheet_.posts.row0;
  }

  // Visits the post nearest to each multiple of the spacing, and that multiple.
  template <typename Visit>
  void ForEachLine(std::int64_t begin, std::int64_t end, double spacing_mm, Visit visit) const {
    for (auto line = std::llround(static_cast<double>(begin - 1) * cell_ / spacing_mm) - 1;;
         ++line) {
      const double mm = static_cast<double>(line) * spacing_mm;
      const std::int64_t post = std::llround(std::floor(mm / cell_ + 0.5));
      if (post >= end) return;
      if (post >= begin) visit(post, mm);
    }
  }

  void Fill(const Region& posts, const Ink& ink, double cover) {
    const Region shown = posts & part_;
    const int channels = pixels_.Channels();
    for (std::int64_t row = shown.row0; row < shown.Bottom(); ++row) {
      std::uint8_t* out =
          &pixels_.Bytes()[((row - part_.row0) * part_.cols + shown.col0 - part_.col0) * channels];
      for (std::int64_t i = 0; i < shown.cols * channels; ++i) {
        const double colour = ink[channels == 1 ? 1 : i % 3];
        out[i] = static_cast<std::uint8_t>(std::lround(out[i] + (colour - out[i]) * cover));
      }
    }
  }

  // The text stands the right way up in the finished picture, `down` pixels from its top.
  void Write(const std::string& text, std::int64_t col, std::int64_t down, const Ink& ink,
             int scale) {
    const auto place = [&](const Region& box) {
      const std::int64_t top = down + box.row0;
      return Region{
          col + box.col0,
          sheet_.bottom_up ? sheet_.posts.Bottom() - top - box.rows : sheet_.posts.row0 + top,
          box.cols, box.rows};
    };
    const Region card = place(
        Region{0, 0, std::int64_t{WidthOfText(text)} * scale, std::int64_t{kLetterHeight} * scale}
            .Grown(scale));
    if (!card.Meets(part_)) return;
    Fill(card, kPaper, 0.8);
    for (const Region& box : InkOfText(text, scale)) Fill(place(box), ink, 1);
  }

  const PreviewSheet& sheet_;
  Region part_;
  Pixels& pixels_;
  double cell_;
  int scale_;  // Of text.
};

}  // namespace

void DrawOverlays(const Overlays& overlays, const PreviewSheet& sheet, const Region& part,
                  Pixels& pixels) {
  Pen pen(sheet, part, pixels);
  const auto contours = static_cast<double>(overlays.contours_mm);
  const auto grid = static_cast<double>(overlays.grid_mm);
  if (contours != 0) pen.DrawContours(contours);
  if (grid != 0) pen.DrawGrid(grid);
  if (contours != 0) pen.LabelContours(contours);
  if (grid != 0) pen.LabelGrid(grid);
  if (sheet.draft != 1) pen.MarkDraft();
}

}  // namespace tsbm::cli
