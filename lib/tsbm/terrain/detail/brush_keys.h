// The values of a stroke file, and the keys of its brush and its points, read and written.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tsbm/terrain/edit.h"
#include "tsbm/terrain/stroke.h"

namespace tsbm::detail {

struct Setting {
  std::string key;  ///< In lower case.
  std::string_view value;
};

Result<Setting> SplitSetting(std::string_view word);
/// The same error, said of a key.
Error About(std::string_view key, Error error);

Result<bool> ParseYesOrNo(std::string_view text);
/// Units, a share or a length, as a level that a post can have.
Result<std::uint32_t> ParseBase(std::string_view text, const WorldSpec& spec);
std::string BaseText(std::uint32_t base, const WorldSpec& spec);

/// From the words after `brush`. What depends on the cell is not checked.
Result<EditBrush> ParseBrushKeys(std::span<const std::string> words, const WorldSpec& spec,
                                 const MaskLoader& load_mask);
/// Those words, each after a space.
std::string BrushKeysText(const EditBrush& brush, const WorldSpec& spec);

Result<EditPoint> ParseEditPoint(std::string_view word, const EditBrush& brush,
                                 const WorldSpec& spec);
std::string EditPointText(const EditPoint& point, const EditBrush& brush, const WorldSpec& spec);

}  // namespace tsbm::detail
