// A host and its guests.
#include "tsbm/terrain/net.h"

#include <deque>
#include <map>

#include "tsbm/c/detail/world.h"

namespace tsbm::detail::c {

using Unsent = std::vector<std::uint8_t>;  // Taken from a host or a guest, but not yet given.

template <HandleKind kItsKind>
struct Sharer : HandleOf<kItsKind> {
  // A failure of the job system must not stop a world in the middle of a message.
  explicit Sharer(tsbm_world* its_world) : world(its_world, Drop) {
    ++world->holders;
    world->may_show_strokes = world->has_offered = true;
  }

  // Runs a body that uses the world, whose callbacks must not come back here.
  template <typename Body>
  Status Use(const Body& body) {
    if (world->calling_back)
      return Error{CodeOf(TSBM_WRONG_HANDLE), "the world is in the middle of a callback"};
    const CallingBack busy(this);
    return body();
  }

  const std::unique_ptr<tsbm_world, void (*)(Handle*)> world;
};

}  // namespace tsbm::detail::c

struct tsbm_host : tsbm::detail::c::Sharer<tsbm::detail::c::HandleKind::kHost> {
  tsbm_host(tsbm_world* its_world, tsbm::HostOptions options)
      : Sharer(its_world), host(*its_world->world, std::move(options)) {}

  tsbm::Host host;
  std::map<tsbm::PlayerId, tsbm::detail::c::Unsent> unsent;
};

struct tsbm_guest : tsbm::detail::c::Sharer<tsbm::detail::c::HandleKind::kGuest> {
  explicit tsbm_guest(tsbm_world* its_world) : Sharer(its_world), guest(*its_world->world) {}

  tsbm::Guest guest;
  tsbm::detail::c::Unsent unsent;
  std::deque<tsbm::Error> refusals;
};

namespace tsbm::detail::c {
namespace {

Result<Allowance> AllowanceFromC(const tsbm_allowance* given) {
  const tsbm_allowance c = given != nullptr ? Extended(*given) : tsbm_allowance{};
  if (std::min({c.most_work, c.work_a_second, c.most_edits, c.edits_a_second}) < 0)
    return Error{ErrorCode::kBadValue, "an allowance cannot be below 0"};
  const auto or_else = [](auto value, auto usual) { return value != 0 ? value : usual; };
  const Allowance usual;
  return Allowance{or_else(c.most_work, usual.most_work),
                   or_else(c.work_a_second, usual.work_a_second),
                   or_else(c.most_edits, usual.most_edits),
                   or_else(c.edits_a_second, usual.edits_a_second),
                   or_else(c.most_edit_bytes, usual.most_edit_bytes),
                   or_else(c.most_world_bytes, usual.most_world_bytes),
                   or_else(c.catch_up_bytes_a_second, usual.catch_up_bytes_a_second)};
}

auto HookOf(tsbm_allow allow, void* user) {
  return [=](PlayerId player, const Edit& edit, const EditCost& cost) -> Status {
    const std::vector<std::uint8_t> record = EncodeEdit(edit);
    const tsbm_cost its_cost{sizeof(tsbm_cost), ToC(cost.bounds), cost.dabs, cost.work};
    char reason[TSBM_REASON_BYTES + 1] = {};
    const tsbm_status status = allow(user, player, record.data(), record.size(), &its_cost, reason);
    if (status == TSBM_OK) return {};
    return Error{CodeOf(status), reason[0] != '\0' ? reason : "the game does not allow the edit"};
  };
}

Status GiveOutput(const Unsent& fresh, Unsent& unsent, void* out, std::size_t capacity,
                  std::size_t* count) {
  unsent.insert(unsent.end(), fresh.begin(), fresh.end());
  Status given = GiveBytes(unsent, out, capacity, count);
  if (given) unsent = Unsent();
  return given;
}

}  // namespace

extern "C" {

TSBM_API tsbm_status tsbm_host_make(tsbm_world* world, const tsbm_allowance* allowance,
                                    const uint64_t* listed_masks, size_t mask_count,
                                    tsbm_allow allow, void* user, tsbm_host** host) {
  return Call(__func__,
              {{"world", world},
               {"allowance", allowance, allowance != nullptr},
               {"listed_masks", listed_masks, mask_count},
               {"host", host}},
              [&]() -> Status {
                const auto converted = AllowanceFromC(allowance);
                if (!converted) return converted.error();
                HostOptions options{*converted};
                if (mask_count != 0) options.masks.emplace(listed_masks, listed_masks + mask_count);
                if (allow != nullptr) options.allow = HookOf(allow, user);
                *host = new tsbm_host(world, std::move(options));
                return {};
              });
}

TSBM_API tsbm_status tsbm_host_connect(tsbm_host* host, uint64_t player,
                                       const tsbm_allowance* allowance) {
  return Call(
      __func__, {{"host", host}, {"allowance", allowance, allowance != nullptr}}, [&]() -> Status {
        const auto converted = AllowanceFromC(allowance);
        if (!converted) return converted.error();
        host->host.Connect(player, allowance != nullptr ? std::optional(*converted) : std::nullopt);
        host->unsent.erase(player);
        return {};
      });
}

TSBM_API tsbm_status tsbm_host_disconnect(tsbm_host* host, uint64_t player, int32_t forget) {
  return Call(__func__, {{"host", host}}, [&] {
    forget != 0 ? host->host.Forget(player) : host->host.Disconnect(player);
    host->unsent.erase(player);
    return Status();
  });
}

TSBM_API tsbm_status tsbm_host_receive(tsbm_host* host, uint64_t player, const void* bytes,
                                       size_t byte_count) {
  return Call(__func__, {{"host", host}, {"bytes", bytes, byte_count}}, [&] {
    return host->Use([&] { return host->host.Receive(player, BytesAt(bytes, byte_count)); });
  });
}

TSBM_API tsbm_status tsbm_host_take_output(tsbm_host* host, uint64_t player, void* out,
                                           size_t capacity, size_t* count) {
  return Call(__func__, {{"host", host}, {"out", out, capacity}, {"count", count}}, [&] {
    return host->Use([&] {
      Unsent& unsent = host->unsent[player];
      Status given = GiveOutput(host->host.TakeOutput(player), unsent, out, capacity, count);
      if (given) host->unsent.erase(player);
      return given;
    });
  });
}

TSBM_API tsbm_status tsbm_host_apply(tsbm_host* host, const void* edit, size_t byte_count) {
  return Call(__func__, {{"host", host}, {"edit", edit, byte_count}}, [&] {
    const auto decoded = DecodeEdit(BytesAt(edit, byte_count));
    return decoded ? host->Use([&] { return host->host.Apply(*decoded); }) : decoded.error();
  });
}

TSBM_API tsbm_status tsbm_guest_make(tsbm_world* world, tsbm_guest** guest) {
  return Call(__func__, {{"world", world}, {"guest", guest}}, [&] {
    *guest = new tsbm_guest(world);
    return Status();
  });
}

TSBM_API tsbm_status tsbm_guest_info(const tsbm_guest* guest, tsbm_guest_state* state) {
  return Call(__func__, {{"guest", guest}, {"state", state}}, [&] {
    return GiveStruct({0, guest->guest.Pending(), guest->guest.InStep()}, state);
  });
}

TSBM_API tsbm_status tsbm_guest_connect(tsbm_guest* guest) {
  return Call(__func__, {{"guest", guest}}, [&] {
    guest->guest.Connect();
    guest->unsent.clear();
    return Status();
  });
}

TSBM_API tsbm_status tsbm_guest_receive(tsbm_guest* guest, const void* bytes, size_t byte_count) {
  return Call(__func__, {{"guest", guest}, {"bytes", bytes, byte_count}}, [&] {
    return guest->Use([&] { return guest->guest.Receive(BytesAt(bytes, byte_count)); });
  });
}

TSBM_API tsbm_status tsbm_guest_take_output(tsbm_guest* guest, void* out, size_t capacity,
                                            size_t* count) {
  return Call(__func__, {{"guest", guest}, {"out", out, capacity}, {"count", count}}, [&] {
    return guest->Use(
        [&] { return GiveOutput(guest->guest.TakeOutput(), guest->unsent, out, capacity, count); });
  });
}

TSBM_API tsbm_status tsbm_guest_end_stroke(tsbm_guest* guest) {
  return Call(__func__, {{"guest", guest}},
              [&] { return guest->Use([&] { return guest->guest.EndStroke(); }); });
}

TSBM_API tsbm_status tsbm_guest_apply(tsbm_guest* guest, const void* edit, size_t byte_count) {
  return Call(__func__, {{"guest", guest}, {"edit", edit, byte_count}}, [&] {
    const auto decoded = DecodeEdit(BytesAt(edit, byte_count));
    return decoded ? guest->guest.Apply(*decoded) : decoded.error();
  });
}

TSBM_API tsbm_status tsbm_guest_take_refusal(tsbm_guest* guest) {
  return Call(__func__, {{"guest", guest}}, [&] {
    std::ranges::move(guest->guest.TakeRefusals(), std::back_inserter(guest->refusals));
    if (guest->refusals.empty()) return Status();
    Status oldest = std::move(guest->refusals.front());
    guest->refusals.pop_front();
    return oldest;
  });
}

}  // extern "C"
}  // namespace tsbm::detail::c
