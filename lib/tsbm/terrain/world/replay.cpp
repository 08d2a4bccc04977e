// A window is planned from the last edit to the first, to learn which posts each edit must get
// right for those after it, and then computed from first to last.
#include "tsbm/terrain/replay.h"

#include <algorithm>
#include <cmath>

#include "tsbm/terrain/shapes/dab.h"
#include "tsbm/terrain/world/editor.h"

namespace tsbm {

struct Replay::Checked {
  WorldSpec spec;
  std::vector<Edit> edits;
  std::vector<detail::Estimate> estimates;
  const BrushMaskRegistry& registry;
  detail::MaskShelf masks;
};

namespace {

// Each edit has two stages. What it reads as it was before is wanted only up to its start. What a
// dab reads of the dabs before it is wanted all through it.
std::size_t UpToStartOf(std::size_t edit) { return 2 * edit; }
std::size_t UpToEndOf(std::size_t edit) { return 2 * edit + 1; }

class Planner final : detail::Sink {
 public:
  Planner(const WorldSpec& spec, detail::Canvas& canvas, detail::Wanted& wanted,
          const WorldOptions& options)
      : spec_(spec), canvas_(canvas), wanted_(wanted), options_(options) {
    backward = true;
    has_ground = false;
  }

  std::int64_t Dabs() const { return dabs_; }

  // Returns whether the edit is needed, and wants what it then reads.
  Result<bool> Plan(const Edit& edit, const detail::Estimate& whole, std::size_t number) {
    edit_ = &edit;
    filters_ = detail::Filters(edit.brush, spec_, canvas_);
    own_layer_ = canvas_.LayerOf(edit.brush.layer);
    number_ = number;
    needed_ = false;
    // The whole edit's work, if it is within the limit, spares counting each part.
    counted_ = whole;
    counted_->most_work = options_.most_work;
    counts_work_ = counted_->IsOver();
    counted_->work = counted_->tiles = 0;
    counted_->extent = {};
    for (const std::string_view layer : edit.brush.Layers()) {
      layer_ = canvas_.LayerOf(layer);
      if (!status || !wanted_.Meets(layer_, whole.extent)) continue;
      Count(0, 0);
      if (status) detail::ShapeOf(edit, spec_)->Lay(*this);
    }
    for (const auto& [read_layer, box] : earlier_)
      wanted_.Add(read_layer, box, UpToStartOf(number));
    earlier_.clear();
    return status ? Result<bool>(needed_) : status.error();
  }

 private:
  // There is no need to look at each dab if none matters, or if all lie well inside the window.
  bool Wants(const detail::Bunch& bunch) override {
    if (!wanted_.Meets(layer_, bunch.box)) return false;
    if (bunch.dabs == 0 || !wanted_.window.Contains(bunch.box.Grown(counted_->reads.reach + 1)))
      return true;
    needed_ = true;
    if (bunch.span != nullptr) AmountAt(*bunch.span, 0);
    dabs_ += bunch.dabs;
    Count(bunch.dabs, bunch.side);
    return false;
  }

  const Region& WorldBounds() const override { return wanted_.bounds; }

  std::int64_t Ground(WorldPoint at) override {
    Read(layer_, detail::NearestPost(at, spec_.cell_mm));
    return 0;
  }

  void Add(const detail::Dab& dab) override {
    const std::int64_t reach = detail::DabReach(edit_->brush, dab.brush.HalfSide_mm);
    const Region box = detail::Around(dab.centre, dab.centre, reach, spec_.cell_mm);
    if (!wanted_.Meets(layer_, box)) return;
    ++dabs_;
    AmountAt(*dab.span, 0);
    Cover(box);
  }

  void Cover(const Region& box) override {
    needed_ = true;
    const detail::Reads reads = counted_->reads;
    const Region hull = box & wanted_.Hull();
    if (counts_work_) counted_->extent = counted_->extent | hull;
    Count(1, std::llround(std::sqrt(detail::Real(hull.cols) * detail::Real(hull.rows))));
    if (!status || (reads.reach == 0 && !reads.filters)) return;
    if (wanted_.window.Contains(box.Grown(reads.reach + 1).ClampedTo(wanted_.bounds))) return;

    parts_.clear();
    wanted_.ForEachPart(layer_, box, [&](detail::TileId, const Region& part) {
      parts_.push_back(part);
      return true;
    });
    for (const Region& part : parts_) {
      for (const auto& input : filters_.Inputs()) Read(input.layer, part.Grown(input.reach));
      if (reads.reach == 0) continue;
      if (reads.piles) {
        wanted_.Add(layer_, part.Grown(reads.reach), UpToEndOf(number_));
      } else {
        Read(own_layer_, part.Grown(reads.reach));
      }
    }
  }

  // Adds passes to the edit's work, and checks every limit.
  void Count(std::int64_t passes, std::int64_t side) {
    if (counts_work_) counted_->AddPasses(detail::Real(passes), detail::Real(side), 0);
    counted_->dabs_inside = detail::Real(dabs_);
    counted_->more_bytes = static_cast<double>(wanted_.ExtraTiles()) * kWorldTileBytes;
    status = counted_->Check(options_.most_edit_bytes);
  }

  // Wants posts as they were before the edit.
  void Read(int layer, const Region& posts) {
    const Region box = posts.ClampedTo(wanted_.bounds);
    if (wanted_.window.Contains(box)) return;
    // Wide reads overlap so much that one box around them is less work.
    if (!earlier_.empty() && earlier_.back().first == layer) {
      Region& last = earlier_.back().second;
      const auto area = [](const Region& r) { return detail::Real(r.cols) * detail::Real(r.rows); };
      if (last.Contains(box) ||
          (box.cols > 4 * kWorldTileSide && area(last | box) < area(last) + area(box) / 4)) {
        last = last | box;
        return;
      }
    }
    earlier_.emplace_back(layer, box);
  }

  const WorldSpec& spec_;
  detail::Canvas& canvas_;
  detail::Wanted& wanted_;
  const WorldOptions& options_;
  const Edit* edit_ = nullptr;
  detail::Filters filters_;
  int own_layer_ = 0;
  int layer_ = 0;  // The one of the edit's layers that is being planned.
  std::size_t number_ = 0;
  bool needed_ = false;
  bool counts_work_ = false;
  std::optional<detail::Estimate> counted_;
  std::int64_t dabs_ = 0;
  std::vector<Region> parts_;
  std::vector<std::pair<int, Region>> earlier_;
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
      std::make_shared<Checked>(Checked{std::move(spec), std::move(*edits), {}, masks});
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

Result<ReplayedWindow> Replay::Window(const Region& window, WorldOptions options,
                                      const Progress& progress) const {
  if (Status sound = CheckRegion(window); !sound) return sound.error();
  detail::Wanted wanted(Spec().bounds, window, Spec().blended);
  if (!wanted.bounds.Contains(wanted.window)) {
    return Error{ErrorCode::kBadValue, "the window does not lie within the world's bounds"};
  }
  WorldSpec spec = Spec();
  spec.bounds = window;
  auto made = detail::Editor::Make(std::move(spec), checked_->registry, std::move(options));
  if (!made) return made.error();
  detail::Editor& editor = **made;
  editor.masks = checked_->masks;

  const std::span<const Edit> edits = Edits();
  std::vector<std::size_t> needed;
  Planner planner(Spec(), editor.tiles, wanted, editor.options);
  for (std::size_t i = edits.size(); i-- > 0;) {
    const Edit& edit = edits[i];
    const detail::Estimate& whole = checked_->estimates[i];
    if (!wanted.Hull().Meets(whole.extent)) continue;
    const Result<bool> matters = planner.Plan(edit, whole, i);
    if (!matters) return detail::AtLine(matters.error(), edit.line);
    if (*matters) needed.push_back(i);
  }

  // A sweep counts as a dab toward the progress.
  detail::Sculptor& sculptor = editor.sculptor;
  const std::int64_t total = planner.Dabs() + std::ssize(needed);
  std::int64_t begun = 0;
  std::vector<PathReport> paths;
  sculptor.paths = &paths;
  if (progress)
    sculptor.on_batch = [&] { progress(std::min(sculptor.dabs + begun, total), total); };
  for (auto i = needed.rbegin(); i != needed.rend(); ++i, ++begun) {
    const Edit& edit = edits[*i];
    wanted.Shrink(UpToStartOf(*i));
    editor.tiles.journaling = checked_->estimates[*i].reads.before;
    const Status done = sculptor.Apply(edit, wanted);
    if (!done) return detail::AtLine(done.error(), edit.line);
    if (editor.tiles.journaling) editor.tiles.Forget();
  }
  if (Status done = sculptor.Flush(); !done) return done.error();
  sculptor.on_batch = nullptr;
  sculptor.paths = nullptr;
  editor.tiles.journaling = true;
  editor.tiles.Settle();
  if (Status summed = editor.tiles.SumGround(); !summed) return summed.error();
  editor.DropHistory();
  return ReplayedWindow{World(std::move(*made)), std::ssize(needed),       sculptor.dabs,
                        sculptor.saturation.low, sculptor.saturation.high, std::move(paths)};
}

}  // namespace tsbm
