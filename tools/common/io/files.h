// Whole files in and out. The path "-" is standard input or output. Everything throws Failure.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "common/cli/failure.h"
#include "tsbm/base/buffer.h"

namespace tsbm::cli {

using ByteSpan = std::span<const std::uint8_t>;
using Pieces = std::initializer_list<ByteSpan>;

inline ByteSpan AsBytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
inline std::string_view AsText(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

ByteBuffer ReadFile(const std::string& path);
/// The first bytes of a plain file.
ByteBuffer ReadStart(const std::string& path, std::size_t most);
/// Fills `out` from that offset of a plain file, or returns false.
bool ReadAt(const std::string& path, std::uint64_t offset, std::span<std::uint8_t> out);
/// As UTF-8, however it was saved.
std::string ReadTextFile(const std::string& path);

/// For a scratch file: replaces whatever is there, and lists nothing in a ledger. A command's
/// outputs go through output/output_set.h instead.
bool WriteFile(const std::string& path, Pieces pieces);

/// Whether a plain file of this name holds just the pieces.
bool FileHolds(const std::string& path, Pieces pieces);

/// For a file that is in the way: `reason`, and that --force replaces it.
Failure WouldOverwrite(const std::string& path, std::string_view reason);
/// Throws if `output` is the same file as `input`, by any name.
void RefuseToOverwrite(const std::string& input, const std::string& output);

}  // namespace tsbm::cli
