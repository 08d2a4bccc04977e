#include "tsbm/import/import.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "tsbm/base/units.h"
#include "tsbm/import/detail/inspect.h"
#include "tsbm/import/steps.h"
#include "tsbm/mask/detail/content_hash.h"

namespace tsbm {
namespace {

Status CheckPixels(const PixelView& pixels, std::optional<Range> range) {
  const auto [shorter, longer] = std::minmax(pixels.size.width, pixels.size.height);
  if (pixels.data == nullptr || shorter < 1 || pixels.channels < 1 || pixels.channels > 4) {
    return Error{ErrorCode::kBadValue, "a picture has at least one pixel, of 1 to 4 channels"};
  }
  if (longer > kMaxImageSide) {
    return Error{ErrorCode::kPastLimit, "a picture's side of " + std::to_string(longer) +
                                            " is past the limit of 16385; scale it down first"};
  }
  if (range && !(range->low < range->high && std::isfinite(range->high - range->low))) {
    return Error{ErrorCode::kBadValue, "a range runs from a finite number to a higher one"};
  }
  return {};
}

// The side that the mask will have, if the pixels and options are sound.
Result<int> CheckedSide(const PixelView& pixels, const ImportOptions& options) {
  if (Status sound = CheckPixels(pixels, options.range); !sound) return sound.error();
  if (options.bits != 0 && options.bits != 8 && options.bits != 16) {
    return Error{ErrorCode::kBadBits, "a mask has 8 or 16 bits a sample"};
  }
  if (!(options.fade_percent >= 0 && options.fade_percent <= 100)) {
    return Error{ErrorCode::kBadValue, "a fade is from 0 to 100 percent"};
  }
  if (options.side == 0) return ChooseSide(pixels.size);
  if (Status sound = MaskShape{options.side}.Check(); !sound) return sound.error();
  return options.side;
}

// `owner`, if there is one, holds the pixels and may be emptied.
Result<Imported> ImportFrom(const PixelView& pixels, Pixels* owner, const ImportOptions& options) {
  const Result<int> side = CheckedSide(pixels, options);
  if (!side) return side.error();
  Imported result;
  Pixels& plane = result.plane;
  std::vector<Finding>& findings = result.findings;

  result.channel = ChooseChannel(pixels, options.channel);
  if (options.channel == Channel::kAuto && result.channel == Channel::kMasked) {
    findings.push_back({FindingCode::kTwoShapes,
                        "colour and alpha both hold a shape, so they were multiplied; choose with "
                        "--channel gray, alpha or masked"});
  }
  const bool is_plane = pixels.channels == 1 && pixels.type != SampleType::kF32;
  if (owner != nullptr && is_plane && result.channel != Channel::kAlpha) {
    plane = std::move(*owner);
  } else {
    Result<Extracted> extracted = ExtractPlane(pixels, result.channel, options.range);
    if (!extracted) return extracted.error();
    if (owner != nullptr) *owner = Pixels();
    plane = std::move(extracted->plane);
    if (extracted->top > 1) {
      findings.push_back({FindingCode::kScaledFloat,
                          "the floats reach " + detail::FloatText(extracted->top) +
                              ", which became white; choose another scale with --range LO:HI"});
    }
  }
  const bool deep = pixels.type != SampleType::kU8;
  if (deep && options.bits != 8) detail::InspectLevels(plane.View(), findings);

  if (options.invert) Invert(plane);
  if (options.normalize) Normalize(plane);
  if (options.flip_y) FlipY(plane);
  result.resampled = pixels.size != Size{*side, *side};
  if (result.resampled) plane = Fit(plane.View(), *side, options.fit);
  // The fade comes after the fit, which would otherwise crop it off or blur it back above zero.
  const Region picture = FittedRegion(pixels.size, *side, options.fit);
  if (options.fade_percent > 0) Fade(plane, picture, options.fade_percent);
  SetDepth(plane, options.bits != 0 ? options.bits : deep || result.resampled ? 16 : 8);

  detail::InspectShape(plane.View(), picture, findings);
  if (pixels.meaning.white_paints && !options.invert) {
    std::erase_if(findings, [](const Finding& f) { return f.code == FindingCode::kInverted; });
  }
  for (Finding& finding : findings) {
    if (finding.code != FindingCode::kInverted || !options.invert) continue;
    finding.message = "the border is white after inverting; try without --invert";
  }
  std::ranges::sort(findings, {}, &Finding::code);
  return result;
}

}  // namespace

Result<Imported> Import(const PixelView& pixels, const ImportOptions& options) {
  return ImportFrom(pixels, nullptr, options);
}

Result<Imported> Import(Pixels&& pixels, const ImportOptions& options) {
  return ImportFrom(pixels.View(), &pixels, options);
}

Result<BrushMask::Ptr> MakeMask(const Pixels& plane, std::pmr::memory_resource* resource) {
  const int side = plane.Dimensions().width;
  return plane.Type() == SampleType::kU8
             ? BrushMask::FromSamples8(side, plane.Samples<std::uint8_t>(), resource)
             : BrushMask::FromSamples16(side, plane.Samples<std::uint16_t>(), resource);
}

std::uint64_t MaskHash(const Pixels& plane) {
  const int side = plane.Dimensions().width;
  assert(plane.Channels() == 1 && plane.Dimensions().height == side && MaskShape{side}.Check());
  return plane.Type() == SampleType::kU8
             ? detail::ContentHash(MaskShape{side, 8}.Header(), plane.Bytes())
             : detail::ContentHash(MaskShape{side, 16}.Header(), plane.Samples<std::uint16_t>());
}

Result<Pixels> ImportHeights(const PixelView& pixels, std::optional<Range> range) {
  if (Status sound = CheckPixels(pixels, range); !sound) return sound.error();
  const Channel colour = ChooseChannel(pixels, Channel::kGray);
  if (pixels.type == SampleType::kF32 && !range) {
    const Result<Range> found = detail::FloatExtent(pixels, colour);
    if (!found) return found.error();
    if (found->low < 0 || found->high > 1) return detail::NeedsRange(*found);
  }
  Result<Extracted> extracted = ExtractPlane(pixels, colour, range);
  if (!extracted) return extracted.error();
  SetDepth(extracted->plane, 16);
  return std::move(extracted->plane);
}

}  // namespace tsbm
