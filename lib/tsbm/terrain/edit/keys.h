// The keys of a brush, of an edit's line and of a point. Each is a row of a table in keys.cpp, from
// which come its parsing, its printing, its checks and its bytes.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tsbm/terrain/edit/checks.h"

namespace tsbm::detail {

/// Any key's value. Only an amount and a filter have a second number, and only a name has text.
struct Value {
  std::int64_t first = 0;
  std::int64_t second = 0;
  std::string text = {};

  friend bool operator==(const Value&, const Value&) = default;
};

/// What the numbers of a stroke file have shown about their units.
struct UnitsSeen {
  bool metres = false;
  std::string slip;  ///< The advice for the first number that had none.
};

/// What a value may depend on. The brush has at least its mode and its layer.
struct Context {
  const WorldSpec& spec;
  const EditBrush& brush;
  UnitsSeen* units = nullptr;
};

/// How a value changes with the `heights` line.
enum class Measure : std::uint8_t { kFixed, kLevel, kRise, kStep, kAmount };

/// A list is text whose key may be repeated, with a space between its items.
enum class Form : std::uint8_t { kNumbers, kText, kList };

/// A kind of value. `read` gives back exactly what `write` wrote.
struct Kind {
  Result<Value> (*read)(std::string_view text, const Context&);
  std::string (*write)(const Value&, const Context&);
  Status (*check)(const Value&, const Context&);
  Measure measure;
  Form form;
};

template <typename Owner>
struct Key {
  std::string_view name;
  Kind kind;
  std::optional<Value> (*get)(const Owner&);  ///< Nothing, where an optional key is not given.
  void (*set)(Owner&, const Value&);
  std::array<int, 2> slots;  ///< Of its numbers, or its text, in an edit's bytes, or -1.
  /// If the key means nothing without another, that one, and whether the owner has it.
  std::string_view needs;
  bool (*applies)(const Owner&);
};

/// In the order that they are read, so each may depend on those before it. `mask` is not among
/// them.
std::span<const Key<EditBrush>> BrushKeys();
std::span<const Key<Edit>> LineKeys();
std::span<const Key<EditPoint>> PointKeys();

/// The same error, said of a key.
inline Error About(std::string_view key, Error error) {
  error.message = std::string(key) + ": " + error.message;
  return error;
}

template <typename Owner>
Status CheckKeys(std::span<const Key<Owner>> keys, const Owner& owner, const Context& context) {
  for (const Key<Owner>& key : keys) {
    const std::optional<Value> value = key.applies(owner) ? key.get(owner) : std::nullopt;
    if (!value) continue;
    if (Status sound = key.kind.check(*value, context); !sound)
      return About(key.name, sound.error());
  }
  return {};
}

}  // namespace tsbm::detail
