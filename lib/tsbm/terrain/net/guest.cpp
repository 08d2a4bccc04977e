#include <algorithm>
#include <deque>
#include <list>

#include "tsbm/terrain/net.h"
#include "tsbm/terrain/net/messages.h"
#include "tsbm/terrain/world/editor.h"

namespace tsbm {
namespace detail {

class GuestState {
 public:
  explicit GuestState(World& its_world) : world(its_world) { EditorOf(world).guest = alive_; }
  GuestState(const BrushMaskRegistry& masks, std::size_t budget_bytes)
      : own_world(*World::Make({1000, {0, 0, 1, 1}}, masks, {budget_bytes})), world(*own_world) {
    EditorOf(world).guest = alive_;
  }

  void Connect() {
    inbox_ = {};
    output_.clear();
    phase = Phase::kGreeting;
    can_restart_ = true;
    failures_ = 0;
    RecordWriter hello{{kHelloTag, kProtocolVersion}};
    hello.Fixed(session_);
    hello.Number(answered_);
    StandingNow(true).Write(hello);
    hello.AppendTo(output_);
  }

  Status Receive(std::span<const std::uint8_t> bytes) {
    if (phase == Phase::kAway)
      return Error{ErrorCode::kBadValue, "the guest has no connection; call Connect for a new one"};
    Unless taken([&] { phase = Phase::kAway; });
    Status status = inbox_.Add(bytes, [&](std::uint64_t tag, RecordReader& message) {
      Status done = Take(tag, message);
      return !done || message.Done() ? done : OutOfTurn();
    });
    taken.dismissed = static_cast<bool>(status);
    return status;
  }

  std::vector<std::uint8_t> TakeOutput() {
    // Its store may have spoiled a tile, or the game restored one.
    if (phase == Phase::kInStep && world.Hash() != hosts_hash_) AskToResync(false);
    const bool welcomed = phase != Phase::kAway && phase != Phase::kGreeting;
    const std::uint64_t last = answered_ + std::min<std::uint64_t>(pending.size(), kMostUnanswered);
    for (; welcomed && sent_ < last; ++sent_) {
      RecordWriter request{{kRequestTag}};
      request.Number(sent_ + 1);
      request.Blob(EncodeEdit(pending[static_cast<std::size_t>(sent_ - answered_)].edit));
      request.AppendTo(output_);
      ever_sent_ = std::max(ever_sent_, sent_ + 1);
    }
    return std::exchange(output_, {});
  }

  // With `live`, the edit is the world's live stroke, which goes on offer.
  Status Ask(const Edit& edit, bool live) {
    if (Status sound = CheckEdit(edit, world.Spec()); !sound) return sound;
    if (EncodeEdit(edit).size() > kMostRequestBytes)
      return TooMuch("the edit is over the 256 KiB that a host takes; split it");
    pending.push_back({edit, live});
    if (!live) return {};
    Unless offered([&] { pending.pop_back(); });
    const auto stroke = world.OfferStroke();
    offered.dismissed = static_cast<bool>(stroke);
    return stroke ? Status{} : stroke.error();
  }

  enum class Phase : std::uint8_t { kAway, kGreeting, kWaiting, kCatchingUp, kInStep };
  struct Request {
    Edit edit;
    bool offered;
  };

  std::optional<World> own_world;
  World& world;
  Phase phase = Phase::kAway;
  std::deque<Request> pending;  // The first has the number answered_ + 1.
  std::vector<Error> refusals;

 private:
  static constexpr int kMostFailures = 4;

  Standing StandingNow(bool can_continue) const {
    const bool can_clear = !EditorOf(world).tiles.Streams();
    return {serial_, world.Hash(), can_continue, can_clear && can_restart_, can_clear};
  }

  void AskToResync(bool can_continue) {
    RecordWriter resync{{kResyncTag}};
    StandingNow(can_continue).Write(resync);
    resync.Blob(world.Inventory());
    resync.AppendTo(output_);
    phase = Phase::kWaiting;
  }

  Status Take(std::uint64_t tag, RecordReader& message) {
    if (tag == kFarewellTag) {
      Error why = ReadError(message);
      why.message.insert(0, "the host has closed the connection: ");
      return why;
    }
    if ((tag == kWelcomeTag) != (phase == Phase::kGreeting)) return OutOfTurn();
    switch (tag) {
      case kWelcomeTag:
        return TakeWelcome(message);
      case kAnswerTag:
        return TakeAnswer(message);
      case kAskTag:
        if (phase != Phase::kWaiting) return OutOfTurn();
        AskToResync(true);
        return {};
      case kCatchUpTag:
        return phase == Phase::kWaiting ? BeginCatchUp(message) : OutOfTurn();
      case kChangeTag:
        return TakeChange(message);
      case kTileMessageTag:
        return phase == Phase::kCatchingUp ? world.RestoreTile(message.Blob()) : OutOfTurn();
      case kInStepTag:
        return EndCatchUp(message.Fixed<std::uint64_t>());
      default:
        return OutOfTurn();
    }
  }

  Status TakeWelcome(RecordReader& welcome) {
    if (const std::uint64_t version = welcome.Number(); version != kProtocolVersion) {
      return Error{ErrorCode::kBadVersion, "the host speaks version " + std::to_string(version) +
                                               ", and the guest version 1"};
    }
    const auto session = welcome.Fixed<std::uint64_t>();
    const std::uint64_t taken = welcome.Number();
    if (std::exchange(session_, session) != session) {
      // To send these again might make them count twice.
      while (answered_ < ever_sent_) {
        Settle(Error{ErrorCode::kDamaged,
                     "the host has started afresh, and does not know if it had this edit"});
      }
      answered_ = ever_sent_ = 0;
    }
    if (taken < answered_ || taken > ever_sent_) return OutOfTurn();
    sent_ = taken;
    phase = Phase::kWaiting;
    return TakeSpec(welcome);
  }

  Status TakeSpec(RecordReader& message) {
    auto log = DecodeLog(message.Blob());
    if (!log) return OutOfTurn();
    WorldSpec& theirs = log->list.spec;
    Editor& editor = EditorOf(world);
    WorldSpec start = theirs;
    start.layers.resize(std::min(theirs.layers.size(), editor.spec.layers.size()));
    if (start == editor.spec) {
      for (const std::string& layer : theirs.layers) editor.tiles.LayerOf(layer);
      editor.spec.layers.swap(theirs.layers);
      return {};
    }
    if (editor.tiles.Streams()) {
      return Error{ErrorCode::kBadValue,
                   "the host's world has another spec, so this guest's load_tile does not fit it"};
    }
    auto fresh = World::Make(std::move(theirs), *editor.registry, editor.options);
    if (!fresh) return fresh.error();
    world = std::move(*fresh);
    EditorOf(world).guest = alive_;
    return {};
  }

  Status TakeAnswer(RecordReader& answer) {
    if (answer.Number() != answered_ + 1 || answered_ == sent_) return OutOfTurn();
    Settle(answer.Left() == 0 ? Status{} : ReadError(answer));
    return {};
  }

  void Settle(const Status& answer) {
    Request& request = pending.front();
    if (!answer) refusals.push_back(answer.error());
    if (request.offered && !answer) EditorOf(world).Withdraw(request.edit);
    if (request.offered && answer) accepted_.push_back(std::move(request.edit));
    pending.pop_front();
    ++answered_;
  }

  Status BeginCatchUp(RecordReader& message) {
    const std::uint64_t start = message.Number();
    serial_ = message.Number();
    if (Status taken = TakeSpec(message); !taken) return taken;
    Editor& editor = EditorOf(world);
    const bool clear = start == static_cast<int>(CatchUpStart::kClear);
    if (start > static_cast<int>(CatchUpStart::kClear) || (clear && editor.tiles.Streams()))
      return OutOfTurn();
    phase = Phase::kCatchingUp;
    if (start != static_cast<int>(CatchUpStart::kKeep)) editor.DropHistory();
    if (!clear) return {};
    return editor.Beneath([&] {
      editor.tiles.Clear();
      return Status{};
    });
  }

  Status EndCatchUp(std::uint64_t hash) {
    if (phase == Phase::kWaiting) return {};
    if (phase != Phase::kCatchingUp) return OutOfTurn();
    for (; !accepted_.empty(); accepted_.pop_front()) EditorOf(world).Withdraw(accepted_.front());
    if (world.Hash() == hash) {
      phase = Phase::kInStep;
      hosts_hash_ = hash;
      failures_ = 0;
      return {};
    }
    if (++failures_ >= kMostFailures) {
      return Error{ErrorCode::kBadValue,
                   "the guest has all the host's changes and yet differs from it, so their "
                   "load_tile functions start from different ground"};
    }
    can_restart_ = false;
    AskToResync(false);
    return {};
  }

  // A change that cannot be followed is no error: the guest asks for what it lacks.
  Status TakeChange(RecordReader& change) {
    const std::uint64_t kind = change.Number();
    const EditId id = change.Number();
    const auto hash = change.Fixed<std::uint64_t>();
    const auto record = change.Blob();
    if (kind > static_cast<int>(ChangeKind::kUnknown) || id >> 62 != 0) return OutOfTurn();
    if (phase == Phase::kWaiting) return {};
    const Status followed = Follow(static_cast<ChangeKind>(kind), id, record);
    if (followed && world.Hash() == hash) {
      ++serial_;
      hosts_hash_ = hash;
      return {};
    }
    // What it could not do once, it could not do in a replay from the start.
    if (phase == Phase::kCatchingUp ||
        (!followed && followed.error().code != ErrorCode::kCannotUndo))
      can_restart_ = false;
    EditorOf(world).DropHistory();
    AskToResync(false);
    return {};
  }

  Status Follow(ChangeKind kind, EditId id, std::span<const std::uint8_t> record) {
    Editor& editor = EditorOf(world);
    if (kind == ChangeKind::kUnknown) return {};
    if (kind != ChangeKind::kEdit) {
      const auto work = editor.Revise(id, nullptr, kind == ChangeKind::kPutBack);
      return work ? Status{} : work.error();
    }
    const auto edit = DecodeEdit(record);
    if (!edit || IsUndoOrRedo(*edit)) return OutOfTurn();
    if (std::exchange(editor.next_id, id) > id) editor.DropHistory();
    if (accepted_.empty() || accepted_.front() != *edit) return editor.Insert(*edit);
    Status done = editor.Accept(*edit);
    if (done) accepted_.pop_front();
    return done;
  }

  const std::shared_ptr<void> alive_ = std::make_shared<char>();
  Inbox inbox_;
  std::vector<std::uint8_t> output_;
  std::uint64_t session_ = 0;
  std::uint64_t serial_ = 0;
  std::uint64_t hosts_hash_ = 0;
  // Numbers of requests: the last that was answered, that the host has or will get on this
  // connection, and that was sent on any.
  std::uint64_t answered_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t ever_sent_ = 0;
  std::list<Edit> accepted_;  // Strokes that count, and are on offer until their change comes.
  bool can_restart_ = true;
  int failures_ = 0;  // Of catch-ups, in a row.
};

}  // namespace detail

Guest::Guest(World& world) : state_(std::make_unique<detail::GuestState>(world)) {}
Guest::Guest(const BrushMaskRegistry& masks, std::size_t budget_bytes)
    : state_(std::make_unique<detail::GuestState>(masks, budget_bytes)) {}
Guest::Guest(Guest&&) noexcept = default;
Guest& Guest::operator=(Guest&&) noexcept = default;
Guest::~Guest() = default;

World& Guest::Terrain() { return state_->world; }
void Guest::Connect() { state_->Connect(); }
Status Guest::Receive(std::span<const std::uint8_t> bytes) { return state_->Receive(bytes); }
std::vector<std::uint8_t> Guest::TakeOutput() { return state_->TakeOutput(); }
Status Guest::Apply(const Edit& edit) { return state_->Ask(edit, false); }
bool Guest::InStep() const { return state_->phase == detail::GuestState::Phase::kInStep; }
std::size_t Guest::Pending() const { return state_->pending.size(); }
std::vector<Error> Guest::TakeRefusals() { return std::exchange(state_->refusals, {}); }

Status Guest::EndStroke() {
  if (const Edit* stroke = Terrain().LiveStroke()) return state_->Ask(*stroke, true);
  return Error{ErrorCode::kBadValue, "no stroke has been begun"};
}

}  // namespace tsbm
