// GDAL's settings, its errors, and owners for its handles.
#pragma once

#include <cpl_string.h>
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "common/cli/failure.h"

namespace tsbm::geo {

template <auto kRelease>
struct Releaser {
  void operator()(auto* handle) const { kRelease(handle); }
};
template <typename Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

using Dataset = Owned<GDALDatasetH, GDALClose>;
using Geometry = Owned<OGRGeometryH, OGR_G_DestroyGeometry>;

/// Registers the drivers, silences GDAL, and cuts the process off from the network.
void StartGdal();

/// For bad input.
cli::Failure Refusal(std::string message, std::string path = {});
/// Forgets what GDAL has complained of so far.
void ClearGdalError();
/// Throws "cannot ACTION", with GDAL's reason, if a call has failed or GDAL has reported an error
/// since ClearGdalError. Also throws if a file has named anything on the network.
void CheckGdal(bool succeeded, std::string_view action, const std::string& path = {});

/// Such as "GTiff".
inline std::string_view DriverOf(const Dataset& dataset) {
  return GDALGetDriverShortName(GDALGetDatasetDriver(dataset.get()));
}
/// For GDAL to call with the share that is done, and the address of a cli::Progress.
int CPL_STDCALL ShowProgress(double done, const char*, void* progress);

/// Copies and frees one of GDAL's lists.
std::vector<std::string> TakeList(char** list);
/// Copies and frees one of GDAL's strings.
std::string TakeText(char* text);

}  // namespace tsbm::geo
