// Files put together by hand, from the formats' specifications.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace tsbm::test {

using Blob = std::vector<std::uint8_t>;

class FileBuilder {
 public:
  FileBuilder& Add(std::span<const std::uint8_t> bytes) {
    for (const std::uint8_t byte : bytes) bytes_.push_back(byte);
    return *this;
  }
  FileBuilder& Text(std::string_view text) {
    return Add({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
  }
  FileBuilder& Zeros(std::size_t count) { return Add(Blob(count)); }
  FileBuilder& Bytes(std::initializer_list<std::int64_t> values) { return Big(1, values); }

  /// Each value in `width` bytes.
  FileBuilder& Big(int width, std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) {
      for (int i = width - 1; i >= 0; --i) AddByte(value >> 8 * i);
    }
    return *this;
  }
  FileBuilder& Little(int width, std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) {
      for (int i = 0; i < width; ++i) AddByte(value >> 8 * i);
    }
    return *this;
  }
  /// After its length, in four big-endian bytes.
  FileBuilder& Section(const Blob& bytes) { return Big(4, {std::ssize(bytes)}).Add(bytes); }

  operator Blob() const { return bytes_; }

 private:
  void AddByte(std::int64_t value) { bytes_.push_back(static_cast<std::uint8_t>(value)); }

  Blob bytes_;
};

}  // namespace tsbm::test
