#include <string>

#include "brush/studio.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::test {
namespace {

constexpr std::string_view kEverything =
    "cell 1m\n"
    "brush mask=36aee7d5c7cfa67e half-side=40m angle=90 mirror=yes falloff=linear hardness=0.25"
    " mode=set amount=2000\n"
    "dab 100m,-120cm\n"
    "stroke spacing=10m 1,2 3,4 5,6\n"
    "brush half-side=5 amount=1\ndab 0,0\n";

void CheckEverything(std::string_view text) {
  const EditList list = Must(ParseStrokes(text));
  const EditBrush brush{.shape = {0x36aee7d5c7cfa67e, 40'000, kQuarterTurn, kBrushMaskMirror,
                                  BrushFalloff::kLinear, kBrushHardnessOne / 4},
                        .mode = EditMode::kSet,
                        .amount = {Height::Units(2000)}};
  const EditBrush fresh{.shape = {0, 5}, .amount = {Height::Units(1)}};  // It inherits nothing.
  CHECK(list ==
        EditList{{1000},
                 {{.brush = brush, .points = {{{100'000, -1200}}}},
                  {.brush = brush, .points = {{{1, 2}}, {{3, 4}}, {{5, 6}}}, .spacing_mm = 10'000},
                  {.brush = fresh, .points = {{}}}}});
}

TEST_CASE("every keyword and key is read") { CheckEverything(kEverything); }

TEST_CASE("stroke files are read as people and their editors save them") {
  CheckEverything(
      "\xef\xbb\xbf# A comment\r\n\r\n"
      "BRUSH\tAmount=2000 MODE=Set Mask=36AEE7D5C7CFA67E half-side=40M angle=-270.0 mirror=YES"
      " falloff=Linear hardness=.25  # and another\r\n"
      "  Cell 100cm\r\ncell 1m\r\n"
      "Dab 100m,-1.2m\r\n"
      "Stroke 1,2 3,4 5,6 Spacing=10m\r\n"
      "brush half-side=5mm amount=1\rdab 0,0");

  std::string utf16 = "\xff\xfe";
  for (const char letter : kEverything) utf16 += {letter, '\0'};
  CheckEverything(utf16);
}

TEST_CASE("masks named by path go to the loader, whose refusal gets the line") {
  const auto load = [](std::string_view path) -> Result<std::uint64_t> {
    if (path == "My Brushes/a=#1.png") return std::uint64_t{42};
    return Error{ErrorCode::kBadMagic, "not a mask"};
  };
  const std::string text = "cell 1\nbrush mask=\"My Brushes/a=#1.png\" half-side=1 amount=1\n";
  CHECK(Must(ParseStrokes(text + "dab 0,0", load)).edits.at(0).brush.shape.MaskHash == 42);
  const auto refused = ParseStrokes(text + "brush mask=b.png half-side=1 amount=1", load);
  REQUIRE(!refused);
  CHECK(refused.error().code == ErrorCode::kBadMagic);
  CHECK(refused.error().line == 3);
}

void CheckRefusal(const std::string& text, std::int64_t line, std::string_view cause) {
  CAPTURE(text);
  const auto list = ParseStrokes(text);
  REQUIRE(!list);
  CAPTURE(list.error().message);
  CHECK(list.error().line == line);
  CHECK(list.error().message.find(cause) != std::string::npos);
}

TEST_CASE("a bad line is named, with its cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"smudge 1,2", "'smudge'"},
      {"cell", "one length"},
      {"cell 0", "'0'"},
      {"cell 2m", "already 1m"},

      {"brush half-side=1m", "needs an amount"},
      {"brush half-side=8193m amount=1", "8192 cells"},
      {"brush half-side=0.5", "'0.5'"},
      {"brush radius=1m", "'radius'"},
      {"brush amount = 1", "KEY=VALUE"},
      {"brush amount=1 amount=2", "twice"},
      {"brush amount=65536", "0 to 65535"},
      {"brush amount=-5", "mode=lower"},
      {"brush angle=nan", "degrees"},
      {"brush hardness=1.01", "0 to 1"},
      {"brush hardness=0,5", "'0,5'"},
      {"brush mirror=maybe", "yes or no"},
      {"brush falloff=gauss", "smooth"},
      {"brush mode=blur", "raise"},
      {"brush mask=hill.png amount=1", "16 hex digits"},
      {"brush mask=\"hill", "quote"},
      {"dab", "one point"},
      {"dab 1,2 3,4", "one point"},
      {"dab 1, 2", "no spaces"},
      {"dab 1,5m,2,5m", "X,Y"},
      {"dab 1,2mi", "'2mi'"},
      {"dab 1000000000001,0", "limit"},
      {"stroke 1,2 3,4", "needs a spacing"},
      {"stroke spacing=0 1,2 3,4", "spacing"},
      {"stroke spacing = 1 1,2", "KEY=VALUE"},
      {"stroke spacing=1 spacing=1 1,2", "twice"},
      {"stroke spacing=1 amount=1 1,2", "'amount'"},
      {"stroke spacing=1", "one point"},
  };
  for (const auto& [line, cause] : cases) {
    CheckRefusal(std::string("cell 1m\nbrush half-side=1m amount=1\n\n") + line + "\n", 4, cause);
  }
  CheckRefusal("cell 1\nbrush amount=1\ndab 0,0", 3, "needs a half-side");
  CheckRefusal("", 0, "no cell");
  CheckRefusal("brush half-side=1 amount=1\ndab 0,0\ncell 1", 2, "no cell");
  CheckRefusal("cell 1\ndab 0,0", 2, "no brush");
}

TEST_CASE("lines and brushes are read for a world that exists") {
  const WorldSpec spec{1000, {0, 0, 9, 9}, -10'000, 90'000};
  const std::vector<Edit> edits =
      Must(ParseEdits("undo\ncell 1m\nbrush half-side=2m amount=3m\ndab 0,0", spec));
  CHECK(edits.at(0).kind == EditKind::kUndo);
  CHECK(edits.at(1).brush == EditBrush{.shape = {0, 2000}, .amount = {spec.Rise(3000)}});
  CHECK(edits.at(1).brush == Must(ParseBrush("half-side=2m amount=3m", spec)));
  CHECK(!ParseEdits("heights 0m 90m", spec));
  CHECK(!ParseBrush("half-side=9000m amount=3m", spec));
}

}  // namespace
}  // namespace tsbm::test
