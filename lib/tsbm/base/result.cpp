#include "tsbm/base/result.h"

namespace tsbm {

std::string_view Name(ErrorCode code) {
  switch (code) {
      // clang-format off
    case ErrorCode::kShortHeader:       return "short-header";
    case ErrorCode::kBadMagic:          return "bad-magic";
    case ErrorCode::kBadVersion:        return "bad-version";
    case ErrorCode::kBadBits:           return "bad-bits";
    case ErrorCode::kBadSide:           return "bad-side";
    case ErrorCode::kTooFewBytes:       return "too-few-bytes";
    case ErrorCode::kTrailingBytes:     return "trailing-bytes";
    case ErrorCode::kHashCollision:     return "hash-collision";
    case ErrorCode::kOverBudget:        return "over-budget";
    case ErrorCode::kUnknownHash:       return "unknown-hash";
    case ErrorCode::kUnknownFormat:     return "unknown-format";
    case ErrorCode::kUnsupportedFormat: return "unsupported-format";
    case ErrorCode::kCorruptImage:      return "corrupt-image";
    case ErrorCode::kNeedsRawSize:      return "needs-raw-size";
    case ErrorCode::kNeedsRange:        return "needs-range";
    case ErrorCode::kNeedsSide:         return "needs-side";
    case ErrorCode::kNotFinite:         return "not-finite";
    case ErrorCode::kBadText:           return "bad-text";
    case ErrorCode::kBadValue:          return "bad-value";
    case ErrorCode::kPastLimit:         return "past-limit";
    case ErrorCode::kDamaged:           return "damaged";
    case ErrorCode::kCannotUndo:        return "cannot-undo";
    case ErrorCode::kCorruptPack:       return "corrupt-pack";
    case ErrorCode::kUnknownName:       return "unknown-name";
      // clang-format on
  }
  return "unknown";
}

}  // namespace tsbm
