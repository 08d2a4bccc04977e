#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>

namespace tsbm {

/// Owned bytes that start uninitialised, aligned for any sample type. Without a resource they come
/// from operator new, in huge pages when large: page faults otherwise outweigh the work on them.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  explicit ByteBuffer(std::size_t size, std::pmr::memory_resource* resource = nullptr);
  ByteBuffer(ByteBuffer&& other) noexcept;
  ByteBuffer& operator=(ByteBuffer&& other) noexcept;
  ~ByteBuffer();

  std::uint8_t* data() { return data_; }
  const std::uint8_t* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::span<const std::uint8_t> bytes() const { return {data_, size_}; }

 private:
  std::uint8_t* data_ = nullptr;
  std::size_t size_ = 0;
  std::pmr::memory_resource* resource_ = nullptr;
};

}  // namespace tsbm
