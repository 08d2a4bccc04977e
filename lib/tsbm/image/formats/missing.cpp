// What takes the place of a format whose library the build leaves out.

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/write_image.h"

namespace tsbm {
namespace {

[[maybe_unused]] Error LeftOut(const std::string& format) {
  return {ErrorCode::kUnsupportedFormat,
          "this build has no " + format + " support; use 16-bit PNG, or build with -DTSBM_WITH_" +
              format + "=ON"};
}

}  // namespace

#ifndef TSBM_WITH_EXR
Result<Pixels> detail::ReadExr(Bytes, const ReadOptions&) { return LeftOut("EXR"); }
Result<std::vector<std::uint8_t>> WriteExr(const PixelView&) { return LeftOut("EXR"); }
#endif

#ifndef TSBM_WITH_TIFF
Result<Pixels> detail::ReadTiff(Bytes, const ReadOptions&) { return LeftOut("TIFF"); }
#endif

}  // namespace tsbm
