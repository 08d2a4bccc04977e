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

template <EditMode kMode, bool kSigned>
inline Lanes Blended(Lanes post, Lanes weight, Lanes amount, Lanes& low, Lanes& high) {
  if constexpr (kSigned) {
    const Lanes change = ShareOf(amount, Max(weight, 0 - weight), ShiftSigned(weight, 31) + 32768);
    const Lanes way = kMode == EditMode::kRaise ? weight : 0 - weight;
    return post + AtMost(kPostMax - post, IfLess(way, 0, 0, change), high) -
           AtMost(post, IfLess(way, 0, change, 0), low);
  }
  switch (kMode) {
    case EditMode::kRaise:
      return post + AtMost(kPostMax - post, ShareOf(amount, weight), high);
    case EditMode::kLower:
      return post - AtMost(post, ShareOf(amount, weight), low);
    case EditMode::kMax:
      return MaxU(post, ShareOf(amount, weight));
    case EditMode::kFill:
      return post + ShareOf(MaxU(amount, post) - post, weight);
    case EditMode::kCut:
      return post - ShareOf(post - MinU(amount, post), weight, 32767);
    default:
      return Toward(amount, post, weight);
  }
}

// A vector with a weight or an amount that outgrows 32 bits goes to the scalar code.
template <EditMode kMode, bool kSigned = false, bool kPlain = false>
Saturation BlendRows(const Rule& rule, const Patch patch, const Box part) {
  const bool has_amounts = !kPlain && patch.amounts != nullptr;
  const bool has_before = !kPlain && patch.before != nullptr;
  if constexpr (!kPlain && !kSigned) {  // The usual dab gets a loop with no branch in it.
    if (!has_amounts && !has_before) return BlendRows<kMode, false, true>(rule, patch, part);
  }
  Saturation saturation;
  Lanes low = 0;
  Lanes high = 0;
  const Lanes one_amount = static_cast<uint32_t>(patch.amount);
  for (auto col = static_cast<int>(part.x0); col < part.x1; col += kLanes) {
    const int count = std::min(kLanes, static_cast<int>(part.x1) - col);
    for (auto row = static_cast<int>(part.y0); row < part.y1; ++row) {
      const Lanes weight = Load(patch.weights + row * kRow + col, count);
      Lanes amount = one_amount;
      Lanes unusual = kSigned ? IfLessU(131072, weight + 65536, 1, 0) : 0;
      if constexpr (kMode == EditMode::kSmooth) {
        amount = Load(patch.means + row * patch.means_pitch + col, count);
      } else if (has_amounts) {
        const int64_t* amounts = patch.amounts + row * kRow + col;
        const int first = std::min(count, kLanes / 2);
        const LanePair halves =
            Unzip(Load(amounts, 2 * first), Load(amounts + first, 2 * (count - first)));
        amount = halves.even;
        unusual = MaxU(unusual, MinU(weight, IfLessU(kPostMax, amount, 1, halves.odd)));
      }
      if ((kSigned || has_amounts) && Any(unusual)) [[unlikely]] {
        const Saturation counted = BlendScalar(rule, patch, {col, row, col + count, row + 1});
        saturation = {saturation.low + counted.low, saturation.high + counted.high};
        continue;
      }
      const std::size_t at = row * patch.pitch + col;
      const Lanes post = Load(patch.posts + at, count);
      const Lanes was = has_before ? Load(patch.before + at, count) : post;
      Lanes result = Blended<kMode, kSigned>(was, weight, amount, low, high);
      if (has_before) {
        result = IfLessU(Distance(post, was), Distance(result, was), result, post);
      }
      Store(patch.posts + at, result, count);
    }
  }
  return {saturation.low + Total(low), saturation.high + Total(high)};
}

// Finds the levels of a few rows in scalar code, and sets the posts toward them in vectors.
Saturation BlendTerraces(const Rule& rule, const Patch& patch, const Box& part) {
  constexpr int kRows = 8;
  const Terraces terraces(rule);
  int64_t levels[kRows * kRow];
  Saturation saturation;
  for (auto top = static_cast<int>(part.y0); top < part.y1; top += kRows) {
    const int rows = std::min(kRows, static_cast<int>(part.y1) - top);
    const Patch band{patch.posts + top * patch.pitch,
                     patch.before != nullptr ? patch.before + top * patch.pitch : nullptr,
                     patch.pitch,
                     patch.weights + top * kRow,
                     0,
                     levels};
    for (int row = 0; row < rows; ++row) {
      const uint32_t* was = (band.before != nullptr ? band.before : band.posts) + row * band.pitch;
      for (auto col = static_cast<int>(part.x0); col < part.x1; ++col) {
        levels[row * kRow + col] =
            band.weights[row * kRow + col] != 0 ? terraces.Level(was[col]) : 0;
      }
    }
    const Saturation counted = BlendRows<EditMode::kSet>(rule, band, {part.x0, 0, part.x1, rows});
    saturation = {saturation.low + counted.low, saturation.high + counted.high};
  }
  return saturation;
}

Saturation BlendLanes(const Rule& rule, const Patch& patch, const Box& part) {
  using enum EditMode;
  if (rule.is_signed) {
    if (rule.mode == kRaise) return BlendRows<kRaise, true>(rule, patch, part);
    if (rule.mode == kLower) return BlendRows<kLower, true>(rule, patch, part);
    return BlendScalar(rule, patch, part);
  }
  switch (rule.mode) {
    case kRaise:
      return BlendRows<kRaise>(rule, patch, part);
    case kLower:
      return BlendRows<kLower>(rule, patch, part);
    case kMax:
      return BlendRows<kMax>(rule, patch, part);
    case kFill:
      return BlendRows<kFill>(rule, patch, part);
    case kCut:
      return BlendRows<kCut>(rule, patch, part);
    case kSet:
      return BlendRows<kSet>(rule, patch, part);
    case kSmooth:
      return BlendRows<kSmooth>(rule, patch, part);
    default:
      return BlendTerraces(rule, patch, part);
  }
}

}  // namespace
