// Saved worlds, and what a host and a guest say, with their checksums made right.
#include "edit_checks.h"
#include "tsbm/terrain/net.h"

using namespace tsbm;
using fuzz::Require;

namespace {

using Stream = std::vector<std::uint8_t>;

const WorldOptions kSmall{.budget_bytes = 64 * kWorldTileBytes, .most_work = 200'000};

// The same records, after `skipped` bytes that are none.
Stream Mended(std::span<const std::uint8_t> bytes, std::size_t skipped) {
  detail::RecordReader reader(bytes);
  const auto start = reader.Bytes(skipped);
  Stream mended(start.begin(), start.end());
  while (reader.Left() > 0) {
    const Stream record = fuzz::Framed(reader.Blob());
    mended.insert(mended.end(), record.begin(), record.end());
    reader.Bytes(sizeof(std::uint32_t));
  }
  return mended;
}

// Whatever loads has the hash of its posts, and can be undone, revised and saved.
void TryWorld(const Stream& saved) {
  auto world = World::Load(saved, BrushMaskRegistry(), {.most_work = 200'000}, 1 << 20);
  if (!world) return;
  const std::uint64_t hash = world->Hash();
  Require(*world->Hash(world->Spec().bounds) == hash);
  if (world->Undo()) Require(world->Redo() && world->Hash() == hash);
  const std::vector<EditId> ids = world->History();
  if (!ids.empty() && !world->TakeBack(ids.front())) Require(world->Hash() == hash);
  const auto again = World::Load(*world->Save());
  Require(again && again->Hash() == world->Hash() && again->History() == world->History());
}

// Whatever one guest says, another follows the host.
void TryHost(const Stream& said) {
  World world = *World::Make({1000, {0, 0, 100, 80}, 0, 100'000});
  Host host(world, {.allowance = {.most_work = 400'000}, .clock = [] { return 0.0; }});
  host.Connect(1);
  static_cast<void>(host.Receive(1, said));
  host.TakeOutput(1);
  Guest guest;
  guest.Connect();
  host.Connect(2);
  for (int i = 0; i < 3; ++i)
    Require(host.Receive(2, guest.TakeOutput()) && guest.Receive(host.TakeOutput(2)));
  Require(guest.InStep() && guest.Terrain().Hash() == world.Hash() && world.Spec().layers.empty());
}

void TryGuest(const Stream& said) {
  World world = *World::Make({1000, {0, 0, 100, 80}, 0, 100'000}, BrushMaskRegistry(), kSmall);
  Guest guest(world);
  guest.Connect();
  for (int i = 0; i < 3; ++i)
    Require(world.BeginStroke("half-side=2m amount=1m", {}) && guest.EndStroke());
  for (std::size_t at = 0; at < said.size(); at += 7) {
    if (!guest.Receive(std::span(said).subspan(at, std::min<std::size_t>(7, said.size() - at))))
      break;
    guest.TakeOutput();
  }
  Require(*world.Hash(world.Spec().bounds) == world.Hash());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  TryWorld(Mended({data, size}, 5));
  const Stream said = Mended({data, size}, 0);
  TryHost(said);
  TryGuest(said);
  return 0;
}
