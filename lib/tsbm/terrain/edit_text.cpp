// The lines of a stroke file, read and written.
#include <algorithm>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/terrain/detail/brush_keys.h"
#include "tsbm/terrain/detail/rules.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm {
namespace {

using detail::About;
using Words = std::span<const std::string>;

Error BadText(std::string message) { return {ErrorCode::kBadText, std::move(message)}; }

// Gives each inner point of a sound path that has no amount one, by its distance along the way
// between the nearest that do.
Status GradeEvenly(Edit& path, std::int64_t cell_mm) {
  std::vector<EditPoint>& points = path.points;
  detail::Course course;
  course.Follow(path, cell_mm, [] { return true; });
  std::vector<std::int64_t> along(points.size());
  for (std::size_t i = 1, span = 0; i < points.size(); ++i) {
    const bool moves = points[i].at != points[i - 1].at;
    along[i] = along[i - 1] + (moves ? course.spans[span++].length >> 20 : 0);
  }
  for (std::size_t from = 0, to = 1; to < points.size(); ++to) {
    if (!points[to].amount && to + 1 < points.size()) continue;
    const EditAmount a = points[from].amount.value_or(path.brush.amount);
    const EditAmount b = points[to].amount.value_or(path.brush.amount);
    if (to > from + 1 && (a.ground || b.ground)) {
      return BadText("grade=even needs levels to run between; give one, such as 96m, for ground");
    }
    const detail::Span way{.length = along[to] - along[from]};
    for (std::size_t i = from + 1; i < to; ++i) {
      points[i].amount = {Height::Exact(way.Between(a.value, b.value, along[i] - along[from]))};
    }
    from = to;
  }
  return {};
}

// Hands each brush and each edit on as it is read, and keeps the spec.
class Parser {
 public:
  std::function<Status(const EditBrush&, std::int64_t line)> on_brush;
  std::function<Status(Edit&)> on_edit;
  WorldSpec spec;
  std::int64_t default_cell_mm = 0;

  Status Parse(std::string_view text, const MaskLoader& load_mask) {
    const auto decoded =
        DecodeText({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
    if (!decoded) return decoded.error();
    std::vector<std::string> words;
    for (LineReader lines(*decoded); !lines.AtEnd();) {
      const auto line = lines.Next();
      if (!line) return line.error();
      line_ = lines.Number();
      Status status = SplitWords(*line, words);
      if (status && !words.empty()) status = Line(words, load_mask);
      if (!status) return detail::AtLine(status.error(), line_);
    }
    if (Status cell = RequireCell(); !cell) return cell;
    const Status based = SetBase();
    return based ? based : detail::AtLine(based.error(), line_);
  }

 private:
  Status Line(Words words, const MaskLoader& load_mask) {
    const std::string keyword = Lower(words.front());
    const Words rest = words.subspan(1);
    if (keyword == "cell") return CellLine(rest);
    if (keyword == "brush") return BrushLine(rest, load_mask);
    if (keyword == "dab" || keyword == "stroke" || keyword == "path" || keyword == "scatter") {
      return EditLine(keyword, rest);
    }
    if (keyword == "undo" || keyword == "redo") return StepLine(keyword, rest);
    if (keyword != "heights" && keyword != "base" && keyword != "bounds") {
      return BadText(
          "a line starts with cell, heights, base, bounds, brush, dab, stroke, path, "
          "scatter, undo or redo, not " +
          Quoted(words.front()));
    }
    if (brush_) return BadText(keyword + " comes before the first brush; move it to the top");
    if (std::ranges::find(headers_, keyword) != headers_.end()) {
      return BadText(keyword + " is given twice; keep one");
    }
    headers_.push_back(keyword);
    return keyword == "heights" ? HeightsLine(rest)
           : keyword == "base"  ? BaseLine(rest)
                                : BoundsLine(rest);
  }

  Status CellLine(Words words) {
    if (words.size() != 1) return BadText("cell takes one length, as in 'cell 1m'");
    const auto cell = ParsePositiveLength(words.front());
    if (!cell) return About("cell", cell.error());
    if (spec.cell_mm != 0 && spec.cell_mm != *cell) {
      return BadText("the cell is already " + LengthText(spec.cell_mm) +
                     ", and a heightmap has only one");
    }
    spec.cell_mm = *cell;
    return CheckBrushes();
  }

  Status RequireCell() {
    if (spec.cell_mm == 0) spec.cell_mm = default_cell_mm;
    if (spec.cell_mm == 0) return BadText("no cell is set yet; put a line like 'cell 1m' first");
    return CheckBrushes();
  }

  Status HeightsLine(Words words) {
    if (words.size() != 2) return BadText("heights takes two lengths, as in 'heights -50m 550m'");
    const auto low = ParseLength(words[0]);
    const auto high = ParseLength(words[1]);
    if (!low || !high) return About("heights", (low ? high : low).error());
    spec.low_mm = *low;
    spec.high_mm = *high;
    return detail::CheckHeights(*low, *high);
  }

  Status BaseLine(Words words) {
    if (words.size() != 1) return BadText("base takes one amount, as in 'base 20m'");
    base_ = {words.front(), line_};
    return {};
  }

  // It may have come before the heights.
  Status SetBase() {
    if (!base_) return {};
    const auto [text, line] = *std::exchange(base_, std::nullopt);
    const auto base = detail::ParseBase(text, spec);
    if (base) spec.base = *base;
    if (!base) line_ = line;
    return base ? Status{} : About("base", base.error());
  }

  Status BoundsLine(Words words) {
    if (words.size() != 1)
      return BadText("bounds takes posts with no spaces, as in 'bounds 0,0,2049x2049'");
    const auto bounds = ParseRegion(words.front());
    if (!bounds) return About("bounds", bounds.error());
    spec.bounds = *bounds;
    return {};
  }

  Status BrushLine(Words words, const MaskLoader& load_mask) {
    if (Status based = SetBase(); !based) return based;
    auto brush = detail::ParseBrushKeys(words, spec, load_mask);
    if (!brush) return brush.error();
    if (Status named = detail::NameLayer(brush->layer, spec); !named) return named;
    brush_ = std::move(*brush);
    unchecked_.emplace_back(*brush_, line_);
    if (Status sound = CheckBrushes(); !sound) return sound;
    return on_brush ? on_brush(*brush_, line_) : Status{};
  }

  // A brush may come before the cell, by which it is measured.
  Status CheckBrushes() {
    if (spec.cell_mm == 0) return {};
    for (const auto& [brush, line] : unchecked_) {
      Status sound = detail::CheckEditBrush(brush, spec);
      if (!sound) line_ = line;
      if (!sound) return sound;
    }
    unchecked_.clear();
    return {};
  }

  Status EditLine(const std::string& keyword, Words words) {
    if (Status cell = RequireCell(); !cell) return cell;
    if (!brush_) {
      return BadText(
          "no brush is set yet; put a line like 'brush half-side=40m amount=2000' first");
    }
    const bool path = keyword == "path";
    const bool scatter = keyword == "scatter";
    const bool spaced = scatter || keyword == "stroke";
    const bool curved = path || keyword == "stroke";
    Edit edit{path ? EditKind::kPath : scatter ? EditKind::kScatter : EditKind::kStroke, *brush_};
    std::vector<std::string> given;
    bool graded = false;
    for (const std::string& word : words) {
      if (word.find('=') >= word.find(',') && Lower(word) != "spacing" && Lower(word) != "curve") {
        const auto point = detail::ParseEditPoint(word, edit.brush, spec);
        if (!point) return point.error();
        edit.points.push_back(*point);
        continue;
      }
      const auto setting = detail::SplitSetting(word);
      if (!setting) return setting.error();
      const std::string& key = setting->key;
      if (std::ranges::find(given, key) != given.end()) return BadText(key + " is given twice");
      given.push_back(key);
      if (spaced && key == "spacing") {
        const auto spacing = ParsePositiveLength(setting->value);
        if (!spacing) return About(key, spacing.error());
        edit.spacing_mm = *spacing;
      } else if (curved && key == "curve") {
        const auto curve = detail::ParseYesOrNo(setting->value);
        if (!curve) return About(key, curve.error());
        edit.curve = *curve;
      } else if (path && key == "grade") {
        graded = Lower(setting->value) == "even";
        if (!graded) return BadText("the only grade is grade=even");
      } else {
        return BadText("a " + keyword + " has no key " + Quoted(key) +
                       (key == "spacing" || key == "curve" ? "; remove it, or use a stroke"
                        : key == "grade"
                            ? "; remove it, or use a path"
                            : "; put it on the brush, or on a point, as in 10m,20m,strength=0.5"));
      }
    }
    if (keyword == "dab" && edit.points.size() != 1)
      return BadText("dab takes one point, as in 'dab 100m,120m'");
    if (spaced && edit.spacing_mm == 0)
      return BadText("a " + keyword + " needs a spacing, as in spacing=10m");
    if (Status sound = detail::CheckEdit(edit, spec); !sound) return sound;
    if (Status even = graded ? GradeEvenly(edit, spec.cell_mm) : Status{}; !even) return even;
    ++done_;
    undone_ = 0;
    edit.line = line_;
    return on_edit(edit);
  }

  Status StepLine(const std::string& keyword, Words words) {
    if (!words.empty()) return BadText(keyword + " stands alone; repeat the line for more edits");
    const bool undo = keyword == "undo";
    if ((undo ? done_ : undone_) == 0) {
      return Error{ErrorCode::kCannotUndo, "there is no edit to " + keyword + "; remove this line"};
    }
    done_ += undo ? -1 : 1;
    undone_ += undo ? 1 : -1;
    Edit edit{.kind = undo ? EditKind::kUndo : EditKind::kRedo, .line = line_};
    return on_edit(edit);
  }

  std::int64_t line_ = 0;  // To blame.
  std::vector<std::string> headers_;
  std::optional<std::pair<std::string, std::int64_t>> base_;
  std::optional<EditBrush> brush_;
  std::vector<std::pair<EditBrush, std::int64_t>> unchecked_;
  std::int64_t done_ = 0;
  std::int64_t undone_ = 0;
};

std::string EditText(const Edit& edit, const WorldSpec& spec) {
  const bool dab = edit.kind == EditKind::kStroke && edit.spacing_mm == 0;
  const bool path = edit.kind == EditKind::kPath;
  std::string line = dab                              ? "dab"
                     : path                           ? "path"
                     : edit.kind == EditKind::kStroke ? "stroke"
                                                      : "scatter";
  if (!dab && !path) line += " spacing=" + LengthText(edit.spacing_mm);
  if (!dab && edit.curve) line += " curve=yes";
  for (const EditPoint& point : edit.points)
    line += " " + detail::EditPointText(point, edit.brush, spec);
  return line;
}

}  // namespace

Result<PostRegion> ParseRegion(std::string_view text) {
  const std::string lower = Lower(text);
  std::string_view rest = lower;
  PostRegion region;
  const std::pair<std::int64_t*, char> parts[] = {
      {&region.col0, ','}, {&region.row0, ','}, {&region.cols, 'x'}, {&region.rows, '\0'}};
  for (const auto& [field, end] : parts) {
    const std::string_view part = rest.substr(0, rest.find(end));
    const auto number = ParseInteger(Trim(part), INT64_MIN, INT64_MAX);
    if (!number)
      return Error{ErrorCode::kBadValue,
                   Quoted(text) + " is not COL,ROW,WxH in posts, such as 0,0,1025x1025"};
    *field = *number;
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  }
  if (Status sound = detail::CheckRegion(region); !sound) return sound.error();
  return region;
}

Result<EditList> ParseEdits(std::string_view text, const MaskLoader& load_mask,
                            std::int64_t cell_mm) {
  std::vector<Edit> edits;
  Parser parser;
  parser.default_cell_mm = cell_mm;
  parser.on_edit = [&](Edit& edit) {
    edits.push_back(std::move(edit));
    return Status{};
  };
  if (Status parsed = parser.Parse(text, load_mask); !parsed) return parsed.error();
  return EditList{std::move(parser.spec), std::move(edits)};
}

Result<StrokeList> ParseStrokes(std::string_view text, const MaskLoader& load_mask) {
  const Error too_rich = BadText("a StrokeList cannot hold this; read the file with ParseEdits");
  StrokeList list;
  std::int64_t dabs = 0;
  detail::Course course;
  Parser parser;
  parser.on_brush = [&](const EditBrush& brush, std::int64_t line) -> Status {
    const BrushPass& pass = list.passes.emplace_back(
        BrushPass{brush.shape,
                  static_cast<StrokeMode>(brush.mode),
                  static_cast<std::uint16_t>(brush.amount.value / kPostUnit),
                  {},
                  line});
    return pass.mode <= StrokeMode::kMax && detail::BrushOf(pass) == brush ? Status{} : too_rich;
  };
  parser.on_edit = [&](Edit& edit) -> Status {
    if (edit.kind != EditKind::kStroke || edit.curve) return too_rich;
    Stroke& stroke = list.passes.back().strokes.emplace_back(Stroke{{}, edit.spacing_mm});
    for (const EditPoint& point : edit.points) {
      if (point != EditPoint{point.at}) return too_rich;
      stroke.path.push_back(point.at);
    }
    return detail::CountDabs(edit, parser.spec, course, dabs);
  };
  if (Status parsed = parser.Parse(text, load_mask); !parsed) return parsed.error();
  list.cell_mm = parser.spec.cell_mm;
  if (parser.spec != WorldSpec{list.cell_mm}) return too_rich;
  return list;
}

Result<std::string> WriteEdits(const EditList& list) {
  WorldSpec spec = list.spec;
  if (Status sound = detail::CheckSpec(spec); !sound) return sound.error();
  std::string text = "cell " + LengthText(spec.cell_mm) + "\n";
  if (spec.HasHeights())
    text += "heights " + LengthText(spec.low_mm) + " " + LengthText(spec.high_mm) + "\n";
  if (spec.base != 0)
    text += "base " + detail::BaseText(static_cast<std::uint32_t>(spec.base), spec) + "\n";
  if (const auto [col0, row0, cols, rows] = spec.bounds; cols != 0) {
    text += "bounds " + std::to_string(col0) + "," + std::to_string(row0) + "," +
            std::to_string(cols) + "x" + std::to_string(rows) + "\n";
  }

  // A layer that no edit names in its turn is named by a brush that is not used.
  std::size_t named = 0;
  const auto name_layers_up_to = [&](std::size_t end) {
    for (; named < end; ++named) {
      const EditBrush unused{.shape = {.HalfSide_mm = spec.cell_mm}, .layer = spec.layers[named]};
      text += "brush" + detail::BrushKeysText(unused, spec) + "\n";
    }
  };
  const EditBrush* brush = nullptr;
  for (const Edit& edit : list.edits) {
    if (detail::IsStep(edit)) {
      text += edit.kind == EditKind::kUndo ? "undo\n" : "redo\n";
      continue;
    }
    Status sound = detail::CheckEdit(edit, spec);
    if (sound) sound = detail::NameLayer(edit.brush.layer, spec);
    if (!sound) return detail::AtLine(sound.error(), edit.line);
    if (brush == nullptr || *brush != edit.brush) {
      brush = &edit.brush;
      const std::size_t layer = std::ranges::find(spec.layers, brush->layer) - spec.layers.begin();
      if (layer < spec.layers.size() && layer >= named) {
        name_layers_up_to(layer);
        ++named;
      }
      text += "brush" + detail::BrushKeysText(*brush, spec) + "\n";
    }
    const std::string line = EditText(edit, spec);
    if (line.size() > kMaxLineBytes) {
      return Error{ErrorCode::kPastLimit,
                   "the edit has more points than a line of 1 MiB holds; keep it in a log",
                   edit.line};
    }
    text += line + "\n";
  }
  name_layers_up_to(spec.layers.size());
  for (const std::string& layer : spec.layers) {
    if (CheckVisible(layer) && PlainMinus(layer) == layer) continue;
    return BadText("a stroke file cannot spell the layer " + Quoted(layer) + "; keep it in a log");
  }
  return text;
}

}  // namespace tsbm
