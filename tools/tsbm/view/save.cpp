#include "view/save.h"

#include <algorithm>

#include "common/io/console.h"
#include "common/io/files.h"

namespace tsbm::cli {
namespace {

constexpr std::int64_t kWidestWhole = 9 * kViewTileSide;
constexpr std::int64_t kWidestDraft = kWidestWhole / 4;

std::int64_t LongerSide(const WorldSpec& spec) {
  return std::max(spec.bounds.cols, spec.bounds.rows);
}

}  // namespace

Save::Save(const std::string& path, const SceneFlags& flags, int jobs, Shelf& shelf)
    : scene(path, flags, jobs, &shelf), look(Look::Of(Exact().Spec(), Exact().Edits())) {
  if (!path.empty() && !scene.IsLog()) lines = LinesOfFile(path);
  levels.push_back(Exact().Spec());
  const Replay unedited = Must(Replay::Make({levels[0]}, Exact().Masks()), path);
  const auto add_level = [&] {
    levels.push_back(Must(unedited.Draft(1 << levels.size()), path).Spec());
  };
  for (; LongerSide(levels.back()) > kWidestWhole; ++whole) add_level();
  // Even a small world gets a draft, since its edits may be slow.
  const std::int64_t widest =
      std::clamp<std::int64_t>(LongerSide(levels.back()) / 3, 200, kWidestDraft);
  while (LongerSide(levels.back()) > widest) add_level();
}

Terrain Save::At(int level) const { return level == 0 ? Exact() : Exact().Draft(1 << level); }

bool Save::StartsAs(const Save& other) const {
  const auto start = [](WorldSpec spec) {
    spec.layers.resize(spec.blended);
    spec.sea.reset();
    return spec;
  };
  return start(levels[0]) == start(other.levels[0]) &&
         Exact().Start().heights == other.Exact().Start().heights;
}

Json Save::Describe() const {
  const WorldSpec& spec = levels[0];
  Json world = {{"real", spec.HasHeights()},
                {"datum", DatumOf(spec)},
                {"ceiling", spec.Metres(kPostMax) - DatumOf(spec)},
                {"sea", spec.sea ? Json(spec.Metres(*spec.sea) - DatumOf(spec)) : Json()},
                {"whole", whole},
                {"levels", Json::array()},
                {"layers", Json::array()}};
  for (const WorldSpec& level : levels) {
    const double cell = static_cast<double>(level.cell_mm) / 1000;
    world["levels"].push_back({{"cell", cell},
                               {"x", cell * static_cast<double>(level.bounds.col0)},
                               {"y", cell * static_cast<double>(level.bounds.row0)},
                               {"cols", level.bounds.cols},
                               {"rows", level.bounds.rows}});
  }
  for (std::size_t i = 0; i < look.layers.size(); ++i) {
    const bool drawn = i < look.coats.size();
    world["layers"].push_back(
        {{"name", look.layers[i]},
         {"colour", drawn ? Json(fmt::format("#{:06x}", look.Srgb(i))) : Json()}});
  }
  return world;
}

std::vector<std::string> LinesOfFile(const std::string& path) {
  std::vector<std::string> lines;
  try {
    const std::string text = ReadTextFile(path);
    for (std::string_view rest = text; !rest.empty();) {
      std::string& line = lines.emplace_back(TakeUntil(rest, '\n'));
      if (line.ends_with('\r')) line.pop_back();
    }
  } catch (const Failure&) {
    return {};
  }
  return lines;
}

std::string LineText(const std::vector<std::string>& lines, std::int64_t number) {
  constexpr std::size_t kLongest = 300;
  if (number < 1 || number > std::ssize(lines)) return {};
  std::string line = lines[number - 1].substr(0, kLongest);
  std::ranges::replace(line, '\t', ' ');
  return Printable(line) + (lines[number - 1].size() > kLongest ? "..." : "");
}

std::size_t CommonEdits(std::span<const Edit> a, std::span<const Edit> b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace tsbm::cli
