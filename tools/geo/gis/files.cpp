#include "geo/gis/files.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "common/io/console.h"
#include "common/output/output_set.h"

namespace tsbm::geo {
namespace {

using Visit = std::function<void(const Source&, Dataset)>;

// With the files beside them, and those that they name.
std::set<std::string> files_read;

bool EndsInAny(const std::string& path, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [lower = Lower(path)](auto e) { return lower.ends_with(e); });
}

// The path that lists a folder or an archive, or "" for any other file.
std::string ListingOf(const std::string& path) {
  if (EndsInAny(path, {".zip"})) return "/vsizip/{" + path + "}";
  if (EndsInAny(path, {".tar", ".tar.gz", ".tgz"})) return "/vsitar/" + path;
  VSIStatBufL status;
  return VSIStatL(path.c_str(), &status) == 0 && VSI_ISDIR(status.st_mode) ? path : "";
}

// GDAL would open these, but they belong to another file, or hold no map.
bool IsCompanion(const std::string& path) {
  return EndsInAny(path, {".ovr", ".msk", ".aux", ".rrd", ".dbf", ".shx", ".prj", ".cpg", ".hdr"});
}
bool IsDocument(const std::string& path) {
  return EndsInAny(path,
                   {".pdf", ".txt", ".csv", ".xml", ".xsd", ".html", ".xls", ".xlsx", ".svg"});
}

// Returns how many datasets it found.
int Search(Source source, Kind kind, const Visit& visit, int depth) {
  constexpr int kDeepest = 12;
  std::string listing = ListingOf(source.path);
  if (listing.empty() && EndsInAny(source.path, {".gz"})) source.path = "/vsigzip/" + source.path;
  const auto known = [&] {
    return GDALIdentifyDriverEx(source.path.c_str(), static_cast<unsigned>(kind), nullptr,
                                nullptr) != nullptr;
  };
  // Some formats are folders.
  if (listing == source.path && (kind == Kind::kRaster ? known() : EndsInAny(listing, {".gdb"})))
    listing.clear();
  if (listing.empty()) {
    // A tile that is cut short is not recognised, and must not pass for a missing one.
    const bool expected =
        kind == Kind::kRaster && EndsInAny(source.path, {".hgt", ".hgt.gz", ".tif"});
    if (!source.named && !expected && (IsDocument(source.path) || !known())) return 0;
    Dataset dataset = source.Open(kind);
    for (const std::string& file : TakeList(GDALGetFileList(dataset.get())))
      files_read.insert(file);
    visit(source, std::move(dataset));
    return 1;
  }
  std::vector<std::string> names = TakeList(VSIReadDir(listing.c_str()));
  if (names.empty() && listing != source.path)
    throw Refusal("the archive is empty, damaged or cut short; download it again", source.name);
  std::ranges::sort(names);
  int found = 0;
  for (const std::string& name : names) {
    if (name.starts_with('.') || name == "__MACOSX" || IsCompanion(name) || depth == kDeepest)
      continue;
    const std::string shown = (std::filesystem::path(source.name) / name).string();
    found += Search({shown, fmt::format("{}/{}", listing, name)}, kind, visit, depth + 1);
  }
  return found;
}

// GDAL would take some relative names for a URL, a database or the data itself.
std::string LocalPath(const std::string& operand) {
  if (operand == "-") {
    static const ByteBuffer input = cli::ReadFile(operand);
    VSIFCloseL(VSIFileFromMemBuffer("/vsimem/input", const_cast<std::uint8_t*>(input.data()),
                                    input.size(), FALSE));
    return "/vsimem/input";
  }
  if (operand.find("://") != std::string::npos && !std::filesystem::exists(operand))
    throw Refusal("only local files are read; download it, and give the file", operand);
  cli::File::Open(operand);  // For the system's own reason, if it cannot be read.
  std::string path = std::filesystem::absolute(operand).string();
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  return path;
}

}  // namespace

Dataset Source::Open(Kind kind) const {
  const auto open = [this](Kind as, const char* option = nullptr) {
    const char* const options[] = {option, nullptr};
    return Dataset(GDALOpenEx(path.c_str(), static_cast<unsigned>(as), nullptr, options, nullptr));
  };
  ClearGdalError();
  Dataset dataset = open(kind, "WRITE_GFS=NO");  // Or GML would leave a file beside itself.
  // A grid may open in spite of a flaw in its tags. A VRT may open without some of its sources.
  if (dataset && kind == Kind::kRaster && DriverOf(dataset) != "VRT") ClearGdalError();
  CheckGdal(true, "read it", name);
  if (dataset) return dataset;
  const bool raster = kind == Kind::kRaster;
  std::string message = fmt::format("it is damaged, or in no format of local {} that GDAL reads",
                                    raster ? "elevation" : "lines and polygons");
  if (EndsInAny(path, {".hgt", ".hgt.gz"}))
    message = "it is cut short, or has lost the name that gives its place, such as N46E007.hgt";
  if (open(raster ? Kind::kVector : Kind::kRaster)) {
    message = raster ? "it holds map features, and no grid of heights; give it to 'tsbm shapes'"
                     : "it is a grid, and has no lines or polygons; give it to 'tsbm ground'";
  }
  throw cli::InputFailure({ErrorCode::kUnknownFormat, message}, name);
}

void ForEachDataset(const cli::Operands& operands, Kind kind, const Visit& visit) {
  for (const std::string& operand : operands) {
    // As when the shell expands "tiles/*".
    const bool beside = IsCompanion(operand) || EndsInAny(operand, {".aux.xml", ".tfw"});
    if (beside && operands.size() > 1) continue;
    const std::string path = LocalPath(operand);
    files_read.insert(path);
    if (Search({operand, path, /*named=*/true}, kind, visit, 0) != 0) continue;
    throw Refusal(kind == Kind::kRaster ? "it holds no elevation file" : "it holds no map file",
                  operand);
  }
}

void SaveOutput(cli::ByteSpan bytes, const char* maker, const SharedOptions& options) {
  if (!options.force && !cli::FileHolds(options.output, {bytes})) {
    for (const std::string& file : files_read) cli::RefuseToOverwrite(file, options.output);
  }
  cli::WriteOutput(options.output, {bytes}, {maker, options.force});
}

}  // namespace tsbm::geo
