#include "contact_sheet.h"

#include <stb_easy_font.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "common/io/console.h"
#include "preview.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

constexpr int kGap = 12;
constexpr int kLineHeight = 11;
constexpr int kLabelLines = 3;

// The font has printable ASCII alone.
std::string Drawable(std::string_view text) {
  std::string drawable;
  while (!text.empty()) {
    drawable += text[0] >= ' ' && text[0] <= '~' ? text[0] : '?';
    text.remove_prefix(std::max<std::size_t>(Utf8Length(text), 1));
  }
  return drawable;
}

// Drops letters from the middle, since names in a set tend to differ at the end.
std::string Shortened(const std::string& text, int width) {
  std::string shown = text;
  for (std::size_t kept = text.size(); stb_easy_font_width(shown.data()) > width && kept > 0;) {
    --kept;
    shown = text.substr(0, kept / 2) + "..." + text.substr(text.size() - (kept + 1) / 2);
  }
  return shown;
}

int TextScale(Size picture) { return picture.height >= 256 ? 2 : 1; }

Size CellFor(Size picture) {
  return {picture.width + kGap,
          picture.height + 4 + kLabelLines * kLineHeight * TextScale(picture) + kGap};
}

int MostCells(int length) { return (kMaxImageSide - kGap) / length; }

// Somewhat wider than high, as screens are.
int Columns(std::size_t count, Size cell) {
  const double wide =
      std::ceil(std::sqrt(1.4 * static_cast<double>(count) * cell.height / cell.width));
  const std::size_t rows =
      (count + static_cast<std::size_t>(wide) - 1) / static_cast<std::size_t>(wide);
  return std::min(static_cast<int>((count + rows - 1) / rows), MostCells(cell.width));
}

}  // namespace

std::size_t ContactSheet::Capacity(Size picture) {
  const Size cell = CellFor(picture);
  return Size{MostCells(cell.width), MostCells(cell.height)}.Area();
}

ContactSheet::ContactSheet(std::size_t count, Size picture)
    : picture_(picture),
      text_scale_(TextScale(picture)),
      cell_(CellFor(picture)),
      columns_(Columns(count, cell_)) {
  const int rows = static_cast<int>((count + columns_ - 1) / columns_);
  sheet_ = Blank({kGap + columns_ * cell_.width, kGap + rows * cell_.height}, kBackground);
}

void ContactSheet::Add(const PixelView& picture, const MaskFacts& facts) {
  const int col = kGap + count_ % columns_ * cell_.width;
  const int top = kGap + count_ / columns_ * cell_.height;
  ++count_;
  Paste(picture, sheet_, col, top);
  const int row = top + picture_.height + 4;
  const int line = kLineHeight * text_scale_;
  Label(Drawable(std::filesystem::path(facts.path).filename().string()), col, row, 255);
  Label(ShapeText(facts), col, row + line, 170);
  Label(HashText(facts.hash), col, row + 2 * line, 170);
}

PixelView ContactSheet::View() const {
  PixelView view = sheet_.View();
  view.size.height = kGap + (count_ + columns_ - 1) / columns_ * cell_.height;
  return view;
}

void ContactSheet::Label(std::string text, int col, int row, std::uint8_t gray) {
  // The font gives each letter as rectangles, of four corners each, clockwise from the top left.
  struct Corner {
    float x, y, z;
    std::uint32_t colour;
  };
  constexpr std::size_t kMostCornersInALetter = 64;
  text = Shortened(text, picture_.width / text_scale_);
  std::vector<Corner> corners(text.size() * kMostCornersInALetter);
  const int rectangles = stb_easy_font_print(0, 0, text.data(), nullptr, corners.data(),
                                             static_cast<int>(corners.size() * sizeof(Corner)));
  const auto scaled = [this](float length) { return static_cast<int>(length) * text_scale_; };
  for (int i = 0; i < rectangles; ++i) {
    const Corner& from = corners[4 * i];
    const Corner& to = corners[4 * i + 2];
    Paste(Blank({scaled(to.x - from.x), scaled(to.y - from.y)}, gray).View(), sheet_,
          col + scaled(from.x), row + scaled(from.y));
  }
}

}  // namespace tsbm::cli
