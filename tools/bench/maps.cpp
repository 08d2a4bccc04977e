// Whole runs of `tsbm sculpt`.
#include <algorithm>
#include <filesystem>
#include <thread>

#include "bench/harness.h"
#include "bench/process.h"
#include "common/io/files.h"

namespace tsbm::bench {
namespace {

// Old output is removed untimed, so that every run writes a new file.
std::function<double()> Writing(const std::string& output, const CommandLine& command) {
  return [=] {
    std::filesystem::remove(output);
    return TimeProcess(command);
  };
}

// Both read one TIFF of floats. gdaldem draws gray with no shadows, and so has a third of the
// samples to compress. The pictures differ, so they are compared only in that both hold detail.
void ComparePreview(const Report& report, std::string_view name) {
  if (!IsInstalled("gdaldem")) return report.Skip(name, "install gdal-bin");
  const Scratch scratch;
  const std::string head = "cell 1m\nheights 0m 400m\n";
  cli::WriteFile(scratch / "bare", {cli::AsBytes(head)});
  cli::WriteFile(scratch / "hills",
                 {cli::AsBytes(head + "brush amount=400m noise=1500m\narea all\n")});
  const std::string ground = scratch / "ground.tif";
  const std::string ours = scratch / "ours.png";
  const std::string theirs = scratch / "theirs.png";
  TimeProcess({TSBM_TOOL, "sculpt", scratch / "hills", "--size", "4097x4097", "-o", ground});
  const auto seconds =
      Race({Writing(ours, {TSBM_TOOL, "sculpt", scratch / "bare", "--heightmap", ground,
                           "--preview", ours, "-j", "1"}),
            Writing(theirs, {"gdaldem", "hillshade", "-q", "-compute_edges", ground, theirs})},
           3);
  RequireAgreement(
      std::min(std::filesystem::file_size(ours), std::filesystem::file_size(theirs)) > 1 << 22,
      name);
  report.Compare(name, "gdaldem hillshade", seconds[0], seconds[1]);
}

void CompareIsland(const Report& report, std::string_view name) {
  if (std::thread::hardware_concurrency() < 2) return report.Skip(name, "it needs two cores");
  const Scratch scratch;
  const auto on = [&](const std::string& cores) {
    const std::string preview = scratch / (cores + ".png");
    return Writing(preview,
                   {TSBM_TOOL, "sculpt", std::string(TSBM_SAMPLES_DIR) + "/island.strokes", "-o",
                    scratch / (cores + "-heights.png"), "--preview", preview, "-j", cores});
  };
  const auto seconds = Race({on("2"), on("1")}, 3);
  RequireAgreement(cli::FileHolds(scratch / "1.png", {cli::ReadFile(scratch / "2.png").bytes()}),
                   name);
  report.Compare(name, "one thread", seconds[0], seconds[1]);
}

}  // namespace

void RunMaps(const Report& report) {
  if (report.Wants("map/preview")) ComparePreview(report, "map/preview");
  if (report.Wants("map/two-threads")) CompareIsland(report, "map/two-threads");
}

}  // namespace tsbm::bench
