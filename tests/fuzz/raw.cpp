// The first byte picks the options.
#include "read_any.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  constexpr const char* kNames[] = {"brush.r8", "brush.r16", "brush.r32", "-"};
  tsbm::ReadOptions options{.name = kNames[data[0] & 3], .big_endian = (data[0] & 4) != 0};
  if (data[0] >= 8) options.raw_size = tsbm::Size{data[0] >> 3 & 7, 1 << (data[0] >> 6)};
  tsbm::test::ReadAny({data + 1, size - 1}, options);
  return 0;
}
