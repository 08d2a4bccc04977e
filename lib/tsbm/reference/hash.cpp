#include "tsbm/mask/detail/content_hash.h"
#include "tsbm/reference/Native/BrushMask.h"

uint64 HashBytesV5(TConstArrayView<uint8> bytes) { return tsbm::detail::ContentHash({}, bytes); }
