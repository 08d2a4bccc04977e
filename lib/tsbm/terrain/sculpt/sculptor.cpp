#include "tsbm/terrain/sculpt/sculptor.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <tuple>
#include <utility>

namespace tsbm::detail {
namespace {

constexpr std::size_t kBatchPieces = 1024;
// Filters are found once for each tile of a batch, so dabs that have them make larger batches.
constexpr std::size_t kFilteredBatchPieces = 1 << 16;
constexpr std::size_t kFilteredTilesAWorker =
    48;  // At a time, so that their shares stay in the cache.
constexpr std::int64_t kPostsWorthSharing = 20'000;  // Waking a thread costs about as much.

// Whether a round brush surely gives the box no weight.
bool Misses(const Footprint& shape, WorldPoint centre, const Region& box) {
  const auto gap = [&](std::int64_t at, std::int64_t first, std::int64_t end) {
    return static_cast<double>(at -
                               std::clamp(at, first * shape.cell_mm, (end - 1) * shape.cell_mm));
  };
  const double across = gap(centre.x_mm, box.col0, box.Right());
  const double down = gap(centre.y_mm, box.row0, box.Bottom());
  const double reach = 1.001 * static_cast<double>(shape.half_side_mm);
  return shape.profile != Profile::kSquare && across * across + down * down > reach * reach;
}

}  // namespace

Status MaskShelf::Stock(const Edit& edit, const BrushMaskRegistry& registry) {
  const std::uint64_t first = edit.brush.shape.MaskHash;
  if (edit.brush.more_masks.empty() && (first == 0 || masks_.contains(first))) return {};
  for (const std::uint64_t hash : edit.Masks()) {
    if (masks_.contains(hash)) continue;
    BrushMask::Ptr mask = registry.Find(hash);
    if (!mask) return Error{ErrorCode::kUnknownHash, "no mask has the hash " + HashText(hash)};
    masks_.emplace(hash, std::move(mask));
  }
  return {};
}

const BrushMask* MaskShelf::Find(std::uint64_t hash) const {
  assert(hash == 0 || masks_.contains(hash));
  return hash == 0 ? nullptr : masks_.find(hash)->second.get();
}

Sculptor::Sculptor(const WorldSpec& spec, Canvas& canvas, const MaskShelf& masks,
                   const Executor& executor)
    : spec_(spec),
      canvas_(canvas),
      masks_(masks),
      executor_(executor),
      benches_(new Bench[std::max(executor.workers, 1)]) {
  // Plain dabs then need no more memory.
  stamps_.reserve(kBatchPieces + 1);
  pieces_.reserve(kBatchPieces);
  groups_.reserve(kBatchPieces);
}

Status Sculptor::Apply(const Edit& edit, const Wanted& wanted) {
  ForgetErosion();
  Status done = Apply(edit, *ShapeOf(edit, spec_), wanted);
  ForgetErosion();
  return done;
}

Status Sculptor::Apply(const Edit& edit, Shape& shape, const Wanted& wanted) {
  const EditBrush& brush = edit.brush;
  const Reads reads(edit, spec_);
  const int layer = canvas_.LayerOf(brush.layer);
  const bool sweeps = !ShapeKindOf(edit)->has_dabs;
  const bool alone = sweeps || reads.filters || reads.reach != 0 || reads.before ||
                     brush.noise_mm != 0 || (layer >= 1 && layer <= spec_.blended);
  status = alone || alone_ ? Flush() : Status{};
  if (!status) return status;
  edit_ = &edit;
  wanted_ = &wanted;
  alone_ = alone;
  reads_ = reads;
  work_a_post_ = WorkAPost(brush);
  filters_ = Filters(brush, spec_, canvas_);
  noise_.reset();
  if (brush.noise_mm != 0) noise_ = Noise::Of(edit, spec_.cell_mm);

  const auto lay = [&](int on_layer, std::optional<Erosion::Field> field) {
    layer_ = on_layer;
    field_ = field;
    covered_.clear();
    shape.Lay(*this);
    if (sweeps) stamps_.push_back({&brush, layer_ == 0, &shape});
    for (auto part = covered_.begin(); status && part != covered_.end(); ++part)
      status = AddPiece(part->first, part->second);
    if (status && alone) status = Flush();
  };
  if (ModeOf(brush).erosion == nullptr) {
    lay(layer, {});
    return status;
  }
  if (!erosion_) {
    ErosionSettings settings = ModeOf(brush).erosion(brush, spec_, wanted.bounds);
    settings.seed = edit.seed.value_or(brush.seed);
    erosion_.emplace(settings);
  }
  lay(layer, Erosion::Field::kHeight);
  if (status && !brush.flow.empty()) lay(canvas_.LayerOf(brush.flow), Erosion::Field::kFlow);
  if (status && !brush.deposit.empty())
    lay(canvas_.LayerOf(brush.deposit), Erosion::Field::kDeposit);
  return status;
}

void Sculptor::Report(const PathReport& report) {
  if (paths != nullptr && layer_ == 0) paths->push_back(report);
}

std::int64_t Sculptor::Ground(WorldPoint at) {
  const Region post = NearestPost(at, spec_.cell_mm).ClampedTo(wanted_->bounds);
  const auto tile = canvas_.Read({layer_, post.row0 >> kTileBits, post.col0 >> kTileBits}, true);
  if (!tile) status = tile.error();
  return tile ? (*tile)[OffsetInTile(post.col0, post.row0, canvas_.Pitch())] : 0;
}

void Sculptor::Add(const Dab& dab) {
  if (dab.brush != last_brush_) {
    last_footprint_ = FootprintOf(dab.brush, spec_.cell_mm, masks_.Find(dab.brush.MaskHash));
    last_brush_ = dab.brush;
  }
  const Region bounds = BoundsOf(last_footprint_, dab.centre);
  if (!wanted_->Meets(layer_, bounds)) return;
  if (field_.value_or(Erosion::Field::kHeight) == Erosion::Field::kHeight) ++dabs;
  const std::int64_t amount = AmountAt(*dab.span, dab.along);
  if (status && stamps_.size() == kBatchPieces) status = Flush();
  if (!status) return;
  stamps_.push_back(
      {&edit_->brush, layer_ == 0, nullptr, last_footprint_, dab.centre, amount, dab.strength});
  wanted_->ForEachPart(layer_, bounds, [&](TileId tile, const Region& box) {
    return Misses(last_footprint_, dab.centre, box) ||
           static_cast<bool>(status = AddPiece(tile, box));
  });
  if (status && reads_.reach != 0 && !field_) status = Flush();
}

void Sculptor::Cover(const Region& box) {
  wanted_->ForEachPart(layer_, box, [&](TileId tile, const Region& part) {
    Region& all = covered_[tile];
    all = all | part;
    return true;
  });
}

bool Sculptor::IsFull() const {
  // A dab that piles up must find all its levels before it changes a post.
  if (reads_.reach != 0) return !reads_.piles && pieces_.size() >= kBatchPieces;
  return pieces_.size() >= (reads_.filters ? kFilteredBatchPieces : kBatchPieces);
}

Status Sculptor::AddPiece(TileId tile, const Region& box) {
  if (IsFull()) {
    const Stamp stamp = stamps_.back();
    if (Status done = Flush(); !done) return done;
    stamps_.push_back(stamp);
  }
  pieces_.push_back({tile, stamps_.size() - 1, box});
  posts_ += box.cols * box.rows;
  return {};
}

Status Sculptor::AddView(int layer, bool before, const Region& box) {
  const auto view = View::Of(canvas_, layer, before, box, wanted_->bounds, viewed_);
  if (!view) return view.error();
  views_.push_back(*view);
  return {};
}

Status Sculptor::Erode() {
  std::vector<Region> boxes;
  boxes.reserve(pieces_.size());
  for (const Piece& piece : pieces_) boxes.push_back(piece.box);
  const auto read = [&](const Region& posts, std::span<std::uint32_t> heights) -> Status {
    if (Status viewed = AddView(0, true, posts); !viewed) return viewed;
    views_.back().Copy(posts, heights.data(), posts.cols);
    return {};
  };
  const auto report = [&](double more) {
    worked += more;
    return on_work ? on_work() : Status{};
  };
  return erosion_->Prepare(boxes, read, executor_, report);
}

void Sculptor::InParallel(std::size_t count, const std::function<void(std::size_t, Bench&)>& work) {
  if (rehearsing) return;
  struct {
    std::atomic<std::size_t> next;
    std::size_t count;
    decltype(work) each;
  } shared{0, count, work};
  const std::int64_t workers =
      std::min({std::int64_t{executor_.workers}, static_cast<std::int64_t>(count),
                posts_ / kPostsWorthSharing});
  executor_.Run(static_cast<int>(std::max<std::int64_t>(workers, 1)), [this, &shared](int worker) {
    for (std::size_t i = 0; (i = shared.next++) < shared.count;) shared.each(i, benches_[worker]);
  });
}

// Pieces are taken in blocks that are large beside the reach, since each reads that far around.
Status Sculptor::FindAllLevels() {
  Region all;
  for (const Piece& piece : pieces_) all = all | piece.box;
  const Region tiles = TilesOf(all);
  const std::int64_t tiles_down = std::max<std::int64_t>(reads_.reach / 16, 1);
  const auto block = [&](const Piece& piece) {
    return std::pair(
        ((piece.box.row0 >> kTileBits) - tiles.row0) / tiles_down,
        ((piece.box.col0 >> kTileBits) - tiles.col0) / (kMostLevelsAcross / kWorldTileSide));
  };
  std::ranges::sort(pieces_, {}, block);

  std::size_t total = 0;
  groups_.clear();
  for (std::size_t begin = 0; begin < pieces_.size(); begin = groups_.back().end) {
    Group group{begin, begin, {}, views_.size(), total};
    for (; group.end < pieces_.size() && block(pieces_[group.end]) == block(pieces_[begin]);
         ++group.end) {
      group.box = group.box | pieces_[group.end].box;
    }
    for (std::size_t i = begin; i < group.end; ++i) {
      Piece& piece = pieces_[i];
      piece.levels_pitch = group.box.cols;
      piece.levels = total + (piece.box.row0 - group.box.row0) * piece.levels_pitch +
                     (piece.box.col0 - group.box.col0);
    }
    total += group.box.cols * group.box.rows;
    if (Status viewed = AddView(layer_, !reads_.piles, group.box.Grown(reads_.reach)); !viewed)
      return viewed;
    groups_.push_back(group);
  }
  if (levels_.size() < total) levels_.resize(total);
  InParallel(groups_.size(), [this](std::size_t i, Bench& bench) {
    ModeOf(edit_->brush)
        .find_levels(edit_->brush, spec_, views_[groups_[i].views], groups_[i].box, bench.scratch,
                     &levels_[groups_[i].levels]);
  });
  return {};
}

// Narrows each group to the posts that the filters let through.
Status Sculptor::Filter(std::span<Group> groups) {
  shares_.resize(std::max(shares_.size(), groups.size() * kWorldTilePosts));
  for (Group& group : groups) {
    group.views = views_.size();
    group.shares = &shares_[(&group - groups.data()) * kWorldTilePosts];
    for (const Filters::Input& input : filters_.Inputs()) {
      if (Status viewed = AddView(input.layer, true, group.box.Grown(input.reach)); !viewed)
        return viewed;
    }
  }
  InParallel(groups.size(), [&](std::size_t i, Bench&) { FindShares(groups[i]); });
  return {};
}

// Gets the tiles that a group writes. New ones are left for its worker to fill, if it will have
// one.
Status Sculptor::Fetch(Group& group) {
  const TileId tile = pieces_[group.begin].tile;
  const auto write = [&](TileId id) {
    auto target = canvas_.Write(id, group.box);
    if (target && rehearsing) target->Fill();
    return target;
  };
  const auto target = write(tile);
  if (!target) return target.error();
  group.target = *target;
  if (!reads_.piles && stamps_.front().sweep == nullptr) {
    const auto before = canvas_.Read(tile, true);
    if (!before) return before.error();
    group.before = *before;
  }
  group.blended = blended_.size();
  for (TileId other{1, tile.y, tile.x}; IsBlended() && other.layer <= spec_.blended;
       ++other.layer) {
    const bool idle = other.layer == layer_ || canvas_.IsZero(other);
    const auto written = idle ? Canvas::Target{} : write(other);
    if (!written) return written.error();
    blended_.push_back(*written);
  }
  return {};
}

Status Sculptor::Flush() {
  if (pieces_.empty()) {
    Abandon();
    return {};
  }
  if (reads_.reach != 0) {
    if (Status found = field_ ? Erode() : FindAllLevels(); !found) return found;
  }
  std::ranges::sort(pieces_, [](const Piece& a, const Piece& b) {
    return std::tie(a.tile.y, a.tile.x, a.tile.layer, a.stamp) <
           std::tie(b.tile.y, b.tile.x, b.tile.layer, b.stamp);
  });
  groups_.clear();
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    if (i == 0 || pieces_[i].tile != pieces_[i - 1].tile) groups_.push_back({i});
    groups_.back().end = i + 1;
    groups_.back().box = groups_.back().box | pieces_[i].box;
    groups_.back().posts += pieces_[i].box.cols * pieces_[i].box.rows;
  }

  const int workers = std::max(executor_.workers, 1);
  const std::size_t round = reads_.filters ? kFilteredTilesAWorker * workers : groups_.size();
  for (std::size_t first = 0; first < groups_.size(); first += round) {
    const auto groups = std::span(groups_).subspan(first, std::min(round, groups_.size() - first));
    if (Status found = reads_.filters ? Filter(groups) : Status{}; !found) return found;
    for (Group& group : groups) {
      if (Status there = group.box.Empty() ? Status{} : Fetch(group); !there) return there;
      worked += Real(group.posts) * work_a_post_;
    }
    InParallel(groups.size(), [&](std::size_t i, Bench& bench) { Work(groups[i], bench); });
    for (int worker = 0; worker < workers; ++worker)
      saturation += std::exchange(benches_[worker].saturation, {});
    canvas_.Release();
    if (Status go_on = on_work ? on_work() : Status{}; !go_on) return go_on;
  }
  Abandon();
  return {};
}

void Sculptor::Abandon() {
  stamps_.clear();
  pieces_.clear();
  views_.clear();
  viewed_.clear();
  blended_.clear();
  posts_ = 0;
}

}  // namespace tsbm::detail
