#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/brush/brush_text.h"
#include "tsbm/brush/detail/checks.h"
#include "tsbm/terrain/detail/sculpt.h"

namespace tsbm {
namespace {

using Words = std::span<const std::string>;

Error BadText(std::string message) { return {ErrorCode::kBadText, std::move(message)}; }

Error About(std::string_view key, Error error) {
  error.message = std::string(key) + ": " + error.message;
  return error;
}

Error NotA(std::string_view text, std::string_view wanted) {
  return {ErrorCode::kBadValue, Quoted(text) + " is not " + std::string(wanted)};
}

Result<StrokeMode> ParseMode(std::string_view text) {
  const std::string name = Lower(text);
  if (name == "raise") return StrokeMode::kRaise;
  if (name == "lower") return StrokeMode::kLower;
  if (name == "set") return StrokeMode::kSet;
  if (name == "max") return StrokeMode::kMax;
  return NotA(text, "raise, lower, set or max");
}

Result<std::uint16_t> ParseAmount(std::string_view text) {
  const auto amount = ParseInteger(text, 0, 65535);
  if (amount) return static_cast<std::uint16_t>(*amount);
  return NotA(text, text.starts_with('-') ? "from 0 to 65535; to dig, use mode=lower"
                                          : "a whole number from 0 to 65535");
}

Result<std::uint32_t> ParseMirror(std::string_view text) {
  const std::string word = Lower(text);
  if (word == "yes" || word == "true") return kBrushMaskMirror;
  if (word == "no" || word == "false") return std::uint32_t{0};
  return NotA(text, "yes or no");
}

template <typename T>
Status Assign(T& target, std::string_view key, const Result<T>& parsed) {
  if (!parsed) return About(key, parsed.error());
  target = *parsed;
  return {};
}

struct Setting {
  std::string key;
  std::string_view value;
};

Result<Setting> SplitSetting(std::string_view word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == word.size()) {
    return BadText(Quoted(word) +
                   " is not KEY=VALUE; leave no space around '=', and put a path that has spaces"
                   " in double quotes");
  }
  return Setting{Lower(word.substr(0, equals)), word.substr(equals + 1)};
}

class Parser {
 public:
  explicit Parser(const MaskLoader& load_mask) : load_mask_(load_mask) {}

  Status Line(Words words, std::int64_t number) {
    const std::string keyword = Lower(words.front());
    const Words rest = words.subspan(1);
    if (keyword == "cell") return CellLine(rest);
    if (keyword == "brush") return BrushLine(rest, number);
    if (keyword == "dab") return DabLine(rest);
    if (keyword == "stroke") return StrokeLine(rest);
    return BadText("a line starts with cell, brush, dab or stroke, not " + Quoted(words.front()));
  }

  // A brush may come before the cell, so this is the first chance to measure every one in cells.
  Result<StrokeList> Finish() {
    if (list_.cell_mm == 0)
      return BadText("there is no cell line; start with one, as in 'cell 1m'");
    for (const BrushPass& pass : list_.passes) {
      const Status sound = detail::CheckBrush(pass.brush, list_.cell_mm);
      if (!sound) return detail::AtLine(sound.error(), pass.line);
    }
    return std::move(list_);
  }

 private:
  Status CellLine(Words words) {
    if (words.size() != 1) return BadText("cell takes one length, as in 'cell 1m'");
    const auto cell = ParsePositiveLength(words.front());
    if (cell && list_.cell_mm != 0 && list_.cell_mm != *cell) {
      return BadText("the cell is already " + LengthText(list_.cell_mm) +
                     ", and a heightmap has only one");
    }
    return Assign(list_.cell_mm, "cell", cell);
  }

  Status BrushLine(Words words, std::int64_t number) {
    BrushPass pass;
    pass.line = number;
    std::vector<std::string> given;
    const auto has = [&](std::string_view key) {
      return std::find(given.begin(), given.end(), key) != given.end();
    };
    for (const std::string& word : words) {
      const auto setting = SplitSetting(word);
      if (!setting) return setting.error();
      if (has(setting->key)) return BadText(setting->key + " is given twice");
      if (Status set = Set(pass, setting->key, setting->value); !set) return set;
      given.push_back(setting->key);
    }
    if (!has("half-side")) return BadText("a brush needs a half-side, as in half-side=40m");
    if (!has("amount")) return BadText("a brush needs an amount, as in amount=2000");
    list_.passes.push_back(std::move(pass));
    return {};
  }

  Status Set(BrushPass& pass, std::string_view key, std::string_view value) const {
    Brush& brush = pass.brush;
    if (key == "mask") return Assign(brush.MaskHash, key, MaskHash(value));
    if (key == "half-side") {
      return Assign(brush.HalfSide_mm, key, ParsePositiveLength(value));
    }
    if (key == "angle") return Assign(brush.MaskAngle, key, ParseAngle(value));
    if (key == "mirror") return Assign(brush.Flags, key, ParseMirror(value));
    if (key == "falloff") return Assign(brush.Falloff, key, ParseFalloff(value));
    if (key == "hardness") return Assign(brush.Hardness, key, ParseHardness(value));
    if (key == "mode") return Assign(pass.mode, key, ParseMode(value));
    if (key == "amount") return Assign(pass.amount, key, ParseAmount(value));
    return BadText("a brush has no key " + Quoted(key) +
                   "; use mask, half-side, angle, mirror, falloff, hardness, mode or amount");
  }

  Result<std::uint64_t> MaskHash(std::string_view name) const {
    if (const auto hash = ParseHash(name)) return *hash;
    if (load_mask_) return load_mask_(name);
    return Error{ErrorCode::kBadValue, Quoted(name) + " is not a hash of 16 hex digits"};
  }

  Status DabLine(Words words) {
    const auto point = ParsePoint(words.empty() ? "" : words.front());
    if (!point && !words.empty()) return point.error();
    if (words.size() != 1) return BadText("dab takes one point, as in 'dab 100m,120m'");
    return Add({{*point}});
  }

  Status StrokeLine(Words words) {
    Stroke stroke;
    for (const std::string& word : words) {
      if (word.find('=') == std::string::npos && Lower(word) != "spacing") {
        const auto point = ParsePoint(word);
        if (!point) return point.error();
        stroke.path.push_back(*point);
        continue;
      }
      const auto setting = SplitSetting(word);
      if (!setting) return setting.error();
      if (setting->key != "spacing") {
        return BadText("a stroke has no key " + Quoted(setting->key) + ", only spacing");
      }
      if (stroke.spacing_mm != 0) return BadText("spacing is given twice");
      const auto spacing = ParsePositiveLength(setting->value);
      if (Status set = Assign(stroke.spacing_mm, "spacing", spacing); !set) return set;
    }
    if (stroke.spacing_mm == 0) return BadText("a stroke needs a spacing, as in spacing=10m");
    return Add(std::move(stroke));
  }

  Status Add(Stroke stroke) {
    if (list_.cell_mm == 0) return BadText("no cell is set yet; put a line like 'cell 1m' first");
    if (list_.passes.empty()) {
      return BadText(
          "no brush is set yet; put a line like 'brush half-side=40m amount=2000' first");
    }
    if (Status sound = detail::CheckStroke(stroke, dabs_); !sound) return sound;
    list_.passes.back().strokes.push_back(std::move(stroke));
    return {};
  }

  const MaskLoader& load_mask_;
  StrokeList list_;
  std::int64_t dabs_ = 0;
};

}  // namespace

Result<StrokeList> ParseStrokes(std::string_view text, const MaskLoader& load_mask) {
  const auto decoded =
      DecodeText({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
  if (!decoded) return decoded.error();

  Parser parser(load_mask);
  std::vector<std::string> words;
  for (LineReader lines(*decoded); !lines.AtEnd();) {
    const auto line = lines.Next();
    if (!line) return line.error();
    Status status = SplitWords(*line, words);
    if (status && !words.empty()) status = parser.Line(words, lines.Number());
    if (!status) return detail::AtLine(status.error(), lines.Number());
  }
  return parser.Finish();
}

}  // namespace tsbm
