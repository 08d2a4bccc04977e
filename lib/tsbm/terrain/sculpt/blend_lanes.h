// The twin of BlendScalar. blend.cpp includes it once for each instruction set.

namespace {

// For a weight up to 65536. The whole part of the product and its fraction are taken apart.
inline Lanes ShareOf(Lanes whole, Lanes weight, Lanes half = 32768) {
  return (whole >> 16) * weight + (((whole & 65535) * weight + half) >> 16);
}

inline Lanes Distance(Lanes a, Lanes b) { return MaxU(a, b) - MinU(a, b); }

inline Lanes Toward(Lanes level, Lanes post, Lanes weight) {
  const Lanes change = ShareOf(Distance(level, post), weight, IfLessU(level, post, 32767, 32768));
  return IfLessU(level, post, post - change, post + change);
}

inline Lanes AtMost(Lanes room, Lanes change, Lanes& saturated) {
  saturated = IfLessU(room, change, saturated + 1, saturated);
  return MinU(room, change);
}

inline int64_t Total(Lanes counts) {
  uint32_t each[kLanes];
  Store(each, counts);
  return std::accumulate(each, each + kLanes, int64_t{0});
}

template <Blending kBlending, bool kSigned>
inline Lanes Blended(Lanes post, Lanes weight, Lanes amount, Lanes& low, Lanes& high) {
  if constexpr (kSigned) {
    const Lanes change = ShareOf(amount, Max(weight, 0 - weight), ShiftSigned(weight, 31) + 32768);
    const Lanes way = kBlending == Blending::kAdd ? weight : 0 - weight;
    return post + AtMost(kPostMax - post, IfLess(way, 0, 0, change), high) -
           AtMost(post, IfLess(way, 0, change, 0), low);
  }
  switch (kBlending) {
    case Blending::kAdd:
      return post + AtMost(kPostMax - post, ShareOf(amount, weight), high);
    case Blending::kSubtract:
      return post - AtMost(post, ShareOf(amount, weight), low);
    case Blending::kMax:
      return MaxU(post, ShareOf(amount, weight));
    case Blending::kUpTo:
      return post + ShareOf(MaxU(amount, post) - post, weight);
    case Blending::kDownTo:
      return post - ShareOf(post - MinU(amount, post), weight, 32767);
    default:
      return Toward(amount, post, weight);
  }
}

// A vector with a weight or an amount that outgrows 32 bits goes to the scalar code.
template <Blending kBlending, bool kSigned = false, bool kPlain = false>
Saturation BlendRows(const Patch patch, const Region part) {
  const bool has_amounts = !kPlain && patch.amounts != nullptr;
  const bool has_before = !kPlain && patch.before != nullptr;
  if constexpr (!kPlain && !kSigned) {  // The usual dab gets a loop of its own.
    if (!has_amounts && !has_before) return BlendRows<kBlending, false, true>(patch, part);
  }
  Saturation saturation;
  Lanes low = 0;
  Lanes high = 0;
  const Lanes one_amount = static_cast<uint32_t>(patch.amount);
  for (auto col = static_cast<int>(part.col0); col < part.Right(); col += kLanes) {
    const int count = std::min(kLanes, static_cast<int>(part.Right()) - col);
    for (auto row = static_cast<int>(part.row0); row < part.Bottom(); ++row) {
      const Lanes weight = Load(patch.weights + row * kRow + col, count);
      if (kBlending != Blending::kAdd && !Any(weight)) continue;  // Adding is quicker than asking.
      Lanes amount = one_amount;
      Lanes unusual = kSigned ? IfLessU(131072, weight + 65536, 1, 0) : 0;
      if constexpr (kBlending == Blending::kTowardLevels) {
        amount = Load(patch.levels + row * patch.levels_pitch + col, count);
      } else if (has_amounts) {
        const int64_t* amounts = patch.amounts + row * kRow + col;
        const int first = std::min(count, kLanes / 2);
        const LanePair halves =
            Unzip(Load(amounts, 2 * first), Load(amounts + first, 2 * (count - first)));
        amount = halves.even;
        unusual = MaxU(unusual, MinU(weight, IfLessU(kPostMax, amount, 1, halves.odd)));
      }
      if ((kSigned || has_amounts) && Any(unusual)) [[unlikely]] {
        saturation += BlendScalar(kBlending, patch, {col, row, count, 1});
        continue;
      }
      const std::size_t at = row * patch.pitch + col;
      const Lanes post = Load(patch.posts + at, count);
      const Lanes was = has_before ? Load(patch.before + at, count) : post;
      Lanes result = Blended<kBlending, kSigned>(was, weight, amount, low, high);
      if (has_before) {
        result = IfLessU(Distance(post, was), Distance(result, was), result, post);
      }
      Store(patch.posts + at, result, count);
    }
  }
  return {saturation.low + Total(low), saturation.high + Total(high)};
}

Saturation BlendLanes(Blending blending, const Patch& patch, const Region& part) {
  using enum Blending;
  if (patch.is_signed) {
    if (blending == kAdd) return BlendRows<kAdd, true>(patch, part);
    if (blending == kSubtract) return BlendRows<kSubtract, true>(patch, part);
    return BlendScalar(blending, patch, part);
  }
  switch (blending) {
    case kAdd:
      return BlendRows<kAdd>(patch, part);
    case kSubtract:
      return BlendRows<kSubtract>(patch, part);
    case kMax:
      return BlendRows<kMax>(patch, part);
    case kUpTo:
      return BlendRows<kUpTo>(patch, part);
    case kDownTo:
      return BlendRows<kDownTo>(patch, part);
    case kToward:
      return BlendRows<kToward>(patch, part);
    default:
      return BlendRows<kTowardLevels>(patch, part);
  }
}

}  // namespace
