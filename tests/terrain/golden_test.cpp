// Hashes that must hold on every processor and in every release. If one changes, strokes that
// people have saved would replay differently: mend the code, not the hash.
#include <fstream>
#include <iterator>
#include <string>

#include "terrain/workshop.h"
#include "tsbm/terrain/heightmap.h"
#include "tsbm/terrain/stroke.h"

namespace tsbm::test {
namespace {

std::string ReadSample(std::string_view name) {
  std::ifstream file(TSBM_SAMPLES_DIR "/" + std::string(name), std::ios::binary);
  REQUIRE(file);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE("golden: where strokes put their dabs") {
  Random random(2);
  Digest digest;
  for (int i = 0; i < 200; ++i) {
    const std::int64_t size = AnyMagnitude(random, kFar);
    DabSpacer spacer({size, -size}, random.Between(size / 20 + 1, size));
    for (int k = 0; k < 10; ++k) {
      while (const auto centre = spacer.Next()) {
        digest.Add(centre->x_mm);
        digest.Add(centre->y_mm);
      }
      spacer.LineTo({random.Between(-size, size), random.Between(-size, size)});
    }
  }
  CHECK(digest.Text() == "69b60e040ff06b6f");
}

TEST_CASE("golden: angles and hardnesses from text") {
  Random random(3);
  Digest digest;
  for (int i = 0; i < 500; ++i) {
    const std::string whole = std::to_string(random.Between(-999, 999));
    const std::string fraction = std::to_string(AnyMagnitude(random, kFar));
    std::string text = "cell 1\nbrush half-side=1 amount=1 angle=";
    text.append(whole).append(".").append(fraction).append(" hardness=0.").append(fraction);
    const Brush brush = Must(ParseStrokes(text + "\ndab 0,0")).edits.at(0).brush.shape;
    digest.Add(brush.MaskAngle);
    digest.Add(brush.Hardness);
  }
  CHECK(digest.Text() == "255cd5e31297b73a");
}

TEST_CASE("golden: strokes in every mode, to the last bit of fraction") {
  Studio studio;
  Random random(4);
  Heightmap map = Must(Heightmap::Make(200, 300, random.Samples<std::uint16_t>(200 * 300)));
  REQUIRE(map.Sculpt(Scribble(studio, random), studio.masks));
  Digest digest;
  for (const std::uint32_t height : map.Exact()) digest.Add(height);
  CHECK(digest.Text() == "8cd017728c13966b");
}

TEST_CASE("golden: an island of stamps, on any number of threads") {
  BrushMaskRegistry masks;
  const auto load = [&](std::string_view path) -> Result<std::uint64_t> {
    const std::string file = ReadSample(path);
    const std::vector<std::uint8_t> bytes(file.begin(), file.end());
    return Must(masks.Add(Must(BrushMask::Decode(bytes))))->Hash();
  };
  const EditList island =
      Must(ParseStrokes(ReadSample("../tests/frozen/samples1/island.strokes"), load));
  for (const int threads : {1, 3}) {
    Heightmap map = Must(Heightmap::Make(769, 513));
    REQUIRE(map.Sculpt(island, masks, {threads}));
    std::vector<std::uint16_t> heights(769 * 513);
    map.Round(heights);
    CHECK(HashText(HeightmapHash(769, 513, heights)) == "baba0f27aed9e39d");
  }
}

TEST_CASE("golden: a heightmap's hash is that of its sides and heights, little-endian") {
  const std::uint8_t bytes[] = {2, 0, 0, 0, 1, 0, 0, 0, 0x34, 0x12, 0xff, 0};
  const std::uint16_t heights[] = {0x1234, 0xff};
  CHECK(HeightmapHash(2, 1, heights) == detail::ContentHash({}, bytes));
  CHECK(HashText(HeightmapHash(2, 1, heights)) == "150a9e9952ece702");
}

}  // namespace
}  // namespace tsbm::test
