#include "common/io/json.h"

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

// File names need not be UTF-8, and the library would drop what tells two of them apart.
void EscapeStrayBytes(Json& json) {
  if (json.is_structured()) {
    for (Json& item : json) EscapeStrayBytes(item);
  }
  if (!json.is_string()) return;
  std::string valid;
  for (std::string_view rest = json.get_ref<std::string&>(); !rest.empty();) {
    const std::size_t length = Utf8Length(rest);
    valid += length == 0 ? Printable(rest.substr(0, 1)) : std::string(rest.substr(0, length));
    rest.remove_prefix(length == 0 ? 1 : length);
  }
  json = std::move(valid);
}

std::string JsonText(Json json) {
  EscapeStrayBytes(json);
  return json.dump(-1, ' ', /*ensure_ascii=*/true);
}

}  // namespace

void PrintJson(Json object) { Write(JsonText(std::move(object)) + '\n'); }

void OpenJson(Json object, std::string_view key) {
  std::string text = JsonText(std::move(object));
  text.pop_back();
  Print("{},\"{}\":", text, key);
}

void WriteJsonNumbers(std::size_t count, const std::function<std::int64_t(std::size_t)>& at) {
  constexpr std::size_t kMostHeld = 1 << 16;
  std::string text = "[";
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) text += ',';
    text += fmt::format_int(at(i)).c_str();
    if (text.size() >= kMostHeld) Write(std::exchange(text, {}));
  }
  Write(text + ']');
}

}  // namespace tsbm::cli
