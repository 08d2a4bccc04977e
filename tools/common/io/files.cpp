#include "common/io/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>
#include <vector>

#include "common/io/system.h"
#include "common/output/output_set.h"
#include "tsbm/base/text.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kChunk = std::size_t{1} << 16;

ByteBuffer Resized(const ByteBuffer& buffer, std::size_t size) {
  ByteBuffer resized(size);
  std::memcpy(resized.data(), buffer.data(), std::min(size, buffer.size()));
  return resized;
}

}  // namespace

ByteBuffer ReadStart(const std::string& path, std::size_t most) {
  ByteBuffer bytes(most);
  return Resized(bytes, File::Open(path).Read({bytes.data(), most}));
}

bool ReadAt(const std::string& path, std::uint64_t offset, std::span<std::uint8_t> out) try {
  const File file = File::Open(path);
  file.Seek(offset);
  return file.Read(out) == out.size();
} catch (const Failure&) {
  return false;
}

ByteBuffer ReadFile(const std::string& path) {
  const File file = File::Open(path);
  // A plain file is read in one go. A pipe's size is not known, so its buffer grows.
  ByteBuffer bytes(file.Size());
  std::size_t size = file.Read({bytes.data(), bytes.size()});
  for (std::uint8_t next = 0; size == bytes.size() && file.Read({&next, 1}) == 1;) {
    bytes = Resized(bytes, 2 * size + kChunk);
    bytes.data()[size++] = next;
    size += file.Read({bytes.data() + size, bytes.size() - size});
  }
  return size == bytes.size() ? std::move(bytes) : Resized(bytes, size);
}

std::string ReadTextFile(const std::string& path) {
  return Must(DecodeText(ReadFile(path).bytes()), path);
}

bool FileHolds(const std::string& path, Pieces pieces) try {
  std::size_t size = 0;
  for (const ByteSpan piece : pieces) size += piece.size();
  std::error_code not_plain;
  if (size != fs::file_size(path, not_plain)) return false;
  const File file = File::Open(path);
  std::vector<std::uint8_t> chunk(kChunk);
  for (ByteSpan rest : pieces) {
    while (!rest.empty()) {
      const std::size_t got = file.Read({chunk.data(), std::min(kChunk, rest.size())});
      if (got == 0 || std::memcmp(chunk.data(), rest.data(), got) != 0) return false;
      rest = rest.subspan(got);
    }
  }
  return true;
} catch (const Failure&) {
  return false;
}

bool WriteFile(const std::string& path, Pieces pieces) {
  return WriteOutput(path, pieces, {.maker = "", .force = true});
}

Failure WouldOverwrite(const std::string& path, std::string_view reason) {
  return {Exit::kSystem, "would-overwrite",
          fmt::format("{}; name another output, or add --force to replace it", reason), path};
}

void RefuseToOverwrite(const std::string& input, const std::string& output) {
  std::error_code missing;
  if (output == "-" || !fs::is_regular_file(output, missing)) return;
  if (!IsSameFile(input, output)) return;
  throw WouldOverwrite(output, "the output is also an input");
}

}  // namespace tsbm::cli
