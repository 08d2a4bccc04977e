#include "tsbm/terrain/world/rework.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "tsbm/terrain/shapes/dab.h"

namespace tsbm::detail {
namespace {

// Follows a change through an edit whose dabs hand it on to one another, or that counts its
// amounts from the ground, which may lie far from where they act.
class Contagion final : public Sink {
 public:
  Contagion(const Pass& pass, Canvas& canvas, const Boxes& changed, Boxes& reached)
      : pass_(pass),
        spec_(*pass.estimate.spec),
        own_layer_(canvas.LayerOf(pass.edit.brush.layer)),
        changed_(changed),
        reached_(reached) {
    has_ground = false;
    for (const std::string_view name : pass.edit.brush.Layers()) {
      const int layer = canvas.LayerOf(name);
      const bool blended = layer >= 1 && layer <= spec_.blended;
      for (int each = blended ? 1 : layer; each <= (blended ? spec_.blended : layer); ++each)
        written_.push_back(each);
    }
  }

  // For posts that the edit reads, within `reach` of those that it writes.
  void FromInput(int layer, std::int64_t reach) {
    const Region& extent = pass_.estimate.extent;
    ForEachEntry(changed_, layer, extent.Grown(reach), [&](TileId, const Region& box) {
      Reach(box.Grown(reach) & extent);
      return true;
    });
  }

  void Follow() {
    const Reads& reads = pass_.estimate.reads;
    for (const int layer : written_) FromInput(layer, layer == own_layer_ ? reads.reach : 0);
    if (!reads.ground && (!reads.piles || reads.reach == 0)) return;
    const Region around = pass_.estimate.extent.Grown(reads.reach);
    const auto apart = [&](TileId, const Region& box) { return !box.Meets(around); };
    if (ForEachEntry(reached_, own_layer_, around, apart)) return;
    pass_.MakeShape()->Lay(*this);
    if (!ground_changed_) return;
    for (const Region& box : covered_) Reach(box);
  }

 private:
  bool Wants(const Bunch& bunch) override { return bunch.box.Meets(spec_.bounds); }
  const Region& WorldBounds() const override { return spec_.bounds; }
  void Cover(const Region& box) override { covered_.push_back(box); }

  std::int64_t Ground(WorldPoint at) override {
    const Region post = NearestPost(at, spec_.cell_mm).ClampedTo(spec_.bounds);
    const auto found = changed_.find({own_layer_, post.row0 >> kTileBits, post.col0 >> kTileBits});
    if (found != changed_.end() && found->second.Meets(post)) ground_changed_ = true;
    return 0;
  }

  void Add(const Dab& dab) override {
    const Region box = Around(dab.centre, dab.centre,
                              DabReach(pass_.edit.brush, dab.brush.HalfSide_mm), spec_.cell_mm);
    AmountAt(*dab.span, 0);
    if (std::exchange(ground_changed_, false)) return Reach(box);
    const std::int64_t reach = pass_.estimate.reads.piles ? pass_.estimate.reads.reach : 0;
    if (reach == 0) return;
    Region read;
    ForEachEntry(reached_, own_layer_, box.Grown(reach), [&](TileId, const Region& part) {
      read = read | (part & box.Grown(reach));
      return true;
    });
    if (!read.Empty()) Reach(read.Grown(reach) & box);
  }

  void Reach(const Region& posts) {
    const Region box = posts & spec_.bounds;
    for (const int layer : written_) {
      ForEachTile(layer, box, [&](TileId id) {
        Region& all = reached_[id];
        all = all | (box & id.Posts());
        return true;
      });
    }
  }

  const Pass& pass_;
  const WorldSpec& spec_;
  const int own_layer_;
  const Boxes& changed_;
  Boxes& reached_;
  std::vector<int> written_;
  std::vector<Region> covered_;
  bool ground_changed_ = false;
};

}  // namespace

void CopyBox(const Region& box, const std::uint32_t* from, std::uint32_t* to) {
  for (std::int64_t row = box.row0; row < box.Bottom(); ++row) {
    const std::size_t first = OffsetInTile(box.col0, row, kWorldTileSide);
    std::copy_n(from + first, box.cols, to + first);
  }
}

Region BoxOfDifferences(const Region& box, const std::uint32_t* a, const std::uint32_t* b) {
  Region found;
  for (std::int64_t row = box.row0; row < box.Bottom(); ++row) {
    const std::size_t first = OffsetInTile(box.col0, row, kWorldTileSide);
    if (std::equal(a + first, a + first + box.cols, b + first)) continue;
    std::int64_t left = 0;
    std::int64_t right = box.cols - 1;
    while (a[first + left] == b[first + left]) ++left;
    while (a[first + right] == b[first + right]) --right;
    found = found | Region{box.col0 + left, row, right - left + 1, 1};
  }
  return found;
}

Rework::Rework(const WorldSpec& spec, Tiles& tiles, const MaskShelf& masks,
               const Executor& executor, Beneath beneath)
    : sculptor(spec, *this, masks, executor),
      spec_(spec),
      tiles_(tiles),
      beneath_(std::move(beneath)) {}

void Rework::Spread(const Pass& pass, const Boxes& changed, Boxes& reached) {
  if (pass.estimate.extent.Empty()) return;
  Contagion contagion(pass, *this, changed, reached);
  const Filters filters(pass.edit.brush, spec_, *this);
  for (const Filters::Input& input : filters.Inputs())
    contagion.FromInput(input.layer, input.reach);
  contagion.Follow();
}

Status Rework::Draw(std::span<const Pass> passes, const Boxes* reached) {
  drawn.clear();
  Wanted wanted(spec_.bounds, reached != nullptr ? Region{} : spec_.bounds, spec_.blended);
  if (reached != nullptr) {
    for (const auto& [id, box] : *reached) wanted.Add(id.layer, box, SIZE_MAX);
    // All that lies beneath is right already. Only dabs that read one another need more posts.
    const WorldOptions unlimited{.most_work = INT64_MAX, .most_edit_bytes = SIZE_MAX};
    for (const Pass& pass : std::views::reverse(passes)) {
      if (!pass.estimate.reads.piles || pass.estimate.reads.reach == 0) continue;
      const auto planned = Planner(spec_, *this, wanted, unlimited).Plan(pass, 0);
      if (!planned) return planned.error();
      wanted.Shrink(UpToStartOf(0));
    }
  }
  for (const Pass& pass : passes) {
    const auto shape = pass.MakeShape();
    Release();
    sculptor.ForgetErosion();
    Status done = sculptor.Apply(pass.edit, *shape, wanted);
    if (done) done = sculptor.Flush();
    if (!done) return done;
  }
  return {};
}

Result<Canvas::Target> Rework::Write(TileId id, const Region& posts) {
  if (const auto found = drawn.find(id); found != drawn.end()) {
    found->second.box = found->second.box | posts;
    return Target{found->second.posts.get()};
  }
  const auto before = beneath_(id);
  auto spare = before ? tiles_.MakeSpare() : before.error();
  if (!spare) return spare.error();
  return Target{drawn.emplace(id, Drawn{std::move(*spare), posts}).first->second.posts.get(),
                *before};
}

Result<const std::uint32_t*> Rework::Read(TileId id, bool before) {
  const auto found = before ? drawn.end() : drawn.find(id);
  if (found == drawn.end()) return beneath_(id);
  return found->second.posts.get();
}

bool Rework::IsZero(TileId id) const {
  if (id.layer <= 1 || tiles_.Streams() || drawn.contains(id)) return false;
  return *beneath_(id) == tiles_.OrBase(id.layer, nullptr);
}

}  // namespace tsbm::detail
