#include <doctest/doctest.h>

#include "tsbm/pack/pack.h"

namespace tsbm {
namespace {

TEST_CASE("A build without zstd names the option") {
  const std::uint8_t sample = 0;
  const Status added = PackWriter().Add("a", **BrushMask::FromSamples8(1, {&sample, 1}));
  REQUIRE_FALSE(added);
  CHECK(added.error().code == ErrorCode::kUnsupportedFormat);
  CHECK(added.error().message.find("TSBM_WITH_ZSTD") != std::string::npos);
}

}  // namespace
}  // namespace tsbm
