// A window is planned from the last edit to the first, to learn which posts each edit must get
// right for those after it, and then computed from first to last.
#include "tsbm/terrain/replay.h"

#include <algorithm>

#include "tsbm/terrain/detail/editor.h"
#include "tsbm/terrain/detail/rules.h"

namespace tsbm {

struct Replay::Checked {
  WorldSpec spec;
  std::vector<Edit> edits;
  std::vector<detail::Box> extents;
  const BrushMaskRegistry& registry;
  detail::MaskShelf masks;
};

namespace {

using detail::Box;

// Each edit has two stages. What it reads as it was before is wanted only up to its start. What a
// dab reads of the dabs before it is wanted all through it.
std::size_t UpToStartOf(std::size_t edit) { return 2 * edit; }
std::size_t UpToEndOf(std::size_t edit) { return 2 * edit + 1; }

class Planner {
 public:
  Planner(std::int64_t cell_mm, detail::Wanted& wanted) : cell_(cell_mm), wanted_(wanted) {}

  std::int64_t Dabs() const { return dabs_; }

  // Returns whether the edit is needed, and wants what it then reads.
  bool Plan(const Edit& edit, int layer, std::size_t number) {
    edit_ = &edit;
    layer_ = layer;
    number_ = number;
    needed_ = false;
    course_.Start(edit, cell_);
    for (const EditPoint& point : edit.points) course_.Add(point);
    course_.Finish();
    if (edit.kind == EditKind::kPath) {
      const auto meets = [&](const Box& box) { return wanted_.Meets(layer, box); };
      for (const detail::Run& run : course_.runs) {
        course_.ForEachStretch(run, meets, [&](const Box& box) {
          Consider(box, course_.spans[run.span]);
          return true;
        });
      }
    } else {
      const auto split = [&](const detail::Bunch& bunch) { return !Settles(bunch); };
      course_.ForEachDab(true, split, [&](const detail::Dab& dab) {
        const Box box = course_.Around(dab.centre, dab.centre, dab.brush.HalfSide_mm, false);
        dabs_ += Consider(box, *dab.span) ? 1 : 0;
        return dabs_ <= kMaxComputedDabs;
      });
    }
    for (const auto& [read_layer, box] : earlier_)
      wanted_.Add(read_layer, box, UpToStartOf(number));
    earlier_.clear();
    return needed_;
  }

 private:
  // Whether there is no need to look at each dab: none matters, or all lie well inside the window.
  bool Settles(const detail::Bunch& bunch) {
    if (dabs_ > kMaxComputedDabs || !wanted_.Meets(layer_, bunch.box)) return true;
    const Box read = bunch.box.Grown(detail::SmoothingRadius(edit_->brush, cell_) + 1);
    if (bunch.dabs == 0 || !wanted_.window.Contains(read)) return false;
    Consider(bunch.box, bunch.span ? *bunch.span : detail::Span{});
    dabs_ += bunch.dabs;
    return true;
  }

  bool Consider(const Box& box, const detail::Span& span) {
    if (!wanted_.Meets(layer_, box)) return false;
    needed_ = true;
    const EditBrush& brush = edit_->brush;
    for (const detail::Knot* knot : {&span.from, &span.to}) {
      if (knot->amount.ground) Read(layer_, course_.NearestPost(knot->ground_at));
    }
    const std::int64_t radius = detail::SmoothingRadius(brush, cell_);
    const bool filters = brush.height.IsSet() || brush.slope.IsSet();
    if (radius == 0 && !filters) return true;
    if (wanted_.window.Contains(box.Grown(radius + 1).ClampedTo(wanted_.bounds))) return true;

    parts_.clear();
    wanted_.ForEachPart(layer_, box, [&](detail::TileId, const Box& part) {
      parts_.push_back(part);
      return true;
    });
    for (const Box& part : parts_) {
      if (filters) Read(0, part.Grown(brush.slope.IsSet() ? 1 : 0));
      if (radius == 0) continue;
      if (brush.pile && edit_->kind != EditKind::kPath) {
        wanted_.Add(layer_, part.Grown(radius), UpToEndOf(number_));
      } else {
        Read(layer_, part.Grown(radius));
      }
    }
    return true;
  }

  // Wants posts as they were before the edit.
  void Read(int layer, const Box& posts) {
    const Box box = posts.ClampedTo(wanted_.bounds);
    if (wanted_.window.Contains(box)) return;
    if (!earlier_.empty() && earlier_.back().first == layer && earlier_.back().second.Contains(box))
      return;
    earlier_.emplace_back(layer, box);
  }

  std::int64_t cell_;
  detail::Wanted& wanted_;
  detail::Course course_;
  const Edit* edit_ = nullptr;
  int layer_ = 0;
  std::size_t number_ = 0;
  bool needed_ = false;
  std::int64_t dabs_ = 0;
  std::vector<Box> parts_;
  std::vector<std::pair<int, Box>> earlier_;
};

}  // namespace

Result<std::vector<Edit>> EditsInForce(std::vector<Edit> edits) {
  std::size_t done = 0;  // Those from here up to `known` have been undone.
  std::size_t known = 0;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    const bool undo = edits[i].kind == EditKind::kUndo;
    if (!detail::IsStep(edits[i])) {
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
  if (spec.bounds == PostRegion{}) return Error{ErrorCode::kBadValue, "a replay needs bounds"};
  for (const Edit& edit : list.edits) {
    Status sound = detail::CheckEdit(edit, spec);
    if (sound && !detail::IsStep(edit)) sound = detail::NameLayer(edit.brush.layer, spec);
    if (!sound) return detail::AtLine(sound.error(), edit.line);
  }
  auto edits = EditsInForce(std::move(list.edits));
  if (!edits) return edits.error();

  const auto checked =
      std::make_shared<Checked>(Checked{std::move(spec), std::move(*edits), {}, masks});
  detail::Course course;
  for (const Edit& edit : checked->edits) {
    if (Status stocked = checked->masks.Stock(edit, masks); !stocked) {
      return detail::AtLine(stocked.error(), edit.line);
    }
    checked->extents.push_back(detail::EstimateOf(edit, checked->spec, INT64_MAX, course).extent);
  }
  return Replay(checked);
}

const WorldSpec& Replay::Spec() const { return checked_->spec; }
std::span<const Edit> Replay::Edits() const { return checked_->edits; }

Result<ReplayedWindow> Replay::Window(const PostRegion& window, WorldOptions options,
                                      const Progress& progress) const {
  if (Status sound = detail::CheckRegion(window); !sound) return sound.error();
  detail::Wanted wanted(Box::Of(Spec().bounds), Box::Of(window));
  if (!wanted.bounds.Contains(wanted.window)) {
    return Error{ErrorCode::kBadValue, "the window does not lie within the world's bounds"};
  }
  WorldSpec spec = Spec();
  spec.bounds = window;
  auto made = detail::Editor::Make(std::move(spec), checked_->registry, std::move(options));
  if (!made) return made.error();
  detail::Editor& editor = **made;
  editor.masks = checked_->masks;
  const auto layer_of = [&](const Edit& edit) { return editor.tiles.FindLayer(edit.brush.layer); };

  const std::span<const Edit> edits = Edits();
  std::vector<std::size_t> needed;
  Planner planner(Spec().cell_mm, wanted);
  for (std::size_t i = edits.size(); i-- > 0;) {
    const Edit& edit = edits[i];
    if (!wanted.Hull().Meets(checked_->extents[i]) ||
        !wanted.Meets(layer_of(edit), checked_->extents[i]))
      continue;
    if (editor.options.most_work != INT64_MAX) {
      const auto cost = CostOf(edit, editor.spec, editor.options.most_work);
      if (!cost) return detail::AtLine(cost.error(), edit.line);
    }
    if (planner.Plan(edit, layer_of(edit), i)) needed.push_back(i);
    if (planner.Dabs() > kMaxComputedDabs) return detail::AtLine(detail::TooManyDabs(), edit.line);
  }

  // A path counts as a dab toward the progress.
  detail::Sculptor& sculptor = editor.sculptor;
  const std::int64_t total = planner.Dabs() + std::ssize(needed);
  std::int64_t begun = 0;
  if (progress)
    sculptor.on_batch = [&] { progress(std::min(sculptor.dabs + begun, total), total); };
  for (auto i = needed.rbegin(); i != needed.rend(); ++i, ++begun) {
    const Edit& edit = edits[*i];
    wanted.Shrink(UpToStartOf(*i));
    editor.tiles.journaling = detail::ReadsBefore(edit);
    const Status done = sculptor.Apply(edit, layer_of(edit), wanted);
    if (!done) return detail::AtLine(done.error(), edit.line);
    if (editor.tiles.journaling) editor.tiles.Forget();
  }
  if (Status done = sculptor.Flush(); !done) return done.error();
  sculptor.on_batch = nullptr;
  editor.tiles.journaling = true;
  editor.tiles.Settle();
  if (Status summed = editor.tiles.SumGround(); !summed) return summed.error();
  editor.DropHistory();
  return ReplayedWindow{World(std::move(*made)), std::ssize(needed), sculptor.dabs,
                        sculptor.saturation.low, sculptor.saturation.high};
}

}  // namespace tsbm
