// What takes the place of a format whose library the build leaves out.

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/write_image.h"

namespace tsbm {
namespace {

[[maybe_unused]] Error LeftOut(const std::string& format,
                               const std::string& remedy = "use 16-bit PNG") {
  return {ErrorCode::kUnsupportedFormat, "this build has no " + format + " support; " + remedy +
                                             ", or build with -DTSBM_WITH_" + format + "=ON"};
}

}  // namespace

#ifndef TSBM_WITH_EXR
Pixels detail::ReadExr(Bytes, const ReadOptions&) { throw LeftOut("EXR"); }
Result<std::vector<std::uint8_t>> WriteExr(const PixelView&) { return LeftOut("EXR"); }
#endif

#ifndef TSBM_WITH_TIFF
Pixels detail::ReadTiff(Bytes, const ReadOptions&) { throw LeftOut("TIFF"); }
#endif

#ifndef TSBM_WITH_ZIP
BrushSet detail::ListZip(const SetFile&, Nesting&) { throw LeftOut("ZIP", "unpack it first"); }
#endif

}  // namespace tsbm
