// Takes the place of the EXR reader and writer in a build without OpenEXR.

#include "tsbm/image/detail/formats.h"
#include "tsbm/image/write_image.h"

namespace tsbm {
namespace {

Error NoExr() {
  return {ErrorCode::kUnsupportedFormat,
          "this build has no EXR support; use 16-bit PNG, or build with -DTSBM_WITH_EXR=ON"};
}

}  // namespace

Result<Pixels> detail::ReadExr(Bytes, const ReadOptions&) { return NoExr(); }

Result<std::vector<std::uint8_t>> WriteExr(const PixelView&) { return NoExr(); }

}  // namespace tsbm
