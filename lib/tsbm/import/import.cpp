#include "tsbm/import/import.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "tsbm/base/units.h"
#include "tsbm/import/detail/stages.h"
#include "tsbm/import/steps.h"
#include "tsbm/mask/detail/content_hash.h"

namespace tsbm {
namespace {

// The side that the mask will have, if the options are sound.
Result<int> CheckedSide(Size picture, const ImportOptions& options) {
  if (options.bits != 0 && options.bits != 8 && options.bits != 16) {
    return Error{ErrorCode::kBadBits, "a mask has 8 or 16 bits a sample"};
  }
  if (!(options.fade_percent >= 0 && options.fade_percent <= 100)) {
    return Error{ErrorCode::kBadValue, "a fade is from 0 to 100 percent"};
  }
  if (!(options.zero >= 0 && options.zero <= 1))
    return Error{ErrorCode::kBadValue, "zero is from 0 to 1"};
  if (options.side == 0) return ChooseSide(picture);
  if (Status sound = MaskShape{options.side}.Check(); !sound) return sound.error();
  return options.side;
}

// `owner`, if there is one, holds the pixels and may be emptied.
Result<detail::Levels> TakeLevels(const PixelView& pixels, Pixels* owner,
                                  const ImportOptions& options) {
  const bool is_plane =
      pixels.channels == 1 && pixels.type != SampleType::kF32 && pixels.meaning.void_sample < 0;
  const bool as_it_is = !options.crop && !options.range && !options.auto_range &&
                        options.channel != Channel::kAlpha && options.channel != Channel::kColour &&
                        !detail::IsPacked(options.channel);
  if (owner != nullptr && is_plane && as_it_is) {
    const Channel channel = ChooseChannel(pixels, options.channel);
    owner->Meaning() = {};
    return detail::Levels{{std::move(*owner)}, channel, pixels.type != SampleType::kU8};
  }
  Result<detail::Levels> levels =
      detail::ExtractLevels(pixels, options, detail::Peak::kBecomesWhite);
  if (levels && owner != nullptr) *owner = Pixels();
  return levels;
}

// Fits the advice of findings about the samples to the file and the options that made them.
void Advise(std::vector<Finding>& findings, const PixelView& pixels, const ImportOptions& options) {
  const SampleMeaning& meaning = pixels.meaning;
  const bool heights = meaning.elevation || detail::IsPacked(options.channel);
  if ((meaning.white_paints || heights || options.channel == Channel::kColour) && !options.invert) {
    std::erase_if(findings, [](const Finding& f) { return f.code == FindingCode::kInverted; });
  }
  for (Finding& finding : findings) {
    if (finding.code == FindingCode::kInverted && options.invert) {
      finding.message = "the border is white after inverting; try without --invert";
    } else if (finding.code == FindingCode::kBlank && options.range && !options.auto_range) {
      finding.message = "every sample is zero, so the range may lie above them; try --range auto";
    } else if (finding.code == FindingCode::kBlank && heights && options.auto_range) {
      finding.message = "the ground is flat, so every sample is zero; choose a place that is not";
    } else if (finding.code == FindingCode::kBlank && pixels.channels == 1) {
      finding.message = "every sample is zero, in its only channel; leave it out, or --allow blank";
    }
  }
  std::ranges::sort(findings, {}, &Finding::code);
}

// The hash of Fit's square.
std::uint64_t HashOfFit(const PixelView& plane, int side, const ImportOptions& options) {
  return detail::ContentHash(MaskShape{side, 16}.Header(), [&](const detail::SampleSink& add) {
    detail::FitInBands(plane, side, options.fit, options.zero, add);
  });
}

Result<Imported> RunSteps(const PixelView& whole, Pixels* owner, const ImportOptions& options,
                          bool hash_only = false) {
  const Result<PixelView> pixels = detail::CheckedView(whole, options);
  if (!pixels) return pixels.error();
  const Result<int> side = CheckedSide(pixels->size, options);
  if (!side) return side.error();
  std::vector<Finding> findings;
  detail::InspectPacking(*pixels, options.channel, findings);

  Result<detail::Levels> levels = TakeLevels(*pixels, owner, options);
  if (!levels) return levels.error();
  Pixels& plane = levels->plane;
  if (options.channel == Channel::kAuto && levels->channel == Channel::kMasked) {
    findings.push_back({FindingCode::kTwoShapes,
                        "colour and alpha both hold a shape, so they were multiplied; choose with "
                        "--channel gray, alpha or masked"});
  }
  if (levels->top > 1) {
    findings.push_back(
        {FindingCode::kScaledFloat,
         (levels->top < 1.05 ? "slight: the floats reach " : "the floats reach ") +
             detail::FloatText(levels->top) +
             ", which became white; choose another scale with --range auto or LO:HI"});
  }
  if (const std::size_t voids = levels->voids.count; voids != 0) {
    findings.push_back(
        {FindingCode::kVoids, std::to_string(voids) + (voids == 1 ? " void" : " voids") +
                                  " became 0; leave them out with --crop if they show"});
  }
  if (levels->deep && options.bits != 8) detail::InspectLevels(plane.View(), findings);

  if (options.invert) Invert(plane);
  if (options.normalize) Normalize(plane);
  levels->voids.Blacken(plane);
  if (options.flip_y) FlipY(plane);
  const bool resampled = pixels->size != Size{*side, *side};
  constexpr int kStreamedSide = 8192;
  const MaskShape shape{*side, options.bits != 0           ? options.bits
                               : levels->deep || resampled ? 16
                                                           : 8};
  Region picture{0, 0, pixels->size.width, pixels->size.height};
  std::uint64_t hash = 0;
  if (hash_only && resampled && *side >= kStreamedSide && shape.bits == 16 &&
      options.fade_percent == 0 && options.fit != FitMode::kCrop) {
    hash = HashOfFit(plane.View(), *side, options);  // The findings are of the unfitted picture.
  } else {
    if (resampled) plane = Fit(plane.View(), *side, options.fit, options.zero);
    // The fade comes after the fit, which would otherwise crop it off or blur it back above zero.
    picture = FittedRegion(pixels->size, *side, options.fit);
    if (options.fade_percent > 0) Fade(plane, picture, options.fade_percent, options.zero);
    SetDepth(plane, shape.bits);
  }

  detail::InspectShape(plane.View(), picture, detail::LevelOf(options.zero), findings);
  Advise(findings, *pixels, options);
  return Imported{std::move(plane),         levels->channel, resampled, std::move(findings),
                  std::move(levels->notes), levels->extent,  shape,     hash};
}

Result<Imported> ImportFrom(const PixelView& pixels, Pixels* owner, ImportOptions options) {
  if (!options.auto_invert) return RunSteps(pixels, owner, options);
  ImportOptions unfaded = options;
  unfaded.fade_percent = 0;  // It would hide a white border.
  Result<Imported> imported = RunSteps(pixels, nullptr, unfaded);
  if (!imported) return imported;
  const bool inverted =
      std::ranges::count(imported->findings, FindingCode::kInverted, &Finding::code) != 0;
  if (!inverted && options.fade_percent == 0) return imported;
  options.invert = options.invert != inverted;
  imported = RunSteps(pixels, owner, options);
  if (imported && inverted)
    imported->notes.emplace_back("its border was white, so it was inverted");
  return imported;
}

}  // namespace

Result<PixelView> Crop(const PixelView& pixels, Region area) {
  if (!CheckRegion(area) || !Region{0, 0, pixels.size.width, pixels.size.height}.Contains(area)) {
    return Error{ErrorCode::kBadValue, "the crop does not lie inside the picture, which is " +
                                           std::to_string(pixels.size.width) + "x" +
                                           std::to_string(pixels.size.height) +
                                           "; columns and rows count from 0"};
  }
  const std::size_t pixel_bytes = SampleBytes(pixels.type) * pixels.channels;
  PixelView window = pixels;
  window.size = SizeOf(area);
  if (window.row_bytes == 0) window.row_bytes = pixel_bytes * pixels.size.width;
  window.data = static_cast<const std::uint8_t*>(pixels.data) + window.row_bytes * area.row0 +
                pixel_bytes * area.col0;
  return window;
}

Result<PixelView> detail::CheckedView(const PixelView& pixels, const ImportOptions& options) {
  const auto [shorter, longer] = std::minmax(pixels.size.width, pixels.size.height);
  if (pixels.data == nullptr || shorter < 1 || pixels.channels < 1 || pixels.channels > 4) {
    return Error{ErrorCode::kBadValue, "a picture has at least one pixel, of 1 to 4 channels"};
  }
  if (longer > kMaxImageSide) {
    return Error{ErrorCode::kPastLimit, "a picture's side of " + std::to_string(longer) +
                                            " is past the limit of 16385; scale it down first"};
  }
  const std::optional<Range>& range = options.range;
  if (range && !(range->low < range->high && std::isfinite(range->high - range->low))) {
    return Error{ErrorCode::kBadValue, "a range runs from a finite number to a higher one"};
  }
  return options.crop ? Crop(pixels, *options.crop) : pixels;
}

Result<Imported> Import(const PixelView& pixels, const ImportOptions& options) {
  return ImportFrom(pixels, nullptr, options);
}

Result<Imported> Import(Pixels&& pixels, const ImportOptions& options) {
  return ImportFrom(pixels.View(), &pixels, options);
}

Result<Imported> ImportHash(Pixels&& pixels, const ImportOptions& options) {
  Result<Imported> imported = options.auto_invert
                                  ? ImportFrom(pixels.View(), &pixels, options)
                                  : RunSteps(pixels.View(), &pixels, options, /*hash_only=*/true);
  if (!imported) return imported;
  if (imported->hash == 0) imported->hash = MaskHash(imported->plane);
  imported->plane = Pixels();
  return imported;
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

}  // namespace tsbm
