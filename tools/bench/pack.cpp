// Loading every mask of a pack, against stb_image decoding the same pictures from PNG. Only our
// side hashes them and builds their mips.
#include "tsbm/pack/pack.h"

#include "bench/harness.h"
#include "bench/terrain_png.h"

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb_image.h>

namespace tsbm::bench {
namespace {

struct StbPicture {
  explicit StbPicture(const std::vector<std::uint8_t>& png) {
    const auto size = static_cast<int>(png.size());
    deep = stbi_is_16_bit_from_memory(png.data(), size) != 0;
    if (deep) {
      samples.reset(stbi_load_16_from_memory(png.data(), size, &side, &side, nullptr, 1));
    } else {
      samples.reset(stbi_load_from_memory(png.data(), size, &side, &side, nullptr, 1));
    }
  }

  BrushMask::Ptr Mask() const {
    const auto count = static_cast<std::size_t>(side) * side;
    return deep ? *BrushMask::FromSamples16(side, {static_cast<stbi_us*>(samples.get()), count})
                : *BrushMask::FromSamples8(side, {static_cast<stbi_uc*>(samples.get()), count});
  }

  std::unique_ptr<void, void (*)(void*)> samples{nullptr, stbi_image_free};
  int side = 0;
  bool deep;
};

}  // namespace

void RunPack(const Report& report) {
  if (!report.Wants("pack/load")) return;
  std::vector<std::vector<std::uint8_t>> pngs;
  PackWriter writer;
  for (const int side : {128, 256, 512, 1024, 2048}) {
    for (const int bits : {8, 16}) {
      if (bits == 8 && side > 512) continue;  // Large brushes come in 16 bits.
      pngs.push_back(MakeTerrainPng({side, bits, 1}));
      const Status added = writer.Add(std::to_string(pngs.size()), *StbPicture(pngs.back()).Mask());
      if (!added) return report.Skip("pack/load", added.error().message);
    }
  }
  const std::vector<std::uint8_t> bytes = writer.Bytes();

  // Each side keeps all that it loads. LoadAll holds ours to the hashes of the peer's samples.
  const auto ours = [&] {
    BrushMaskRegistry masks;
    return Seconds([&] {
      RequireAgreement(Pack::Open(bytes)->LoadAll(masks) && masks.Count() == pngs.size(),
                       "pack/load");
    });
  };
  const auto theirs = [&] {
    std::vector<StbPicture> pictures;
    return Seconds([&] { pictures = std::vector<StbPicture>(pngs.begin(), pngs.end()); });
  };
  const std::vector<double> times = Race({ours, theirs}, 21);
  report.Compare("pack/load", "stb_image", times[0], times[1]);
}

}  // namespace tsbm::bench
