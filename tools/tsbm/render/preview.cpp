#include "preview.h"

#include <algorithm>
#include <cstdlib>

#include "common/io/console.h"
#include "render/hillshade.h"
#include "tsbm/import/steps.h"

namespace tsbm::cli {
namespace {

Size Within(Size size, Size room) {
  const double scale = std::min(1.0 * room.width / size.width, 1.0 * room.height / size.height);
  const auto scaled = [scale](int length) {
    return std::max(1, static_cast<int>(length * scale + 1e-6));
  };
  return {scaled(size.width), scaled(size.height)};
}

// The parameters of an escape sequence that follow "38;" or "48;".
std::string GrayCode(int gray) {
  static const bool true_colour = [] {
    const char* setting = std::getenv("COLORTERM");
    const std::string_view kind = setting == nullptr ? "" : setting;
    return kind == "truecolor" || kind == "24bit";
  }();
  if (true_colour) return fmt::format("2;{0};{0};{0}", gray);
  // The 256-colour palette has black at 16, white at 231, and grays 8, 18 ... 238 from 232.
  return fmt::format("5;{}", gray < 4     ? 16
                             : gray > 246 ? 231
                                          : 232 + std::min((gray - 3) / 10, 23));
}

std::string HalfBlocks(const std::uint8_t* upper, const std::uint8_t* lower, int width) {
  std::string line;
  std::string colours;
  for (int x = 0; x < width; ++x) {
    std::string wanted = fmt::format("\x1b[38;{};{}m", GrayCode(upper[x]),
                                     lower ? fmt::format("48;{}", GrayCode(lower[x])) : "49");
    if (wanted != colours) line += colours = std::move(wanted);
    line += "\u2580";
  }
  return line + "\x1b[0m";
}

std::string Ascii(const std::uint8_t* upper, const std::uint8_t* lower, int width) {
  constexpr std::string_view kRamp = " .:-=+*#%@";
  std::string line;
  for (int x = 0; x < width; ++x) {
    const std::size_t sum = upper[x] + (lower ? lower[x] : upper[x]);
    line += kRamp[(sum * (kRamp.size() - 1) + 255) / 510];
  }
  return line.erase(line.find_last_not_of(' ') + 1);
}

}  // namespace

Size PreviewRoom(int text_lines) {
  constexpr int kLargest = 256;
  const int lines = TerminalRows() - text_lines - 1;  // The last is the shell's prompt.
  return {std::min(TerminalColumns(), kLargest), std::clamp(2 * lines, 8, kLargest)};
}

Pixels Thumbnail(const PixelView& plane, Size room, bool shade) {
  const Size size = Within(plane.size, room);
  // Slopes are taken before enlarging, which makes steps, but after shrinking, which hides noise.
  const bool enlarging = size.width > plane.size.width;
  Pixels picture = ResizeByArea(plane, enlarging ? plane.size : size);
  if (shade) picture = Hillshade(picture);
  if (enlarging) picture = ResizeByArea(picture.View(), size);
  SetDepth(picture, 8);
  return picture;
}

void PrintPreview(const PixelView& picture) {
  const auto draw = UseColour() ? HalfBlocks : Ascii;
  for (int y = 0; y < picture.size.height; y += 2) {
    const auto* lower = y + 1 < picture.size.height ? picture.Row<std::uint8_t>(y + 1) : nullptr;
    Write(draw(picture.Row<std::uint8_t>(y), lower, picture.size.width) + '\n');
  }
}

void Paste(const PixelView& picture, Pixels& onto, int col, int row) {
  const std::size_t pitch = onto.Dimensions().width;
  for (int y = 0; y < picture.size.height; ++y) {
    std::copy_n(picture.Row<std::uint8_t>(y), picture.size.width,
                &onto.Bytes()[(row + y) * pitch + col]);
  }
}

Pixels Blank(Size size, std::uint8_t gray) {
  Pixels blank(size, 1, SampleType::kU8);
  std::ranges::fill(blank.Bytes(), gray);
  return blank;
}

}  // namespace tsbm::cli
