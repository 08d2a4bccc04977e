#include "painter.h"

#include <algorithm>

#include "render/hillshade.h"

namespace tsbm::cli {
namespace {

// With no real heights, the relief is drawn as this share of the longer side.
constexpr float kRelief = 0.09F;

void TurnOver(Pixels& pixels) {
  const int height = pixels.Dimensions().height;
  const std::size_t pitch = pixels.Bytes().size() / height;
  for (int y = 0; y < height / 2; ++y) {
    std::ranges::swap_ranges(pixels.Bytes().subspan(y * pitch, pitch),
                             pixels.Bytes().subspan((height - 1 - y) * pitch, pitch));
  }
}

}  // namespace

Painter::Painter(const Terrain& terrain, const WorldView& view, Relief& relief,
                 const Layout& layout, const PostRegion& tile)
    : view_(view), relief_(relief), layout_(layout), tile_(tile), draft_(terrain.Every()) {
  const WorldSpec& spec = view.Spec();
  const auto named = std::ranges::find(spec.layers, layout.layer);
  if (named != spec.layers.end()) layer_ = static_cast<int>(named - spec.layers.begin()) + 1;

  const auto preview = std::ranges::find(layout.outputs, Output::kPreview, &Output::kind);
  if (preview == layout.outputs.end()) return;
  if (!IsLit(spec)) {
    Pixels heights = RoundedMap(view, 0, tile);
    if (preview->bottom_up) TurnOver(heights);
    gray_ = Hillshade(heights, kRelief);
    if (preview->bottom_up) TurnOver(gray_);
    return;
  }
  lighting_ = {preview->bottom_up, BaseColour(spec, terrain.Edits()), PaintsOf(spec.DrawnLayers())};
  if (spec.HasHeights()) return;
  const auto [lowest, highest] = ExtremesOf(view, 0, tile);
  relief.cells_a_post = kRelief * static_cast<double>(std::max(tile.cols, tile.rows)) /
                        std::max<double>(highest - lowest, kPostUnit);
}

Pixels Painter::Preview(const Output& output, const PostRegion& posts) const {
  Pixels picture;
  if (IsLit(view_.Spec())) {
    picture = LitTerrain(view_, relief_, lighting_, posts);
  } else {
    picture = Pixels(SizeOf(posts), 1, SampleType::kU8);
    std::copy_n(&gray_.Bytes()[(posts.row0 - tile_.row0) * tile_.cols], posts.Area(),
                picture.Bytes().data());
  }
  DrawOverlays(layout_.overlays, {view_.Spec(), relief_, tile_, output.bottom_up, draft_}, posts,
               picture);
  return picture;
}

Pixels Painter::Paint(const Output& output, const PostRegion& posts) const {
  switch (output.kind) {
    case Output::kPreview:
      return Preview(output, posts);
    case Output::kNormals:
      return NormalMap(relief_, posts, output.bottom_up == output.green_down);
    case Output::kSplat:
      return SplatMap(view_, posts, output.layer, 4);
    case Output::kWeight:
      return SplatMap(view_, posts, output.layer, 1);
    case Output::kControl:
      return ControlMap(view_, posts);
    default:
      if (!HoldsFloats(output.format)) return Rounded(posts);
      // With no real heights, floats hold what the 16-bit file does.
      return FloatMap(view_, layer_, posts, layout_.floats, !view_.Spec().HasHeights(),
                      output.rgb ? 3 : 1);
  }
}

}  // namespace tsbm::cli
