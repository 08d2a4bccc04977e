// KEY=VALUE words, read into a brush, an edit or a point by their tables.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tsbm/terrain/edit/keys.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::detail {

using Words = std::span<const std::string>;
/// Keys in lower case, with their values.
using Settings = std::vector<std::pair<std::string, std::string_view>>;

Status AddSetting(std::string_view word, Settings& settings);
/// Whether a word of an edit's line is a point, and not a setting.
inline bool IsPoint(std::string_view word) { return word.find('=') >= word.find(','); }

/// All but its masks, whose names go to `masks`. What depends on the cell is not checked.
Result<EditBrush> ReadBrush(Words words, const WorldSpec& spec, std::vector<std::string>& masks,
                            UnitsSeen* units = nullptr);
/// Gives a brush the masks of those names.
Status LoadMasks(Words names, const MaskLoader& load_mask, EditBrush& brush);
Status ReadLineKeys(const Settings& settings, Edit& edit, const Context& context);
/// Only the keys for which `keeps` holds are read.
Result<EditPoint> ReadPoint(std::string_view word, const Context& context,
                            const std::function<bool(const Settings::value_type&)>& keeps = {});

}  // namespace tsbm::detail
