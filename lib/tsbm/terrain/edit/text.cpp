// Stroke files, read and written.
#include <algorithm>
#include <utility>

#include "tsbm/terrain/edit/values.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm {
namespace detail {
namespace {

using Words = std::span<const std::string>;
using Settings = std::vector<std::pair<std::string, std::string_view>>;

Status AddSetting(std::string_view word, Settings& settings) {
  const std::size_t equals = word.find('=');
  if (equals == word.npos || equals == 0 || equals + 1 == word.size()) {
    return Misworded(Quoted(word) +
                     " is not KEY=VALUE; leave no space around '=', and put a path that has spaces "
                     "in double quotes");
  }
  settings.emplace_back(Lower(word.substr(0, equals)), word.substr(equals + 1));
  return {};
}

bool Gives(const Settings& settings, std::string_view key) {
  return std::ranges::count(settings, key, &Settings::value_type::first) != 0;
}

bool HasKey(const ShapeKind& shape, std::string_view key) {
  return (" " + std::string(shape.keys) + " ").find(" " + std::string(key) + " ") != key.npos;
}

// Reads the settings in the order of the table. `what` names their owner, and its keys that are not
// in the table.
template <typename Owner>
Status ReadKeys(std::span<const Key<Owner>> keys, const Settings& settings, Owner& owner,
                const Context& context, const std::string& what, std::string others = {}) {
  for (const auto& [name, text] : settings) {
    if (std::ranges::count(keys, name, &Key<Owner>::name) != 0) continue;
    for (const Key<Owner>& key : keys) others.append(others.empty() ? "" : ", ").append(key.name);
    return Misworded(what + " has no key " + Quoted(name) + "; its keys are " + others);
  }
  for (const Key<Owner>& key : keys) {
    bool given = false;
    for (const auto& [name, text] : settings) {
      if (name != key.name) continue;
      if (std::exchange(given, true)) return Misworded(name + " is given twice; keep one");
      const Result<Value> value = key.kind.read(text, context);
      const Status sound = value ? key.kind.check(*value, context) : value.error();
      if (!sound) return About(name, sound.error());
      key.set(owner, *value);
      if (key.applies(owner)) continue;
      return Misworded(Quoted(name) + " does nothing without " + std::string(key.needs) +
                       "; add that, or remove it");
    }
  }
  return {};
}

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
    text.append(mark).append(key.name).append("=").append(key.kind.write(*value, context));
  }
  return text;
}

bool NeedsAmount(const EditBrush& brush) { return ModeOf(brush).takes != Takes::kNothing; }

// What depends on the cell is not checked.
Result<EditBrush> ReadBrush(Words words, const WorldSpec& spec, const MaskLoader& load_mask,
                            UnitsSeen* units = nullptr) {
  EditBrush brush;
  Settings settings;
  bool masked = false;
  for (const std::string& word : words) {
    if (Status added = AddSetting(word, settings); !added) return added.error();
    if (settings.back().first != "mask") continue;
    const std::string_view name = settings.back().second;
    settings.pop_back();
    const auto hash = ParseHash(name) ? *ParseHash(name)
                      : load_mask     ? load_mask(name)
                                      : NotA(name, "a hash of 16 hex digits");
    if (!hash) return About("mask", hash.error());
    (std::exchange(masked, true) ? brush.more_masks.emplace_back() : brush.shape.MaskHash) = *hash;
  }
  const Status read =
      ReadKeys(BrushKeys(), settings, brush, {spec, brush, units}, "a brush", "mask");
  if (!read) return read.error();
  if (!Gives(settings, "half-side"))
    return Misworded("a brush needs a half-side, as in half-side=40m");
  if (NeedsAmount(brush) && !Gives(settings, "amount")) {
    return Misworded(std::string("a brush needs an amount, as in amount=") +
                     (spec.HasHeights() ? "20m" : "2000"));
  }
  return brush;
}

std::string BrushText(const EditBrush& brush, const WorldSpec& spec) {
  std::string text = "brush";
  if (brush.shape.MaskHash != 0 || !brush.more_masks.empty())
    text += " mask=" + HashText(brush.shape.MaskHash);
  for (const std::uint64_t hash : brush.more_masks) text += " mask=" + HashText(hash);
  return text +
         KeysText(BrushKeys(), brush, {spec, brush}, " ",
                  [&](auto key, bool unusual) {
                    return unusual || (key == "amount" && NeedsAmount(brush));
                  }) +
         "\n";
}

Result<EditPoint> ReadPoint(std::string_view word, const Context& context) {
  // The place ends at the comma before the first key.
  const std::size_t equals = word.find('=');
  std::size_t comma = equals == word.npos ? equals : word.rfind(',', equals);
  const std::string_view where = word.substr(0, comma);
  const auto place = ParsePoint(where);
  if (!place) return place.error();
  values::NoteUnit(where.substr(0, where.find(',')), false, context);
  values::NoteUnit(where.substr(where.find(',') + 1), false, context);
  Settings settings;
  while (comma != word.npos) {
    word.remove_prefix(comma + 1);
    // A comma before a digit is a decimal comma, which the value's own error points out.
    comma = word.find(',');
    while (comma != word.npos && word.find_first_of("0123456789", comma) == comma + 1) {
      comma = word.find(',', comma + 1);
    }
    if (Status added = AddSetting(word.substr(0, comma), settings); !added) return added.error();
  }
  EditPoint point{*place};
  const Status read = ReadKeys(PointKeys(), settings, point, context, "a point");
  return read ? Result<EditPoint>(point) : read.error();
}

std::string EditText(const Edit& edit, const WorldSpec& spec) {
  const Context context{spec, edit.brush};
  const ShapeKind& shape = *std::ranges::find_if(ShapeKinds(), [&](const ShapeKind& each) {
    return each.kind == edit.kind && (edit.spacing_mm != 0 || !HasKey(each, "spacing"));
  });
  std::string line(shape.name);
  line += KeysText(LineKeys(), edit, context, " ",
                   [&](auto key, bool unusual) { return unusual && HasKey(shape, key); });
  for (const EditPoint& point : edit.points) {
    line += " " + LengthText(point.at.x_mm) + "," + LengthText(point.at.y_mm) +
            KeysText(PointKeys(), point, context, ",", [](auto, bool) { return true; });
  }
  return line;
}

class Parser {
 public:
  Parser(const MaskLoader& load_mask, const ParseOptions& options)
      : load_mask_(load_mask), options_(options) {}

  EditList list;
  bool continues = false;  // The world exists, so the text may undo edits that it does not hold.

  Status Parse(std::string_view text) {
    const auto decoded =
        DecodeText({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
    if (!decoded) return decoded.error();
    Status status;
    std::vector<std::string> words;
    std::vector<Error> slips;
    for (LineReader lines(*decoded); status && !lines.AtEnd();) {
      const auto line = lines.Next();
      line_ = lines.Number();
      status = line ? SplitWords(*line, words) : line.error();
      if (status && !words.empty()) status = Line(Lower(words[0]), Words(words).subspan(1));
      if (!units_.slip.empty())
        slips.push_back({ErrorCode::kBadValue, std::exchange(units_.slip, {}), lines.Number()});
    }
    if (options_.slips != nullptr && units_.metres && spec_.HasHeights()) *options_.slips = slips;
    if (status) line_ = 0;
    if (status) status = RequireCell();
    if (status) status = SetBase();
    return status ? status : AtLine(status.error(), line_);
  }

 private:
  Status Line(const std::string& keyword, Words words) {
    if (keyword == "cell") return CellLine(words);
    if (keyword == "brush") return BrushLine(words);
    if (keyword == "undo" || keyword == "redo") return UndoLine(keyword, words);
    std::string shapes;
    for (const ShapeKind& shape : ShapeKinds()) {
      if (keyword == shape.name) return EditLine(shape, words);
      shapes.append(shape.name).append(", ");
    }
    if (keyword != "heights" && keyword != "base" && keyword != "bounds") {
      return Misworded("a line starts with cell, heights, base, bounds, brush, " + shapes +
                       "undo or redo, not " + Quoted(keyword));
    }
    if (brush_) return Misworded(keyword + " comes before the first brush; move it to the top");
    if (std::ranges::count(headers_, keyword) != 0)
      return Misworded(keyword + " is given twice; keep one");
    headers_.push_back(keyword);
    return keyword == "heights" ? HeightsLine(words)
           : keyword == "base"  ? BaseLine(words)
                                : BoundsLine(words);
  }

  Status CellLine(Words words) {
    if (words.size() != 1) return Misworded("cell takes one length, as in 'cell 1m'");
    const auto cell = ParsePositiveLength(words.front());
    if (!cell) return About("cell", cell.error());
    if (spec_.cell_mm != 0 && spec_.cell_mm != *cell) {
      return Misworded("the cell is already " + LengthText(spec_.cell_mm) +
                       ", and a world has only one");
    }
    spec_.cell_mm = *cell;
    return CheckBrushes();
  }

  Status RequireCell() {
    if (spec_.cell_mm == 0) spec_.cell_mm = options_.cell_mm;
    if (spec_.cell_mm == 0) return Misworded("no cell is set yet; put a line like 'cell 1m' first");
    return CheckBrushes();
  }

  Status HeightsLine(Words words) {
    if (words.size() != 2) return Misworded("heights takes two lengths, as in 'heights -50m 550m'");
    const auto low = ParseLength(words[0]);
    const auto high = ParseLength(words[1]);
    if (!low || !high) return About("heights", (low ? high : low).error());
    const bool metres = units_.metres;  // This line has units even in a file of bare numbers.
    for (const std::string& word : words) values::NoteUnit(word, false, {spec_, {}, &units_});
    units_.metres = metres;
    spec_.low_mm = *low;
    spec_.high_mm = *high;
    return CheckHeights(*low, *high);
  }

  Status BaseLine(Words words) {
    if (words.size() != 1) return Misworded("base takes one amount, as in 'base 20m'");
    values::NoteUnit(words.front(), true, {spec_, {}, &units_});
    base_ = {words.front(), line_};
    return {};
  }

  // The base waits for the first brush, since it may come before the heights.
  Status SetBase() {
    if (!base_) return {};
    const auto [text, line] = *std::exchange(base_, std::nullopt);
    const EditBrush level{.mode = EditMode::kMax};
    const auto base = values::Amount::Read(text, {spec_, level});
    const Status sound = base ? values::Amount::Check(*base, {spec_, level}) : base.error();
    if (!sound) line_ = line;
    if (sound) spec_.base = base->first;
    return sound ? sound : About("base", sound.error());
  }

  Status BoundsLine(Words words) {
    if (words.size() != 1)
      return Misworded("bounds takes posts with no spaces, as in 'bounds 0,0,2049x2049'");
    const auto bounds = ParseRegion(words.front());
    if (!bounds) return About("bounds", bounds.error());
    spec_.bounds = *bounds;
    return {};
  }

  Status BrushLine(Words words) {
    if (Status based = SetBase(); !based) return based;
    auto brush = ReadBrush(words, spec_, load_mask_, &units_);
    if (!brush) return brush.error();
    if (Status named = NameLayer(brush->layer, spec_); !named) return named;
    brush_ = Edit{.brush = std::move(*brush), .brush_line = line_};
    unchecked_.push_back(*brush_);
    return CheckBrushes();
  }

  // A brush may come before the cell, by which it is measured.
  Status CheckBrushes() {
    if (spec_.cell_mm == 0) return {};
    for (const Edit& edit : std::exchange(unchecked_, {})) {
      Status sound = CheckEditBrush(edit.brush, spec_);
      if (sound) continue;
      line_ = edit.brush_line;
      return sound;
    }
    return {};
  }

  Status EditLine(const ShapeKind& shape, Words words) {
    if (Status cell = RequireCell(); !cell) return cell;
    if (!brush_)
      return Misworded(
          "no brush is set yet; put a line like 'brush half-side=40m amount=2000' first");
    const std::string what = "a " + std::string(shape.name);
    Edit edit = *brush_;
    edit.kind = shape.kind;
    edit.line = line_;
    const Context context{spec_, edit.brush, &units_};
    Settings settings;
    for (const std::string& word : words) {
      if (word.find('=') >= word.find(',') && !HasKey(shape, Lower(word))) {
        const auto point = ReadPoint(word, context);
        if (!point) return point.error();
        edit.points.push_back(*point);
        continue;
      }
      if (Status added = AddSetting(word, settings); !added) return added;
      const std::string& key = settings.back().first;
      if (HasKey(shape, key)) continue;
      const auto other =
          std::ranges::find_if(ShapeKinds(), [&](auto& each) { return HasKey(each, key); });
      return Misworded(what + " has no key " + Quoted(key) +
                       (other != ShapeKinds().end()
                            ? "; remove it, or use a " + std::string(other->name)
                            : "; put it on the brush, or on a point, as in 10m,20m,strength=0.5"));
    }
    const bool even = std::erase_if(settings, [](auto& each) {
                        return each.first == "grade" && Lower(each.second) == "even";
                      }) != 0;
    if (Gives(settings, "grade")) return Misworded("the only grade is grade=even");
    Status status = ReadKeys(LineKeys(), settings, edit, context, what);
    if (!status) return status;
    if (HasKey(shape, "spacing") && edit.spacing_mm == 0)
      return Misworded(what + " needs a spacing, as in spacing=10m");
    if (shape.name == "dab" && edit.points.size() != 1)
      return Misworded("dab takes one point, as in 'dab 100m,120m'");
    status = CheckEdit(edit, spec_);
    if (status && even) status = GradeEvenly(edit, spec_.cell_mm);
    ++done_;
    undone_ = 0;
    list.edits.push_back(std::move(edit));
    return status;
  }

  Status UndoLine(const std::string& keyword, Words words) {
    if (!words.empty()) return Misworded(keyword + " stands alone; repeat the line for more edits");
    const bool undo = keyword == "undo";
    if (!continues && (undo ? done_ : undone_) == 0) {
      return Error{ErrorCode::kCannotUndo, "there is no edit to " + keyword + "; remove this line"};
    }
    done_ += undo ? -1 : 1;
    undone_ += undo ? 1 : -1;
    list.edits.push_back({.kind = undo ? EditKind::kUndo : EditKind::kRedo, .line = line_});
    return {};
  }

  const MaskLoader& load_mask_;
  const ParseOptions options_;
  WorldSpec& spec_ = list.spec;
  std::int64_t line_ = 0;  // The line that an error is blamed on.
  UnitsSeen units_;
  std::vector<std::string> headers_;
  std::optional<std::pair<std::string, std::int64_t>> base_;
  std::optional<Edit> brush_;  // An edit that has only the brush in hand.
  std::vector<Edit> unchecked_;
  std::int64_t done_ = 0;
  std::int64_t undone_ = 0;
};

}  // namespace
}  // namespace detail

Result<WorldPoint> ParsePoint(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (std::ranges::count(text, ',') != 1 || comma == 0 || comma + 1 == text.size()) {
    return NotA(text, "a point; write X,Y with no spaces, such as 10m,2.5m");
  }
  const auto x = ParseLength(Trim(text.substr(0, comma)));
  const auto y = ParseLength(Trim(text.substr(comma + 1)));
  if (!x || !y) return (x ? y : x).error();
  return WorldPoint{*x, *y};
}

Status SetBrushKey(EditBrush& brush, std::string_view key, std::string_view value,
                   const WorldSpec& spec) {
  return detail::ReadKeys(detail::BrushKeys(), {{Lower(key), value}}, brush, {spec, brush},
                          "a brush");
}

Result<EditBrush> ParseBrush(std::string_view keys, const WorldSpec& spec,
                             const MaskLoader& load_mask) {
  std::vector<std::string> words;
  Status status = detail::CheckSpec(spec);
  if (status) status = SplitWords(keys, words);
  if (!status) return status.error();
  const bool keyword = !words.empty() && Lower(words.front()) == "brush";
  auto brush = detail::ReadBrush(std::span(words).subspan(keyword ? 1 : 0), spec, load_mask);
  if (brush) status = detail::CheckEditBrush(*brush, spec);
  return status ? brush : status.error();
}

Result<EditList> ParseEdits(std::string_view text, const MaskLoader& load_mask,
                            const ParseOptions& options) {
  detail::Parser parser(load_mask, options);
  if (Status parsed = parser.Parse(text); !parsed) return parsed.error();
  return std::move(parser.list);
}

Result<std::vector<Edit>> ParseEdits(std::string_view text, const WorldSpec& spec,
                                     const MaskLoader& load_mask) {
  if (Status sound = detail::CheckSpec(spec); !sound) return sound.error();
  detail::Parser parser(load_mask, {});
  parser.list.spec = spec;
  parser.continues = true;
  if (Status parsed = parser.Parse(text); !parsed) return parsed.error();
  parser.list.spec.layers = spec.layers;
  if (parser.list.spec == spec) return std::move(parser.list.edits);
  return detail::Misworded(
      "the text's heights, base or bounds are not the world's; remove those lines");
}

Result<std::string> WriteEdits(const EditList& list) {
  using namespace detail;
  WorldSpec spec = list.spec;
  if (Status sound = CheckSpec(spec); !sound) return sound.error();
  std::string text = "cell " + LengthText(spec.cell_mm) + "\n";
  if (spec.HasHeights())
    text += "heights " + LengthText(spec.low_mm) + " " + LengthText(spec.high_mm) + "\n";
  if (spec.base != 0) text += "base " + values::Level::Write({spec.base}, {spec, {}}) + "\n";
  if (!spec.bounds.Empty()) text += "bounds " + RegionText(spec.bounds) + "\n";

  // Layers keep their order. One that no edit names in its turn is named by a brush that is not
  // used.
  std::size_t named = 0;
  const auto name_layers_up_to = [&](std::size_t end) {
    for (; named < end; ++named) {
      text +=
          BrushText({.shape = {.HalfSide_mm = spec.cell_mm}, .layer = spec.layers[named]}, spec);
    }
  };
  const EditBrush* brush = nullptr;
  for (const Edit& edit : list.edits) {
    if (IsUndoOrRedo(edit)) {
      text += edit.kind == EditKind::kUndo ? "undo\n" : "redo\n";
      continue;
    }
    Status sound = CheckEdit(edit, spec);
    if (sound) sound = NameLayer(edit.brush.layer, spec);
    if (!sound) return AtLine(sound.error(), edit.line);
    if (brush == nullptr || *brush != edit.brush) {
      brush = &edit.brush;
      const std::size_t layer = std::ranges::find(spec.layers, brush->layer) - spec.layers.begin();
      if (layer < spec.layers.size() && layer >= named) {
        name_layers_up_to(layer);
        ++named;
      }
      text += BrushText(*brush, spec);
    }
    const std::string line = EditText(edit, spec);
    if (line.size() > kMaxLineBytes) {
      return AtLine(
          TooMuch("the edit has more points than a line of 1 MiB holds; keep it in a log"),
          edit.line);
    }
    text += line + "\n";
  }
  name_layers_up_to(spec.layers.size());
  for (const std::string& layer : spec.layers) {
    if (CheckVisible(layer) && PlainMinus(layer) == layer) continue;
    return Misworded("a stroke file cannot spell the layer " + Quoted(layer) +
                     "; keep it in a log");
  }
  return text;
}

}  // namespace tsbm
