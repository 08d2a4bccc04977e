// Runs one kernel over 256 by 256 posts, so that `tools/run instructions` can count what that takes
// on a processor that is only emulated. With any other name it does all but the kernel.
#include <cstdint>
#include <string_view>
#include <vector>

#include "tsbm/brush/brush.h"
#include "tsbm/mask/detail/mip_chain.h"
#include "tsbm/terrain/sculpt/blend.h"

int main(int count, char** words) {
  using namespace tsbm;
  constexpr int kSide = 256;
  const std::string_view kernel = count > 1 ? words[1] : "";

  std::vector<std::uint16_t> chain(2 * kSide * kSide);
  for (std::size_t i = 0; i < chain.size(); ++i) chain[i] = static_cast<std::uint16_t>(i * 40503);
  BrushMaskRegistry masks;
  const auto mask = masks.Add(*BrushMask::FromSamples16(kSide, {chain.data(), kSide * kSide}));
  const Brush brush{(*mask)->Hash(), kSide * 500, MaskAngleFromDegrees(30)};
  const auto prepared = PreparedBrush::Make(brush, 1000, masks);
  std::vector<std::uint32_t> posts(kSide * kSide);
  const std::vector<std::int32_t> weights(kWorldTilePosts, 30'000);

  if (kernel == "mips") detail::ExtendMips(chain.data(), kSide, 0, kSide);
  if (kernel == "weights")
    return prepared->Dab({127'500, 127'500}, {0, 0, kSide, kSide}, posts) ? 0 : 1;
  for (std::size_t at = 0; kernel == "blend" && at < posts.size(); at += kWorldTilePosts) {
    detail::Blend(detail::Blending::kAdd,
                  {&posts[at], nullptr, kWorldTileSide, weights.data(), 100 * kPostUnit},
                  {0, 0, kWorldTileSide, kWorldTileSide});
  }
}
