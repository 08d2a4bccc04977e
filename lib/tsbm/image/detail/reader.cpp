#include "tsbm/image/detail/reader.h"

#include "tsbm/base/units.h"

namespace tsbm::detail {

std::string SizeText(std::int64_t width, std::int64_t height) {
  return std::to_string(width) + "x" + std::to_string(height);
}

std::string Printable(std::string_view text) {
  constexpr std::size_t kLongest = 160;
  std::string printable(text.substr(0, kLongest));
  std::ranges::replace_if(printable, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > kLongest ? printable + "..." : printable;
}

Error Corrupt(std::string_view format, std::string_view cause) {
  return {ErrorCode::kCorruptImage, "corrupt " + std::string(format) + ": " + std::string(cause) +
                                        "; export or download it again"};
}

Error Truncated(std::string_view format) {
  return {ErrorCode::kCorruptImage,
          "truncated " + std::string(format) +
              ": the file holds less than its header promises; export or download it again"};
}

Error Unsupported(std::string_view what, std::string_view remedy) {
  return {ErrorCode::kUnsupportedFormat,
          "cannot read " + std::string(what) + "; " + std::string(remedy)};
}

Result<Size> CheckSize(std::string_view format, std::int64_t width, std::int64_t height) {
  if (width <= 0 || height <= 0) return Corrupt(format, "its size is " + SizeText(width, height));
  if (width > kMaxImageSide || height > kMaxImageSide) {
    return Error{ErrorCode::kPastLimit, "the " + std::string(format) + " is " +
                                            SizeText(width, height) + ", and the limit is " +
                                            std::to_string(kMaxImageSide) +
                                            " a side; scale it down first"};
  }
  return Size{static_cast<int>(width), static_cast<int>(height)};
}

void Announce(const ReadOptions& options, Size size, std::uint64_t bytes) {
  if (options.before_allocating) options.before_allocating(size, bytes);
}

}  // namespace tsbm::detail
