// Built once for each format. A file's content picks its reader, so seed each with its own kind.
#include "read_any.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tsbm::test::ReadAny({data, size}, {.name = "brush." TSBM_EXTENSION});
  return 0;
}
