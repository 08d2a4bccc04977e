// OpenEXR sets memory aside for any size that a header gives, and reads uninitialised memory when a
// chunk unpacks to too little. So we check the file's structure first. Then we choose the part and
// the channels that are its picture, and OpenEXR decodes those.

#include <IexBaseExc.h>
#include <ImfAttribute.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <ImfTileDescription.h>
#include <ImfVersion.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/write_image.h"

namespace tsbm::detail {
namespace {

class ExrInput : public Imf::IStream {
 public:
  explicit ExrInput(Bytes bytes) : Imf::IStream(""), bytes_(bytes) {}

  bool read(char* out, int count) override {
    Cursor cursor(bytes_, position_);
    const Bytes taken = cursor.Take(count);
    if (cursor.Overran()) throw Iex::InputExc("the data ends early");
    std::ranges::copy(AsText(taken), out);
    position_ += count;
    return !cursor.AtEnd();
  }
  std::uint64_t tellg() override { return position_; }
  void seekg(std::uint64_t position) override { position_ = position; }

 private:
  Bytes bytes_;
  std::uint64_t position_ = 0;
};

// Runs `work`, and turns what OpenEXR throws into an Error.
template <typename Work>
auto CatchExr(Work work) try {
  return work();
} catch (const std::exception& exception) {
  // OpenEXR rewraps what is thrown while it decodes, keeping only the text.
  const std::string_view text = exception.what();
  if (text.find(std::bad_alloc().what()) != std::string_view::npos) throw std::bad_alloc();
  // Its messages start by naming the file, which has no name here.
  const std::size_t name = text.rfind("\"\". ");
  std::string_view cause = name == std::string_view::npos ? text : text.substr(name + 4);
  if (cause.ends_with('.')) cause.remove_suffix(1);
  throw Corrupt("EXR", Printable(cause));
}

struct ExrStructure {
  std::vector<Imf::Header> parts;
  bool multi_part = false;
  std::uint64_t tables_at = 0;  // Where the parts' tables of chunk offsets start.
};

// A compressed block of pixels, and how many bytes it must unpack to.
struct ExrChunk {
  Bytes data;
  Size size;
  std::uint64_t unpacked_bytes = 0;
  std::uint64_t inflated_bytes = 0;  // Fewer where PXR24 has cut floats to three bytes.
  bool subsampled = false;           // Whether any channel is.
};

struct Method {
  std::uint64_t rows;       // In a chunk of scan lines.
  std::uint64_t max_ratio;  // Of unpacked bytes to packed.
};

// In the order of Imf::Compression: none, RLE, ZIPS, ZIP, PIZ, PXR24, B44, B44A, DWAA, DWAB.
constexpr Method kMethods[] = {{1, 1},
                               {1, 64},
                               {1, kMaxDeflateRatio},
                               {16, kMaxDeflateRatio},
                               {32, 512},
                               {16, 2 * kMaxDeflateRatio},
                               {32, 3},
                               {32, 11},
                               {32, 128 * kMaxDeflateRatio},
                               {256, 128 * kMaxDeflateRatio}};

std::string TakeName(Cursor& file) {
  const std::string name(AsText(file.Take(AsText(file.Rest()).find('\0'))));
  file.Skip(1);
  return name;
}

// Each value is parsed alone, so that none can claim more than the file holds.
void ReadAttributes(Cursor& file, int version, Imf::Header& header) {
  for (std::string name; !(name = TakeName(file)).empty();) {
    const std::string type = TakeName(file);
    const Bytes value = file.Take(file.Little<std::uint32_t>());
    if (file.Overran()) break;
    if (!Imf::Attribute::knownType(type.c_str())) continue;
    const std::unique_ptr<Imf::Attribute> attribute(Imf::Attribute::newAttribute(type.c_str()));
    ExrInput input(value);
    attribute->readValueFrom(input, static_cast<int>(value.size()), version);
    if (input.tellg() != value.size()) {
      throw Corrupt("EXR", "its " + Printable(name) + " attribute has the wrong size");
    }
    header.insert(name, *attribute);
  }
  if (file.Overran()) throw Truncated("EXR");
}

bool IsDeep(const Imf::Header& part) { return Imf::isDeepData(part.type()); }
bool IsTiled(const Imf::Header& part) { return Imf::isTiled(part.type()); }

// The data of the chunk at `offset`.
Bytes ChunkAt(Bytes file, const ExrStructure& exr, std::uint64_t offset) {
  Cursor chunk(file, offset);
  const std::size_t part = exr.multi_part ? chunk.Little<std::uint32_t>() : 0;
  if (offset < exr.tables_at || part >= exr.parts.size()) throw Truncated("EXR");
  chunk.Skip(IsTiled(exr.parts[part]) ? 16 : 4);
  const Bytes data = chunk.Take(IsDeep(exr.parts[part]) ? 0 : chunk.Little<std::uint32_t>());
  if (chunk.Overran()) throw Truncated("EXR");
  return data;
}

// The tables end where the first chunk starts.
void CheckLastChunk(Bytes file, const ExrStructure& exr) {
  std::uint64_t first = file.size();
  std::uint64_t last = 0;
  for (std::uint64_t at = exr.tables_at; at + 8 <= first; at += 8) {
    const auto offset = LoadLittle<std::uint64_t>(&file[at]);
    if (offset >= exr.tables_at) first = std::min(first, offset);
    last = std::max(last, offset);
  }
  ChunkAt(file, exr, last);
}

// Of a block that starts `top` rows down the data window, whose corner is on every channel's grid.
std::uint64_t UnpackedBytes(const Imf::ChannelList& channels, std::uint64_t top, Size size,
                            int float_bytes = 4) {
  std::uint64_t bytes = 0;
  for (auto entry = channels.begin(); entry != channels.end(); ++entry) {
    const Imf::Channel& channel = entry.channel();
    const std::uint64_t rows =
        UnitsToHold(top + size.height, channel.ySampling) - UnitsToHold(top, channel.ySampling);
    bytes += rows * UnitsToHold(size.width, channel.xSampling) *
             (channel.type == Imf::HALF    ? 2
              : channel.type == Imf::FLOAT ? float_bytes
                                           : 4);
  }
  return bytes;
}

std::uint64_t RunLengthBytes(Cursor runs) {
  std::uint64_t bytes = 0;
  while (!runs.AtEnd()) {
    const int code = runs.Byte();
    bytes += code < 128 ? code + 1 : 256 - code;
    runs.Skip(code < 128 ? 1 : 256 - code);
  }
  return runs.Overran() ? 0 : bytes;
}

// A DWA chunk starts by counting the bytes that it keeps exactly, and the 8x8 blocks of the
// channels that it approximates. Between them they must cover its pixels, unless some are
// subsampled.
bool DwaCountsAgree(const ExrChunk& chunk) {
  const auto count = [&](int index) {
    return Cursor(chunk.data, 8 * index).Little<std::uint64_t>();
  };
  const std::uint64_t deflated_bytes = count(1);
  const std::uint64_t run_length_bytes = count(7);
  const std::uint64_t blocks = count(9);
  const std::uint64_t area = chunk.size.Area();
  const std::uint64_t blocks_each =
      UnitsToHold(chunk.size.width, 8) * UnitsToHold(chunk.size.height, 8);
  if (std::max({deflated_bytes, run_length_bytes, blocks}) > chunk.unpacked_bytes) return false;
  if (chunk.subsampled) return true;
  const std::uint64_t approximated = blocks / blocks_each * area;
  const std::uint64_t rest = chunk.unpacked_bytes - deflated_bytes - run_length_bytes;
  return blocks % blocks_each == 0 && rest >= 2 * approximated && rest <= 4 * approximated;
}

bool HasSubsampling(const Imf::ChannelList& channels) {
  for (auto entry = channels.begin(); entry != channels.end(); ++entry) {
    if (entry.channel().xSampling != 1 || entry.channel().ySampling != 1) return true;
  }
  return false;
}

// Reads the headers, and checks that the file runs to the end of its last chunk.
ExrStructure ReadExrStructure(Bytes bytes) {
  Cursor file(bytes, 4);
  const auto version = static_cast<int>(file.Little<std::uint32_t>());
  if (Imf::getVersion(version) != 2 || !Imf::supportsFlags(Imf::getFlags(version))) {
    throw file.Overran() ? Truncated("EXR") : Unsupported("this version of EXR", "save it as PNG");
  }
  ExrStructure exr{.multi_part = Imf::isMultiPart(version)};
  do {
    Imf::Header& header = exr.parts.emplace_back();
    ReadAttributes(file, version, header);
    if (!exr.multi_part && !Imf::isNonImage(version)) {
      header.setType(Imf::isTiled(version) ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
    }
    if (static_cast<std::size_t>(header.compression()) >= std::size(kMethods)) {
      throw Unsupported("an EXR in a compression that this build lacks, such as HTJ2K",
                        "save it with ZIP or PIZ");
    }
    header.sanityCheck(IsTiled(header), exr.multi_part);
  } while (exr.multi_part && Cursor(file).Byte() != 0);
  exr.tables_at = bytes.size() - file.Rest().size() + (exr.multi_part ? 1 : 0);
  CheckLastChunk(bytes, exr);
  return exr;
}

// The chunks of a flat part's finest level, if each is large enough to hold its pixels. The part's
// data window must be within the limits.
std::vector<ExrChunk> FindExrChunks(Bytes file, const ExrStructure& exr, int part) {
  const Imf::Header& header = exr.parts[part];
  const Method& method = kMethods[header.compression()];
  const std::uint64_t width = header.dataWindow().size().x + 1;
  const std::uint64_t height = header.dataWindow().size().y + 1;
  const std::uint64_t across = IsTiled(header) ? header.tileDescription().xSize : width;
  const std::uint64_t down = IsTiled(header) ? header.tileDescription().ySize : method.rows;
  if (across > std::max<std::uint64_t>(2 * width, 2048) ||
      down > std::max<std::uint64_t>(2 * height, 2048)) {
    throw Unsupported("an EXR whose tiles are far larger than its picture", "save it untiled");
  }

  Cursor table(file, exr.tables_at);
  for (int earlier = 0; earlier < part; ++earlier) {
    table.Skip(8 * std::uint64_t{static_cast<std::uint32_t>(exr.parts[earlier].chunkCount())});
  }
  std::vector<ExrChunk> chunks;
  std::uint64_t packed_bytes = 0;
  const bool subsampled = HasSubsampling(header.channels());
  for (std::uint64_t top = 0; top < height; top += down) {
    for (std::uint64_t left = 0; left < width; left += across) {
      const Bytes data = ChunkAt(file, exr, table.Little<std::uint64_t>());
      const Size size{static_cast<int>(std::min(across, width - left)),
                      static_cast<int>(std::min(down, height - top))};
      const std::uint64_t bytes = UnpackedBytes(header.channels(), top, size);
      packed_bytes += data.size();
      if (bytes > data.size() * method.max_ratio || packed_bytes > file.size()) {
        throw Truncated("EXR");
      }
      // Writers store a chunk as it is when packing does not shrink it.
      if (data.size() > bytes) throw Corrupt("EXR", "it holds more data than its header says");
      const int float_bytes = header.compression() == Imf::PXR24_COMPRESSION ? 3 : 4;
      chunks.push_back({data, size, bytes, UnpackedBytes(header.channels(), top, size, float_bytes),
                        subsampled});
    }
  }
  return chunks;
}

// Checks the unpacked sizes, for the methods whose decoders do not.
void CheckExrChunks(std::span<const ExrChunk> chunks, Imf::Compression method) {
  ByteBuffer scratch;
  for (const ExrChunk& chunk : chunks) {
    const Bytes data = chunk.data;
    const std::uint64_t bytes = chunk.unpacked_bytes;
    if (data.size() == bytes) continue;
    if ((method == Imf::DWAA_COMPRESSION || method == Imf::DWAB_COMPRESSION) &&
        !DwaCountsAgree(chunk)) {
      throw Corrupt("EXR", "its data is for a picture of another size");
    }
    if (method == Imf::RLE_COMPRESSION && RunLengthBytes(Cursor(data)) != bytes) {
      throw Corrupt("EXR", "a row has the wrong length");
    }
    if (method == Imf::ZIP_COMPRESSION || method == Imf::ZIPS_COMPRESSION ||
        method == Imf::PXR24_COMPRESSION) {
      const std::uint64_t inflated = chunk.inflated_bytes;
      if (scratch.size() < inflated) scratch = ByteBuffer(inflated);
      Inflate("EXR", data, {scratch.data(), inflated}, inflated);
    }
  }
}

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

Error NoOnePicture(const Layers& layers) {
  std::string list;
  for (const auto& [place, layer] : layers) {
    for (const auto& [role, name] : layer) list.append(list.empty() ? "" : ", ").append(name);
  }
  return Unsupported("an EXR with no one picture among its channels (" + Printable(list) + ")",
                     "save the one you want alone, or as R, G and B");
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

Plan ChoosePart(const std::vector<Imf::Header>& parts) {
  if (std::ranges::all_of(parts, IsDeep)) throw Unsupported("a deep EXR", "flatten it first");
  const Layers layers = SortIntoLayers(parts);
  const auto* layer = ChooseLayer(layers, parts);
  const auto channels = layer ? FromLayer(layer->first.second, layer->second) : std::nullopt;
  if (!channels) throw NoOnePicture(layers);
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
      throw Unsupported("an EXR whose picture is subsampled", "save it at full resolution");
    }
  }
  // Data that has only been moved, or that misses the display window, is itself the picture.
  if (plan.data.size() == plan.frame.size() || !plan.data.intersects(plan.frame)) {
    plan.frame = plan.data;
  }
  return plan;
}

Plan MakePlan(Bytes file) {
  const ExrStructure exr = ReadExrStructure(file);
  Plan plan = ChoosePart(exr.parts);
  const Size data = SizeOf(plan.data);
  const Size frame = SizeOf(plan.frame);
  for (const Size size : {data, frame}) CheckSize("EXR", size.width, size.height);
  // Nothing else in the file vouches for the display window.
  if (frame.Area() > std::max<std::size_t>(64 * data.Area(), 2048 * 2048)) {
    throw Unsupported("an EXR of " + SizeText(frame.width, frame.height) + " that stores only " +
                          SizeText(data.width, data.height),
                      "crop it to its data window");
  }
  plan.chunks = FindExrChunks(file, exr, plan.part);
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

Pixels ReadExr(Bytes file, const ReadOptions& options) {
  const Plan plan = CatchExr([&] { return MakePlan(file); });
  const bool chroma = plan.channels.chroma_layer && plan.part == 0;
  const bool framed = plan.frame != plan.data;
  const std::size_t area = SizeOf(plan.data).Area() + (framed ? SizeOf(plan.frame).Area() : 0);
  Announce(options, SizeOf(plan.frame),
           area * sizeof(float) * (plan.channels.names.size() + (chroma ? 2 : 0)));

  CheckExrChunks(plan.chunks, plan.compression);
  Pixels pixels = CatchExr(
      [&] { return chroma ? ReadLuminanceAndChroma(file, plan) : ReadChannels(file, plan); });
  if (framed) pixels = PlaceInFrame(pixels, plan);
  pixels.Meaning().premultiplied = true;
  return pixels;
}

}  // namespace tsbm::detail

namespace tsbm {

Result<std::vector<std::uint8_t>> WriteExr(const PixelView& pixels) {
  const bool suitable =
      (pixels.channels == 1 || pixels.channels == 3) && pixels.type == SampleType::kF32;
  const Status writable =
      detail::CheckWritable("EXR", pixels, suitable, "one or three channels of floats");
  if (!writable) return writable.error();

  Imf::Header header(pixels.size.width, pixels.size.height);
  header.compression() = Imf::ZIP_COMPRESSION;
  Imf::FrameBuffer frame;
  for (int c = 0; c < pixels.channels; ++c) {
    const std::string name(1, pixels.channels == 1 ? 'Y' : "RGB"[c]);
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, pixels.Row<float>(0) + c, header.dataWindow(),
                                        pixels.channels * sizeof(float), detail::RowPitch(pixels)));
  }
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header, /*numThreads=*/0);  // Whole once it is closed.
    file.setFrameBuffer(frame);
    file.writePixels(pixels.size.height);
  }
  const std::string file = stream.str();
  return std::vector<std::uint8_t>(file.begin(), file.end());
}

}  // namespace tsbm
