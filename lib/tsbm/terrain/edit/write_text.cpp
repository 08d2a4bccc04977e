// Edits written as a stroke file.
#include <algorithm>

#include "tsbm/terrain/edit/values.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm {
namespace detail {
namespace {

// The keys that are `wanted`, which is told whether each differs from its default, each after a
// `mark`.
template <typename Owner, typename Wanted>
std::string KeysText(std::span<const Key<Owner>> keys, const Owner& owner, const Context& context,
                     std::string_view mark, Wanted wanted) {
  static const Owner usual;
  std::string text;
  for (const Key<Owner>& key : keys) {
    const std::optional<Value> value = key.get(owner);
    if (!value || !key.applies(owner) || !wanted(key.name, value != key.get(usual))) continue;
    const std::string items = key.kind.write(*value, context);
    for (std::string_view rest = items; !rest.empty();) {
      text.append(mark).append(key.name).append("=").append(TakeWord(rest));
    }
  }
  return text;
}

std::string BrushText(const EditBrush& brush, const WorldSpec& spec) {
  std::string text = "brush";
  if (brush.shape.MaskHash != 0 || !brush.more_masks.empty())
    text += " mask=" + HashText(brush.shape.MaskHash);
  for (const std::uint64_t hash : brush.more_masks) text += " mask=" + HashText(hash);
  const auto wanted = [&](auto key, bool unusual) {
    return unusual || (key == "amount" && ModeOf(brush).takes != Takes::kNothing);
  };
  return text + KeysText(BrushKeys(), brush, {spec, brush}, " ", wanted) + "\n";
}

std::string PointsText(std::span<const EditPoint> points, const Context& context) {
  constexpr std::size_t kPointsALine = 64;
  std::string text;
  for (std::size_t i = 0; i < points.size(); ++i) {
    text += (i != 0 && i % kPointsALine == 0 ? " \\\n  " : " ") + LengthText(points[i].at.x_mm) +
            "," + LengthText(points[i].at.y_mm) +
            KeysText(PointKeys(), points[i], context, ",", [](auto, bool) { return true; });
  }
  return text;
}

// An edit with parts comes after a shape for them, whose name ends in `number`.
std::string EditText(const Edit& edit, const WorldSpec& spec, std::ptrdiff_t number) {
  const Context context{spec, edit.brush};
  const ShapeKind& shape = *std::ranges::find_if(ShapeKinds(), [&](const ShapeKind& each) {
    return each.kind == edit.kind && (edit.spacing_mm != 0 || !each.Has("spacing"));
  });
  const std::string name = "outline-" + std::to_string(number);
  std::string text;
  for (std::span rest = edit.points; const EditPart& part : edit.parts) {
    text += "shape " + name + (part.curve ? " curve=yes" : "") +
            PointsText(rest.first(part.points), context) + "\n";
    rest = rest.subspan(part.points);
  }
  text += shape.name;
  text += KeysText(LineKeys(), edit, context, " ",
                   [&](auto key, bool unusual) { return unusual && shape.Has(key); });
  return text +
         (!edit.parts.empty()   ? " @" + name
          : edit.points.empty() ? " all"
                                : PointsText(edit.points, context)) +
         "\n";
}

std::string SpecText(const WorldSpec& spec) {
  std::string text = "cell " + LengthText(spec.cell_mm) + "\n";
  if (spec.HasHeights())
    text += "heights " + LengthText(spec.low_mm) + " " + LengthText(spec.high_mm) + "\n";
  if (spec.base != 0) text += "base " + values::Level::Write({spec.base}, {spec, {}}) + "\n";
  if (!spec.bounds.Empty()) text += "bounds " + RegionText(spec.bounds) + "\n";
  if (spec.sea) text += "sea " + values::Level::Write({*spec.sea}, {spec, {}}) + "\n";
  if (spec.blended == 0) return text;
  text += "layers";
  for (const std::string& layer : spec.DrawnLayers()) text += " " + layer;
  return text + "\n";
}

}  // namespace
}  // namespace detail

Result<std::string> WriteEdits(const EditList& list) {
  using namespace detail;
  WorldSpec spec = list.spec;
  Status sound = CheckSpec(spec);
  if (!sound) return sound.error();
  std::string text = SpecText(spec);

  // Layers keep their order. One that no edit names in its turn is named by a brush that is not
  // used.
  WorldSpec told = spec;
  told.layers.resize(spec.blended);
  const auto name_next_layer = [&] {
    told.layers.push_back(spec.layers[told.layers.size()]);
    text += BrushText({.layer = told.layers.back()}, spec);
  };
  const auto keeps_order = [&](const EditBrush& brush) {
    WorldSpec then = told;
    return CheckEditBrush(brush, then) && NameLayers(brush, then) &&
           std::ranges::equal(then.layers, std::span(spec.layers).first(then.layers.size()));
  };
  const EditBrush* brush = nullptr;
  for (const Edit& edit : list.edits) {
    if (IsUndoOrRedo(edit)) {
      text += edit.kind == EditKind::kUndo ? "undo\n" : "redo\n";
      continue;
    }
    sound = CheckEdit(edit, spec);
    if (sound) sound = NameLayers(edit.brush, spec);
    if (!sound) return AtLine(sound.error(), edit.line);
    if (brush == nullptr || *brush != edit.brush) {
      brush = &edit.brush;
      while (!keeps_order(*brush)) name_next_layer();
      static_cast<void>(NameLayers(*brush, told));
      text += BrushText(*brush, spec);
    }
    text += EditText(edit, spec, &edit - list.edits.data() + 1);
  }
  while (told.layers != spec.layers) name_next_layer();
  for (const std::string& layer : spec.layers) {
    if (CheckVisible(layer) && PlainMinus(layer) == layer) continue;
    return Misworded("a stroke file cannot spell the layer " + Quoted(layer) +
                     "; keep it in a log");
  }
  return text;
}

}  // namespace tsbm
