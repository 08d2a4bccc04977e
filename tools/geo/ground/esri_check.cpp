#include "geo/ground/esri_check.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <cctype>

#include "common/io/console.h"
#include "tsbm/image/read_image.h"

namespace tsbm::geo {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

// Reads a run of heights as a grid of one row.
void CheckHeights(std::string_view text, double no_data, const std::string& name) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find_first_not_of(kBlanks, at)) != text.npos; ++count)
    at = text.find_first_of(kBlanks, at);
  if (count == 0) return;
  const std::string grid =
      fmt::format("ncols {} nrows 1 nodata_value {}\n{}", count, no_data, text);
  cli::Must(ReadImage(cli::AsBytes(grid)), name);
}

}  // namespace

void CheckEsriGrid(const Source& source, double no_data) {
  constexpr std::size_t kChunk = 8192;  // Two hold fewer heights than the widest row.
  const Owned<VSILFILE*, VSIFCloseL> file(VSIFOpenL(source.path.c_str(), "rb"));
  CheckGdal(file != nullptr, "read it", source.name);
  std::string text;
  for (bool first = true, last = false; !last; first = false) {
    const std::size_t kept = text.size();
    text.resize(kept + kChunk);
    text.resize(kept + VSIFReadL(&text[kept], 1, kChunk, file.get()));
    last = text.size() < kept + kChunk;
    // The header's lines start with a letter.
    while (first && !text.empty() &&
           (std::isalpha(text[0] & 0xff) != 0 || kBlanks.find(text[0]) != text.npos))
      text.erase(0, text[0] <= ' ' ? 1 : text.find_first_of("\r\n"));

    const std::size_t whole = last ? text.size() : text.find_last_of(kBlanks) + 1;
    if (last || text.find(',') < whole) CheckHeights(text.substr(0, whole), no_data, source.name);
    // The next run starts within this one, so that the last is never a lone height.
    text.erase(0, text.find_first_of(kBlanks, text.size() - std::min(text.size(), kChunk / 2)));
  }
}

}  // namespace tsbm::geo
