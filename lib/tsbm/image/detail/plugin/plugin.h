// Loading OpenEXR, libtiff and libzip takes longer than all the rest of a small run. So the command
// keeps the code that needs them in a module, which it opens on meeting such a file. The two are
// built and installed together, and tsbm::image has no part in this.
#pragma once

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/sets.h"
#include "tsbm/image/write_image.h"

namespace tsbm::detail {

/// What the module exports, as `tsbm_codecs`.
struct Codecs {
  decltype(&ReadExr) read_exr;
  decltype(&WriteExr) write_exr;
  decltype(&ReadTiff) read_tiff;
  decltype(&ListZip) list_zip;
  decltype(&ListBundle) list_bundle;
};

}  // namespace tsbm::detail
