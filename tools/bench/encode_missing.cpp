// Takes the place of encode.cpp, maps.cpp and pack.cpp where they cannot be built.
#include "bench/harness.h"

namespace tsbm::bench {

void RunEncode(const Report& report) {
  if (report.Wants("encode/")) report.Skip("encode/", "install libpng-dev, and build tsbm too");
}

void RunMaps(const Report& report) {
  if (report.Wants("map/")) report.Skip("map/", "install libpng-dev, and build tsbm too");
}

void RunPack(const Report& report) {
  if (report.Wants("pack/load")) report.Skip("pack/load", "install libpng-dev, and build tsbm too");
}

}  // namespace tsbm::bench
