// What the samples have in place of an engine's files and error handling.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "tsbm/base/result.h"

template <typename T>
T Must(tsbm::Result<T>&& result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <typename T = std::uint8_t>
std::vector<T> ReadFile(const std::filesystem::path& path) {
  std::vector<T> values(static_cast<std::size_t>(std::filesystem::file_size(path)) / sizeof(T));
  std::ifstream file(path, std::ios::binary);
  if (file.read(reinterpret_cast<char*>(values.data()), std::ssize(values) * sizeof(T)))
    return values;
  throw std::runtime_error("cannot read " + path.string());
}

inline void WriteFile(const std::filesystem::path& path, const std::vector<std::uint8_t>& bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush())
    throw std::runtime_error("cannot write " + path.string());
}
