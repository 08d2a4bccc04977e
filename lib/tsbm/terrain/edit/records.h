// The framing that edits, logs, saved tiles and inventories share. tsbm-edits(5) describes it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/result.h"
#include "tsbm/mask/detail/content_hash.h"

namespace tsbm::detail {

/// What a record holds, by its first byte. Those below are the kinds of edit. A new version of one
/// gets a new tag.
enum RecordTag : std::uint8_t {
  kSpecTag = 16,
  kTileTag = 17,
  kInventoryTag = 18,
  kLongSpecTag = 19,
  kPackedTileTag = 20,
  kSavedWorldTag = 21,
  kPastEditTag = 22
};

inline std::uint64_t Zigzag(std::uint64_t value) { return value << 1 ^ (0 - (value >> 63)); }
inline std::uint64_t Unzigzag(std::uint64_t value) { return value >> 1 ^ (0 - (value & 1)); }
inline std::uint32_t Checksum(std::span<const std::uint8_t> bytes) {
  return static_cast<std::uint32_t>(ContentHash({}, bytes));
}

struct RecordWriter {
  std::vector<std::uint8_t> bytes;

  void Number(std::uint64_t value) {
    for (; value >= 128; value >>= 7) bytes.push_back(static_cast<std::uint8_t>(value | 128));
    bytes.push_back(static_cast<std::uint8_t>(value));
  }
  void Signed(std::int64_t value) { Number(Zigzag(value)); }
  template <typename Word>
  void Fixed(Word value) {
    bytes.resize(bytes.size() + sizeof(Word));
    StoreLittle(&bytes[bytes.size() - sizeof(Word)], value);
  }
  void Blob(std::span<const std::uint8_t> blob) {
    Number(blob.size());
    bytes.insert(bytes.end(), blob.begin(), blob.end());
  }
  void Text(std::string_view text) {
    Number(text.size());
    bytes.insert(bytes.end(), text.begin(), text.end());
  }

  /// What was written, between its length and the checksum.
  std::vector<std::uint8_t> Record() const {
    std::vector<std::uint8_t> record;
    record.reserve(bytes.size() + 14);
    AppendTo(record);
    return record;
  }
  void AppendTo(std::vector<std::uint8_t>& stream) const {
    RecordWriter framed{std::move(stream)};
    const std::size_t start = framed.bytes.size();
    framed.Blob(bytes);
    framed.Fixed(Checksum(std::span(framed.bytes).subspan(start)));
    stream = std::move(framed.bytes);
  }
};

/// Reading past the end gives zeros, and is remembered.
class RecordReader {
 public:
  explicit RecordReader(std::span<const std::uint8_t> bytes) : rest_(bytes) {}

  /// Takes the next record off the front of `bytes`, if it is whole and its checksum is right.
  static Result<RecordReader> Take(std::span<const std::uint8_t>& bytes) {
    RecordReader frame(bytes);
    const std::span<const std::uint8_t> body = frame.Blob();
    const std::size_t summed = bytes.size() - frame.Left();
    const auto checksum = frame.Fixed<std::uint32_t>();
    if (frame.overrun_) return Error{ErrorCode::kDamaged, "is cut short"};
    if (checksum != Checksum(bytes.first(summed))) return Error{ErrorCode::kDamaged, "is damaged"};
    bytes = frame.rest_;
    return RecordReader(body);
  }

  /// The same for bytes that should be just one record, which errors call `what`.
  static Result<RecordReader> Only(std::span<const std::uint8_t> bytes, const std::string& what) {
    auto reader = Take(bytes);
    if (reader && bytes.empty()) {
      const auto tag = RecordReader(*reader).Fixed<std::uint8_t>();
      const std::string is = tag == kTileTag || tag == kPackedTileTag ? "saved tile"
                             : tag == kInventoryTag                   ? "inventory"
                             : tag < kSpecTag                         ? "edit"
                                                                      : "";
      if (what.ends_with(is)) return reader;
      return Error{ErrorCode::kDamaged, what + " is really " + (is[0] == 's' ? "a " : "an ") + is};
    }
    return Error{ErrorCode::kDamaged,
                 what + " " + (reader ? "has bytes after it" : reader.error().message)};
  }

  std::size_t Left() const { return rest_.size(); }
  /// Whether it was read just to its end.
  bool Done() const { return rest_.empty() && !overrun_; }

  std::span<const std::uint8_t> Bytes(std::uint64_t count) {
    overrun_ = overrun_ || count > rest_.size();
    const auto taken =
        rest_.first(static_cast<std::size_t>(std::min<std::uint64_t>(count, rest_.size())));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }
  template <typename Word>
  Word Fixed() {
    const auto bytes = Bytes(sizeof(Word));
    return bytes.size() == sizeof(Word) ? LoadLittle<Word>(bytes.data()) : 0;
  }
  std::uint64_t Number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = Fixed<std::uint8_t>();
      value |= (byte & 127) << shift;
      if (byte < 128) break;
    }
    return value;
  }
  std::int64_t Signed() { return static_cast<std::int64_t>(Unzigzag(Number())); }
  std::span<const std::uint8_t> Blob() { return Bytes(Number()); }
  std::string Text() {
    const auto bytes = Blob();
    return {bytes.begin(), bytes.end()};
  }

 private:
  std::span<const std::uint8_t> rest_;
  bool overrun_ = false;
};

/// For a record whose checksum is right, but that this release would not have written.
inline Error Unreadable(const std::string& what) {
  return {ErrorCode::kDamaged, what + " is malformed, or from a later release"};
}

}  // namespace tsbm::detail
