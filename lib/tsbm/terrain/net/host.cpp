#include <algorithm>
#include <bit>
#include <chrono>
#include <deque>
#include <map>

#include "tsbm/base/text.h"
#include "tsbm/terrain/net.h"
#include "tsbm/terrain/net/change_log.h"
#include "tsbm/terrain/world/editor.h"

namespace tsbm {
namespace detail {

constexpr double kCatchUpBurstSeconds = 16;
constexpr std::size_t kListedTileBytes = 12;  // The least that an inventory takes for a tile.
constexpr std::size_t kMostStrangeBytes = std::size_t{2} << 20;

// What a player has used of an allowance, and has not yet got back.
struct Meter {
  void Recover(double seconds, double rate) { used = std::max(used - seconds * rate, 0.0); }
  double used = 0;
};

// The edits that someone can undo and redo, the next of each last.
struct OwnEdits {
  std::deque<EditId> done;
  std::vector<EditId> undone;
};

struct Connection {
  Inbox inbox;
  std::vector<std::uint8_t> output;
  bool welcomed = false;
  bool failed = false;
  bool resumed = false;             // Its guest has met this host before.
  bool following = false;           // It is sent each change.
  std::optional<Standing> waiting;  // For a catch-up.
  std::optional<std::vector<std::uint8_t>> inventory;
};

struct Player {
  Allowance allowance;
  std::optional<Connection> connection;
  std::uint64_t session = 0;
  std::uint64_t last_request = 0;
  std::map<std::uint64_t, Error> refusals;  // Of the latest requests.
  OwnEdits edits;
  double clock = 0;
  Meter work;
  Meter requests;
  Meter catch_ups;
  std::int64_t tiles_added = 0;
};

Status CheckLayers(const EditBrush& brush, const WorldSpec& spec) {
  for (const std::string_view name : brush.Layers()) {
    if (name != kHeightLayer && std::ranges::count(spec.layers, name) == 0)
      return Error{ErrorCode::kUnknownName, "the host's world has no layer " + Quoted(name)};
  }
  return {};
}

void SendAnswer(Player& player, std::uint64_t number) {
  RecordWriter answer{{kAnswerTag}};
  answer.Number(number);
  if (const auto why = player.refusals.find(number); why != player.refusals.end())
    WriteError(why->second, answer);
  answer.AppendTo(player.connection->output);
}

void SendFarewell(Connection& connection, const Error& error) {
  RecordWriter farewell{{kFarewellTag}};
  WriteError(error, farewell);
  farewell.AppendTo(connection.output);
  connection = {.output = std::move(connection.output), .failed = true};
}

class HostState {
 public:
  HostState(World& world, HostOptions options)
      : world_(world), options_(std::move(options)), log_(world.Hash(), options_.log_bytes) {
    if (options_.clock) return;
    options_.clock = [] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
          .count();
    };
  }

  void Connect(PlayerId id, const std::optional<Allowance>& allowance) {
    Player& player = players_[id];
    player.allowance = allowance.value_or(options_.allowance);
    player.connection.emplace();
    connected_.emplace(id, &player);
  }

  void Disconnect(PlayerId id, bool forget) {
    if (auto gone = connected_.extract(id)) gone.mapped()->connection.reset();
    if (forget) players_.erase(id);
  }

  Status Receive(PlayerId id, std::span<const std::uint8_t> bytes) {
    const auto found = connected_.find(id);
    if (found == connected_.end() || found->second->connection->failed)
      return Error{ErrorCode::kBadValue,
                   "the player has no connection; call Connect for a new one"};
    Player& player = *found->second;
    Connection& connection = *player.connection;
    NoticeOtherChanges();
    Recover(player);
    connection.failed = true;  // It stays so if an exception loses some of the bytes.
    Status taken = connection.inbox.Add(bytes, [&](std::uint64_t tag, RecordReader& message) {
      if (tag == kHelloTag && !connection.welcomed) return TakeHello(player, message);
      if (tag == kRequestTag && connection.welcomed) return TakeRequest(id, player, message);
      if (tag != kResyncTag || !connection.welcomed) return Status(OutOfTurn());
      connection.following = false;
      connection.waiting = Standing::Read(message);
      const auto inventory = message.Blob();
      connection.inventory.emplace(inventory.begin(), inventory.end());
      return message.Done() ? Status{} : OutOfTurn();
    });
    connection.failed = false;
    if (!taken) SendFarewell(connection, taken.error());
    return taken;
  }

  std::vector<std::uint8_t> TakeOutput(PlayerId id) {
    const auto found = connected_.find(id);
    if (found == connected_.end()) return {};
    Player& player = *found->second;
    Connection& connection = *player.connection;
    NoticeOtherChanges();
    if (connection.waiting) Recover(player);
    const auto burst =
        kCatchUpBurstSeconds * static_cast<double>(player.allowance.catch_up_bytes_a_second);
    if (connection.waiting && player.catch_ups.used <= burst) {
      if (Status served = CatchUp(player); !served) SendFarewell(connection, served.error());
    }
    return std::exchange(connection.output, {});
  }

  Status ApplyOwn(const Edit& edit) {
    NoticeOtherChanges();
    const auto work = Carry(edit, own_edits_, &Editor::Apply);
    return work ? Status{} : work.error();
  }

 private:
  void Recover(Player& player) const {
    const double now = options_.clock();
    const double seconds = std::max(now - std::exchange(player.clock, now), 0.0);
    player.work.Recover(seconds, Real(player.allowance.work_a_second));
    player.requests.Recover(seconds, Real(player.allowance.edits_a_second));
    player.catch_ups.Recover(seconds,
                             static_cast<double>(player.allowance.catch_up_bytes_a_second));
  }

  // A session is one guest's numbering of its requests. A guest of an earlier host, or one that
  // another has stood in for, must not be taken for the present one.
  Status TakeHello(Player& player, RecordReader& hello) {
    if (const std::uint64_t version = hello.Number(); version != kProtocolVersion) {
      return Error{ErrorCode::kBadVersion, "the guest speaks version " + std::to_string(version) +
                                               ", and the host version 1"};
    }
    const auto session = hello.Fixed<std::uint64_t>();
    const std::uint64_t answered = hello.Number();
    Connection& connection = *player.connection;
    connection.waiting = Standing::Read(hello);
    connection.resumed = session != 0 && session == player.session;
    if (!hello.Done() || (connection.resumed && player.last_request - answered > kMostUnanswered))
      return OutOfTurn();
    if (!connection.resumed) {
      RecordWriter seed;
      seed.Fixed(std::bit_cast<std::uint64_t>(player.clock));
      for (const std::uint64_t part : {++sessions_, session, log_.Hash()}) seed.Fixed(part);
      player.session = ContentHash({}, seed.bytes) | 1;
      player.last_request = 0;
      player.refusals.clear();
    }
    RecordWriter welcome{{kWelcomeTag, kProtocolVersion}};
    welcome.Fixed(player.session);
    welcome.Number(player.last_request);
    welcome.Blob(EncodeLog({world_.Spec()}));
    welcome.AppendTo(connection.output);
    connection.welcomed = true;
    for (std::uint64_t number = answered; connection.resumed && number < player.last_request;)
      SendAnswer(player, ++number);
    return {};
  }

  Status TakeRequest(PlayerId id, Player& player, RecordReader& request) {
    const std::uint64_t number = request.Number();
    const auto record = request.Blob();
    if (!request.Done() || number > player.last_request + 1 || record.size() > kMostRequestBytes)
      return OutOfTurn();
    if (number <= player.last_request) return {};
    player.last_request = number;
    player.refusals.erase(number - kMostUnanswered);
    player.refusals.emplace(number,
                            Error{ErrorCode::kOverBudget, "the host failed during the edit"});

    // The guest must have the answer first, to know the change for its own.
    std::vector<std::uint8_t>& output = player.connection->output;
    const auto before = std::ssize(output);
    const Status done = Judge(id, player, record);
    const auto after = std::ssize(output);
    if (done) {
      player.refusals.erase(number);
    } else {
      player.refusals.at(number) = done.error();
    }
    SendAnswer(player, number);
    std::rotate(output.begin() + before, output.begin() + after, output.end());
    return {};
  }

  Status Judge(PlayerId id, Player& player, std::span<const std::uint8_t> record) {
    const Allowance& allowance = player.allowance;
    if (player.requests.used + 1 > Real(allowance.most_edits)) {
      return TooMuch("the player may make " + std::to_string(allowance.edits_a_second) +
                     " edits a second; wait a moment");
    }
    player.requests.used += 1;
    const auto edit = DecodeEdit(record);
    const auto cost = edit ? CostOf(*edit, world_.Spec(), allowance.most_work) : edit.error();
    if (!cost) return cost.error();
    if (Status listed = CheckLists(*edit); !listed) return listed;
    if (std::cmp_greater(cost->bytes, allowance.most_edit_bytes)) {
      return TooMuch("the edit needs more memory than the " +
                     std::to_string(allowance.most_edit_bytes >> 20) +
                     " MiB that the host allows; use a smaller brush or a shorter stroke");
    }
    if (player.work.used + Real(cost->work) > Real(allowance.most_work))
      return TooMuch("the player's edits have used up their allowance of work; wait a moment");
    if (Status allowed = options_.allow ? options_.allow(id, *edit, *cost) : Status{}; !allowed)
      return allowed;

    Tiles& tiles = EditorOf(world_).tiles;
    const auto most_tiles = static_cast<std::int64_t>(allowance.most_world_bytes / kWorldTileBytes);
    tiles.may_add = most_tiles - player.tiles_added;
    const Unless finally([&] { tiles.may_add = INT64_MAX; });
    const auto more = Carry(*edit, player.edits, &Editor::Insert);
    // What an undo takes is known only afterwards, and not at all if it fails half way.
    const bool unknown =
        !more && IsUndoOrRedo(*edit) && more.error().code != ErrorCode::kCannotUndo;
    player.work.used += Real(unknown ? allowance.most_work : cost->work) + (more ? *more : 0);
    if (!more) return more.error();
    player.tiles_added = most_tiles - tiles.may_add;
    return {};
  }

  Status CheckLists(const Edit& edit) const {
    if (IsUndoOrRedo(edit)) return {};
    for (const std::uint64_t mask : edit.Masks()) {
      if (options_.masks ? std::ranges::count(*options_.masks, mask) == 0
                         : !EditorOf(world_).registry->Find(mask)) {
        return Error{ErrorCode::kUnknownHash, "the host does not list the mask " + HashText(mask)};
      }
    }
    return CheckLayers(edit.brush, world_.Spec());
  }

  // Changes the world, and tells the guests. Gives the work that an undo or a redo took.
  Result<double> Carry(const Edit& edit, OwnEdits& own, Status (Editor::*apply)(const Edit&)) {
    Editor& editor = EditorOf(world_);
    if (!IsUndoOrRedo(edit)) {
      const std::vector<std::uint8_t> record = EncodeEdit(edit);
      const EditId id = editor.next_id;
      if (Status applied = (editor.*apply)(edit); !applied) return applied.error();
      own.undone.clear();
      own.done.push_back(id);
      // One that is final stays, so that undoing it is refused with the right reason.
      while (own.done.size() > 1 && (editor.done.empty() || own.done[1] < editor.done.front().id))
        own.done.pop_front();
      Publish(ChangeKind::kEdit, id, record);
      return 0.0;
    }
    const bool undo = edit.kind == EditKind::kUndo;
    if (undo ? own.done.empty() : own.undone.empty()) {
      return Error{ErrorCode::kCannotUndo,
                   std::string("the player has no edit to ") + (undo ? "undo" : "redo")};
    }
    const EditId id = undo ? own.done.back() : own.undone.back();
    auto work = editor.Revise(id, nullptr, !undo);
    if (!work && work.error().code != ErrorCode::kCannotUndo) return work;
    undo ? own.done.pop_back() : own.undone.pop_back();
    if (!work) return work;
    undo ? own.undone.push_back(id) : own.done.push_back(id);
    Publish(undo ? ChangeKind::kTakeBack : ChangeKind::kPutBack, id, {});
    return work;
  }

  void Publish(ChangeKind kind, EditId id, std::span<const std::uint8_t> record) {
    RecordWriter change{{kChangeTag, static_cast<std::uint8_t>(kind)}};
    change.Number(id);
    change.Fixed(world_.Hash());
    change.Blob(record);
    for (const auto& [name, player] : connected_) {
      if (player->connection->following) change.AppendTo(player->connection->output);
    }
    log_.Add({kind, id, world_.Hash(), change.Record()});
  }

  void NoticeOtherChanges() {
    if (world_.Hash() != log_.Hash()) Publish(ChangeKind::kUnknown, 0, {});
  }

  // By edits or by tiles, whichever is smaller. Finding the tiles takes an inventory, which is not
  // asked for if the edits are smaller than that would be.
  Status CatchUp(Player& player) {
    Connection& connection = *player.connection;
    const Standing guest = *std::exchange(connection.waiting, std::nullopt);
    const auto inventory = std::exchange(connection.inventory, std::nullopt);
    const auto route = log_.RouteFor(guest, connection.resumed);
    const std::size_t listed = kListedTileBytes * EditorOf(world_).tiles.Slots().size();
    if (!inventory && (!route || route->bytes > 256 + (guest.hash == 0 ? 0 : listed))) {
      RecordWriter{{kAskTag}}.AppendTo(connection.output);
      return {};
    }

    // Each tile that only the guest lists must be looked at. If there are many, and the host
    // started flat, it is cheaper for the guest to start again.
    const std::size_t theirs = inventory ? inventory->size() : 0;
    const bool clear =
        theirs > 8 * listed + (64 << 10) && guest.can_clear && !EditorOf(world_).tiles.Streams();
    if (!clear && theirs > 8 * listed + kMostStrangeBytes) {
      return TooMuch(
          "the guest's world has over 100,000 more changed tiles than the host's; start "
          "the guest from the host's starting ground");
    }
    std::vector<std::uint8_t> tiles;
    const auto keys =
        !inventory ? std::vector<TileKey>()
                   : world_.Differences(std::span(*inventory).first(clear ? 0 : inventory->size()));
    if (!keys) return keys.error();
    for (auto key = keys->begin(); key != keys->end() && (!route || tiles.size() < route->bytes);
         ++key) {
      const auto tile = world_.SaveTile(*key);
      if (!tile) return tile.error();
      RecordWriter message{{kTileMessageTag}};
      message.Blob(*tile);
      message.AppendTo(tiles);
    }

    const bool by_edits = route && (!inventory || tiles.size() >= route->bytes);
    const CatchUpStart start = by_edits ? route->start
                               : clear  ? CatchUpStart::kClear
                                        : CatchUpStart::kDropHistory;
    std::vector<std::uint8_t>& output = connection.output;
    const std::size_t before = output.size();
    RecordWriter begin{{kCatchUpTag, static_cast<std::uint8_t>(start)}};
    begin.Number(by_edits ? route->serial : log_.Serial());
    begin.Blob(EncodeLog({world_.Spec()}));
    begin.AppendTo(output);
    if (by_edits) {
      log_.AppendSince(route->serial, output);
    } else {
      output.insert(output.end(), tiles.begin(), tiles.end());
    }
    RecordWriter end{{kInStepTag}};
    end.Fixed(log_.Hash());
    end.AppendTo(output);
    connection.following = connection.resumed = true;
    // Tiles that pack to nothing still take time.
    player.catch_ups.used += static_cast<double>(output.size() - before + 16 * listed +
                                                 (clear ? 1 : 64) * theirs + 1024 * keys->size());
    return {};
  }

  World& world_;
  HostOptions options_;
  ChangeLog log_;
  std::map<PlayerId, Player> players_;
  std::map<PlayerId, Player*> connected_;
  OwnEdits own_edits_;
  std::uint64_t sessions_ = 0;
};

}  // namespace detail

Host::Host(World& world, HostOptions options)
    : state_(std::make_unique<detail::HostState>(world, std::move(options))) {}
Host::Host(Host&&) noexcept = default;
Host& Host::operator=(Host&&) noexcept = default;
Host::~Host() = default;

void Host::Connect(PlayerId player, const std::optional<Allowance>& allowance) {
  state_->Connect(player, allowance);
}
void Host::Disconnect(PlayerId player) { state_->Disconnect(player, false); }
void Host::Forget(PlayerId player) { state_->Disconnect(player, true); }
Status Host::Receive(PlayerId player, std::span<const std::uint8_t> bytes) {
  return state_->Receive(player, bytes);
}
std::vector<std::uint8_t> Host::TakeOutput(PlayerId player) { return state_->TakeOutput(player); }
Status Host::Apply(const Edit& edit) { return state_->ApplyOwn(edit); }

}  // namespace tsbm
