// What a worker does with a piece: it finds the weights, filters them, and moves the posts.
#include <algorithm>
#include <array>
#include <utility>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/terrain/sculpt/sculptor.h"

namespace tsbm::detail {
namespace {

using TwoTiles = std::array<std::uint32_t, 2 * kWorldTilePosts>;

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

// Makes the gray at `zero` do nothing, given weights with the mask and noise, and those without.
void Centre(const Region& box, std::int64_t zero, const std::int32_t* masked,
            const std::int32_t* bare, std::int32_t* weights) {
  if (zero == kShareOne / 2)  // The same as below, and the usual case.
    return EachWeight(box, weights,
                      [=](std::int32_t, int at) { return 2 * masked[at] - bare[at]; });
  const std::int64_t gain = RoundRatio(1, std::int64_t{1} << 40, kShareOne - zero);
  EachWeight(box, weights, [=](std::int32_t, int at) {
    return RoundShift(((std::int64_t{masked[at]} << 16) - bare[at] * zero) * gain, 40);
  });
}

// TimesShare for a weight of either sign, in 32 bits.
std::int32_t TimesSigned(std::int32_t weight, std::uint32_t share) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(weight >> 16) * share +
                                   (((weight & 65535) * share + 32768) >> 16));
}

}  // namespace

// Leaves on the bench a dab's weights times its strength.
void Sculptor::WeighDab(const Stamp& stamp, const Region& box, Bench& bench) const {
  Footprint footprint = stamp.footprint;
  if (stamp.brush->zero != 0) footprint.bare_offset = kWorldTilePosts;
  const bool cubic = stamp.brush->cubic && footprint.side_bits > 0;
  WeighRect(cubic ? WeighCubic : WeighLinear, footprint, stamp.centre, box,
            reinterpret_cast<std::uint32_t*>(bench.weights), kRow);
  const std::int32_t* grain = bench.grain;
  if (noise_) {
    noise_->Fill(box, bench.scratch, bench.grain);
    EachWeight(box, bench.weights,
               [=](std::int32_t weight, int at) { return TimesUnit(weight, grain[at]); });
  }
  if (stamp.brush->zero != 0)
    Centre(box, stamp.brush->zero, bench.weights, bench.weights + kWorldTilePosts, bench.weights);
  const std::uint32_t strength = stamp.strength;
  if (strength == kShareOne) return;
  if (stamp.brush->zero != 0)
    return EachWeight(box, bench.weights,
                      [=](std::int32_t weight, int) { return TimesSigned(weight, strength); });
  EachWeight(box, bench.weights,
             [=](std::uint32_t weight, int) { return (weight * strength + 32768) >> 16; });
}

void Sculptor::WeighSweep(const Stamp& stamp, const Region& box, Patch& patch, Bench& bench) const {
  const EditBrush& brush = *stamp.brush;
  const BrushMask* mask =
      ShapeKindOf(*edit_)->Has("mask") ? masks_.Find(brush.shape.MaskHash) : nullptr;
  if (noise_) {
    noise_->Fill(box, bench.scratch, bench.grain);
  } else if (mask != nullptr) {
    std::fill_n(bench.grain, box.rows * kRow, kShareOne);
  }
  const std::optional<std::int64_t> amount =
      stamp.sweep->Weigh({box, patch.posts, patch.pitch, mask, bench.scratch, bench.weights,
                          bench.amounts, bench.grain});
  patch.amount = amount.value_or(0);
  patch.amounts = amount ? nullptr : bench.amounts;
  patch.is_signed = brush.zero != 0 && (noise_ || mask != nullptr);
  if (!noise_ && mask == nullptr) return;
  const std::int32_t* other = patch.is_signed ? bench.weights : bench.grain;
  EachWeight(box, patch.is_signed ? bench.grain : bench.weights,
             [=](std::int32_t one, int at) { return TimesUnit(one, other[at]); });
  if (patch.is_signed) Centre(box, brush.zero, bench.grain, bench.weights, bench.weights);
}

// The other blended layers share what this one leaves, as they shared the rest before. It is their
// running sum that is rounded, so that nothing is lost.
void Sculptor::Rebalance(const Group& group, const Region& box, const std::uint32_t* was) const {
  std::uint32_t* others[kMaxLayers];
  std::size_t count = 0;
  const auto all = std::span(blended_).subspan(group.blended, spec_.blended);
  for (const Canvas::Target& other : all) {
    if (other.posts != nullptr) others[count++] = other.posts;
  }
  const std::span held(others, count);
  std::uint32_t* tile = group.target.posts;
  for (std::int64_t row = 0; row < box.rows; ++row) {
    const std::size_t first = OffsetInTile(box.col0, box.row0 + row, canvas_.Pitch());
    if (std::equal(tile + first, tile + first + box.cols, was + row * kRow)) continue;
    for (std::size_t col = 0, at = first; std::cmp_less(col, box.cols); ++col, ++at) {
      if (tile[at] == was[row * kRow + col]) continue;
      const std::uint32_t left = kPostMax - tile[at];
      std::int64_t total = 0;
      for (const std::uint32_t* other : held) total += other[at];
      if (total == 0) {
        (layer_ == 1 ? tile : all.front().posts)[at] += left;
        continue;
      }
      std::int64_t sum = 0;
      std::int64_t given = 0;
      for (std::uint32_t* other : held) {
        if (other[at] == 0) continue;
        sum += other[at];
        const std::int64_t due = sum == total ? left : RoundRatio(sum, left, total);
        other[at] = static_cast<std::uint32_t>(due - std::exchange(given, due));
      }
    }
  }
}

// Saturation outside the window is not counted, since not every post there is right.
Saturation Sculptor::BlendHeights(Blending blending, const Patch& patch, const Region& box,
                                  std::uint32_t* spare) const {
  const auto blend = [&](const Patch& on, const Region& part) {
    if (part.Empty()) return Saturation{};
    return Blend(blending, on, {part.col0 - box.col0, part.row0 - box.row0, part.cols, part.rows});
  };
  const Region in = box & wanted_->window;
  if (in.Empty()) {
    blend(patch, box);
    return {};
  }
  const std::int64_t count = (box.rows - 1) * kRow + box.cols;
  if (tally != nullptr) std::copy_n(patch.posts, count, spare);
  const Saturation all = blend(patch, in);
  blend(patch, {box.col0, box.row0, box.cols, in.row0 - box.row0});
  blend(patch, {box.col0, in.Bottom(), box.cols, box.Bottom() - in.Bottom()});
  blend(patch, {box.col0, in.row0, in.col0 - box.col0, in.rows});
  blend(patch, {in.Right(), in.row0, box.Right() - in.Right(), in.rows});
  if (tally == nullptr || all.low + all.high == 0) return all;

  // This is rare, so each part's share is found by blending a copy again.
  Patch again = patch;
  again.posts = spare + kWorldTilePosts;
  for (std::size_t i = 0; i < tally->parts.size(); ++i) {
    if (!in.Meets(tally->parts[i])) continue;
    std::copy_n(spare, count, again.posts);
    const auto [low, high] = blend(again, in & tally->parts[i]);
    tally->low[i] += low;
    tally->high[i] += high;
  }
  return all;
}

// Filters are found once for all the pieces, unless those are few and far apart.
void Sculptor::FindShares(Group& group) const {
  const auto find = [&](const Region& box) {
    return filters_.Find(&views_[group.views], box,
                         group.shares + OffsetInTile(box.col0, box.row0, kRow));
  };
  if (group.posts >= group.box.cols * group.box.rows) {
    const Filters::Passed passed = find(group.box);
    group.box = passed.box;
    if (passed.all) group.shares = nullptr;
    return;
  }
  group.box = {};
  for (std::size_t i = group.begin; i < group.end; ++i)
    group.box = group.box | find(pieces_[i].box).box;
}

void Sculptor::Work(const Group& group, Bench& bench) const {
  if (group.box.Empty()) return;
  group.target.Fill();
  for (int other = 0; IsBlended() && other < spec_.blended; ++other)
    blended_[group.blended + other].Fill();
  for (const Piece& piece : std::span(pieces_).subspan(group.begin, group.end - group.begin)) {
    const Region box = piece.box & group.box;
    if (box.Empty()) continue;
    const Stamp& stamp = stamps_[piece.stamp];
    const std::size_t first = OffsetInTile(box.col0, box.row0, canvas_.Pitch());
    const Mode& mode = ModeOf(*stamp.brush);
    Patch patch{.posts = group.target.posts + first,
                .before = group.before ? group.before + first : nullptr,
                .pitch = canvas_.Pitch(),
                .weights = bench.weights,
                .amount = stamp.amount,
                .levels_pitch = piece.levels_pitch,
                .is_signed = stamp.brush->zero != 0,
                .cols = static_cast<int>(box.cols),
                .rows = static_cast<int>(box.rows)};
    if (piece.levels_pitch != 0) {
      patch.levels = &levels_[piece.levels + (box.row0 - piece.box.row0) * piece.levels_pitch +
                              (box.col0 - piece.box.col0)];
    }
    stamp.sweep != nullptr ? WeighSweep(stamp, box, patch, bench) : WeighDab(stamp, box, bench);
    if (group.shares != nullptr) {
      const std::int32_t* shares = group.shares + OffsetInTile(box.col0, box.row0, kRow);
      patch.is_signed
          ? EachWeight(box, bench.weights,
                       [=](std::int32_t weight, int at) { return TimesSigned(weight, shares[at]); })
          : EachWeight(box, bench.weights,
                       [=](std::int32_t weight, int at) { return TimesUnit(weight, shares[at]); });
    }

    Blending blending = mode.blending;
    std::uint32_t* spare = bench.scratch.As<TwoTiles>().data();
    if (mode.find_amounts != nullptr) {
      mode.find_amounts(*stamp.brush, spec_, patch, bench.amounts);
      patch.amounts = bench.amounts;
    } else if (field_) {
      erosion_->Fill(*field_, box, spare, kRow);
      for (int at = 0; at < patch.rows * kRow; at += kRow)
        std::copy_n(spare + at, patch.cols, bench.amounts + at);
      patch.amounts = bench.amounts;
      if (!stamp.on_height) blending = Blending::kMax;
    }
    for (int row = 0; IsBlended() && row < patch.rows; ++row) {
      std::copy_n(patch.posts + row * patch.pitch, patch.cols, spare + row * kRow);
    }

    if (stamp.on_height) {
      bench.saturation += BlendHeights(blending, patch, box, spare);
      continue;
    }
    Blend(blending, patch, {0, 0, box.cols, box.rows});
    if (IsBlended()) Rebalance(group, box, spare);
  }
}

}  // namespace tsbm::detail
