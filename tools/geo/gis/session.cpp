#include "geo/gis/session.h"

#include <cpl_conv.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <new>
#include <utility>

#include "common/io/console.h"
#include "geo/gis/offline.h"

namespace tsbm::geo {
namespace {

// The first error is the cause; GDAL follows it with one from each of its callers.
std::string first_error;
bool out_of_memory = false;

void CPL_STDCALL KeepFirstError(CPLErr level, CPLErrorNum number, const char* message) {
  if (level < CE_Failure || !first_error.empty()) return;
  // GEOS says this of a ring that is not closed, or a line of one point. Both are common.
  if (std::string_view(message).starts_with("IllegalArgumentException")) return;
  first_error = message;
  std::ranges::replace(first_error, '\n', ' ');
  out_of_memory = number == CPLE_OutOfMemory;
}

}  // namespace

void StartGdal() {
  CPLSetErrorHandler(KeepFirstError);
  std::error_code unknown;
  CPLSetConfigOption("CPL_TMPDIR", std::filesystem::temp_directory_path(unknown).c_str());
  CPLSetConfigOption("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");  // Leave nothing beside the inputs.
  CPLSetConfigOption("GTIFF_REPORT_COMPD_CS", "YES");          // It holds the unit of heights.
  CPLSetConfigOption("GDAL_NUM_THREADS", "1");                 // The error above has no lock.
  CPLSetConfigOption("OSM_MAX_TMPFILE_SIZE", "8");  // Megabytes of nodes, before they go to disk.
  CPLSetConfigOption("OSM_USE_CUSTOM_INDEXING", "NO");  // It needs the nodes in order.
  // Each window of an input is read once, so a cache would only hold what lies beside it.
  GDALSetCacheMax64(4 << 20);
  ForbidSockets();
  GDALAllRegister();
  RefuseRemoteSources();
}

cli::Failure Refusal(std::string message, std::string path) {
  return cli::InputFailure({ErrorCode::kBadValue, std::move(message)}, std::move(path));
}

void ClearGdalError() { first_error.clear(); }

void CheckGdal(bool succeeded, std::string_view action, const std::string& path) {
  if (!RemoteSource().empty()) {
    throw Refusal(fmt::format("cannot {}: it names {}, and only local files are read; download "
                              "that, and give the file",
                              action, RemoteSource()),
                  path);
  }
  if (succeeded && first_error.empty()) return;
  if (!first_error.empty() && out_of_memory) throw std::bad_alloc();
  const std::string reason = first_error.empty() ? "it seems damaged" : first_error;
  throw cli::InputFailure({ErrorCode::kCorruptImage, fmt::format("cannot {}: {}", action, reason)},
                          path);
}

int CPL_STDCALL ShowProgress(double done, const char*, void* progress) {
  static_cast<cli::Progress*>(progress)->Update(std::llround(100 * std::max(done, 0.0)), 100);
  return TRUE;
}

std::vector<std::string> TakeList(char** list) {
  const Owned<char**, CSLDestroy> owner(list);
  return {list, list + CSLCount(list)};
}

std::string TakeText(char* text) {
  const Owned<char*, VSIFree> owner(text);
  return text != nullptr ? text : "";
}

}  // namespace tsbm::geo
