#include "image/checks.h"
#include "tsbm/image/brush_set.h"
#include "tsbm/image/write_image.h"

namespace tsbm::test {
namespace {

TEST_CASE("A build without a codec names the format and the option") {
  CHECK(RefusalSays(FileBuilder().Text("v/1\x01"), "TSBM_WITH_EXR"));
  CHECK(RefusalSays(FileBuilder().Text("II*").Zeros(1), "TSBM_WITH_TIFF"));
  const Blob zip = FileBuilder().Text("PK\x03\x04");
  CHECK(OpenBrushSet(zip).error().message.find("TSBM_WITH_ZIP") != std::string::npos);
  const float sample = 0;
  CHECK(WriteExr({&sample, {1, 1}, 1, SampleType::kF32}).error().code ==
        ErrorCode::kUnsupportedFormat);
}

}  // namespace
}  // namespace tsbm::test
