// Loading GDAL takes far longer than most runs of tsbm, so it lives in a program of its own.

#ifndef _WIN32
#include <unistd.h>
#endif

#include <cerrno>
#include <filesystem>

#include "geo/commands.h"

namespace tsbm::geo {

void HandOver::operator()(const cli::Operands&, const SharedOptions&) const {
#ifdef _WIN32
  throw cli::InputFailure({ErrorCode::kUnsupportedFormat,
                           "this command needs GDAL, which the Windows build lacks. Run it with "
                           "tsbm for Linux, such as "
                           "in WSL, and use its output here. sculpt --heightmap reads a single "
                           "projected GeoTIFF without it"});
#else
  // It lies beside this program. Where that has no known folder, PATH is searched.
  std::error_code unknown;
  std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (unknown) program = argv[0];
  program.replace_filename("tsbm-geo");
  execvp(program.c_str(), argv);
  if (errno != ENOENT) throw cli::SystemFailure("run", program.string(), errno);
  throw cli::InputFailure(
      {ErrorCode::kUnsupportedFormat,
       "this command needs GDAL, and tsbm-geo is not beside tsbm. Install the tsbm-geo package. Or "
       "install libgdal-dev, and then build with -DTSBM_BUILD_GEO=ON or run pip install again on "
       "the sources; 'tools/run tsbm ground' does that by itself"});
#endif
}

}  // namespace tsbm::geo
