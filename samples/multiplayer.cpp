// A server and two players edit a 100 km world in 256 MiB, and exchange nothing but bytes.
//   multiplayer masks/hill.tsbm game.edits
//   tsbm sculpt game.edits --masks masks --region 49500,49500,1025x1025 -o middle.png --json
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>

#include "tsbm/pages/page_resource.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/world.h"

namespace {

using Bytes = std::vector<std::uint8_t>;

template <typename T>
T Must(tsbm::Result<T>&& result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// A machine, whose tiles come from the game's pages, and go to a file when they do not fit.
struct Peer {
  Peer(const Bytes& header, const tsbm::BrushMaskRegistry& masks, tsbm::PageResource& pages)
      : world(Must(tsbm::World::Make(Must(tsbm::DecodeLog(header)).list.spec, masks, Use(pages)))) {
  }

  tsbm::WorldOptions Use(tsbm::PageResource& pages) {
    tsbm::WorldOptions options{.budget_bytes = 80 << 20, .undo_bytes = 16 << 20};
    options.most_work = 500'000'000;  // About half a second.
    options.TakeTilesFrom(pages);
    options.load_tile = [this](const tsbm::TileKey& key, auto posts) {
      return Check(!places.contains(key) || std::fread(posts.data(), 1 << 14, 1, Seek(key)) == 1);
    };
    options.store_tile = [this](const tsbm::TileKey& key, auto posts) {
      return Check(std::fwrite(posts.data(), 1 << 14, 1, Seek(key)) == 1);
    };
    return options;
  }
  std::FILE* Seek(const tsbm::TileKey& key) {
    const long place = places.emplace(key, std::ssize(places) << 14).first->second;
    if (!disk || std::fseek(disk.get(), place, SEEK_SET) != 0) Must(Check(false));
    return disk.get();
  }
  static tsbm::Result<void> Check(bool done) {
    return done ? tsbm::Result<void>{} : tsbm::Error{tsbm::ErrorCode::kDamaged, "the disk failed"};
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> disk{std::tmpfile(), std::fclose};
  std::map<tsbm::TileKey, long> places;
  tsbm::World world;
};

struct Game {
  // A player sends a list of its tiles' hashes, and the server answers with the tiles that differ.
  void Mend(Peer& player, const char* why) {
    const auto keys = Must(server.world.Differences(player.world.Inventory()));
    for (const auto& key : keys) Must(player.world.RestoreTile(Must(server.world.SaveTile(key))));
    std::cout << why << ": " << keys.size() << " tiles sent\n";
  }

  // The server puts edits in order, logs them, and sends each to everyone with its new hash.
  void Send(const Bytes& record) {
    Must(server.world.Apply(Must(tsbm::DecodeEdit(record))));
    log.insert(log.end(), record.begin(), record.end());
    for (Peer* player : players) {
      const bool applied = static_cast<bool>(player->world.Apply(Must(tsbm::DecodeEdit(record))));
      if (!applied || player->world.Hash() != server.world.Hash()) {
        Mend(*player, applied ? "out of step" : "cannot undo");
      }
    }
  }

  // The player sees the stroke as it is drawn. It counts when it comes back from the server.
  void Draw(Peer& player, const tsbm::EditBrush& brush, tsbm::WorldPoint at, std::int64_t step) {
    Must(player.world.BeginStroke({.brush = brush, .points = {{at}}, .spacing_mm = 20'000}));
    for (std::uint32_t frame = 1; frame <= 20; ++frame) {
      const tsbm::WorldPoint pen{at.x_mm + frame * step, at.y_mm + std::int64_t{frame} * 9'000};
      Must(player.world.ExtendStroke({pen, /*strength=*/tsbm::kShareOne - frame * 2000}));
      for (const tsbm::WorldChange& change : player.world.TakeChanges()) {
        Must(player.world.Read(change.layer, change.posts, std::span(texture)));  // To upload.
      }
    }
    Must(player.world.RestStroke(3));
    Send(tsbm::EncodeEdit(Must(player.world.OfferStroke())));
  }

  Peer& server;
  std::vector<Peer*> players;
  Bytes log;
  std::vector<float> texture = std::vector<float>(tsbm::kWorldTilePosts);
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: multiplayer MASK.tsbm LOG.edits");
  std::ifstream file(argv[1], std::ios::binary);
  tsbm::BrushMaskRegistry masks;
  const auto mask = Must(tsbm::BrushMask::Decode(Bytes(std::istreambuf_iterator<char>(file), {})));
  Must(masks.Add(mask));
  const auto memory = std::make_unique_for_overwrite<std::byte[]>(256 << 20);
  tsbm::PageResource pages({memory.get(), 256 << 20}, tsbm::kWorldTileBytes);

  const tsbm::WorldSpec spec{1000, {0, 0, 100'001, 100'001}, 0, 2'000'000, /*base=*/1 << 28};
  const Bytes header = tsbm::EncodeLog({spec});
  Peer server(header, masks, pages);
  Peer early(header, masks, pages);
  Peer late(header, masks, pages);
  Game game{server, {&early}, header};

  tsbm::EditBrush brush{.shape = {mask->Hash(), 40'000}, .amount = {spec.Rise(30'000)}};
  for (std::int64_t i = 0; i < 5; ++i) game.Draw(early, brush, {0, i * 20'000'000}, 2'000'000);
  game.Draw(early, brush, {49'700'000, 49'900'000}, 30'000);
  game.players.push_back(&late);
  game.Mend(late, "joined late");
  const auto undo_and_redo = [&] {
    game.Send(tsbm::EncodeEdit({tsbm::EditKind::kUndo}));
    game.Send(tsbm::EncodeEdit({tsbm::EditKind::kRedo}));
  };
  undo_and_redo();  // The late player has no history, and so gets tiles.
  // One tile is spoiled, which the next edit's hash will show.
  Must(early.world.RestoreTile(Must(Peer(header, masks, pages).world.SaveTile({"height", 9, 0}))));

  using enum tsbm::EditMode;
  for (const auto mode : {kRaise, kLower, kSet, kMax, kFill, kCut, kSmooth, kTerrace}) {
    brush.mode = mode;
    brush.amount = {spec.Rise(mode <= kLower ? 9'000 : mode == kCut ? 99'000 : 180'000)};
    brush.step = mode == kTerrace ? spec.TerraceStep(4'000) : 0;
    const int turn = static_cast<int>(mode);
    game.Draw(*game.players[turn % 2], brush, {49'600'000 + turn * 30'000, 49'880'000}, 25'000);
  }
  undo_and_redo();

  for (Peer* peer : {&server, &early, &late}) {
    std::cout << "world " << tsbm::HashText(peer->world.Hash()) << ", middle "
              << tsbm::HashText(Must(peer->world.Hash({49'500, 49'500, 1025, 1025}))) << ", "
              << peer->places.size() << " tiles on disk\n";
  }
  std::ofstream log(argv[2], std::ios::binary);
  Must(Peer::Check(!std::ranges::copy(game.log, std::ostreambuf_iterator(log)).out.failed()));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
