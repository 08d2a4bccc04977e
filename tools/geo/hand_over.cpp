// Loading GDAL takes far longer than most runs of tsbm, so it lives in a program of its own.

#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "geo/commands.h"

namespace tsbm::geo {

void HandOver::operator()(const cli::Operands&, const SharedOptions&) const {
  // It lies beside this program. Where that has no known folder, PATH is searched.
  std::error_code unknown;
  std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (unknown) program = argv[0];
  program.replace_filename("tsbm-geo");
  execvp(program.c_str(), argv);
  if (errno != ENOENT) throw cli::SystemFailure("run", program.string(), errno);
  throw cli::InputFailure(
      {ErrorCode::kUnsupportedFormat,
       "this command needs GDAL, and tsbm-geo is not beside tsbm. Install the tsbm-geo package, or "
       "install libgdal-dev and build with -DTSBM_BUILD_GEO=ON, as 'tools/run tsbm ground' does"});
}

}  // namespace tsbm::geo
