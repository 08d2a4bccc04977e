// Import options as text: the flags of `tsbm encode`, and the files that hold them.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tsbm/base/result.h"
#include "tsbm/import/findings.h"
#include "tsbm/import/options.h"
#include "tsbm/import/pixels.h"

namespace tsbm {

/// All that the flags can say.
struct ImportSettings {
  ImportOptions import;          ///< For Import.
  std::optional<Size> raw_size;  ///< For ReadImage, as is the next.
  bool big_endian = false;
  std::vector<FindingCode> allowed;  ///< Findings that are intended. Each --allow adds to them.
};

/// Changes the settings that an options file names, and no others: so read the file that should
/// win last. The text is as it was saved, and may be untrusted. An error has its line, and leaves
/// the settings alone.
Result<void> ReadOptionsFile(std::string_view text, ImportSettings& settings);

struct ImportFlag {
  std::string_view name;   ///< Such as "--side".
  std::string_view value;  ///< Such as "N". Empty for a switch, whose value is yes or no.
  std::string_view help;   ///< For people. The wording may change.
  Result<void> (*set)(std::string_view value, ImportSettings& settings);
};

/// Every flag, for a command line or a dialog. Later releases may add some, anywhere.
std::span<const ImportFlag> AllImportFlags();

/// "WIDTHxHEIGHT", within the limit on a picture's side.
Result<Size> ParseSize(std::string_view text);

}  // namespace tsbm
