// The values that --json prints.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tsbm::cli {

struct Json;
using JsonArray = std::vector<Json>;
using JsonObject = std::vector<std::pair<std::string, Json>>;

/// An array of integers that is printed as it is produced, and so takes no memory.
struct JsonNumbers {
  std::size_t count;
  std::function<std::int64_t(std::size_t)> at;  ///< Called once for each index, in order.
};

struct Json {
  Json(std::nullptr_t = nullptr) {}
  Json(bool flag) : value(flag) {}
  template <std::integral T>
  Json(T number) : value(static_cast<std::int64_t>(number)) {}
  Json(double number) : value(number) {}
  Json(const char* text) : value(std::string(text)) {}
  Json(std::string_view text) : value(std::string(text)) {}
  Json(std::string text) : value(std::move(text)) {}
  Json(JsonArray array) : value(std::move(array)) {}
  Json(JsonObject object) : value(std::move(object)) {}
  Json(JsonNumbers numbers) : value(std::move(numbers)) {}

  std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, JsonArray, JsonObject,
               JsonNumbers>
      value;
};

/// One line of ASCII on standard output. Bytes of a string that are not UTF-8 become the text \xNN.
void PrintJson(const JsonObject& object);

}  // namespace tsbm::cli
