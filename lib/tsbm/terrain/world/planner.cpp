#include "tsbm/terrain/world/planner.h"

#include <algorithm>
#include <cmath>

#include "tsbm/terrain/replay.h"
#include "tsbm/terrain/shapes/dab.h"
#include "tsbm/terrain/shapes/stroke.h"

namespace tsbm::detail {
namespace {

double PostsIn(const Region& box) { return Real(box.cols) * Real(box.rows); }

}  // namespace

std::unique_ptr<Shape> Pass::MakeShape() const {
  if (!live) return ShapeOf(edit, *estimate.spec);
  auto stroke = std::make_unique<Stroke>(edit, estimate.spec->cell_mm, true);
  for (const EditPoint& point : edit.points) stroke->Add(point);
  return stroke;
}

Planner::Planner(const WorldSpec& spec, Canvas& canvas, Wanted& wanted, const WorldOptions& options)
    : spec_(spec), canvas_(canvas), wanted_(wanted), options_(options) {
  backward = true;
  has_ground = false;
}

Result<double> Planner::Plan(const Pass& pass, std::size_t number) {
  const Edit& edit = pass.edit;
  const Estimate& whole = pass.estimate;
  edit_ = &edit;
  filters_ = Filters(edit.brush, spec_, canvas_);
  own_layer_ = canvas_.LayerOf(edit.brush.layer);
  number_ = number;
  passes_ = posts_ = 0;
  // The whole edit's work, if it is within the limit, spares counting each part.
  counted_ = whole;
  counted_->most_work = options_.most_work;
  counts_work_ = counted_->IsOver();
  counted_->work = counted_->tiles = 0;
  counted_->extent = {};
  // If the window is the world, a sweep can want nothing more, so it need not be traced.
  if (wanted_.window == wanted_.bounds && !ShapeKindOf(edit)->has_dabs && !counts_work_) {
    passes_ = 1;
    posts_ = std::min(PostsIn(whole.extent & wanted_.bounds), whole.tiles * kWorldTilePosts) *
             Real(std::ssize(edit.brush.Layers()));
    Count(0, 0);
    return status ? Result<double>(Work()) : status.error();
  }
  for (const std::string_view layer : edit.brush.Layers()) {
    layer_ = canvas_.LayerOf(layer);
    if (!status || !wanted_.Meets(layer_, whole.extent)) continue;
    Count(0, 0);
    if (status) pass.MakeShape()->Lay(*this);
  }
  for (const auto& [read_layer, box] : earlier_) wanted_.Add(read_layer, box, UpToStartOf(number));
  earlier_.clear();
  return status ? Result<double>(Work()) : status.error();
}

double Planner::Work() {
  constexpr double kPerPass = 1024;
  if (passes_ == 0) return 0;
  // Each window traces the whole of the shape again.
  const double work = kPerPass * (passes_ + counted_->segments) + posts_ * counted_->work_a_post;
  const auto mode_cost = ModeOf(edit_->brush).cost;
  if (mode_cost == nullptr) return work;
  const double side = std::sqrt(posts_ / Real(std::ssize(edit_->brush.Layers())));
  const auto [more, bytes] = mode_cost(edit_->brush, spec_, side, side);
  mode_bytes_ = std::max(mode_bytes_, bytes);
  return work + more;
}

// There is no need to look at each dab if none matters, if there are plainly too many, or if all
// lie well inside the window.
bool Planner::Wants(const Bunch& bunch) {
  if (!wanted_.Meets(layer_, bunch.box)) return false;
  const bool on_one_spot = std::max(bunch.box.cols, bunch.box.rows) <= bunch.side + 3;
  if (on_one_spot && bunch.dabs > kMaxComputedDabs - dabs_) {
    dabs_ += bunch.dabs;
    Count(0, 0);
    return false;
  }
  if (bunch.dabs == 0 || !wanted_.window.Contains(bunch.box.Grown(counted_->reads.reach + 1)))
    return true;
  if (bunch.span != nullptr) AmountAt(*bunch.span, 0);
  dabs_ += bunch.dabs;
  passes_ += Real(bunch.dabs);
  posts_ += Real(bunch.dabs) * Real(bunch.side) * Real(bunch.side);
  Count(bunch.dabs, bunch.side);
  return false;
}

std::int64_t Planner::Ground(WorldPoint at) {
  Read(layer_, NearestPost(at, spec_.cell_mm));
  return 0;
}

void Planner::Add(const Dab& dab) {
  const std::int64_t reach = DabReach(edit_->brush, dab.brush.HalfSide_mm);
  const Region box = Around(dab.centre, dab.centre, reach, spec_.cell_mm);
  if (!wanted_.Meets(layer_, box)) return;
  ++dabs_;
  AmountAt(*dab.span, 0);
  Cover(box);
}

void Planner::Cover(const Region& box) {
  const Reads reads = counted_->reads;
  const Region hull = box & wanted_.Hull();
  if (counts_work_) counted_->extent = counted_->extent | hull;
  Count(1, std::llround(std::sqrt(PostsIn(hull))));
  ++passes_;
  posts_ += wanted_.PostsIn(layer_, box);
  if (!status || (reads.reach == 0 && !reads.filters)) return;
  if (wanted_.window.Contains(box.Grown(reads.reach + 1).ClampedTo(wanted_.bounds))) return;

  wanted_.FindParts(layer_, box, parts_);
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
void Planner::Count(std::int64_t passes, std::int64_t side) {
  if (counts_work_) counted_->AddPasses(Real(passes), Real(side), 0);
  counted_->dabs_inside = Real(dabs_);
  counted_->more_bytes = static_cast<double>(wanted_.ExtraTiles()) * kWorldTileBytes;
  status = counted_->Check(options_.most_edit_bytes);
}

// Wants posts as they were before the edit.
void Planner::Read(int layer, const Region& posts) {
  const Region box = posts.ClampedTo(wanted_.bounds);
  if (wanted_.window.Contains(box)) return;
  // Wide reads overlap so much that one box around them is less work.
  if (!earlier_.empty() && earlier_.back().first == layer) {
    Region& last = earlier_.back().second;
    if (last.Contains(box) ||
        (box.cols > 4 * kWorldTileSide && PostsIn(last | box) < PostsIn(last) + PostsIn(box) / 4)) {
      last = last | box;
      return;
    }
  }
  earlier_.emplace_back(layer, box);
}

}  // namespace tsbm::detail
