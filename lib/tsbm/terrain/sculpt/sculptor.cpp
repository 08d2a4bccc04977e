#include "tsbm/terrain/sculpt/sculptor.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <utility>

#include "tsbm/base/detail/cpu.h"

namespace tsbm::detail {
namespace {

constexpr std::size_t kBatchPieces = 1024;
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

template <typename Change>
void EachWeight(const Region& box, std::int32_t* weights, Change change) {
  Vectorised([=, cols = static_cast<int>(box.cols), end = static_cast<int>(box.rows) * kRow] {
    for (int row = 0; row < end; row += kRow) {
      for (int at = row; at < row + cols; ++at) {
        weights[at] = static_cast<std::int32_t>(change(weights[at], at));
      }
    }
  });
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

// A dab, or a sweep.
struct Sculptor::Stamp {
  const EditBrush* brush = nullptr;
  bool on_height = false;
  const Shape* sweep = nullptr;
  Footprint shape;
  WorldPoint centre;
  std::int64_t amount = 0;
  std::uint32_t strength = kShareOne;
};

struct Sculptor::Piece {
  std::uint32_t* tile = nullptr;
  std::size_t stamp = 0;
  Region box;
  const std::uint32_t* unfilled = nullptr;
  const std::uint32_t* before = nullptr;
  std::size_t levels = 0;  // Where those of its first post are.
  std::size_t levels_pitch = 0;
};

// Pieces that one worker does together.
struct Sculptor::Group {
  std::size_t begin = 0;
  std::size_t end = 0;
  Region box;
  View view;
  std::size_t levels = 0;
  std::int64_t posts = 0;
};

// A worker's own memory.
struct alignas(64) Sculptor::Bench {
  std::int32_t weights[kWorldTilePosts];
  std::int32_t filter[kWorldTilePosts];
  std::int64_t amounts[kWorldTilePosts];
  Scratch scratch;
  Saturation saturation;
};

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

Sculptor::~Sculptor() = default;

Status Sculptor::Apply(const Edit& edit, Shape& shape, int layer, const Wanted& wanted) {
  const Reads reads(edit, spec_);
  const bool sweeps = !ShapeKindOf(edit)->has_dabs;
  const bool alone = sweeps || reads.filters || reads.reach != 0 || reads.before;
  status = alone || alone_ ? Flush() : Status{};
  if (!status) return status;
  edit_ = &edit;
  wanted_ = &wanted;
  layer_ = layer;
  alone_ = alone;
  reads_ = reads;
  filters_ = Filters(edit.brush, spec_);
  covered_.clear();
  shape.Lay(*this);
  if (sweeps) stamps_.push_back({&edit.brush, layer == 0, &shape});
  for (auto part = covered_.begin(); status && part != covered_.end(); ++part)
    AddPiece(part->first, part->second);
  return status && alone ? Flush() : status;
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
  ++dabs;
  const std::int64_t amount = AmountAt(*dab.span, dab.along);
  if (status && stamps_.size() == kBatchPieces) status = Flush();
  if (!status) return;
  stamps_.push_back(
      {&edit_->brush, layer_ == 0, nullptr, last_footprint_, dab.centre, amount, dab.strength});
  wanted_->ForEachPart(layer_, bounds, [&](TileId tile, const Region& box) {
    return Misses(last_footprint_, dab.centre, box) || AddPiece(tile, box);
  });
  if (status && reads_.reach != 0) status = Flush();
}

void Sculptor::Cover(const Region& box) {
  wanted_->ForEachPart(layer_, box, [&](TileId tile, const Region& part) {
    Region& all = covered_[tile];
    all = all | part;
    return true;
  });
}

// Returns whether the status is still good.
bool Sculptor::AddPiece(TileId tile, const Region& box) {
  const auto fail = [&](const Error& error) { return static_cast<bool>(status = error); };
  const Stamp stamp = stamps_.back();
  // A dab that piles up must find all its levels before it changes a post.
  if (pieces_.size() >= kBatchPieces && (reads_.reach == 0 || !reads_.piles)) {
    if (Status done = Flush(); !done) return fail(done.error());
    stamps_.push_back(stamp);
  }
  const auto target = canvas_.Write(tile, box);
  if (!target) return fail(target.error());
  Piece piece{target->posts, stamps_.size() - 1, box, target->unfilled};
  // Filling is left to the worker, unless there will be none, or levels are read first.
  if (piece.unfilled && (rehearsing || reads_.reach != 0)) {
    std::copy_n(std::exchange(piece.unfilled, nullptr), kWorldTilePosts, piece.tile);
  }
  if (!reads_.piles && stamp.sweep == nullptr) {
    const auto before = canvas_.Read(tile, true);
    if (!before) return fail(before.error());
    piece.before = *before;
  }
  pieces_.push_back(piece);
  posts_ += box.cols * box.rows;
  return true;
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
    Group group{begin, begin, {}, {}, total};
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
    auto view = View::Of(canvas_, layer_, !reads_.piles, group.box.Grown(reads_.reach),
                         wanted_->bounds, viewed_);
    if (!view) return view.error();
    group.view = *view;
    groups_.push_back(group);
  }
  if (levels_.size() < total) levels_.resize(total);
  InParallel(groups_.size(), [this](std::size_t i, Bench& bench) {
    ModeOf(edit_->brush)
        .find_levels(edit_->brush, spec_, groups_[i].view, groups_[i].box, bench.scratch,
                     &levels_[groups_[i].levels]);
  });
  return {};
}

Status Sculptor::Flush() {
  if (pieces_.empty()) {
    Abandon();
    return {};
  }
  if (reads_.reach != 0) {
    if (Status found = FindAllLevels(); !found) return found;
  }
  std::ranges::sort(pieces_, {}, [](const Piece& piece) {
    return std::pair(reinterpret_cast<std::uintptr_t>(piece.tile), piece.stamp);
  });
  groups_.clear();
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    if (i == 0 || pieces_[i].tile != pieces_[i - 1].tile) groups_.push_back({i});
    groups_.back().end = i + 1;
    groups_.back().box = groups_.back().box | pieces_[i].box;
    groups_.back().posts += pieces_[i].box.cols * pieces_[i].box.rows;
  }
  for (std::size_t i = 0; reads_.filters && i < groups_.size(); ++i) {
    const Region read = groups_[i].box.Grown(reads_.filter_reach);
    auto view = View::Of(canvas_, 0, true, read, wanted_->bounds, viewed_);
    if (!view) return view.error();
    groups_[i].view = *view;
  }
  InParallel(groups_.size(), [this](std::size_t i, Bench& bench) { Work(groups_[i], bench); });

  for (int worker = 0; worker < std::max(executor_.workers, 1); ++worker) {
    saturation += std::exchange(benches_[worker].saturation, {});
  }
  Abandon();
  canvas_.Release();
  if (on_batch) on_batch();
  return {};
}

void Sculptor::Abandon() {
  stamps_.clear();
  pieces_.clear();
  viewed_.clear();
  posts_ = 0;
}

// Leaves on the bench a dab's weights times its strength.
void Sculptor::WeighDab(const Stamp& stamp, const Region& box, Bench& bench) const {
  const auto weigh = [&](const Footprint& shape, std::int32_t* weights) {
    const bool cubic = stamp.brush->cubic && shape.side_bits > 0;
    WeighRect(cubic ? WeighCubic : WeighLinear, shape, stamp.centre, box,
              reinterpret_cast<std::uint32_t*>(weights), kRow);
  };
  weigh(stamp.shape, bench.weights);

  const std::int64_t zero = stamp.brush->zero;
  const std::uint32_t strength = stamp.strength;
  if (zero != 0) {
    constexpr std::uint16_t kWhiteTexel = 65535;
    Footprint bare = stamp.shape;
    bare.texels = &kWhiteTexel;
    bare.side_bits = 0;
    std::int32_t* falloff = bench.scratch.As<std::array<std::int32_t, kWorldTilePosts>>().data();
    weigh(bare, falloff);
    const std::int64_t gain = RoundRatio(1, std::int64_t{1} << 40, kShareOne - zero);
    EachWeight(box, bench.weights, [=](std::int64_t weight, int at) {
      const std::int64_t centred = RoundShift(((weight << 16) - falloff[at] * zero) * gain, 40);
      return (centred * strength + 32768) >> 16;
    });
  } else if (strength != kShareOne) {
    EachWeight(box, bench.weights,
               [=](std::uint32_t weight, int) { return (weight * strength + 32768) >> 16; });
  }
}

void Sculptor::Work(const Group& group, Bench& bench) const {
  // Filters are found once for all the pieces, unless those are few and far apart.
  const bool shared_filter = group.posts >= group.box.cols * group.box.rows;
  if (reads_.filters && shared_filter) filters_.Find(group.view, group.box, bench.filter);
  for (std::size_t i = group.begin; i < group.end; ++i) {
    const Piece& piece = pieces_[i];
    if (piece.unfilled) std::copy_n(piece.unfilled, kWorldTilePosts, piece.tile);
    const Stamp& stamp = stamps_[piece.stamp];
    const Region& box = piece.box;
    const std::size_t pitch = canvas_.Pitch();
    const std::size_t first = OffsetInTile(box.col0, box.row0, pitch);
    const Mode& mode = ModeOf(*stamp.brush);
    Patch patch{.posts = piece.tile + first,
                .before = piece.before ? piece.before + first : nullptr,
                .pitch = pitch,
                .weights = bench.weights,
                .amount = stamp.amount,
                .amounts = stamp.sweep || mode.find_amounts ? bench.amounts : nullptr,
                .levels = levels_.data() + piece.levels,
                .levels_pitch = piece.levels_pitch,
                .is_signed = !stamp.sweep && stamp.brush->zero != 0,
                .cols = static_cast<int>(box.cols),
                .rows = static_cast<int>(box.rows)};
    if (stamp.sweep != nullptr) {
      stamp.sweep->Weigh(box, bench.scratch, bench.weights, bench.amounts);
    } else {
      WeighDab(stamp, box, bench);
    }
    if (reads_.filters) {
      std::int32_t* shares =
          bench.filter + (box.row0 - group.box.row0) * kRow + (box.col0 - group.box.col0);
      if (!shared_filter) filters_.Find(group.view, box, shares);
      EachWeight(box, bench.weights,
                 [=](std::int64_t weight, int at) { return (weight * shares[at] + 32768) >> 16; });
    }
    if (mode.find_amounts != nullptr) mode.find_amounts(*stamp.brush, spec_, patch, bench.amounts);

    const auto blend = [&](const Region& part) {
      if (part.Empty()) return Saturation{};
      return Blend(mode.blending, patch,
                   {part.col0 - box.col0, part.row0 - box.row0, part.cols, part.rows});
    };
    // Saturation outside the window is not counted, since not every post there is right.
    const Region in = box & wanted_->window;
    if (in.Empty() || !stamp.on_height) {
      blend(box);
      continue;
    }
    bench.saturation += blend(in);
    blend({box.col0, box.row0, box.cols, in.row0 - box.row0});
    blend({box.col0, in.Bottom(), box.cols, box.Bottom() - in.Bottom()});
    blend({box.col0, in.row0, in.col0 - box.col0, in.rows});
    blend({in.Right(), in.row0, box.Right() - in.Right(), in.rows});
  }
}

}  // namespace tsbm::detail
