#include "outputs/probe.h"

#include <fmt/ranges.h>

#include "commands.h"
#include "inputs/scene.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::cli {
namespace {

struct ProbeFlags {
  SceneFlags scene;
  int jobs = 1;
  bool json = false;
};

// A bare length counts millimetres in a stroke file, which nobody means here.
WorldPoint ParsePlace(const std::string& text) {
  const Result<WorldPoint> place = ParsePoint(text);
  const std::size_t comma = text.find(',');
  const auto has_unit = [](std::string_view length, std::int64_t mm) {
    return mm == 0 || Lower(length).ends_with('m');
  };
  if (place && has_unit(text.substr(0, comma), place->x_mm) && has_unit(text, place->y_mm))
    return *place;
  throw UsageFailure(Quoted(text) + " is not a place with its units, such as 120m,1.5km");
}

std::string ProbeLine(const Json& record) {
  std::string line =
      fmt::format("{:.12g}m,{:.12g}m  ", record["x_m"].get<double>(), record["y_m"].get<double>());
  line += record["height_m"].is_null()
              ? fmt::format("height {:.2f} units", record["units"].get<double>())
              : fmt::format("height {:.2f}m, slope {:.1f} degrees",
                            std::round(100 * record["height_m"].get<double>()) / 100 + 0.0,
                            record["slope"].get<double>());
  if (record.contains("easting")) {
    line += fmt::format(", easting {:.10g}, northing {:.10g}", record["easting"].get<double>(),
                        record["northing"].get<double>());
  }
  for (const auto& layer : record["layers"].items()) {
    const double percent = 100 * layer.value().get<double>();
    if (percent >= 0.5) line += fmt::format(", {} {:.0f}%", layer.key(), percent);
  }
  const auto lines = record["lines"].get<std::vector<std::int64_t>>();
  if (lines.empty()) return line + "; no edit changed it";
  return fmt::format("{}; changed by line{} {}", line, lines.size() == 1 ? "" : "s",
                     fmt::join(lines, ", "));
}

Exit ProbePlaces(const ProbeFlags& flags, const Operands& operands) {
  if (operands.size() < 2) throw UsageFailure("give a stroke file and a place, such as 120m,1.5km");
  std::vector<WorldPoint> places(operands.size() - 1);
  std::transform(operands.begin() + 1, operands.end(), places.begin(), ParsePlace);
  SceneFlags given = flags.scene;
  const std::string path = given.StrokesIn(operands.front());
  const Scene scene(path, given, flags.jobs);
  Progress bar("Probing");
  const auto progress = [&](std::int64_t done, std::int64_t total) { bar.Update(done, total); };
  for (Json& record : Probe(scene.GetTerrain(), places, progress)) {
    flags.json ? PrintJson(std::move(record)) : Print("{}\n", Printable(ProbeLine(record)));
  }
  return Exit::kDone;
}

}  // namespace

Command ProbeCommand() {
  const auto flags = std::make_shared<ProbeFlags>();
  return {
      .name = "probe",
      .summary = "Say what is at places on a terrain, and which lines made it",
      .operands = "FILE X,Y...",
      .description =
          "For the post nearest to each place, prints its height, slope and layers, and the lines "
          "of the edits that changed it. Only what those posts depend on is computed, so the world "
          "may be of any size. FILE is a stroke file, an edit log or a heightmap.",
      .options = flags->scene.Around(
          {Flag("--flip-y", flags->scene.flip_y, "The heightmap's rows run from the bottom up"),
           JobsOption(flags->jobs), JsonFlag(flags->json)}),
      .examples = {"tsbm probe islet.strokes --size 769x513 380m,250m 0.1km,40m"},
      .run = [flags](const Operands& operands) { return ProbePlaces(*flags, operands); },
  };
}

}  // namespace tsbm::cli
