#include "tsbm/terrain/detail/sculptor.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <tuple>

#include "tsbm/base/detail/cpu.h"

namespace tsbm::detail {
namespace {

constexpr std::size_t kBatchPieces = 1024;
constexpr std::int64_t kPostsWorthSharing = 20'000;  // Waking a thread costs about as much.

// Whether a round brush surely gives the box no weight.
bool Misses(const Shape& shape, WorldPoint centre, const Box& box) {
  const auto gap = [&](std::int64_t at, std::int64_t first, std::int64_t end) {
    return static_cast<double>(at -
                               std::clamp(at, first * shape.cell_mm, (end - 1) * shape.cell_mm));
  };
  const double across = gap(centre.x_mm, box.x0, box.x1);
  const double down = gap(centre.y_mm, box.y0, box.y1);
  const double reach = 1.001 * static_cast<double>(shape.half_side_mm);
  return shape.profile != Profile::kSquare && across * across + down * down > reach * reach;
}

template <typename Change>
void EachWeight(const Box& box, std::int32_t* weights, Change change) {
  Vectorised([=, cols = static_cast<int>(box.Cols()), end = static_cast<int>(box.Rows()) * kRow] {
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

bool ReadsGround(const Edit& edit) {
  return edit.brush.amount.ground || std::ranges::any_of(edit.points, [](const EditPoint& point) {
           return point.amount && point.amount->ground;
         });
}

bool ReadsBefore(const Edit& edit) {
  const EditBrush& brush = edit.brush;
  if (brush.layer == kHeightLayer && (brush.height.IsSet() || brush.slope.IsSet())) return true;
  return edit.kind == EditKind::kPath ? brush.mode == EditMode::kSmooth
                                      : !brush.pile || ReadsGround(edit);
}

// A dab, or with no shape, the path under way.
struct Sculptor::Stamp {
  Rule rule;
  bool on_height = false;
  Shape shape;
  WorldPoint centre;
  Box bounds;
  std::int64_t amount = 0;
  std::uint32_t strength = kShareOne;
  std::uint32_t zero = 0;
  bool cubic = false;
};

struct Sculptor::Piece {
  std::uint32_t* tile = nullptr;
  std::size_t stamp = 0;
  Box box;
  const std::uint32_t* unfilled = nullptr;
  const std::uint32_t* before = nullptr;
  std::size_t means = 0;  // Where those of its first post are.
  std::size_t means_pitch = 0;
};

// Pieces that one worker does together.
struct Sculptor::Group {
  std::size_t begin = 0;
  std::size_t end = 0;
  Box box;
  View view;
  std::size_t means = 0;
  std::int64_t posts = 0;
};

// A worker's scratch. It is too much for the stack of an engine's fibre.
struct alignas(64) Sculptor::Bench {
  std::int32_t weights[kWorldTilePosts];
  std::int32_t falloff[kWorldTilePosts];
  std::int32_t filter[kWorldTilePosts];
  std::int64_t amounts[kWorldTilePosts];
  Sweep::Scratch sweep;
  MeansScratch means;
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
  course_.spans.reserve(1);
  course_.runs.reserve(1);
}

Sculptor::~Sculptor() = default;

Status Sculptor::Begin(const Edit& edit, int layer, const Wanted& wanted) {
  const Filters filters(edit.brush, spec_);
  const bool alone = filters.Any() || edit.kind == EditKind::kPath ||
                     edit.brush.mode == EditMode::kSmooth || ReadsBefore(edit);
  if (alone || alone_) {
    if (Status done = Flush(); !done) return done;
  }
  edit_ = &edit;
  wanted_ = &wanted;
  layer_ = layer;
  alone_ = alone;
  radius_ = static_cast<int>(SmoothingRadius(edit.brush, spec_.cell_mm));
  rule_ = Rule(edit.brush, spec_);
  filters_ = filters;
  return {};
}

Status Sculptor::Apply(const Edit& edit, int layer, const Wanted& wanted) {
  Status status = Begin(edit, layer, wanted);
  if (!status) return status;
  course_.Follow(edit, spec_.cell_mm, [&] { return static_cast<bool>(status = Lay(course_)); });
  return status && alone_ ? Flush() : status;
}

Status Sculptor::Lay(const Course& course) {
  if (edit_->kind == EditKind::kPath) return LayPath(course);
  Status status;
  course.ForEachDab(
      false, [&](const Bunch& bunch) { return wanted_->Meets(layer_, bunch.box); },
      [&](const Dab& dab) { return static_cast<bool>(status = LayDab(course, dab)); });
  return status;
}

Result<std::int64_t> Sculptor::AmountAt(const Course& course, const Span& span,
                                        std::int64_t along) {
  std::int64_t ends[2];
  for (const int end : {0, 1}) {
    const Knot& knot = end == 0 ? span.from : span.to;
    ends[end] = knot.amount.value;
    if (!knot.amount.ground) continue;
    const Box post = course.NearestPost(knot.ground_at).ClampedTo(wanted_->bounds);
    const auto tile = canvas_.Read({layer_, post.y0 >> kTileBits, post.x0 >> kTileBits}, true);
    if (!tile) return tile.error();
    ends[end] += (*tile)[OffsetInTile(post.x0, post.y0, canvas_.Pitch())];
  }
  return span.Between(ends[0], ends[1], along);
}

Status Sculptor::LayDab(const Course& course, const Dab& dab) {
  if (dab.brush != last_brush_) {
    last_shape_ = ShapeOf(dab.brush, spec_.cell_mm, masks_.Find(dab.brush.MaskHash));
    last_brush_ = dab.brush;
  }
  const Box bounds = Box::Of(BoundsOf(last_shape_, dab.centre));
  if (!wanted_->Meets(layer_, bounds)) return {};
  ++dabs;
  const auto amount = AmountAt(course, *dab.span, dab.along);
  if (!amount) return amount.error();
  const EditBrush& brush = edit_->brush;
  if (stamps_.size() == kBatchPieces) {
    if (Status done = Flush(); !done) return done;
  }
  stamps_.push_back({rule_, layer_ == 0, last_shape_, dab.centre, bounds, *amount, dab.strength,
                     brush.zero, brush.cubic});
  Status status;
  wanted_->ForEachPart(layer_, bounds, [&](TileId tile, const Box& box) {
    return Misses(last_shape_, dab.centre, box) || static_cast<bool>(status = AddPiece(tile, box));
  });
  return status && radius_ != 0 ? Flush() : status;
}

Status Sculptor::LayPath(const Course& course) {
  sweep_.Build(course, spec_.cell_mm);
  std::map<TileId, Box> parts;
  for (std::size_t i = 0; i < course.runs.size(); ++i) {
    const Run& run = course.runs[i];
    bool touches = false;
    course.ForEachStretch(
        run, [&](const Box& box) { return wanted_->Meets(layer_, box); },
        [&](const Box& stretch) {
          return wanted_->ForEachPart(layer_, stretch, [&](TileId tile, const Box& box) {
            Box& part = parts[tile];
            part = part | box;
            return touches = true;
          });
        });
    if (!touches) continue;
    const auto start = AmountAt(course, course.spans[run.span], run.start);
    if (!start) return start.error();
    const auto end = AmountAt(course, course.spans[run.span], run.start + run.length);
    if (!end) return end.error();
    sweep_.SetAmounts(i, *start, *end);
  }
  stamps_.push_back({rule_, layer_ == 0});
  stamps_.back().rule.is_signed = false;
  for (const auto& [tile, box] : parts) {
    if (Status added = AddPiece(tile, box); !added) return added;
  }
  return {};
}

Status Sculptor::AddPiece(TileId tile, const Box& box) {
  // A dab that piles up must find all its means before it changes a post.
  const bool piles = edit_->brush.pile && edit_->kind != EditKind::kPath;
  if (pieces_.size() >= kBatchPieces && (radius_ == 0 || !piles)) {
    const Stamp stamp = stamps_.back();
    if (Status done = Flush(); !done) return done;
    stamps_.push_back(stamp);
  }
  const auto target = canvas_.Write(tile, box);
  if (!target) return target.error();
  Piece piece{target->posts, stamps_.size() - 1, box, target->unfilled};
  // Filling is left to the worker, unless there will be none, or means are read first.
  if (piece.unfilled && (rehearsing || radius_ != 0)) {
    std::copy_n(std::exchange(piece.unfilled, nullptr), kWorldTilePosts, piece.tile);
  }
  if (!edit_->brush.pile && edit_->kind != EditKind::kPath) {
    const auto before = canvas_.Read(tile, true);
    if (!before) return before.error();
    piece.before = *before;
  }
  pieces_.push_back(piece);
  posts_ += box.Cols() * box.Rows();
  return {};
}

void Sculptor::Share(std::size_t count, const std::function<void(std::size_t, Bench&)>& work) {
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

// Pieces are taken in blocks that are large beside the radius, since each reads that far around.
Status Sculptor::FindAllMeans() {
  Box all;
  for (const Piece& piece : pieces_) all = all | piece.box;
  const Box tiles = all.Tiles();
  const std::int64_t tiles_down = std::max(radius_ / 16, 1);
  const auto block = [&](const Piece& piece) {
    return std::pair(
        ((piece.box.y0 >> kTileBits) - tiles.y0) / tiles_down,
        ((piece.box.x0 >> kTileBits) - tiles.x0) / (kMostMeansAcross / kWorldTileSide));
  };
  std::ranges::sort(pieces_, {}, block);

  const bool before = !edit_->brush.pile || edit_->kind == EditKind::kPath;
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
      piece.means_pitch = group.box.Cols();
      piece.means =
          total + (piece.box.y0 - group.box.y0) * piece.means_pitch + (piece.box.x0 - group.box.x0);
    }
    total += group.box.Cols() * group.box.Rows();
    auto view =
        View::Of(canvas_, layer_, before, group.box.Grown(radius_), wanted_->bounds, viewed_);
    if (!view) return view.error();
    group.view = *view;
    groups_.push_back(group);
  }
  if (means_.size() < total) means_.resize(total);
  Share(groups_.size(), [this](std::size_t i, Bench& bench) {
    FindMeans(groups_[i].view, groups_[i].box, radius_, bench.means, &means_[groups_[i].means]);
  });
  return {};
}

Status Sculptor::Flush() {
  if (pieces_.empty()) {
    Abandon();
    return {};
  }
  if (radius_ != 0) {
    if (Status found = FindAllMeans(); !found) return found;
  }
  std::ranges::sort(pieces_, {}, [](const Piece& piece) {
    return std::pair(reinterpret_cast<std::uintptr_t>(piece.tile), piece.stamp);
  });
  groups_.clear();
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    if (i == 0 || pieces_[i].tile != pieces_[i - 1].tile) groups_.push_back({i});
    groups_.back().end = i + 1;
    groups_.back().box = groups_.back().box | pieces_[i].box;
    groups_.back().posts += pieces_[i].box.Cols() * pieces_[i].box.Rows();
  }
  for (std::size_t i = 0; filters_.Any() && i < groups_.size(); ++i) {
    const Box read = groups_[i].box.Grown(filters_.Margin());
    auto view = View::Of(canvas_, 0, true, read, wanted_->bounds, viewed_);
    if (!view) return view.error();
    groups_[i].view = *view;
  }
  Share(groups_.size(), [this](std::size_t i, Bench& bench) { Work(groups_[i], bench); });

  for (int worker = 0; worker < std::max(executor_.workers, 1); ++worker) {
    const Saturation counted = std::exchange(benches_[worker].saturation, {});
    saturation = {saturation.low + counted.low, saturation.high + counted.high};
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
void Sculptor::Weigh(const Stamp& stamp, const Box& box, Bench& bench) const {
  const PostRect rect{box.x0, box.y0, static_cast<int>(box.Cols()), static_cast<int>(box.Rows())};
  const auto weigh = [&](const Shape& shape, std::int32_t* weights) {
    const bool cubic = stamp.cubic && shape.side_bits > 0;
    WeighRect(cubic ? WeighCubic : WeighLinear, shape, stamp.centre, rect,
              reinterpret_cast<std::uint32_t*>(weights), kRow);
  };
  weigh(stamp.shape, bench.weights);

  const std::int64_t zero = stamp.zero;
  const std::uint32_t strength = stamp.strength;
  if (zero != 0) {
    constexpr std::uint16_t kWhiteTexel = 65535;
    Shape bare = stamp.shape;
    bare.texels = &kWhiteTexel;
    bare.side_bits = 0;
    weigh(bare, bench.falloff);
    const std::int64_t gain = RoundRatio(1, std::int64_t{1} << 40, kShareOne - zero);
    EachWeight(box, bench.weights, [=, falloff = bench.falloff](std::int64_t weight, int at) {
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
  const bool shared_filter = group.posts >= group.box.Cols() * group.box.Rows();
  if (filters_.Any() && shared_filter) filters_.Find(group.view, group.box, bench.filter);
  for (std::size_t i = group.begin; i < group.end; ++i) {
    const Piece& piece = pieces_[i];
    if (piece.unfilled) std::copy_n(piece.unfilled, kWorldTilePosts, piece.tile);
    const Stamp& stamp = stamps_[piece.stamp];
    const Box& box = piece.box;
    const std::size_t pitch = canvas_.Pitch();
    const std::size_t first = OffsetInTile(box.x0, box.y0, pitch);
    Patch patch{piece.tile + first, piece.before ? piece.before + first : nullptr, pitch,
                bench.weights, stamp.amount};
    if (stamp.shape.cell_mm != 0) {
      Weigh(stamp, box, bench);
    } else {
      sweep_.Weigh(box, bench.sweep, bench.weights, bench.amounts);
      patch.amounts = bench.amounts;
    }
    if (filters_.Any()) {
      std::int32_t* shares =
          bench.filter + (box.y0 - group.box.y0) * kRow + (box.x0 - group.box.x0);
      if (!shared_filter) filters_.Find(group.view, box, shares);
      EachWeight(box, bench.weights,
                 [=](std::int64_t weight, int at) { return (weight * shares[at] + 32768) >> 16; });
    }
    if (radius_ != 0) {
      patch.means = &means_[piece.means];
      patch.means_pitch = piece.means_pitch;
    }

    const auto blend = [&](const Box& part) {
      if (part.Empty()) return Saturation{};
      return Blend(stamp.rule, patch,
                   {part.x0 - box.x0, part.y0 - box.y0, part.x1 - box.x0, part.y1 - box.y0});
    };
    // Saturation outside the window is not counted, since not every post there is right.
    const Box in = box & wanted_->window;
    if (in.Empty() || !stamp.on_height) {
      blend(box);
      continue;
    }
    const Saturation counted = blend(in);
    bench.saturation = {bench.saturation.low + counted.low, bench.saturation.high + counted.high};
    blend({box.x0, box.y0, box.x1, in.y0});
    blend({box.x0, in.y1, box.x1, box.y1});
    blend({box.x0, in.y0, in.x0, in.y1});
    blend({in.x1, in.y0, box.x1, in.y1});
  }
}

}  // namespace tsbm::detail
