#include "tsbm/image/formats/exr/structure.h"

#include <ImfAttribute.h>
#include <ImfChannelList.h>
#include <ImfPartType.h>
#include <ImfTileDescription.h>
#include <ImfVersion.h>

#include <algorithm>
#include <memory>
#include <string>

#include "tsbm/image/detail/codec.h"

namespace tsbm::detail {
namespace {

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
Status ReadAttributes(Cursor& file, int version, Imf::Header& header) {
  for (std::string name; !(name = TakeName(file)).empty();) {
    const std::string type = TakeName(file);
    const Bytes value = file.Take(file.Little<std::uint32_t>());
    if (file.Overran()) break;
    if (!Imf::Attribute::knownType(type.c_str())) continue;
    const std::unique_ptr<Imf::Attribute> attribute(Imf::Attribute::newAttribute(type.c_str()));
    ExrInput input(value);
    attribute->readValueFrom(input, static_cast<int>(value.size()), version);
    if (input.tellg() != value.size()) {
      return Corrupt("EXR", "its " + Printable(name) + " attribute has the wrong size");
    }
    header.insert(name, *attribute);
  }
  if (file.Overran()) return Truncated("EXR");
  return {};
}

bool IsTiled(const Imf::Header& part) { return Imf::isTiled(part.type()); }

// The data of the chunk at `offset`.
Result<Bytes> ChunkAt(Bytes file, const ExrStructure& exr, std::uint64_t offset) {
  Cursor chunk(file, offset);
  const std::size_t part = exr.multi_part ? chunk.Little<std::uint32_t>() : 0;
  if (offset < exr.tables_at || part >= exr.parts.size()) return Truncated("EXR");
  chunk.Skip(IsTiled(exr.parts[part]) ? 16 : 4);
  const Bytes data = chunk.Take(IsDeep(exr.parts[part]) ? 0 : chunk.Little<std::uint32_t>());
  if (chunk.Overran()) return Truncated("EXR");
  return data;
}

// The tables end where the first chunk starts.
Status CheckLastChunk(Bytes file, const ExrStructure& exr) {
  std::uint64_t first = file.size();
  std::uint64_t last = 0;
  for (std::uint64_t at = exr.tables_at; at + 8 <= first; at += 8) {
    const auto offset = LoadLittle<std::uint64_t>(&file[at]);
    if (offset >= exr.tables_at) first = std::min(first, offset);
    last = std::max(last, offset);
  }
  const Result<Bytes> chunk = ChunkAt(file, exr, last);
  if (!chunk) return chunk.error();
  return {};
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

}  // namespace

bool IsDeep(const Imf::Header& part) { return Imf::isDeepData(part.type()); }

Result<ExrStructure> ReadExrStructure(Bytes bytes) {
  Cursor file(bytes, 4);
  const auto version = static_cast<int>(file.Little<std::uint32_t>());
  if (Imf::getVersion(version) != 2 || !Imf::supportsFlags(Imf::getFlags(version))) {
    return file.Overran() ? Truncated("EXR") : Unsupported("this version of EXR", "save it as PNG");
  }
  ExrStructure exr{.multi_part = Imf::isMultiPart(version)};
  do {
    Imf::Header& header = exr.parts.emplace_back();
    if (const Status read = ReadAttributes(file, version, header); !read) return read.error();
    if (!exr.multi_part && !Imf::isNonImage(version)) {
      header.setType(Imf::isTiled(version) ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
    }
    if (static_cast<std::size_t>(header.compression()) >= std::size(kMethods)) {
      return Unsupported("an EXR in a compression that this build lacks, such as HTJ2K",
                         "save it with ZIP or PIZ");
    }
    header.sanityCheck(IsTiled(header), exr.multi_part);
  } while (exr.multi_part && Cursor(file).Byte() != 0);
  exr.tables_at = bytes.size() - file.Rest().size() + (exr.multi_part ? 1 : 0);
  if (const Status whole = CheckLastChunk(bytes, exr); !whole) return whole.error();
  return exr;
}

Result<std::vector<ExrChunk>> FindExrChunks(Bytes file, const ExrStructure& exr, int part) {
  const Imf::Header& header = exr.parts[part];
  const Method& method = kMethods[header.compression()];
  const std::uint64_t width = header.dataWindow().size().x + 1;
  const std::uint64_t height = header.dataWindow().size().y + 1;
  const std::uint64_t across = IsTiled(header) ? header.tileDescription().xSize : width;
  const std::uint64_t down = IsTiled(header) ? header.tileDescription().ySize : method.rows;
  if (across > std::max<std::uint64_t>(2 * width, 2048) ||
      down > std::max<std::uint64_t>(2 * height, 2048)) {
    return Unsupported("an EXR whose tiles are far larger than its picture", "save it untiled");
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
      const Result<Bytes> data = ChunkAt(file, exr, table.Little<std::uint64_t>());
      if (!data) return data.error();
      const Size size{static_cast<int>(std::min(across, width - left)),
                      static_cast<int>(std::min(down, height - top))};
      const std::uint64_t bytes = UnpackedBytes(header.channels(), top, size);
      packed_bytes += data->size();
      if (bytes > data->size() * method.max_ratio || packed_bytes > file.size()) {
        return Truncated("EXR");
      }
      // Writers store a chunk as it is when packing does not shrink it.
      if (data->size() > bytes) return Corrupt("EXR", "it holds more data than its header says");
      const int float_bytes = header.compression() == Imf::PXR24_COMPRESSION ? 3 : 4;
      chunks.push_back({*data, size, bytes,
                        UnpackedBytes(header.channels(), top, size, float_bytes), subsampled});
    }
  }
  return chunks;
}

Status CheckExrChunks(std::span<const ExrChunk> chunks, Imf::Compression method) {
  ByteBuffer scratch;
  for (const ExrChunk& chunk : chunks) {
    const Bytes data = chunk.data;
    const std::uint64_t bytes = chunk.unpacked_bytes;
    if (data.size() == bytes) continue;
    if ((method == Imf::DWAA_COMPRESSION || method == Imf::DWAB_COMPRESSION) &&
        !DwaCountsAgree(chunk)) {
      return Corrupt("EXR", "its data is for a picture of another size");
    }
    if (method == Imf::RLE_COMPRESSION && RunLengthBytes(Cursor(data)) != bytes) {
      return Corrupt("EXR", "a row has the wrong length");
    }
    if (method == Imf::ZIP_COMPRESSION || method == Imf::ZIPS_COMPRESSION ||
        method == Imf::PXR24_COMPRESSION) {
      const std::uint64_t inflated = chunk.inflated_bytes;
      if (scratch.size() < inflated) scratch = ByteBuffer(inflated);
      if (Status exact = Inflate("EXR", data, {scratch.data(), inflated}, inflated); !exact)
        return exact;
    }
  }
  return {};
}

}  // namespace tsbm::detail
