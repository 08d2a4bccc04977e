// How the library says no. Bad data is an Error; a caller's mistake is an assertion.
#pragma once

#include <cassert>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace tsbm {

/// Later releases may add codes, at the end.
enum class ErrorCode {
  // Canonical bytes.
  kShortHeader,
  kBadMagic,
  kBadVersion,
  kBadBits,
  kBadSide,
  kTooFewBytes,
  kTrailingBytes,
  // The registry.
  kHashCollision,
  kOverBudget,
  kUnknownHash,
  // Image files and their import.
  kUnknownFormat,
  kUnsupportedFormat,
  kCorruptImage,
  kNeedsRawSize,
  kNeedsRange,
  kNeedsSide,
  kNotFinite,
  // Anywhere.
  kBadText,
  kBadValue,
  kPastLimit,
  // Worlds.
  kDamaged,
  kCannotUndo,
  // Packs.
  kCorruptPack,
  kUnknownName,
};

/// The code's stable name, such as "bad-magic".
std::string_view Name(ErrorCode code);

struct Error {
  ErrorCode code;
  std::string message;    ///< For people: the cause, then what to do. The wording may change.
  std::int64_t line = 0;  ///< Counted from 1 in text input, otherwise 0.
};

/// A value or the reason there is none. Test it, then use `*`, `->` or `error()`.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }

  T& operator*() & { return *Checked(std::get_if<0>(&state_)); }
  const T& operator*() const& { return *Checked(std::get_if<0>(&state_)); }
  T operator*() && { return std::move(**this); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Error& error() const { return *Checked(std::get_if<1>(&state_)); }

 private:
  template <typename U>
  static U* Checked(U* alternative) {
    assert(alternative != nullptr);
    return alternative;
  }

  std::variant<T, Error> state_;
};

/// Success (`return {};`) or the reason for failure.
template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }
  const Error& error() const {
    assert(error_);
    return *error_;
  }

 private:
  std::optional<Error> error_;
};

// Xlib makes this name a macro. Public headers say Result<void>, as can code that follows Xlib.h.
#pragma push_macro("Status")
#undef Status
using Status = Result<void>;
#pragma pop_macro("Status")

}  // namespace tsbm
