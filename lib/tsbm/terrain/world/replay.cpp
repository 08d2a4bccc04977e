// A window is planned from the last edit to the first, and then computed from first to last.
#include "tsbm/terrain/replay.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tsbm/terrain/world/editor.h"
#include "tsbm/terrain/world/planner.h"

namespace tsbm {

struct Replay::Checked {
  WorldSpec spec;
  std::vector<Edit> edits;
  std::vector<detail::Estimate> estimates;
  std::shared_ptr<const BrushMaskRegistry> registry;
  detail::MaskShelf masks;
};

// An empty world for the window, and what must be done to it.
struct Replay::Plan {
  struct Step {
    std::size_t edit;
    double work;
  };

  detail::Wanted wanted;
  std::unique_ptr<detail::Editor> editor = {};
  std::vector<Step> steps = {};  // In order.
  double work = 0;
  double mode_bytes = 0;
};

namespace {

// Counts dabs as the sculptor does, without laying them.
class DabCounter final : public detail::Sink {
 public:
  DabCounter(const WorldSpec& spec, const detail::MaskShelf& masks, const Region& region)
      : spec_(spec), masks_(masks), region_(region) {
    has_ground = false;
  }

  bool Wants(const detail::Bunch& bunch) override { return bunch.box.Meets(region_); }
  std::int64_t Ground(WorldPoint) override { return 0; }
  void Add(const detail::Dab& dab) override {
    const auto footprint =
        detail::FootprintOf(dab.brush, spec_.cell_mm, masks_.Find(dab.brush.MaskHash));
    if (detail::BoundsOf(footprint, dab.centre).Meets(region_)) ++dabs;
  }
  void Cover(const Region&) override {}
  const Region& WorldBounds() const override { return spec_.bounds; }

  std::int64_t dabs = 0;

 private:
  const WorldSpec& spec_;
  const detail::MaskShelf& masks_;
  Region region_;
};

// Notes which edits change some posts, on any layer.
class Watch {
 public:
  Watch(detail::Editor& editor, std::span<const Region> posts)
      : lines(posts.size()), editor_(editor), posts_(posts), values_(posts.size()) {}

  // Looks at those within `extent` again. Any change is put down to the line, unless that is 0.
  Status Look(const Region& extent, std::int64_t line) {
    for (std::size_t i = 0; i < posts_.size(); ++i) {
      const Region& post = posts_[i];
      if (!extent.Meets(post)) continue;
      if (Status done = editor_.sculptor.Flush(); !done) return done;
      Values now{};
      for (int layer = 0; layer <= std::ssize(editor_.spec.layers); ++layer) {
        const Region at = detail::TilesOf(post);
        const auto tile = editor_.tiles.Read({layer, at.row0, at.col0}, false);
        if (!tile) return tile.error();
        now[layer] = (*tile)[detail::OffsetInTile(post.col0, post.row0, kWorldTileSide)];
      }
      const bool changed = std::exchange(values_[i], now) != now;
      if (changed && line != 0 && (lines[i].empty() || lines[i].back() != line))
        lines[i].push_back(line);
    }
    return {};
  }

  std::vector<std::vector<std::int64_t>> lines;

 private:
  using Values = std::array<std::uint32_t, kMaxLayers + 1>;

  detail::Editor& editor_;
  std::span<const Region> posts_;
  std::vector<Values> values_;
};

}  // namespace

Result<std::vector<Edit>> EditsInForce(std::vector<Edit> edits) {
  std::size_t done = 0;  // Those from here up to `known` have been undone.
  std::size_t known = 0;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    const bool undo = edits[i].kind == EditKind::kUndo;
    if (!detail::IsUndoOrRedo(edits[i])) {
      if (done != i) edits[done] = std::move(edits[i]);
      known = ++done;
    } else if (done == (undo ? 0 : known)) {
      return Error{ErrorCode::kCannotUndo,
                   undo ? "there is no edit to undo; remove this line"
                        : "there is no undone edit to redo; remove this line",
                   edits[i].line};
    } else {
      done = undo ? done - 1 : done + 1;
    }
  }
  edits.resize(done);
  return edits;
}

Result<Replay> Replay::Make(EditList list, const BrushMaskRegistry& masks) {
  WorldSpec& spec = list.spec;
  if (Status sound = detail::CheckSpec(spec); !sound) return sound.error();
  if (spec.bounds == Region{}) return Error{ErrorCode::kBadValue, "a replay needs bounds"};
  for (const Edit& edit : list.edits) {
    Status sound = detail::CheckEdit(edit, spec);
    if (sound && !detail::IsUndoOrRedo(edit)) sound = detail::NameLayers(edit.brush, spec);
    if (!sound) return detail::AtLine(sound.error(), edit.line);
  }
  auto edits = EditsInForce(std::move(list.edits));
  if (!edits) return edits.error();

  const auto checked =
      std::make_shared<Checked>(Checked{std::move(spec), std::move(*edits), {}, masks.Shared()});
  for (const Edit& edit : checked->edits) {
    if (Status stocked = checked->masks.Stock(edit, masks); !stocked) {
      return detail::AtLine(stocked.error(), edit.line);
    }
    checked->estimates.push_back(detail::EstimateOf(edit, checked->spec, INT64_MAX));
  }
  return Replay(checked);
}

const WorldSpec& Replay::Spec() const { return checked_->spec; }
std::span<const Edit> Replay::Edits() const { return checked_->edits; }
const BrushMaskRegistry& Replay::Masks() const { return *checked_->registry; }

Result<std::unique_ptr<Replay::Plan>> Replay::PlanFor(const Region& window, WorldOptions options,
                                                      int margin) const {
  if (Status sound = CheckRegion(window); !sound) return sound.error();
  if (!Spec().bounds.Contains(window)) {
    return Error{ErrorCode::kBadValue, "the window does not lie within the world's bounds"};
  }
  WorldSpec spec = Spec();
  spec.bounds = window.Grown(std::max(margin, 0)) & Spec().bounds;
  auto plan = std::make_unique<Plan>(Plan{{Spec().bounds, window, spec.blended}});
  plan->wanted.Add(0, spec.bounds, SIZE_MAX);
  auto made = detail::Editor::Make(std::move(spec), Masks(), std::move(options));
  if (!made) return made.error();
  plan->editor = std::move(*made);
  plan->editor->masks = checked_->masks;

  detail::Planner planner(Spec(), plan->editor->tiles, plan->wanted, plan->editor->options);
  for (std::size_t i = Edits().size(); i-- > 0;) {
    const detail::Estimate& whole = checked_->estimates[i];
    if (!plan->wanted.Hull().Meets(whole.extent)) continue;
    const Result<double> work = planner.Plan({Edits()[i], whole}, i);
    if (!work) return detail::AtLine(work.error(), Edits()[i].line);
    if (*work > 0) plan->steps.push_back({i, *work});
    plan->work += *work;
  }
  std::ranges::reverse(plan->steps);
  plan->mode_bytes = planner.ModeBytes();
  return plan;
}

Result<WindowCost> Replay::CostOf(const Region& window, WorldOptions options, int margin) const {
  const auto plan = PlanFor(window, std::move(options), margin);
  if (!plan) return plan.error();
  // One layer more than the world has, for tiles as they were before an edit.
  const Region tiles = detail::TilesOf(window);
  const double all = detail::Real(tiles.cols) * detail::Real(tiles.rows) *
                         detail::Real(std::ssize(Spec().layers) + 2) +
                     2 * static_cast<double>((*plan)->wanted.ExtraTiles());
  return WindowCost{(*plan)->work + all * kWorldTilePosts,
                    (*plan)->mode_bytes + all * kWorldTileBytes};
}

Result<std::vector<std::size_t>> Replay::EditsOf(const Region& window, WorldOptions options,
                                                 int margin) const {
  const auto plan = PlanFor(window, std::move(options), margin);
  if (!plan) return plan.error();
  std::vector<std::size_t> edits;
  for (const Plan::Step& step : (*plan)->steps) edits.push_back(step.edit);
  return edits;
}

std::int64_t Replay::DabsOn(const Region& region) const {
  DabCounter counter(Spec(), checked_->masks, region);
  for (std::size_t i = 0; i < Edits().size(); ++i) {
    const detail::Estimate& whole = checked_->estimates[i];
    if (whole.dabs > 0 && whole.extent.Meets(region))
      detail::ShapeOf(Edits()[i], Spec())->Lay(counter);
  }
  return counter.dabs;
}

Result<ReplayedWindow> Replay::Window(const Region& window, WorldOptions options,
                                      const Progress& progress, const WindowExtras& extras) const {
  const auto planned = PlanFor(window, std::move(options), extras.margin);
  if (!planned) return planned.error();
  Plan& plan = **planned;
  detail::Editor& editor = *plan.editor;
  detail::Sculptor& sculptor = editor.sculptor;

  std::vector<PathReport> paths;
  detail::SaturationTally tally(extras.tallied);
  sculptor.paths = &paths;
  if (!extras.tallied.empty()) sculptor.tally = &tally;
  double through = 0;  // The planned work, up to the end of the edit under way.
  sculptor.on_work = [&] {
    const auto whole = [](double work) { return std::llround(std::min(work, 0x1p62)); };
    if (progress) progress(whole(std::min(sculptor.worked, through)), whole(plan.work));
    return editor.options.on_work ? editor.options.on_work() : Status{};
  };

  Watch watch(editor, extras.watched);
  if (Status seen = watch.Look(window, 0); !seen) return seen.error();
  for (const auto& [number, work] : plan.steps) {
    const Edit& edit = Edits()[number];
    const detail::Estimate& whole = checked_->estimates[number];
    // The work that is waiting must not get into this edit's journal.
    if (Status done = whole.reads.before ? sculptor.Flush() : Status{}; !done) return done.error();
    plan.wanted.Shrink(detail::UpToStartOf(number));
    editor.tiles.journaling = whole.reads.before;
    sculptor.worked = std::exchange(through, through + work);
    Status done = sculptor.Apply(edit, plan.wanted);
    if (done) done = watch.Look(whole.extent & window, edit.line);
    if (!done) return detail::AtLine(done.error(), edit.line);
    if (editor.tiles.journaling) editor.tiles.Forget();
  }
  if (Status done = sculptor.Flush(); !done) return done.error();
  sculptor.on_work = nullptr;
  sculptor.paths = nullptr;
  sculptor.tally = nullptr;
  editor.tiles.journaling = true;
  editor.tiles.Settle();
  if (Status summed = editor.tiles.SumGround(); !summed) return summed.error();
  editor.DropHistory();

  ReplayedWindow replayed{
      World(std::move(plan.editor)), std::ssize(plan.steps),   sculptor.dabs,
      sculptor.saturation.low,       sculptor.saturation.high, std::move(paths)};
  for (std::size_t i = 0; i < extras.tallied.size(); ++i)
    replayed.tallies.push_back({tally.low[i], tally.high[i]});
  replayed.lines = std::move(watch.lines);
  return replayed;
}

}  // namespace tsbm
