#include "palette.h"

#include <algorithm>
#include <cmath>

namespace tsbm::cli {
namespace {

struct NamedPaint {
  std::string_view words;
  std::uint32_t colour;
  bool level = false;
};

// The first whose word starts a word of a layer's name.
constexpr NamedPaint kPaints[] = {
    {"water river lake sea ocean stream pond", 0x3f6f83, true},
    {"snow", 0xeceff3},
    {"ice glacier", 0xc4dfe8},
    {"road asphalt tarmac street", 0x5b5958},
    {"path track trail", 0xb59c74},
    {"sand beach desert dune", 0xd8c595},
    {"gravel scree pebble shingle", 0xa69f92},
    {"rock stone cliff boulder granite", 0x857f78},
    {"concrete paving site building", 0xbdbab2},
    {"forest tree wood pine bush shrub", 0x3b5335},
    {"field crop farm wheat dry heath", 0xaaa063},
    {"moss marsh swamp", 0x5a6e3c},
    {"grass meadow lawn pasture", 0x6c854b},
    {"mud", 0x5f4c39},
    {"dirt soil earth ground", 0x8d6f4d},
    {"clay", 0xb0714c},
    {"lava", 0xd9481c},
};

// For other names, by their place among the layers. None is like a paint above.
constexpr std::uint32_t kOtherColours[] = {
    0xc8553d, 0x7d5fb2, 0xe0b030, 0x2fa198, 0xd072a8, 0x4a6fd0, 0xe58538, 0x9cc93a,
    0x8e2f4c, 0x6cc5e8, 0xb9a2e6, 0x2c3e78, 0xf0a896, 0x58d68c, 0xb030b8, 0xece670};

NamedPaint PaintOf(std::span<const std::string> layers, std::size_t layer) {
  std::string name = " " + layers[layer];
  std::ranges::replace_if(name, [](char c) { return c == '-' || c == '_' || c == '.'; }, ' ');
  for (const NamedPaint& paint : kPaints) {
    for (std::string_view rest = paint.words; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (name.find(" " + std::string(word)) != name.npos) return paint;
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
  }
  return {{}, kOtherColours[layer % std::size(kOtherColours)]};
}

}  // namespace

Colour Linear(std::uint32_t srgb) {
  const auto part = [srgb](int shift) {
    const float value = static_cast<float>(srgb >> shift & 255) / 255;
    return std::pow(value, 2.2F);
  };
  return {part(16), part(8), part(0)};
}

// Layers that would look alike, such as rock1 and rock2, get darker and lighter shades in turn.
std::vector<Paint> PaintsOf(std::span<const std::string> layers) {
  std::vector<Paint> paints;
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    const NamedPaint named = PaintOf(layers, layer);
    int twins = 0;
    for (std::size_t i = 0; i < layer; ++i)
      twins += PaintOf(layers, i).colour == named.colour ? 1 : 0;
    const float shade =
        std::pow(twins % 2 == 1 ? 0.62F : 1.45F, std::ceil(0.5F * static_cast<float>(twins)));
    paints.push_back({Linear(named.colour), named.level});
    for (float& part : paints.back().colour) part *= shade;
  }
  return paints;
}

Colour BaseColour(const WorldSpec& spec, std::span<const Edit> edits) {
  const bool bare = spec.layers.empty() || std::ranges::any_of(edits, [&](const Edit& edit) {
                      return edit.brush.layer == spec.layers.front();
                    });
  return bare ? Linear(kBareGround) : PaintsOf(spec.layers).front().colour;
}

}  // namespace tsbm::cli
