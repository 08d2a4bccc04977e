#include "view/page_files.h"

namespace tsbm::cli {

std::optional<PageFile> PageFile::Named(std::string_view name) {
  static constexpr PageFile kFiles[] = {
#include "page_files.inc"
  };
  for (const PageFile& file : kFiles) {
    if (file.name == name) return file;
  }
  return std::nullopt;
}

const char* PageFile::MediaType() const {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/plain; charset=utf-8";
}

}  // namespace tsbm::cli
