#include "tsbm/terrain/edit/settings.h"

#include <algorithm>

#include "tsbm/terrain/edit/values.h"

namespace tsbm {
namespace detail {
namespace {

bool Gives(const Settings& settings, std::string_view key) {
  return std::ranges::count(settings, key, &Settings::value_type::first) != 0;
}

// Reads the settings in the order of the table. `what` names their owner, and its keys that are not
// in the table.
template <typename Owner>
Status ReadKeys(std::span<const Key<Owner>> keys, const Settings& settings, Owner& owner,
                const Context& context, const std::string& what, std::string others = {}) {
  for (const auto& [name, text] : settings) {
    if (std::ranges::count(keys, name, &Key<Owner>::name) != 0) continue;
    for (const Key<Owner>& key : keys) others.append(others.empty() ? "" : ", ").append(key.name);
    return Misworded(
        (what + " has no key " + Quoted(name)).append("; its keys are ").append(others));
  }
  for (const Key<Owner>& key : keys) {
    bool given = false;
    for (const auto& [name, text] : settings) {
      if (name != key.name) continue;
      const bool again = std::exchange(given, true);
      if (again && key.kind.form != Form::kList)
        return Misworded(name + " is given twice; keep one");
      Result<Value> value = key.kind.read(text, context);
      if (value && again) value->text.insert(0, key.get(owner)->text + " ");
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

}  // namespace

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

Result<EditBrush> ReadBrush(Words words, const WorldSpec& spec, std::vector<std::string>& masks,
                            UnitsSeen* units) {
  EditBrush brush;
  Settings settings;
  for (const std::string& word : words) {
    if (Status added = AddSetting(word, settings); !added) return added.error();
    if (settings.back().first != "mask") continue;
    masks.emplace_back(settings.back().second);
    settings.pop_back();
  }
  const Status read =
      ReadKeys(BrushKeys(), settings, brush, {spec, brush, units}, "a brush", "mask");
  if (!read) return read.error();
  const Takes takes = ModeOf(brush).takes;
  if (takes == Takes::kNothing || Gives(settings, "amount")) return brush;
  if (takes != Takes::kShare) {
    return Misworded(std::string("a brush needs an amount, as in amount=") +
                     (spec.HasHeights() ? "20m" : "2000"));
  }
  brush.amount = {Height::OfRange(0.5)};
  return brush;
}

Status LoadMasks(Words names, const MaskLoader& load_mask, EditBrush& brush) {
  brush.more_masks.clear();
  for (const std::string& name : names) {
    const auto hash = ParseHash(name) ? *ParseHash(name)
                      : load_mask     ? load_mask(name)
                                      : NotA(name, "a hash of 16 hex digits");
    if (!hash) return About("mask", hash.error());
    (&name == names.data() ? brush.shape.MaskHash : brush.more_masks.emplace_back()) = *hash;
  }
  return {};
}

Status ReadLineKeys(const Settings& settings, Edit& edit, const Context& context) {
  return ReadKeys(LineKeys(), settings, edit, context, "the line");
}

Result<EditPoint> ReadPoint(std::string_view word, const Context& context,
                            const std::function<bool(const Settings::value_type&)>& keeps) {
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
    if (keeps && !keeps(settings.back())) settings.pop_back();
  }
  EditPoint point{*place};
  const Status read = ReadKeys(PointKeys(), settings, point, context, "a point");
  return read ? Result<EditPoint>(point) : read.error();
}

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
  std::vector<std::string> masks;
  auto brush = detail::ReadBrush(std::span(words).subspan(keyword ? 1 : 0), spec, masks);
  if (brush) status = detail::LoadMasks(masks, load_mask, *brush);
  if (brush && status) status = detail::CheckEditBrush(*brush, spec);
  return status ? brush : status.error();
}

}  // namespace tsbm
