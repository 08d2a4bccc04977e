// Saved tiles and inventories from a peer, with their checksums made right.
#include "edit_checks.h"

using namespace tsbm;
using fuzz::Require;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const EditList list =
      *ParseEdits("cell 1\nbounds -70,-3,140x70\nbase 9\nbrush half-side=4 amount=7\ndab 0,0");
  const BrushMaskRegistry masks;
  World world = *World::Make(list.spec, masks);
  Require(static_cast<bool>(world.Apply(list.edits[0])));
  const std::uint64_t before = world.Hash();

  std::vector<std::uint8_t> body(data, data + size);
  if (const auto keys = world.Differences(fuzz::Framed(body))) {
    for (const TileKey& key : *keys) Require(static_cast<bool>(world.Hash(key)));
  }

  // A short input stands for the start of a tile.
  detail::RecordReader reader(body);
  reader.Bytes(1);
  const TileKey key{reader.Text(), reader.Signed(), reader.Signed()};
  std::size_t missing = kWorldTilePosts;
  for (; missing > 0 && reader.Left() > 0; --missing) reader.Signed();
  const bool packed = size > 0 && data[0] == detail::kPackedTileTag;
  if (!packed) body.resize(size + missing);
  if (!world.RestoreTile(fuzz::Framed(body))) {
    Require(world.Hash() == before && world.CanUndo() && world.Spec() == list.spec);
    return 0;
  }

  World peer = *World::Make(list.spec, masks);
  for (const TileKey& changed : *world.Differences(peer.Inventory())) {
    Require(static_cast<bool>(peer.RestoreTile(*world.SaveTile(changed))));
  }
  Require(peer.Hash() == world.Hash() && *peer.Hash(key) == *world.Hash(key));
  Require(world.Differences(peer.Inventory())->empty());
  return 0;
}
