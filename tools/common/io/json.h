// What --json prints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <string_view>

namespace tsbm::cli {

using Json = nlohmann::ordered_json;

/// One line of ASCII on standard output. Bytes of a string that are not UTF-8 become the text \xNN.
void PrintJson(Json object);

// For an object whose last value is too large to hold.

/// Prints all of the object but its closing brace, and then one more key.
void OpenJson(Json object, std::string_view key);
/// Prints an array as it is produced. `at` is called once for each index, in order.
void WriteJsonNumbers(std::size_t count, const std::function<std::int64_t(std::size_t)>& at);

}  // namespace tsbm::cli
