// What a host and a guest say to one another. tsbm-world(5) has each message's fields.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tsbm/terrain/edit/records.h"

namespace tsbm::detail {

inline constexpr std::uint64_t kProtocolVersion = 1;
inline constexpr std::size_t kMostMessageBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMostRequestBytes = std::size_t{256} << 10;
/// A guest leaves no more requests than this unanswered, so the host need remember no more answers.
inline constexpr std::uint64_t kMostUnanswered = 64;

enum MessageTag : std::uint8_t {
  // From a guest.
  kHelloTag = 32,
  kRequestTag = 33,
  kResyncTag = 34,
  // From the host.
  kWelcomeTag = 48,
  kAnswerTag = 49,
  kAskTag = 50,
  kCatchUpTag = 51,
  kInStepTag = 52,
  kChangeTag = 53,
  kFarewellTag = 54,
  kTileMessageTag = 55
};

enum class ChangeKind : std::uint8_t { kEdit, kTakeBack, kPutBack, kUnknown };

/// What a guest does to its world when a catch-up begins.
enum class CatchUpStart : std::uint8_t { kKeep, kDropHistory, kClear };

/// How a guest's world stands, and which catch-ups by edits it could follow.
struct Standing {
  static Standing Read(RecordReader& reader) {
    return {reader.Number(), reader.Fixed<std::uint64_t>(), reader.Number() != 0,
            reader.Number() != 0, reader.Number() != 0};
  }
  void Write(RecordWriter& writer) const {
    writer.Number(serial);
    writer.Fixed(hash);
    for (const bool flag : {can_continue, can_restart, can_clear}) writer.Number(flag ? 1 : 0);
  }

  std::uint64_t serial = 0;  ///< How many changes the host had made.
  std::uint64_t hash = 0;
  bool can_continue = false;
  bool can_restart = false;
  bool can_clear = false;
};

inline void WriteError(const Error& error, RecordWriter& writer) {
  writer.Signed(static_cast<int>(error.code));
  writer.Text(error.message);
}
/// A code that this release lacks becomes kBadValue.
inline Error ReadError(RecordReader& reader) {
  const std::int64_t code = reader.Signed();
  const bool known = code >= 0 && code <= static_cast<int>(ErrorCode::kUnknownName);
  return {known ? static_cast<ErrorCode>(code) : ErrorCode::kBadValue, reader.Text()};
}

inline Error OutOfTurn() { return Unreadable("a message"); }

/// Joins the pieces that a transport delivers into whole messages.
class Inbox {
 public:
  /// Calls `take` with the tag and the rest of each message that is now whole, up to an error.
  template <typename Take>
  Status Add(std::span<const std::uint8_t> bytes, Take take) {
    std::vector<std::uint8_t> held = std::move(held_);
    held.insert(held.end(), bytes.begin(), bytes.end());
    std::span<const std::uint8_t> rest = held;
    while (true) {
      RecordReader frame(rest);
      const std::uint64_t size = frame.Number();
      if (size > kMostMessageBytes)
        return Error{ErrorCode::kDamaged, "a message is damaged, or over the limit of 16 MiB"};
      if (frame.Left() < size + sizeof(std::uint32_t)) break;
      auto message = RecordReader::Take(rest);
      if (!message) return Error{ErrorCode::kDamaged, "a message " + message.error().message};
      const std::uint64_t tag = message->Number();
      if (Status taken = take(tag, *message); !taken) return taken;
    }
    if (rest.size() == held.size()) {
      held_ = std::move(held);
    } else {
      held_.assign(rest.begin(), rest.end());
    }
    return {};
  }

 private:
  std::vector<std::uint8_t> held_;
};

}  // namespace tsbm::detail
