#include <bit>
#include <cmath>
#include <filesystem>

#include "commands.h"
#include "render/lettering.h"
#include "render/preview.h"

namespace tsbm::cli {
namespace {

struct ShowOptions : MaskOptions {
  bool mips = false;
  bool shade = false;
};

constexpr std::uint8_t kBackground = 40;

struct Portrait {
  Pixels picture;
  std::string caption;
};

// The levels that fit, side by side and to scale, each half the size of the last.
Portrait DrawChain(const BrushMask& mask, Size room, bool shade, std::uint8_t background) {
  constexpr int kGap = 1;
  const auto width_from = [](int side) { return 2 * side + kGap * std::bit_width(unsigned(side)); };
  auto size = static_cast<int>(std::bit_floor(static_cast<unsigned>(room.height)));
  while (size > 1 && static_cast<int>(width_from(size)) > room.width) size /= 2;
  int first = 0;
  while (mask.LevelSide(first) > size) ++first;

  Portrait portrait{Blank({static_cast<int>(width_from(size)), size}, background),
                    fmt::format(", levels {} to {}", first, mask.Levels() - 1)};
  for (int level = first, col = 0; level < mask.Levels(); ++level, col += size + kGap, size /= 2) {
    const int side = mask.LevelSide(level);
    const PixelView plane{mask.LevelTexels(level), {side, side}, 1, SampleType::kU16};
    Paste(Thumbnail(plane, {size, size}, shade).View(), portrait.picture, col, 0);
  }
  return portrait;
}

// Loads and draws each input, and gives the pictures to `use` in order.
Exit DrawAll(const ShowOptions& options, const std::vector<Input>& inputs, Size room,
             std::uint8_t background,
             const std::function<void(const MaskFacts&, const Portrait&)>& use) {
  return RunBatch(inputs, options, [&](const Input& input, Ration& ration) {
    const LoadedMask mask = LoadMask(input, options.import, &ration);
    if (options.mips) ration.Take(MipBytes(mask.facts));
    const auto portrait = std::make_shared<Portrait>(
        options.mips ? DrawChain(*Must(MakeMask(mask.plane)), room, options.shade, background)
                     : Portrait{Thumbnail(mask.plane.View(), room, options.shade), ""});
    return [&use, facts = mask.facts, portrait] {
      Announce(facts);
      use(facts, *portrait);
      return Exit::kDone;
    };
  });
}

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
  for (std::size_t kept = text.size(); WidthOfText(shown) > width && kept > 0;) {
    --kept;
    shown = text.substr(0, kept / 2) + "..." + text.substr(text.size() - (kept + 1) / 2);
  }
  return shown;
}

// A grid of labelled pictures, filled in reading order.
class ContactSheet {
 public:
  // Pictures shrink as there are more of them, so that the sheet is never past an image's limit.
  ContactSheet(std::size_t count, bool wide) {
    const auto most = [](int length) { return (kMaxImageSide - kGap) / length; };
    std::size_t capacity = 0;
    for (int side = count <= 2 ? 512 : count <= 20 ? 256 : 128; count > capacity; side /= 2) {
      if (side < 64) {
        throw InputFailure(
            {ErrorCode::kPastLimit,
             fmt::format("a sheet holds at most {} masks, not {}; show fewer at a time", capacity,
                         count)});
      }
      picture_ = {wide ? 2 * side + 16 : side, side};
      text_scale_ = side >= 256 ? 2 : 1;
      cell_ = {picture_.width + kGap, side + 4 + 3 * kLineHeight * text_scale_ + kGap};
      capacity = Size{most(cell_.width), most(cell_.height)}.Area();
    }
    // Somewhat wider than high, as screens are.
    const auto groups_of = [n = static_cast<int>(count)](int size) {
      return (n + size - 1) / size;
    };
    const double across = std::sqrt(1.4 * static_cast<double>(count) * cell_.height / cell_.width);
    columns_ =
        std::min(groups_of(groups_of(static_cast<int>(std::ceil(across)))), most(cell_.width));
    sheet_ = Blank({kGap + columns_ * cell_.width, kGap + groups_of(columns_) * cell_.height},
                   kBackground);
  }

  Size Room() const { return picture_; }
  int Count() const { return count_; }
  // The rows that were used.
  PixelView View() const {
    PixelView view = sheet_.View();
    view.size.height = kGap + (count_ + columns_ - 1) / columns_ * cell_.height;
    return view;
  }

  void Add(const PixelView& picture, const MaskFacts& facts) {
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

 private:
  static constexpr int kGap = 12;
  static constexpr int kLineHeight = 11;

  void Label(const std::string& text, int col, int row, std::uint8_t gray) {
    for (const Region& ink :
         InkOfText(Shortened(text, picture_.width / text_scale_), text_scale_)) {
      Paste(Blank(SizeOf(ink), gray).View(), sheet_, col + static_cast<int>(ink.col0),
            row + static_cast<int>(ink.row0));
    }
  }

  Size picture_;
  int text_scale_ = 1;
  Size cell_;
  int columns_;
  int count_ = 0;
  Pixels sheet_;
};

Exit SaveSheet(const ShowOptions& options, const Operands& operands) {
  const std::vector<Input> inputs = MaskInputs(operands);
  if (!options.force) {
    for (const Input& input : inputs) RefuseToOverwrite(input.path, options.output);
  }
  ContactSheet sheet(inputs.size(), options.mips);
  const Exit exit = DrawAll(options, inputs, sheet.Room(), kBackground,
                            [&](const MaskFacts& facts, const Portrait& portrait) {
                              sheet.Add(portrait.picture.View(), facts);
                            });
  if (sheet.Count() == 0) return exit;
  SavePng(options.output, sheet.View(), MarkedAuthor("show", options.force));
  if (options.output != "-") {
    Print("{}  {}, {}\n", Printable(options.output), SizeText(sheet.View().size),
          Count(sheet.Count(), "mask"));
  }
  return exit;
}

Exit Show(const ShowOptions& options, const Operands& operands) {
  if (!options.output.empty()) {
    RequirePngName(options.output);
    return SaveSheet(options, operands);
  }
  return DrawAll(options, MaskInputs(operands), PreviewRoom(2), UseColour() ? kBackground : 0,
                 [](const MaskFacts& facts, const Portrait& portrait) {
                   Print("{}{}\n", Headline(facts), portrait.caption);
                   PrintPreview(portrait.picture.View());
                 });
}

}  // namespace

Command ShowCommand() {
  const auto options = std::make_shared<ShowOptions>();
  return {
      .name = "show",
      .summary = "Preview masks in the terminal, or on a contact sheet",
      .operands = "[MASK|DIR|SET...]",
      .description = std::string("Draws each mask with row 0 at the top: in half blocks on a "
                                 "terminal, or in ASCII when piped or under NO_COLOR. ") +
                     kWithNoPath,
      .options = options->import.After({
          Flag("--shade", options->shade, "Draw it as terrain, lit from the top left"),
          Flag("--mips", options->mips, "Draw the levels that fit, side by side"),
          TextOption("-o,--output", "PNG", options->output,
                     "Write a contact sheet, labelled with name, size and hash"),
          JobsOption(options->jobs),
          ForceFlag(options->force),
      }),
      .examples = {"tsbm show mask.tsbm --shade", "tsbm show mask.tsbm --mips",
                   "tsbm show brushes/ --shade -o sheet.png"},
      .run = [options](const Operands& operands) { return Show(*options, operands); },
  };
}

}  // namespace tsbm::cli
