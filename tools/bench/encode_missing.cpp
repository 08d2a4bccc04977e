// Takes the place of encode.cpp where that cannot be built.
#include "bench/harness.h"

namespace tsbm::bench {

void RunEncode(const Report& report) {
  if (report.Wants("encode/")) report.Skip("encode/", "install libpng-dev, and build tsbm too");
}

}  // namespace tsbm::bench
