#include "tsbm/image/detail/readers.h"

#include <algorithm>
#include <utility>

#include "tsbm/image/detail/samples.h"
#include "tsbm/import/steps.h"

namespace tsbm::detail {
namespace {

template <typename Sample>
Pixels Darkness(const Pixels& pixels) {
  constexpr std::uint64_t kWhite = Sample(~Sample{0});
  const int channels = pixels.Channels();
  Pixels plane(pixels.Dimensions(), 1, pixels.Type());
  const Sample* pixel = pixels.Samples<Sample>().data();
  for (Sample& paint : plane.Samples<Sample>()) {
    // Krita's weights.
    const std::uint64_t gray =
        channels < 3 ? pixel[0] : (11 * pixel[0] + 16 * pixel[1] + 5 * pixel[2]) / 32;
    const std::uint64_t alpha = channels % 2 == 0 ? pixel[channels - 1] : kWhite;
    paint = Rescaled<Sample>((kWhite - gray) * alpha, kWhite * kWhite);
    pixel += channels;
  }
  plane.Meaning().white_paints = true;
  return plane;
}

}  // namespace

ByteBuffer ReadPart(const SetFile& file, std::uint64_t offset, std::uint64_t count) {
  ByteBuffer part(offset < file.size ? std::min(count, file.size - offset) : 0);
  if (part.size() == 0 || file.read(offset, {part.data(), part.size()})) return part;
  throw Error{ErrorCode::kCorruptImage,
              "part of the set cannot be read; export or download it again"};
}

Tip MakeTip(std::string name, std::function<Image(const ReadOptions&)> read) {
  return {std::move(name),
          [read = std::move(read)](const ReadOptions& options) { return Caught(read, options); }};
}

Tip DamagedTip(std::string name, const Error& error) {
  return {std::move(name), [error](const ReadOptions&) -> Result<Image> { return error; }};
}

Pixels DarkAndOpaque(const Pixels& pixels) {
  assert(pixels.Type() != SampleType::kF32);
  return pixels.Type() == SampleType::kU8 ? Darkness<std::uint8_t>(pixels)
                                          : Darkness<std::uint16_t>(pixels);
}

Pixels GbrCoverage(Pixels pixels) {
  if (pixels.Channels() < 3) return pixels;
  Pixels alpha = std::move(ExtractPlane(pixels.View(), Channel::kAlpha)->plane);
  alpha.Meaning().white_paints = true;
  return alpha;
}

}  // namespace tsbm::detail
