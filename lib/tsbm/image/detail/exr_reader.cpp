#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfRgbaFile.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "tsbm/image/detail/exr_channels.h"
#include "tsbm/image/detail/exr_input.h"
#include "tsbm/image/detail/exr_structure.h"
#include "tsbm/image/detail/formats.h"
#include "tsbm/image/detail/samples.h"

namespace tsbm::detail {
namespace {

constexpr int kNoThreads = 0;  // The caller decides what runs in parallel.

struct Plan {
  int part = 0;
  ExrChannels channels;
  bool integers = false;
  Imf::Compression compression = Imf::NO_COMPRESSION;
  Imath::Box2i data;   // The pixels that are stored.
  Imath::Box2i frame;  // The picture.
  std::vector<ExrChunk> chunks;
};

Size SizeOf(const Imath::Box2i& box) { return {box.size().x + 1, box.size().y + 1}; }

Result<Plan> ChoosePart(const std::vector<Imf::Header>& parts) {
  const auto flat = std::ranges::find_if_not(parts, IsDeep);
  if (flat == parts.end()) return Unsupported("a deep EXR", "flatten it first");
  const std::optional<ExrChannels> channels = ChooseExrChannels(flat->channels());
  if (!channels) {
    return Unsupported(
        "an EXR with no one picture among its channels (" + ListExrChannels(flat->channels()) + ")",
        "save the one you want alone, or as R, G and B");
  }
  Plan plan{.part = static_cast<int>(flat - parts.begin()),
            .channels = *channels,
            .integers = true,
            .compression = flat->compression(),
            .data = flat->dataWindow(),
            .frame = flat->displayWindow()};
  for (const std::string& name : channels->names) {
    const Imf::Channel* channel = flat->channels().findChannel(name);
    if (channel != nullptr && channel->type != Imf::UINT) plan.integers = false;
    if (channel != nullptr && (channel->xSampling != 1 || channel->ySampling != 1)) {
      return Unsupported("an EXR whose picture is subsampled", "save it at full resolution");
    }
  }
  // Data that has only been moved, or that misses the display window, is itself the picture.
  if (plan.data.size() == plan.frame.size() || !plan.data.intersects(plan.frame)) {
    plan.frame = plan.data;
  }
  return plan;
}

Result<Plan> MakePlan(Bytes file) {
  const Result<ExrStructure> exr = ReadExrStructure(file);
  if (!exr) return exr.error();
  Result<Plan> plan = ChoosePart(exr->parts);
  if (!plan) return plan;
  const Size data = SizeOf(plan->data);
  const Size frame = SizeOf(plan->frame);
  for (const Size size : {data, frame}) {
    const Result<Size> within = CheckSize("EXR", size.width, size.height);
    if (!within) return within.error();
  }
  // Nothing else in the file vouches for the display window.
  if (frame.Area() > std::max<std::size_t>(64 * data.Area(), 2048 * 2048)) {
    return Unsupported("an EXR of " + SizeText(frame.width, frame.height) + " that stores only " +
                           SizeText(data.width, data.height),
                       "crop it to its data window");
  }
  Result<std::vector<ExrChunk>> chunks = FindExrChunks(file, *exr, plan->part);
  if (!chunks) return chunks.error();
  plan->chunks = std::move(*chunks);
  return plan;
}

Pixels ReadChannels(Bytes file, const Plan& plan) {
  ExrInput input(file);
  Imf::MultiPartInputFile parts(input, kNoThreads, /*reconstructChunkOffsetTable=*/false);
  Imf::InputPart part(parts, plan.part);
  const std::vector<std::string>& names = plan.channels.names;
  Pixels pixels(SizeOf(plan.data), static_cast<int>(names.size()), SampleType::kF32);
  Imf::FrameBuffer frame;
  for (std::size_t c = 0; c < names.size(); ++c) {
    frame.insert(names[c], Imf::Slice::Make(plan.integers ? Imf::UINT : Imf::FLOAT,
                                            &pixels.Samples<float>()[c], plan.data,
                                            names.size() * sizeof(float)));
  }
  part.setFrameBuffer(frame);
  part.readPixels(plan.data.min.y, plan.data.max.y);
  if (plan.integers) WideIntegersToFloats(pixels, /*is_signed=*/false);
  return pixels;
}

Pixels ReadLuminanceAndChroma(Bytes file, const Plan& plan) {
  ExrInput input(file);
  Imf::RgbaInputFile rgba(input, *plan.channels.chroma_layer, kNoThreads);
  const bool has_alpha = plan.channels.names.size() == 2;
  Pixels pixels(SizeOf(plan.data), has_alpha ? 4 : 3, SampleType::kF32);
  std::vector<Imf::Rgba> row(pixels.Dimensions().width);
  rgba.setFrameBuffer(Imf::ComputeBasePointer(row.data(), {plan.data.min.x, 0}, row.size()), 1, 0);
  float* out = pixels.Samples<float>().data();
  for (int y = plan.data.min.y; y <= plan.data.max.y; ++y) {
    rgba.readPixels(y);
    for (const Imf::Rgba& pixel : row) {
      const float samples[] = {pixel.r, pixel.g, pixel.b, pixel.a};
      out = std::copy_n(samples, pixels.Channels(), out);
    }
  }
  return pixels;
}

// What the data window leaves out of the frame is zero, and what it adds is dropped.
Pixels PlaceInFrame(const Pixels& data, const Plan& plan) {
  const std::size_t channels = data.Channels();
  Pixels framed(SizeOf(plan.frame), data.Channels(), SampleType::kF32);
  std::ranges::fill(framed.Samples<float>(), 0.0F);
  const int left = std::max(plan.data.min.x, plan.frame.min.x);
  const int right = std::min(plan.data.max.x, plan.frame.max.x);
  const int bottom = std::min(plan.data.max.y, plan.frame.max.y);
  for (int y = std::max(plan.data.min.y, plan.frame.min.y); y <= bottom; ++y) {
    const auto start_in = [&](const Imath::Box2i& box) {
      return channels * (std::int64_t{y - box.min.y} * SizeOf(box).width + left - box.min.x);
    };
    std::copy_n(&data.Samples<float>()[start_in(plan.data)], channels * (right - left + 1),
                &framed.Samples<float>()[start_in(plan.frame)]);
  }
  return framed;
}

}  // namespace

Result<Pixels> ReadExr(Bytes file, const ReadOptions& options) {
  const Result<Plan> plan = CatchExr([&] { return MakePlan(file); });
  if (!plan) return plan.error();
  const bool chroma = plan->channels.chroma_layer && plan->part == 0;
  const bool framed = plan->frame != plan->data;
  const std::size_t area = SizeOf(plan->data).Area() + (framed ? SizeOf(plan->frame).Area() : 0);
  Announce(options, SizeOf(plan->frame),
           area * sizeof(float) * (plan->channels.names.size() + (chroma ? 2 : 0)));

  if (const Status exact = CheckExrChunks(plan->chunks, plan->compression); !exact) {
    return exact.error();
  }
  Result<Pixels> pixels = CatchExr([&]() -> Result<Pixels> {
    return chroma ? ReadLuminanceAndChroma(file, *plan) : ReadChannels(file, *plan);
  });
  if (pixels && framed) return PlaceInFrame(*pixels, *plan);
  return pixels;
}

}  // namespace tsbm::detail
