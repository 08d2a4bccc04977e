// Takes the place of the TIFF reader in a build without libtiff.

#include "tsbm/image/detail/formats.h"

namespace tsbm::detail {

Result<Pixels> ReadTiff(Bytes, const ReadOptions&) {
  return Error{ErrorCode::kUnsupportedFormat,
               "this build has no TIFF support; use PNG, or build with -DTSBM_WITH_TIFF=ON"};
}

}  // namespace tsbm::detail
