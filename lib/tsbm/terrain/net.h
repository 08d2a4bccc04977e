// One world, shared: a host puts its guests' edits in order, and each guest keeps a copy in step.
// Both take bytes and give bytes, over any transport that keeps their order, in pieces of any size.
// Nothing here opens a socket or starts a thread. tsbm-world(5) describes the bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tsbm/terrain/world.h"

namespace tsbm {

/// The game's own number for a player, such as an account's. It must be the same after a
/// reconnection. The host trusts it, so the game must know who is at the end of a connection.
using PlayerId = std::uint64_t;

inline constexpr std::size_t kDefaultGuestBytes = UINT32_MAX;

/// What one player may ask of the host. The defaults suit strangers. Work is that of EditCost.
struct Allowance {
  std::int64_t most_work = 500'000'000;  ///< In one edit, or a burst. An undo pays afterwards.
  std::int64_t work_a_second = 100'000'000;
  std::int64_t most_edits = 100;  ///< In a burst. An undo or a redo counts as one.
  std::int64_t edits_a_second = 20;
  std::size_t most_edit_bytes = std::size_t{16} << 20;    ///< Of memory, for one edit.
  std::size_t most_world_bytes = std::size_t{256} << 20;  ///< Of new tiles, from all their edits.
  /// A guest who has been sent more than this for 16 seconds waits for the next catch-up.
  std::size_t catch_up_bytes_a_second = std::size_t{4} << 20;
};

struct HostOptions {
  Allowance allowance = {};
  /// The masks that guests may use. Unless it is set, they may use all in the world's registry.
  /// They may use only the layers that the world's spec has.
  std::optional<std::vector<std::uint64_t>> masks = {};
  /// Sees each edit, undo and redo that the host would accept, and may refuse it with an error,
  /// which the guest gets. It must not call the host.
  std::function<Result<void>(PlayerId, const Edit&, const EditCost&)> allow = {};
  /// Of the latest edits, kept for guests who are behind.
  std::size_t log_bytes = std::size_t{16} << 20;
  /// A clock in seconds, for the allowances. The default is std::chrono::steady_clock.
  std::function<double()> clock = {};
};

namespace detail {
class HostState;
class GuestState;
}  // namespace detail

/// Each player's undo takes back their own last edit, while the world's history holds it. One
/// thread at a time may use a host and its world.
class Host {
 public:
  /// The world must outlive the host, and not be moved. If the game changes it other than through
  /// Apply, the guests are sent the tiles that changed.
  explicit Host(World& world, HostOptions options = {});
  Host(Host&&) noexcept;
  Host& operator=(Host&&) noexcept;
  ~Host();

  /// For each new connection, before its bytes. It ends any earlier one of that player's.
  void Connect(PlayerId player, const std::optional<Allowance>& allowance = {});
  /// The player's undo, allowance and place in their own edits are kept for their return.
  void Disconnect(PlayerId player);
  /// Drops those too.
  void Forget(PlayerId player);

  /// The bytes may be untrusted. A refused edit is no error. An error means that the bytes were
  /// damaged or not a guest's: send what TakeOutput gives, and close the connection.
  Result<void> Receive(PlayerId player, std::span<const std::uint8_t> bytes);
  /// What to send now. Call it for every player every frame: it also starts catch-ups.
  std::vector<std::uint8_t> TakeOutput(PlayerId player);

  /// An edit of the game's own, which has no allowance. It has its own undo and redo.
  Result<void> Apply(const Edit& edit);

 private:
  std::unique_ptr<detail::HostState> state_;
};

/// The game reads and queries the guest's world, and draws live strokes on it, as on any other. It
/// ends strokes, and makes all other changes, through the guest. The world refuses them until the
/// guest is destroyed.
class Guest {
 public:
  /// The world must outlive the guest, and not be moved. It may be any world with the host's masks.
  /// It is sent only what it lacks, or if the host's spec is another, it is replaced. Its
  /// budget_bytes limits what a host can make it hold.
  explicit Guest(World& world);
  /// With an empty world of its own, which a host cannot make larger than the budget.
  explicit Guest(const BrushMaskRegistry& masks = BrushMaskRegistry(),
                 std::size_t budget_bytes = kDefaultGuestBytes);
  Guest(Guest&&) noexcept;
  Guest& operator=(Guest&&) noexcept;
  ~Guest();

  World& Terrain();

  /// For each new connection. Edits that the host had not answered are sent again, and count once.
  void Connect();
  /// The bytes may be untrusted. After an error, close the connection.
  Result<void> Receive(std::span<const std::uint8_t> bytes);
  /// What to send now.
  std::vector<std::uint8_t> TakeOutput();

  // These ask the host, and wait while there is no connection. A stroke shows until the answer.
  Result<void> EndStroke();
  Result<void> Apply(const Edit& edit);
  Result<void> Undo() { return Apply({.kind = EditKind::kUndo}); }
  Result<void> Redo() { return Apply({.kind = EditKind::kRedo}); }

  /// Whether the world has caught up with the host's. Before that, its spec may change.
  bool InStep() const;
  /// How many edits the host has yet to answer.
  std::size_t Pending() const;
  /// Why edits did not count, since the last call.
  std::vector<Error> TakeRefusals();

 private:
  std::unique_ptr<detail::GuestState> state_;
};

}  // namespace tsbm
