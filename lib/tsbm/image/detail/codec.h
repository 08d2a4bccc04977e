// What readers and writers share: a cursor over untrusted bytes, the size limits, and the errors.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/result.h"
#include "tsbm/image/read_image.h"
#include "tsbm/import/pixels.h"

namespace tsbm::detail {

using Bytes = std::span<const std::uint8_t>;

inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes AsBytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// Reads fields in turn. Past the end it gives zeros and empty spans, and remembers, so that a
/// parser can read a whole header and then ask once.
class Cursor {
 public:
  explicit Cursor(Bytes bytes, std::uint64_t offset = 0) : rest_(bytes) { Skip(offset); }

  Bytes Take(std::uint64_t count) {
    if (count > rest_.size()) {
      overran_ = true;
      rest_ = {};
      return {};
    }
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  void Skip(std::uint64_t count) { Take(count); }

  std::uint8_t Byte() { return Big<std::uint8_t>(); }
  template <std::unsigned_integral T>
  T Big() {
    const Bytes field = Take(sizeof(T));
    return field.empty() ? T{0} : LoadBig<T>(field.data());
  }
  template <std::unsigned_integral T>
  T Little() {
    const Bytes field = Take(sizeof(T));
    return field.empty() ? T{0} : LoadLittle<T>(field.data());
  }

  Bytes Rest() const { return rest_; }
  bool AtEnd() const { return rest_.empty(); }
  bool Overran() const { return overran_; }

 private:
  Bytes rest_;
  bool overran_ = false;
};

constexpr std::uint64_t UnitsToHold(std::uint64_t count, std::uint64_t unit) {
  return (count + unit - 1) / unit;
}

/// "640x480".
std::string SizeText(std::int64_t width, std::int64_t height);
/// Text from a file or a codec, made short and safe to put in a message.
std::string Printable(std::string_view text);

/// The file breaks its format's rules.
Error Corrupt(std::string_view format, std::string_view cause);
/// The file holds less than its header promises.
Error Truncated(std::string_view format);
/// A sound file that we do not read. `what` is such as "a CMYK PSD".
Error Unsupported(std::string_view what, std::string_view remedy);

/// The readers throw those errors. The public functions call them through this, so that no Error
/// leaves the library as an exception.
template <typename Reader, typename... Arguments>
auto Caught(const Reader& reader, Arguments&&... arguments)
    -> Result<decltype(reader(arguments...))> try {
  return reader(arguments...);
} catch (const Error& error) {
  return error;
}

template <typename T>
T OrThrow(Result<T> result) {
  if (!result) throw Error(result.error());
  return std::move(*result);
}

/// A header's width and height. Throws unless they are positive and within the limit.
Size CheckSize(std::string_view format, std::int64_t width, std::int64_t height);

/// Tells the caller that the header is sound, and that about `bytes` are about to be set aside.
void Announce(const ReadOptions& options, Size size, std::uint64_t bytes);

/// No byte of a deflate stream stands for more bytes than this.
inline constexpr std::uint64_t kMaxDeflateRatio = 1032;

/// Inflates a zlib stream and verifies its checksum. It must give at least `least` bytes and fit in
/// `out`, so the work is bounded whatever the stream holds. `format` is for the message.
void Inflate(std::string_view format, Bytes stream, std::span<std::uint8_t> out, std::size_t least);

/// Refuses a size past the limit, or pixels that are not `suitable`; `needs` says which are.
Status CheckWritable(std::string_view format, const PixelView& pixels, bool suitable,
                     std::string_view needs);

/// The bytes from one row to the next.
std::size_t RowPitch(const PixelView& pixels);

/// Appends the samples, with no padding between rows.
void AppendSamples(const PixelView& pixels, bool big_endian, std::vector<std::uint8_t>& out);

}  // namespace tsbm::detail
