// A picture file that is made from strips of rows. Everything throws Failure.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/output/output_set.h"
#include "outputs/save.h"
#include "render/png_strips.h"

namespace tsbm::cli {

/// Strips wait on the disk as they are added. Only an EXR is held whole.
class StripFile {
 public:
  /// A strip, as the format wants it.
  struct Strip {
    int top = 0;
    std::vector<std::uint8_t> bytes{};
    PngSums sums{};
    Pixels pixels{};  ///< For an EXR. In any other format it has no samples, and gives their kind.
  };

  /// `tiff_header` is what precedes the rows of a TIFF.
  StripFile(OutputSet& files, std::string path, PlaneFormat format, Size size,
            std::vector<std::uint8_t> tiff_header);

  /// Any thread may call this. `top` is the file's row that the strip starts on.
  Strip Encode(Pixels rows, int top) const;
  /// In any order.
  void Add(const Strip& strip);
  /// Once every row has been added, hands the file to the set.
  void Finish(const Author& author);

 private:
  OutputSet* files_;
  std::string path_;
  PlaneFormat format_;
  Size size_;
  std::vector<std::uint8_t> start_;
  std::map<int, std::pair<Spooled, PngSums>> strips_;
  Pixels whole_;
};

}  // namespace tsbm::cli
