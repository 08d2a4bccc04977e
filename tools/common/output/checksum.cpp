#include "common/output/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <span>

#include "common/io/system.h"

namespace tsbm::cli {

std::uint64_t Checksum(Pieces pieces) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  for (const ByteSpan piece : pieces) XXH3_64bits_update(&state, piece.data(), piece.size());
  return XXH3_64bits_digest(&state);
}

std::optional<std::uint64_t> FileChecksum(const std::filesystem::path& path) try {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return std::nullopt;
  const File file = File::Open(path);
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  ByteBuffer chunk(std::size_t{1} << 16);
  while (const std::size_t got = file.Read({chunk.data(), chunk.size()})) {
    XXH3_64bits_update(&state, chunk.data(), got);
  }
  return XXH3_64bits_digest(&state);
} catch (const Failure&) {
  return std::nullopt;
}

}  // namespace tsbm::cli
