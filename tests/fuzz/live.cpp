// Any sequence of live strokes, offers, others' edits, undo and restored tiles. The player's world
// must always count what a plain world counts, and show it once nothing is pending.
#include <fuzzer/FuzzedDataProvider.h>

#include <deque>

#include "edit_checks.h"

namespace {

using namespace tsbm;
using fuzz::Require;

const WorldSpec kSpec{1000, {-20, -10, 100, 30}, 0, 100'000, 1 << 30, {"rock"}};

class Game {
 public:
  explicit Game(FuzzedDataProvider& input) : input_(input) {}

  void Play() {
    switch (Below(11)) {
      case 0:
        static_cast<void>(player_.BeginStroke(AnyEdit(EditKind::kStroke)));
        break;
      case 1:
        static_cast<void>(player_.ExtendStroke(AnyPoint()));
        break;
      case 2:
        static_cast<void>(player_.RestStroke(Below(3)));
        break;
      case 3:
        if (const auto ended = player_.EndStroke()) Require(!!plain_.Apply(*ended));
        break;
      case 4:
        if (const auto offer = player_.OfferStroke(); offer && Below(4) != 0)
          sent_.push_back(*offer);
        break;
      case 5:
        player_.CancelStroke();
        break;
      case 6:
        if (!sent_.empty()) Both([&](World& world) { return world.Apply(sent_.front()); });
        if (!sent_.empty()) sent_.pop_front();
        break;
      case 7:
        Both([edit = AnyEdit(static_cast<EditKind>(Below(5)))](World& world) {
          return world.Apply(edit);
        });
        break;
      case 8:
        Both([edits =
                  std::vector{AnyEdit(EditKind::kPath), AnyEdit(static_cast<EditKind>(Below(5)))}](
                 World& world) { return world.Apply(edits); });
        break;
      case 9:
        saved_ = *player_.SaveTile({Below(2) == 0 ? "height" : "rock", Below(3) - 1, Below(2) - 1});
        break;
      default:
        Both([&](World& world) { return world.RestoreTile(saved_); });
    }
    Require(player_.Hash() == plain_.Hash() && player_.CanUndo() == plain_.CanUndo());
    for (const auto& [layer, posts] : player_.TakeChanges()) {
      const std::size_t first =
          (layer == "rock" ? kSpec.bounds.Area() : 0) + (posts.row0 + 10) * 100 + (posts.col0 + 20);
      Require(!!player_.Read(layer, posts, std::span(screen_).subspan(first), 100));
    }
    Require(screen_ == PostsOf(player_));
  }

  void End(int turns) {
    for (int i = 0; i < turns; ++i) player_.CancelStroke();
    Require(PostsOf(player_) == PostsOf(plain_));
  }

 private:
  int Below(int end) { return input_.ConsumeIntegralInRange(0, end - 1); }

  EditPoint AnyPoint() {
    EditPoint point{{(Below(120) - 30) * 1000, (Below(50) - 20) * 1000}};
    if (Below(3) == 1) point.strength = Below(5) / 4.0;
    return point;
  }

  Edit AnyEdit(EditKind kind) {
    constexpr const char* kBrushes[] = {"amount=3m",
                                        "amount=2m pile=no follow=yes",
                                        "mode=fill amount=ground+2m",
                                        "mode=smooth radius=2m",
                                        "mode=terrace step=1m",
                                        "amount=1m slope=10:",
                                        "layer=rock amount=30% height=26m:"};
    if (kind == EditKind::kUndo || kind == EditKind::kRedo) return {kind};
    const std::string brush = std::string("half-side=6m ") + kBrushes[Below(std::size(kBrushes))];
    Edit edit{kind, *ParseBrush(brush, kSpec), {AnyPoint()}, 9000, Below(2) == 1};
    if (Below(2) == 1) edit.points.push_back(AnyPoint());
    return edit;
  }

  template <typename Change>
  void Both(const Change& change) {
    Require(!change(player_) == !change(plain_));
  }

  static std::vector<std::uint32_t> PostsOf(World& world) {
    std::vector<std::uint32_t> posts(2 * kSpec.bounds.Area());
    Require(world.Read("height", kSpec.bounds, posts) &&
            world.Read("rock", kSpec.bounds, std::span(posts).subspan(kSpec.bounds.Area())));
    return posts;
  }

  FuzzedDataProvider& input_;
  const BrushMaskRegistry masks_;
  World player_ = *World::Make(kSpec, masks_);
  World plain_ = *World::Make(kSpec, masks_);
  std::deque<Edit> sent_;
  std::vector<std::uint8_t> saved_;
  std::vector<std::uint32_t> screen_ = PostsOf(player_);  // Refreshed only where TakeChanges says.
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  Game game(input);
  int turns = 0;
  for (; turns < 48 && input.remaining_bytes() > 0; ++turns) game.Play();
  game.End(turns);
  return 0;
}
