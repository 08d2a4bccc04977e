// The options and help of `tsbm ground` and `tsbm shapes`. Nothing here needs GDAL.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "common/cli/command.h"
#include "common/cli/height_flags.h"

namespace tsbm::geo {

struct Point {
  double x = 0;  ///< East, or a longitude.
  double y = 0;
  friend auto operator<=>(const Point&, const Point&) = default;
};

struct SharedOptions {
  std::string output;
  std::string input_crs;
  bool json = false;
  bool force = false;
};

struct GroundOptions : SharedOptions, cli::HeightFlags {
  std::int64_t cell_mm = 0;
  std::optional<Point> centre;
  std::optional<std::pair<std::int64_t, std::int64_t>> size_mm;
  std::string crs;
  bool despike = false;
};

struct ShapesOptions : SharedOptions {
  std::string ground;
  std::string name_field;
  bool swap_axes = false;
};

cli::Command GroundCommand(std::function<void(const cli::Operands&, const GroundOptions&)> run);
cli::Command ShapesCommand(std::function<void(const cli::Operands&, const ShapesOptions&)> run);

/// Runs either command by starting tsbm-geo in place of this program, with the same arguments.
struct HandOver {
  char** argv;
  [[noreturn]] void operator()(const cli::Operands&, const SharedOptions&) const;
};

}  // namespace tsbm::geo
