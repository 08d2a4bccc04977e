// Loading OpenEXR, libtiff and libzip takes longer than all the rest of a small run. So the command
// keeps the code that needs them in a module, which it opens on meeting such a file. The two are
// built and installed together, and tsbm::image has no part in this.
#pragma once

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/write_image.h"

namespace tsbm::detail {

/// What the module exports, as `tsbm_codecs`. Errors cross as values, because with some C++
/// libraries an exception's type does not match across dlopen.
struct Codecs {
  Result<Pixels> (*read_exr)(Bytes, const ReadOptions&);
  decltype(&WriteExr) write_exr;
  Result<Pixels> (*read_tiff)(Bytes, const ReadOptions&);
  Result<BrushSet> (*list_zip)(const SetFile&, Nesting&);
};

}  // namespace tsbm::detail
