// Which part and channels of an EXR are its picture, and where its windows put them.

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfRgbaFile.h>
#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>
#include "tsbm/base/text.h"
#include "tsbm/image/detail/codec.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/formats/exr/structure.h"

namespace tsbm::detail {
namespace {

struct ExrChannels {
  // One for each channel of the pixels. A colour that the file lacks has a name that it lacks.
  std::vector<std::string> names;
  // Set if the colour is kept as luminance and chroma, of which `names` has only the luminance.
  std::optional<std::string> chroma_layer;
};

// From a channel's role, such as "r", to its full name, such as "diffuse.R".
using Layer = std::map<std::string, std::string>;

// By part, then by name.
using Layers = std::map<std::pair<int, std::string>, Layer>;

Layers SortIntoLayers(const std::vector<Imf::Header>& parts) {
  Layers layers;
  for (int part = 0; part < std::ssize(parts); ++part) {
    if (IsDeep(parts[part])) continue;
    const Imf::ChannelList& channels = parts[part].channels();
    for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
      const std::string name = channel.name();
      const std::size_t dot = name.rfind('.');
      const bool layered = dot != std::string::npos;
      std::string role = Lower(layered ? name.substr(dot + 1) : name);
      if (role == "red" || role == "green" || role == "blue" || role == "alpha") role.resize(1);
      layers[{part, layered ? name.substr(0, dot) : ""}].emplace(role, name);
    }
  }
  return layers;
}

bool HasColour(const Layer& layer) {
  // A Y beside an X is part of a vector.
  return layer.contains("r") || layer.contains("g") || layer.contains("b") ||
         (layer.contains("y") && !layer.contains("x"));
}

std::optional<ExrChannels> FromLayer(const std::string& layer_name, Layer layer) {
  const auto alpha = layer.extract("a");
  const auto colours = layer.count("r") + layer.count("g") + layer.count("b");
  ExrChannels chosen;
  if (colours >= 2) {
    for (const std::string role : {"r", "g", "b"}) {
      chosen.names.push_back(layer.contains(role) ? layer[role] : "absent " + role);
    }
  } else if (HasColour(layer)) {
    for (const std::string role : {"y", "r", "g", "b"}) {
      if (chosen.names.empty() && layer.contains(role)) chosen.names = {layer[role]};
    }
    if (layer.contains("ry") && layer.contains("by")) chosen.chroma_layer = layer_name;
  } else if (layer.size() == 1) {
    chosen.names = {layer.begin()->second};
  } else if (!layer.empty()) {
    return std::nullopt;
  }
  // Alpha on its own is read as gray, like any single channel.
  if (alpha) chosen.names.push_back(alpha.mapped());
  return chosen;
}

// What renderers and compositors call the finished picture.
bool IsMainName(const std::string& layer_or_part) {
  const std::string name = Lower(layer_or_part.substr(layer_or_part.rfind('.') + 1));
  return name.empty() || name == "combined" || name == "rgba" || name == "rgb" || name == "beauty";
}

// The layer that is the picture, or null if that would be a guess.
const Layers::value_type* ChooseLayer(const Layers& layers, const std::vector<Imf::Header>& parts) {
  using Entry = Layers::value_type;
  const auto colour = [](const Entry& entry) { return HasColour(entry.second); };
  const auto main = [&](const Entry& entry) {
    return colour(entry) && IsMainName(entry.first.second);
  };
  // Channels with no layer go by the name of their part, if any part's name settles it.
  const auto main_by_part = [&](const Entry& entry) {
    const Imf::Header& part = parts[entry.first.first];
    return main(entry) &&
           (!entry.first.second.empty() || !part.hasName() || IsMainName(part.name()));
  };
  auto found = std::ranges::find_if(layers, main_by_part);
  if (found == layers.end()) found = std::ranges::find_if(layers, main);
  if (found != layers.end()) return &*found;

  // Else the first part with colour, or the first of all, must leave one choice.
  const bool any_colour = std::ranges::any_of(layers, colour);
  found = any_colour ? std::ranges::find_if(layers, colour) : layers.begin();
  const auto rival = [&](const Entry& entry) {
    return entry.first.first == found->first.first && colour(entry) == any_colour;
  };
  return std::ranges::count_if(layers, rival) == 1 ? &*found : nullptr;
}

std::string ListChannels(const Layers& layers) {
  std::string list;
  for (const auto& [place, layer] : layers) {
    for (const auto& [role, name] : layer) list.append(list.empty() ? "" : ", ").append(name);
  }
  return Printable(list);
}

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
  if (std::ranges::all_of(parts, IsDeep)) return Unsupported("a deep EXR", "flatten it first");
  const Layers layers = SortIntoLayers(parts);
  const auto* layer = ChooseLayer(layers, parts);
  const auto channels = layer ? FromLayer(layer->first.second, layer->second) : std::nullopt;
  if (!channels) {
    return Unsupported(
        "an EXR with no one picture among its channels (" + ListChannels(layers) + ")",
        "save the one you want alone, or as R, G and B");
  }
  const Imf::Header* flat = &parts[layer->first.first];
  Plan plan{.part = layer->first.first,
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
#if __has_include(<ImfContextInit.h>)
  // From 3.3 on, OpenEXR prints its errors as well as throwing them.
  const auto silence = [](exr_const_context_t, exr_result_t, const char*) {};
  Imf::MultiPartInputFile parts("",
                                Imf::ContextInitializer()
                                    .setInputStream(&input)
                                    .setErrorHandler(silence)
                                    .disableChunkReconstruction(true),
                                kNoThreads);
#else
  Imf::MultiPartInputFile parts(input, kNoThreads, /*reconstructChunkOffsetTable=*/false);
#endif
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
  if (plan.integers)
    pixels.Meaning().integer_white = WideIntegersToFloats(pixels, /*is_signed=*/false);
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
  framed.Meaning() = data.View().meaning;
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
  if (pixels && framed) pixels = PlaceInFrame(*pixels, *plan);
  if (pixels) pixels->Meaning().premultiplied = true;
  return pixels;
}

}  // namespace tsbm::detail
