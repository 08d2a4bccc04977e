// The one file that includes nlohmann-json. It spells the strings and the reals; the nesting is
// written here as it is walked, so that a huge array need never be held.
#include "common/io/json.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

std::string ValidUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = Utf8Length(text);
    valid += length == 0 ? Printable(text.substr(0, 1)) : std::string(text.substr(0, length));
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return valid;
}

class JsonPrinter {
 public:
  void operator()(std::nullptr_t) { text_ += "null"; }
  void operator()(bool flag) { text_ += flag ? "true" : "false"; }
  void operator()(std::int64_t number) {
    const fmt::format_int digits(number);
    text_.append(digits.data(), digits.size());
  }
  void operator()(double number) { text_ += nlohmann::json(number).dump(); }
  void operator()(const std::string& text) {
    text_ += nlohmann::json(ValidUtf8(text)).dump(-1, ' ', /*ensure_ascii=*/true);
  }
  void operator()(const JsonArray& array) {
    List('[', ']', array.size(), [&](std::size_t i) { std::visit(*this, array[i].value); });
  }
  void operator()(const JsonNumbers& numbers) {
    List('[', ']', numbers.count, [&](std::size_t i) { (*this)(numbers.at(i)); });
  }
  void operator()(const JsonObject& object) {
    List('{', '}', object.size(), [&](std::size_t i) {
      (*this)(object[i].first);
      text_ += ':';
      std::visit(*this, object[i].second.value);
    });
  }

  void EndLine() { Write(text_ + '\n'); }

 private:
  template <typename PrintItem>
  void List(char open, char close, std::size_t count, PrintItem print_item) {
    constexpr std::size_t kMostHeld = 1 << 16;
    text_ += open;
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) text_ += ',';
      print_item(i);
      if (text_.size() < kMostHeld) continue;
      Write(text_);
      text_.clear();
    }
    text_ += close;
  }

  std::string text_;
};

}  // namespace

void PrintJson(const JsonObject& object) {
  JsonPrinter printer;
  printer(object);
  printer.EndLine();
}

}  // namespace tsbm::cli
