// The files of page/, which the build compiles in.
#pragma once

#include <optional>
#include <string_view>

namespace tsbm::cli {

struct PageFile {
  std::string_view name;
  std::string_view text;

  static std::optional<PageFile> Named(std::string_view name);
  const char* MediaType() const;
};

}  // namespace tsbm::cli
