// Makes a mask, dabs with it, and takes some pages.
#include <tsbm/reference_names.h>

#include <cstdio>
#include <vector>

constinit tsbm::MipFieldAllocator<tsbm::InlineStorage<1024>> pages(1024);

int main() {
  const std::uint8_t samples[] = {0, 255, 128, 1};
  const auto mask = tsbm::BrushMask::FromSamples8(2, samples);
  tsbm::BrushMaskRegistry masks;
  if (!mask || !masks.Add(*mask)) return 1;

  const tsbm::Brush brush{.MaskHash = (*mask)->Hash(),
                          .HalfSide_mm = 4000,
                          .MaskAngle = tsbm::MaskAngleFromDegrees(30)};
  const auto prepared = tsbm::PreparedBrush::Make(brush, /*cell_mm=*/1000, masks);
  if (!prepared) return 1;

  const tsbm::WorldPoint centre{10'000, 10'500};
  const tsbm::PostRect posts = prepared->Bounds(centre);
  std::vector<std::uint32_t> weights(posts.Area());
  if (!prepared->Dab(centre, posts, weights)) return 1;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    std::printf("%6u%s", weights[i],
                (i + 1) % static_cast<std::size_t>(posts.cols) == 0 ? "\n" : "");
  }

  const auto first = pages.Allocate(3);
  return first && pages.Free(*first) ? 0 : 1;
}
