#include "tsbm/image/read_image.h"

#include <utility>

#include "tsbm/base/detail/text.h"
#include "tsbm/image/detail/formats.h"

namespace tsbm {

Result<Image> ReadImage(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
  if (!detail::AsText(bytes).starts_with("\x89PNG")) {
    return Error{ErrorCode::kUnknownFormat, "not an image in a format that tsbm reads"};
  }
  Result<Pixels> pixels = detail::ReadPng(bytes, options);
  if (!pixels) return pixels.error();
  return Image{std::move(*pixels), "PNG"};
}

bool HasImageExtension(std::string_view name) { return detail::Lower(name).ends_with(".png"); }

}  // namespace tsbm
