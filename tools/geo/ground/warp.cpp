#include "geo/ground/warp.h"

#include <gdal_utils.h>

#include "common/io/console.h"

namespace tsbm::geo {

Dataset AsDataset(void* first, GDALDataType type, std::int64_t pitch, const Region& part,
                  const Crs& crs, const Affine& affine) {
  ClearGdalError();
  Dataset dataset(GDALCreate(GDALGetDriverByName("MEM"), "", static_cast<int>(part.cols),
                             static_cast<int>(part.rows), 0, type, nullptr));
  std::string pointer = fmt::format("DATAPOINTER={}", first);
  std::string line = fmt::format("LINEOFFSET={}", pitch * GDALGetDataTypeSizeBytes(type));
  char* options[] = {pointer.data(), line.data(), nullptr};
  CheckGdal(dataset && GDALAddBand(dataset.get(), type, options) == CE_None, "hold the grid");
  Affine own = affine.From({static_cast<double>(part.col0), static_cast<double>(part.row0)});
  GDALSetGeoTransform(dataset.get(), own.terms.data());
  GDALSetSpatialRef(dataset.get(), crs.Handle());
  return dataset;
}

void Warp(const Dataset& from, const Dataset& to, std::vector<std::string> words) {
  // By default a sample may land an eighth of a cell off, which shows on a slope.
  words.insert(words.end(), {"-et", "0.002", "-novshift", "-nomd", "-wm", "512"});
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  ClearGdalError();
  const Owned<GDALWarpAppOptions*, GDALWarpAppOptionsFree> options(
      GDALWarpAppOptionsNew(list.data(), nullptr));
  GDALDatasetH source = from.get();
  if (!options || GDALWarp(nullptr, to.get(), 1, &source, options.get(), nullptr) == nullptr)
    CheckGdal(false, "resample the inputs");
}

}  // namespace tsbm::geo
