#include "geo/shapes/shapes.h"

#include "common/io/console.h"
#include "common/io/json.h"
#include "geo/gis/files.h"
#include "geo/shapes/features.h"
#include "geo/shapes/join.h"

namespace tsbm::geo {
namespace {

struct Shape {
  std::vector<Points> parts;
  bool is_area = false;
};

std::map<std::string, Shape> ShapesFrom(std::map<std::string, Features> all, double tolerance) {
  std::map<std::string, Shape> shapes;
  cli::Progress progress("joining");
  std::size_t done = 0;
  for (auto& [name, features] : all) {
    for (const Points& line : JoinLines(std::move(features.lines), tolerance))
      shapes[name].parts.push_back(Thinned(line, tolerance));
    if (!features.area.Empty()) {
      // An area would take a line of the same name for one more outline.
      std::string own = name;
      while (shapes.contains(own) || (own != name && all.contains(own))) own += "-area";
      shapes[own] = {features.area.TakeRings(tolerance), /*is_area=*/true};
    }
    progress.Update(++done, all.size());
  }
  return shapes;
}

void AppendPart(std::string& text, const std::string& name, const Points& part, double cell) {
  constexpr std::size_t kColumns = 100;
  constexpr double kLongestSpan = 500e3;  // Half of what a path allows.
  Points points = Densified(part, kLongestSpan);
  const bool closed = points.size() >= 4 && points.front() == points.back();
  if (closed) points.pop_back();
  std::size_t line_start = text.size();
  text += fmt::format("shape {}{}", name, closed ? " closed=yes" : "");
  const double steps = cell >= 1 ? 100 : 1000;
  const auto rounded = [&](double metres) { return std::round(metres * steps) / steps + 0.0; };
  for (const auto [x, y] : points) {
    const std::string point = fmt::format(" {}m,{}m", rounded(x), rounded(y));
    if (text.size() - line_start + point.size() + 2 > kColumns) {
      text += " \\\n ";
      line_start = text.size() - 1;
    }
    text += point;
  }
  text += '\n';
}

std::string Summary(const Shape& shape) {
  if (shape.is_area) return "an area with " + cli::Count(shape.parts.size(), "outline");
  double length = 0;
  for (const Points& part : shape.parts) length += LengthOf(part);
  return fmt::format("{} of {:.0f}m{}", cli::Count(shape.parts.size(), "line"), length,
                     shape.parts.size() > 1 ? " in all" : "");
}

}  // namespace

void MakeShapes(const cli::Operands& files, const ShapesOptions& options) {
  const Frame frame = Frame::Of(options.ground);
  const std::map<std::string, Shape> shapes =
      ShapesFrom(ReadFeatures(files, frame, options), frame.cell / 4);
  std::string text =
      "# Made by 'tsbm shapes'. Points are metres east and south of the heightmap's first post.\n";
  std::vector<std::string> names;
  for (const auto& [name, shape] : shapes) {
    for (const Points& part : shape.parts) AppendPart(text, name, part, frame.cell);
    names.push_back(name);
  }
  SaveOutput(cli::AsBytes(text), "shapes", options);

  if (options.json) return cli::PrintJson({{"output", options.output}, {"shapes", names}});
  if (options.output == "-") return;
  cli::Print("{}  {}\n", cli::Printable(options.output), cli::Count(shapes.size(), "shape"));
  for (const auto& [name, shape] : shapes) cli::Print("  @{}  {}\n", name, Summary(shape));
}

}  // namespace tsbm::geo
