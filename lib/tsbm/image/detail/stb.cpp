#include "tsbm/image/detail/stb.h"

// Static, because an engine that links us has its own stb_image.
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MALLOC(size) tsbm::detail::StbHeap::Current().Allocate(size)
#define STBI_REALLOC(block, size) tsbm::detail::StbHeap::Current().Reallocate(block, size)
#define STBI_FREE(block) tsbm::detail::StbHeap::Current().Release(block)
#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>

namespace tsbm::detail {
namespace {

// The pieces, as one stream.
class Source {
 public:
  explicit Source(std::span<const Bytes> pieces) : later_(pieces) {}

  static int Read(void* self, char* out, int count) { return From(self).Advance(out, count); }
  static void Skip(void* self, int count) { From(self).Advance(nullptr, count); }
  static int AtEnd(void* self) { return From(self).Refill() ? 0 : 1; }

 private:
  static Source& From(void* self) { return *static_cast<Source*>(self); }

  bool Refill() {
    for (; current_.empty() && !later_.empty(); later_ = later_.subspan(1)) current_ = later_[0];
    return !current_.empty();
  }

  int Advance(char* out, int count) {
    int done = 0;
    while (done < count && Refill()) {
      const std::size_t step = std::min<std::size_t>(count - done, current_.size());
      if (out != nullptr) std::memcpy(out + done, current_.data(), step);
      current_ = current_.subspan(step);
      done += static_cast<int>(step);
    }
    return done;
  }

  Bytes current_;
  std::span<const Bytes> later_;
};

}  // namespace

Pixels DecodeWithStb(std::string_view format, const std::vector<Bytes>& pieces, SampleType type) {
  constexpr stbi_io_callbacks kCallbacks{Source::Read, Source::Skip, Source::AtEnd};
  constexpr int kOwnChannels = 0;
  StbHeap heap;
  Source source(pieces);
  Size size;
  int channels = 0;
  const auto load = [&](auto from_callbacks) -> void* {
    return from_callbacks(&kCallbacks, &source, &size.width, &size.height, &channels, kOwnChannels);
  };
  const void* samples =
      type == SampleType::kU16 ? load(stbi_load_16_from_callbacks) : load(stbi_load_from_callbacks);
  if (samples == nullptr) {
    const char* reason = stbi_failure_reason();
    throw Corrupt(format, reason != nullptr ? Printable(reason) : "it does not decode");
  }
  return Pixels(size, channels, type, heap.Release(samples));
}

}  // namespace tsbm::detail
