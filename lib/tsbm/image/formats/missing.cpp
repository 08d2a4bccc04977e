// What takes the place of a format whose library the build leaves out.

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/sets.h"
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
Result<Pixels> detail::ReadExr(Bytes, const ReadOptions&) { return LeftOut("EXR"); }
Result<std::vector<std::uint8_t>> WriteExr(const PixelView&) { return LeftOut("EXR"); }
#endif

#ifndef TSBM_WITH_TIFF
Result<Pixels> detail::ReadTiff(Bytes, const ReadOptions&) { return LeftOut("TIFF"); }
#endif

#ifndef TSBM_WITH_ZIP
Result<BrushSet> detail::ListZip(const SetFile&, Nesting&) {
  return LeftOut("ZIP", "unpack it first");
}
Result<BrushSet> detail::ListBundle(const SetFile& file, Nesting& nesting) {
  return ListZip(file, nesting);
}
#endif

}  // namespace tsbm
