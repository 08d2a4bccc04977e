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

inline ByteSpan AsBytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
inline std::string_view AsText(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

ByteBuffer ReadFile(const std::string& path);
/// As UTF-8, however it was saved.
std::string ReadTextFile(const std::string& path);

/// Writes the pieces, one after another, whole or not at all. Returns false, having touched
/// nothing, if the file already held just that.
bool WriteFile(const std::string& path, std::initializer_list<ByteSpan> pieces);

/// Whether a plain file of this name holds just the pieces.
bool FileHolds(const std::string& path, std::initializer_list<ByteSpan> pieces);

/// For a file that is in the way: `reason`, and that --force replaces it.
Failure WouldOverwrite(const std::string& path, std::string_view reason);
/// Throws if `output` is the same file as `input`, by any name.
void RefuseToOverwrite(const std::string& input, const std::string& output);

}  // namespace tsbm::cli
