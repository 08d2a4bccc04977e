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

// Makes the gray at `zero` do nothing, given a weight with the mask and noise, and one without.
auto Centring(std::int64_t zero) {
  return [zero, gain = RoundRatio(1, std::int64_t{1} << 40, kShareOne - zero)](std::int64_t masked,
                                                                               std::int64_t bare) {
    return RoundShift(((masked << 16) - bare * zero) * gain, 40);
  };
}

}  // namespace

// Leaves on the bench a dab's weights times its strength.
void Sculptor::WeighDab(const Stamp& stamp, const Region& box, Bench& bench) const {
  const auto weigh = [&](const Footprint& footprint, std::int32_t* weights) {
    const bool cubic = stamp.brush->cubic && footprint.side_bits > 0;
    WeighRect(cubic ? WeighCubic : WeighLinear, footprint, stamp.centre, box,
              reinterpret_cast<std::uint32_t*>(weights), kRow);
  };
  weigh(stamp.footprint, bench.weights);
  const std::int32_t* grain = bench.grain;
  if (noise_) {
    noise_->Fill(box, bench.scratch, bench.grain);
    EachWeight(box, bench.weights,
               [=](std::int64_t weight, int at) { return TimesShare(weight, grain[at]); });
  }

  const std::uint32_t strength = stamp.strength;
  if (stamp.brush->zero != 0) {
    constexpr std::uint16_t kWhiteTexel = 65535;
    Footprint bare = stamp.footprint;
    bare.texels = &kWhiteTexel;
    bare.side_bits = 0;
    weigh(bare, bench.grain);
    EachWeight(box, bench.weights,
               [=, centre = Centring(stamp.brush->zero)](std::int64_t weight, int at) {
                 return TimesShare(centre(weight, grain[at]), strength);
               });
  } else if (strength != kShareOne) {
    EachWeight(box, bench.weights,
               [=](std::uint32_t weight, int) { return (weight * strength + 32768) >> 16; });
  }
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
  const std::int32_t* grain = bench.grain;
  if (patch.is_signed) {
    EachWeight(box, bench.weights, [=, centre = Centring(brush.zero)](std::int64_t weight, int at) {
      return centre(TimesShare(weight, grain[at]), weight);
    });
  } else if (noise_ || mask != nullptr) {
    EachWeight(box, bench.weights,
               [=](std::int64_t weight, int at) { return TimesShare(weight, grain[at]); });
  }
}

// The other blended layers share what this one leaves, as they shared the rest before. It is their
// running sum that is rounded, so that nothing is lost.
void Sculptor::Rebalance(const Piece& piece, const std::uint32_t* was) const {
  std::uint32_t* others[kMaxLayers];
  const auto all = std::span(blended_).subspan(piece.blended, spec_.blended);
  const std::span held(
      others, std::ranges::copy_if(all, others, [](auto* tile) { return tile != nullptr; }).out);
  for (std::int64_t row = 0; row < piece.box.rows; ++row) {
    const std::size_t first = OffsetInTile(piece.box.col0, piece.box.row0 + row, canvas_.Pitch());
    for (std::size_t col = 0, at = first; std::cmp_less(col, piece.box.cols); ++col, ++at) {
      if (piece.tile[at] == was[row * kRow + col]) continue;
      const std::uint32_t left = kPostMax - piece.tile[at];
      std::int64_t total = 0;
      for (const std::uint32_t* other : held) total += other[at];
      if (total == 0) {
        (layer_ == 1 ? piece.tile : all.front())[at] += left;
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

void Sculptor::Work(const Group& group, Bench& bench) const {
  // Filters are found once for all the pieces, unless those are few and far apart.
  const View* views = views_.data() + group.views;
  const bool shared_filter = group.posts >= group.box.cols * group.box.rows;
  if (reads_.filters && shared_filter) filters_.Find(views, group.box, bench.filter);
  for (const Piece& piece : std::span(pieces_).subspan(group.begin, group.end - group.begin)) {
    if (piece.unfilled) std::copy_n(piece.unfilled, kWorldTilePosts, piece.tile);
    const Stamp& stamp = stamps_[piece.stamp];
    const Region& box = piece.box;
    const std::size_t first = OffsetInTile(box.col0, box.row0, canvas_.Pitch());
    const Mode& mode = ModeOf(*stamp.brush);
    Patch patch{.posts = piece.tile + first,
                .before = piece.before ? piece.before + first : nullptr,
                .pitch = canvas_.Pitch(),
                .weights = bench.weights,
                .amount = stamp.amount,
                .levels = levels_.data() + piece.levels,
                .levels_pitch = piece.levels_pitch,
                .is_signed = stamp.brush->zero != 0,
                .cols = static_cast<int>(box.cols),
                .rows = static_cast<int>(box.rows)};
    stamp.sweep != nullptr ? WeighSweep(stamp, box, patch, bench) : WeighDab(stamp, box, bench);
    if (reads_.filters) {
      std::int32_t* shares =
          bench.filter + (box.row0 - group.box.row0) * kRow + (box.col0 - group.box.col0);
      if (!shared_filter) filters_.Find(views, box, shares);
      EachWeight(box, bench.weights,
                 [=](std::int64_t weight, int at) { return TimesShare(weight, shares[at]); });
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
    if (IsBlended()) Rebalance(piece, spare);
  }
}

}  // namespace tsbm::detail
