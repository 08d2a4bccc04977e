// The lines of a stroke file.
#include <algorithm>
#include <map>

#include "tsbm/terrain/edit/settings.h"
#include "tsbm/terrain/edit/values.h"

namespace tsbm {
namespace detail {
namespace {

// What names and includes may add to a file. Both could otherwise multiply it without end.
constexpr std::int64_t kMostNamedPoints = 4'000'000;
constexpr std::int64_t kMostIncludedBytes = std::int64_t{256} << 20;
constexpr std::int64_t kLeastBytesOfAFile = 16 << 10;
constexpr std::size_t kMostIncludeDepth = 32;

// Points stay as text, since what an amount means depends on the brush that uses it.
struct NamedPart {
  Edit keys;
  std::vector<std::string> points;
};

// What an error is blamed on: a line of the first file, and then the place in any that it includes.
struct Culprit {
  std::int64_t line = 0;
  std::string inside = {};

  Error Blame(const Error& error) const { return {error.code, inside + error.message, line}; }
};

class Parser {
 public:
  Parser(const MaskLoader& load_mask, const ParseOptions& options)
      : load_mask_(load_mask), options_(options) {}

  EditList list;
  bool continues = false;  // The world exists, so the text may undo edits that it does not hold.

  Status Parse(std::string_view text) {
    Status status = Lines("", text);
    if (options_.slips != nullptr && units_.metres && spec_.HasHeights()) *options_.slips = slips_;
    if (status) place_ = {};

    if (status) status = RequireCell();
    if (status) status = SetLevels();
    if (status) status = LoadUnusedMasks();
    return status ? status : place_.Blame(status.error());
  }

 private:
  Status Lines(const std::string& path, std::string_view text) {
    files_.push_back({path, text});
    const auto decoded =
        DecodeText({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
    Status status = decoded ? Status{} : decoded.error();
    std::vector<std::string> words;
    std::vector<std::string> more;
    if (!status && !path.empty()) place_.inside = "in " + path + ": ";

    for (LineReader lines(decoded ? std::string_view(*decoded) : ""); status && !lines.AtEnd();) {
      const auto line = lines.Next();
      if (words.empty() && path.empty()) place_ = {lines.Number()};
      if (words.empty() && !path.empty())
        place_.inside = "in " + path + ":" + std::to_string(lines.Number()) + ": ";

      status = line ? SplitWords(*line, more) : line.error();
      const bool goes_on = !more.empty() && more.back().ends_with('\\');
      if (goes_on) more.back().pop_back();
      if (goes_on && more.back().empty()) more.pop_back();
      words.insert(words.end(), std::make_move_iterator(more.begin()),
                   std::make_move_iterator(more.end()));
      if (!status || words.empty() || (goes_on && !lines.AtEnd())) continue;
      status = Line(Lower(words[0]), Words(words).subspan(1));
      words.clear();
      if (!units_.slip.empty())
        slips_.push_back(place_.Blame({ErrorCode::kBadValue, std::exchange(units_.slip, {})}));
    }
    files_.pop_back();
    return status;
  }

  // A path in the file being read, as seen from the first file.
  std::string FromFirstFile(std::string path) const {
    const std::string& file = files_.back().path;
    if (file.empty()) return path;

    std::ranges::replace(path, '\\', '/');
    const bool absolute = path.starts_with('/') || (path.size() > 1 && path[1] == ':');
    return absolute ? path : file.substr(0, file.rfind('/') + 1) + path;
  }

  Status Line(const std::string& keyword, Words words) {
    if (keyword == "cell") return CellLine(words);
    if (keyword == "brush") return BrushLine(words);
    if (keyword == "shape") return ShapeLine(words);
    if (keyword == "include") return IncludeLine(words);
    if (keyword == "undo" || keyword == "redo") return UndoLine(keyword, words);
    std::string shapes;
    for (const ShapeKind& shape : ShapeKinds()) {
      if (keyword == shape.name) return EditLine(shape, words);
      shapes.append(shape.name).append(", ");
    }
    const bool level = keyword == "base" || keyword == "sea";
    if (!level && keyword != "heights" && keyword != "bounds" && keyword != "layers") {
      return Misworded(
          "a line starts with cell, heights, base, bounds, sea, layers, include, shape, brush, " +
          shapes + "undo or redo, not " + Quoted(keyword));
    }
    if (brush_) return Misworded(keyword + " comes before the first brush; move it to the top");
    if (std::ranges::count(headers_, keyword) != 0)
      return Misworded(keyword + " is given twice; keep one");
    headers_.push_back(keyword);
    if (level) return LevelLine(keyword, words);
    return keyword == "heights"  ? HeightsLine(words)
           : keyword == "layers" ? LayersLine(words)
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

  Status LevelLine(const std::string& keyword, Words words) {
    if (words.size() != 1)
      return Misworded(keyword + " takes one amount, as in '" + keyword + " 20m'");
    values::NoteUnit(words.front(), true, {spec_, {}, &units_});
    levels_.push_back({keyword, words.front(), place_});
    return {};
  }

  // The base and the sea wait for the first brush, since they may come before the heights.
  Status SetLevels() {
    for (const auto& [keyword, text, place] : std::exchange(levels_, {})) {
      const EditBrush brush{.mode = EditMode::kMax};
      const auto level = values::Amount::Read(text, {spec_, brush});
      if (Status sound = level ? values::Amount::Check(*level, {spec_, brush}) : level.error();
          !sound) {
        place_ = place;
        return About(keyword, sound.error());
      }
      (keyword == "base" ? spec_.base : spec_.sea.emplace()) = level->first;
    }
    return {};
  }

  Status BoundsLine(Words words) {
    if (words.size() != 1)
      return Misworded("bounds takes posts with no spaces, as in 'bounds 0,0,2049x2049'");
    const auto bounds = ParseRegion(words.front());
    if (!bounds) return About("bounds", bounds.error());
    spec_.bounds = *bounds;
    return {};
  }

  Status LayersLine(Words words) {
    if (words.empty()) return Misworded("layers takes their names, as in 'layers grass rock sand'");
    WorldSpec named{.cell_mm = 1, .blended = static_cast<int>(words.size())};
    for (const std::string& word : words) {
      const auto name = values::LayerName::Read(word, {spec_, {}});
      if (!name) return About("layers", name.error());
      named.layers.push_back(name->text);
    }
    if (Status sound = CheckSpec(named); !sound) return sound;
    if (continues) {
      return spec_.blended != 0 && std::ranges::equal(named.layers, spec_.DrawnLayers())
                 ? Status{}
                 : Misworded("these are not the world's layers; remove this line");
    }
    spec_.layers = named.layers;
    spec_.blended = named.blended;
    return {};
  }

  Status IncludeLine(Words words) {
    if (words.size() != 1)
      return Misworded("include takes one file, in double quotes if its path has spaces");
    if (!options_.load_file)
      return Misworded("no file can be included here; put its lines in place of this one");
    std::string path = words.front();
    std::ranges::replace(path, '\\', '/');
    path = FromFirstFile(path);
    while (path.starts_with("./")) path.erase(0, 2);
    if (files_.size() > kMostIncludeDepth) return TooMuch("includes go more than 32 deep");
    const Result<std::string> text = options_.load_file(path);
    if (!text) return text.error();
    // A file is known by its text, since a link or ".." gives it another name on each lap.
    if (std::ranges::count(files_, *text, &OpenFile::text) != 0) {
      return Misworded(Quoted(path) +
                       " is already being read, so the includes go in a circle; remove one");
    }
    included_bytes_ += std::max<std::int64_t>(std::ssize(*text), kLeastBytesOfAFile);
    if (included_bytes_ > kMostIncludedBytes)
      return TooMuch("the includes pass the limit of 256 MiB, or 16384 files");
    return Lines(path, *text);
  }

  static Result<std::string> ShapeName(std::string_view word) {
    std::string name = Lower(word);
    if (name.empty() || name.find_first_of("=,@") != name.npos) {
      return Misworded(
          "a shape needs a name with no '=', ',' or '@', as in 'shape coast 0,0 9m,0 0,9m'");
    }
    const Status visible = CheckVisible(name);
    return visible ? Result<std::string>(name) : visible.error();
  }

  Status ShapeLine(Words words) {
    const auto name = ShapeName(words.empty() ? "" : std::string_view(words.front()));
    if (!name) return name.error();
    NamedPart part;
    Settings settings;
    const Context context{spec_, part.keys.brush, &units_};
    for (const std::string& word : words.subspan(1)) {
      if (IsPoint(word)) {
        const auto point =
            ReadPoint(word, context, [](auto& each) { return each.first != "amount"; });
        if (!point) return point.error();
        part.points.push_back(word);
      } else if (Status added = AddSetting(word, settings); !added) {
        return added;
      } else if (settings.back().first != "curve" && settings.back().first != "closed") {
        return Misworded("a shape has only the keys curve and closed; put " + Quoted(word) +
                         " on the edit or the brush");
      }
    }
    if (part.points.empty()) return Misworded("a shape needs at least one point");
    if (Status read = ReadLineKeys(settings, part.keys, context); !read) return read;
    shapes_[*name].push_back(std::move(part));
    return {};
  }

  Status BrushLine(Words words) {
    Status status = SetLevels();
    if (status) status = LoadUnusedMasks();
    if (!status) return status;
    masks_.clear();
    auto brush = ReadBrush(words, spec_, masks_, &units_);
    if (!brush) return brush.error();
    for (std::string& mask : masks_) {
      if (!ParseHash(mask)) mask = FromFirstFile(mask);
    }
    if (Status named = NameLayers(*brush, spec_); !named) return named;
    brush_ = Edit{.brush = std::move(*brush), .brush_line = place_.line};
    brush_place_ = place_;
    loaded_by_ = nullptr;
    unchecked_.emplace_back(brush_->brush, place_);
    return CheckBrushes();
  }

  // Masks wait for an edit, which says whether they are stretched.
  Status LoadMasksBy(const MaskLoader& loader) {
    if (std::exchange(loaded_by_, &loader) == &loader) return {};
    Status loaded = LoadMasks(masks_, loader, brush_->brush);
    if (!loaded) place_ = brush_place_;
    return loaded;
  }
  Status LoadUnusedMasks() {
    return brush_ && loaded_by_ == nullptr ? LoadMasksBy(load_mask_) : Status{};
  }

  // A brush may come before the cell, by which it is measured.
  Status CheckBrushes() {
    if (spec_.cell_mm == 0) return {};
    for (const auto& [brush, place] : std::exchange(unchecked_, {})) {
      Status sound = CheckEditBrush(brush, spec_);
      if (sound) continue;
      place_ = place;
      return sound;
    }
    return {};
  }

  Status EditLine(const ShapeKind& shape, Words words) {
    if (Status cell = RequireCell(); !cell) return cell;
    if (!brush_)
      return Misworded(
          "no brush is set yet; put a line like 'brush half-side=40m amount=2000' first");
    const bool stretched = !shape.has_dabs && shape.Has("mask") && options_.load_stretched_mask;
    if (Status loaded = LoadMasksBy(stretched ? options_.load_stretched_mask : load_mask_); !loaded)
      return loaded;
    const std::string what = "a " + std::string(shape.name);
    Edit start = *brush_;
    start.kind = shape.kind;
    start.line = place_.line;
    Settings settings;
    std::vector<std::string_view> places;
    for (const std::string& word : words) {
      if (IsPoint(word) && !shape.Has(Lower(word))) {
        places.emplace_back(word);
        continue;
      }
      if (Status added = AddSetting(word, settings); !added) return added;
      const auto& [key, value] = settings.back();
      if (key == "grade" && shape.Has(key) && Lower(value) == "even") {
        start.even = true;
        settings.pop_back();
      } else if (!shape.Has(key) || std::ranges::count(LineKeys(), key, &Key<Edit>::name) == 0) {
        const auto other = std::ranges::find_if(
            ShapeKinds(), [&](auto& each) { return each.Has(settings.back().first); });
        const bool elsewhere = other != ShapeKinds().end() &&
                               std::ranges::count(BrushKeys(), key, &Key<EditBrush>::name) == 0 &&
                               key != "mask";
        return Misworded(
            what + " has no key " + Quoted(key) +
            (elsewhere ? "; remove it, or use a " + std::string(other->name)
                       : "; put it on the brush, or on a point, as in 10m,20m,strength=0.5"));
      }
    }
    auto edits = Place(shape, start, places);
    if (!edits) return edits.error();
    for (Edit& edit : *edits) {
      Status status = ReadLineKeys(settings, edit, {spec_, edit.brush, &units_});
      if (!status) return status;
      if (shape.Has("spacing") && edit.spacing_mm == 0)
        return Misworded(what + " needs a spacing, as in spacing=10m");
      if (shape.name == "dab" && edit.points.size() != 1)
        return Misworded("dab takes one point, as in 'dab 100m,120m'");
      if (edit.even && edit.grade != 0) return Misworded("grade is given twice; keep one");
      const bool own_curve =
          std::ranges::count(settings, "curve", &Settings::value_type::first) != 0;
      for (EditPart& part : edit.parts) part.curve = own_curve ? edit.curve : part.curve;
      edit.curve = edit.curve && edit.parts.empty();
      status = CheckEdit(edit, spec_);
      if (status && edit.even) status = GradeEvenly(edit, spec_.cell_mm);
      if (status) status = CheckPins(edit, spec_);
      if (!status) return status;
      list.edits.push_back(std::move(edit));
    }
    done_.push_back(edits->size());
    undone_.clear();
    return {};
  }

  // Gives the edit its points. A name of several parts makes an edit of each, unless they are
  // outlines.
  Result<std::vector<Edit>> Place(const ShapeKind& shape, const Edit& start,
                                  std::span<const std::string_view> places) {
    std::vector<Edit> edits{start};
    const bool polygon = shape.Has("polygon");
    if (shape.Has("edge") && places.size() == 1 && Lower(places[0]) == "all") return edits;
    if (shape.Has("edge") && places.empty())
      return Misworded("an area needs its corners, a shape's @NAME, or all");
    const Context context{spec_, start.brush, &units_};
    // A shape's own amounts are heights, unless they are percentages, so other brushes pass them
    // by.
    const Takes takes = ModeOf(start.brush).takes;
    const auto keeps = [&](const Settings::value_type& setting) {
      if (polygon || setting.first != "amount")
        return !polygon && (shape.has_dabs || setting.first != "dabs");
      return takes != Takes::kNothing && takes != Takes::kShare &&
             (start.brush.layer == kHeightLayer || setting.second.ends_with('%'));
    };
    for (const std::string_view place : places) {
      if (!place.starts_with('@')) {
        const auto point = ReadPoint(place, context);
        if (!point) return point.error();
        edits.back().points.push_back(*point);
        continue;
      }
      const auto found = shapes_.find(Lower(place.substr(1)));
      if (found == shapes_.end()) return UnknownShape(place);
      if (polygon ? !std::ranges::all_of(places, [](auto each) { return each.starts_with('@'); })
                  : found->second.size() > 1 && places.size() > 1) {
        return Misworded(Quoted(place) +
                         " cannot be joined to other points here; give it a line of its own");
      }
      for (const NamedPart& part : found->second) {
        if (!polygon && &part != found->second.data()) edits.push_back(start);
        Edit& edit = edits.back();
        named_points_ +=
            std::ssize(part.points) + (polygon ? 0 : 8);  // An edit takes the room of 8.
        if (named_points_ > kMostNamedPoints)
          return TooMuch("the uses of shapes pass the limit of 4,000,000 points");
        for (const std::string& word : part.points) {
          const auto point = ReadPoint(word, {spec_, start.brush}, keeps);
          if (!point) return About(place, point.error());
          edit.points.push_back(*point);
        }
        if (polygon)
          edit.parts.push_back({static_cast<std::uint32_t>(part.points.size()), part.keys.curve});
        edit.curve |= part.keys.curve && shape.Has("curve") && !polygon;
        edit.closed |= part.keys.closed && shape.Has("closed");
      }
    }
    return edits;
  }

  Error UnknownShape(std::string_view place) const {
    std::string names;
    for (auto each = shapes_.begin(); each != shapes_.end() && names.size() < 200; ++each) {
      names += (names.empty() ? "; there are " : ", ") + each->first;
    }
    return {ErrorCode::kUnknownName,
            "no earlier shape line has the name " + Quoted(place.substr(1)) + names};
  }

  // A line that made several edits is taken back whole.
  Status UndoLine(const std::string& keyword, Words words) {
    if (!words.empty()) return Misworded(keyword + " stands alone; repeat the line for more edits");
    const bool undo = keyword == "undo";
    std::vector<std::size_t>& from = undo ? done_ : undone_;
    if (from.empty() && !continues) {
      return Error{ErrorCode::kCannotUndo, "there is no edit to " + keyword + "; remove this line"};
    }
    if (from.empty()) from.push_back(1);
    named_points_ += 8 * static_cast<std::int64_t>(from.back() - 1);
    if (named_points_ > kMostNamedPoints)
      return TooMuch("the uses of shapes pass the limit of 4,000,000 points");
    list.edits.insert(list.edits.end(), from.back(),
                      {.kind = undo ? EditKind::kUndo : EditKind::kRedo, .line = place_.line});
    (undo ? undone_ : done_).push_back(from.back());
    from.pop_back();
    return {};
  }

  struct WaitingLevel {
    std::string keyword;
    std::string text;
    Culprit place;
  };
  struct OpenFile {
    std::string path;  // Empty for the first.
    std::string_view text;
  };

  const MaskLoader& load_mask_;
  const ParseOptions& options_;
  WorldSpec& spec_ = list.spec;
  Culprit place_;
  std::vector<OpenFile> files_;  // From the outermost.
  std::int64_t included_bytes_ = 0;
  UnitsSeen units_;
  std::vector<Error> slips_;
  std::vector<std::string> headers_;
  std::vector<WaitingLevel> levels_;
  std::map<std::string, std::vector<NamedPart>> shapes_;
  std::int64_t named_points_ = 0;
  std::optional<Edit> brush_;  // An edit that has only the brush in hand.
  Culprit brush_place_;
  std::vector<std::string> masks_;
  const MaskLoader* loaded_by_ = nullptr;
  std::vector<std::pair<EditBrush, Culprit>> unchecked_;
  std::vector<std::size_t> done_;  // How many edits each line made.
  std::vector<std::size_t> undone_;
};

}  // namespace
}  // namespace detail

Result<EditList> ParseEdits(std::string_view text, const MaskLoader& load_mask,
                            const ParseOptions& options) {
  detail::Parser parser(load_mask, options);
  if (Status parsed = parser.Parse(text); !parsed) return parsed.error();
  return std::move(parser.list);
}

Result<std::vector<Edit>> ParseEdits(std::string_view text, const WorldSpec& spec,
                                     const MaskLoader& load_mask, const ParseOptions& options) {
  if (Status sound = detail::CheckSpec(spec); !sound) return sound.error();
  detail::Parser parser(load_mask, options);
  parser.list.spec = spec;
  parser.continues = true;
  if (Status parsed = parser.Parse(text); !parsed) return parsed.error();
  parser.list.spec.layers = spec.layers;
  if (parser.list.spec == spec) return std::move(parser.list.edits);
  return detail::Misworded(
      "the text's heights, base, bounds or sea are not the world's; remove those lines");
}

}  // namespace tsbm
