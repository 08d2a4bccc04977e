// The host's latest changes, as it sent them, and how a guest could catch up by them.
#pragma once

#include <deque>
#include <optional>

#include "tsbm/terrain/net/messages.h"
#include "tsbm/terrain/world.h"

namespace tsbm::detail {

class ChangeLog {
 public:
  struct Change {
    ChangeKind kind;
    EditId id;
    std::uint64_t hash;  ///< Of the world after it.
    std::vector<std::uint8_t> message;
  };

  struct Route {
    std::uint64_t serial;
    CatchUpStart start;
    std::size_t bytes;
  };

  ChangeLog(std::uint64_t hash, std::size_t most_bytes)
      : first_hash_(hash), most_bytes_(most_bytes) {}

  std::uint64_t Serial() const { return first_serial_ + changes_.size(); }
  std::uint64_t Hash() const { return HashBefore(changes_.size()); }

  /// No guest can follow a change of unknown kind, so nothing before it is kept.
  void Add(Change change) {
    const bool followed = change.kind != ChangeKind::kUnknown;
    bytes_ += BytesOf(changes_.emplace_back(std::move(change)));
    while (bytes_ > (followed ? most_bytes_ : 0)) {
      bytes_ -= BytesOf(changes_.front());
      first_hash_ = changes_.front().hash;
      ++first_serial_;
      changes_.pop_front();
    }
  }

  /// The shortest run of changes that brings the guest to the present. Its serial means something
  /// only if it had it from this host.
  std::optional<Route> RouteFor(const Standing& guest, bool knows_serial) const {
    std::size_t bytes = 0;
    EditId needed = 0;  // The oldest edit that a later change revises, unless that comes later too.
    for (std::size_t at = changes_.size();; --at) {
      const std::uint64_t serial = first_serial_ + at;
      if (guest.can_continue && guest.hash == HashBefore(at)) {
        if (knows_serial && guest.serial == serial)
          return Route{serial, CatchUpStart::kKeep, bytes};
        if (needed == 0 && !(knows_serial && guest.serial < serial && IsAt(guest)))
          return Route{serial, CatchUpStart::kDropHistory, bytes};
      }
      if (at == 0) break;
      const Change& change = changes_[at - 1];
      bytes += change.message.size();
      if (change.kind != ChangeKind::kEdit)
        needed = needed == 0 ? change.id : std::min(needed, change.id);
      if (change.kind == ChangeKind::kEdit && change.id == needed) needed = 0;
    }
    if (!guest.can_restart || first_hash_ != 0 || needed != 0) return std::nullopt;
    return Route{first_serial_, CatchUpStart::kClear, bytes};
  }

  void AppendSince(std::uint64_t serial, std::vector<std::uint8_t>& stream) const {
    for (auto at = static_cast<std::size_t>(serial - first_serial_); at < changes_.size(); ++at)
      stream.insert(stream.end(), changes_[at].message.begin(), changes_[at].message.end());
  }

 private:
  static std::size_t BytesOf(const Change& change) {
    return sizeof(Change) + change.message.size();
  }
  std::uint64_t HashBefore(std::size_t at) const {
    return at == 0 ? first_hash_ : changes_[at - 1].hash;
  }
  bool IsAt(const Standing& guest) const {
    return guest.serial >= first_serial_ &&
           HashBefore(static_cast<std::size_t>(guest.serial - first_serial_)) == guest.hash;
  }

  std::deque<Change> changes_;
  std::uint64_t first_serial_ = 0;
  std::uint64_t first_hash_;
  std::size_t bytes_ = 0;
  std::size_t most_bytes_;
};

}  // namespace tsbm::detail
