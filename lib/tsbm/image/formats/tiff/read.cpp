// What a TIFF's tags say that its samples mean.

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/formats/tiff/tiff.h"

namespace tsbm::detail {
namespace {

struct Layout {
  Size size;
  int photometric = 0;
  int format = 0;
  int bits = 0;
  TiffSampleKind kind{};
  std::vector<int> samples;  // Of a pixel: the colours, then any alpha.
  bool premultiplied = false;
  bool declares_alpha = false;  // Rather than having one more sample, of no stated use.

  // libtiff turns these into RGB for us.
  bool NeedsConverting() const {
    return photometric == PHOTOMETRIC_YCBCR || photometric == PHOTOMETRIC_SEPARATED;
  }
};

// Some files put a thumbnail first.
void SkipThumbnails(const TiffFile& file) {
  constexpr int kMostThumbnails = 16;
  for (int i = 0; i < kMostThumbnails; ++i) {
    if ((file.Tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) return;
    if (TIFFReadDirectory(file.Handle()) == 0) break;
  }
  TIFFSetDirectory(file.Handle(), 0);
}

// Adds the first extra sample that is declared as alpha, or else the only extra sample.
void AddAlpha(const TiffFile& file, int colours, int samples, Layout& layout) {
  std::uint16_t extras = 0;
  const std::uint16_t* meanings = nullptr;
  TIFFGetField(file.Handle(), TIFFTAG_EXTRASAMPLES, &extras, &meanings);
  for (int i = 0; i < extras; ++i) {
    const int sample = samples - extras + i;
    if (meanings[i] == EXTRASAMPLE_UNSPECIFIED || sample < colours) continue;
    layout.premultiplied = meanings[i] == EXTRASAMPLE_ASSOCALPHA;
    layout.declares_alpha = true;
    return layout.samples.push_back(sample);
  }
  if (samples == colours + 1) layout.samples.push_back(colours);
}

// 0 for a kind of colour that we do not read.
int ColoursOf(const Layout& layout) {
  switch (layout.photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MASK:
      return 1;
    case PHOTOMETRIC_PALETTE:
      return layout.kind.type != SampleType::kF32 ? 1 : 0;
    case PHOTOMETRIC_RGB:
      return 3;
    case PHOTOMETRIC_YCBCR:
      return layout.bits == 8 ? 3 : 0;
    case PHOTOMETRIC_SEPARATED:
      return layout.bits == 8 ? 4 : 0;
    default:
      return 0;
  }
}

Layout ReadLayout(const TiffFile& file, bool elevation) {
  const Size size = CheckSize("TIFF", file.Tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                              file.Tag<std::uint32_t>(TIFFTAG_IMAGELENGTH));
  const int samples = file.Tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const auto compression = file.Tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  Layout layout{.size = size,
                .photometric = file.Tag<std::uint16_t>(
                    TIFFTAG_PHOTOMETRIC, samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK),
                .format = file.Tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT),
                .bits = file.Tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)};
  if (TIFFIsCODECConfigured(compression) == 0) {
    const TIFFCodec* codec = TIFFFindCODEC(compression);
    throw Unsupported("a TIFF with compression " + std::to_string(compression) +
                          (codec != nullptr ? std::string(" (") + codec->name + ")" : ""),
                      "save it with LZW or ZIP");
  }
  if (layout.photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG &&
      file.Tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
    TIFFSetField(file.Handle(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    layout.photometric = PHOTOMETRIC_RGB;
  }

  const std::optional<TiffSampleKind> kind =
      FindTiffSampleKind(layout.format, layout.bits, elevation);
  if (!kind) {
    throw Unsupported("a TIFF of " + std::to_string(layout.bits) + "-bit samples in format " +
                          std::to_string(layout.format),
                      "save it with 8 or 16 bits, or as float");
  }
  layout.kind = *kind;
  layout.bits = kind->bits != 0 ? kind->bits : std::min(layout.bits, 32);  // As it leaves them.
  const int colours = ColoursOf(layout);
  layout.samples.resize(colours);
  std::iota(layout.samples.begin(), layout.samples.end(), 0);
  AddAlpha(file, colours, samples, layout);
  const bool alpha = std::ssize(layout.samples) > colours;
  const bool wide_indices = layout.photometric == PHOTOMETRIC_PALETTE && layout.bits > 8;
  if (colours == 0 || (alpha && (layout.NeedsConverting() || wide_indices))) {
    throw Unsupported("a TIFF in Lab, deep or transparent CMYK, or another such colour space",
                      "change its mode to grayscale or RGB");
  }
  if (samples < colours) throw Corrupt("TIFF", "it has too few samples for its colours");
  return layout;
}

Pixels ReadConverted(TiffFile& file, Size size) {
  Pixels rgba(size, 4, SampleType::kU8);
  auto* words = reinterpret_cast<std::uint32_t*>(rgba.Bytes().data());
  // Asked for the file's own orientation, libtiff moves nothing.
  if (TIFFReadRGBAImageOriented(file.Handle(), size.width, size.height, words,
                                file.Tag<std::uint16_t>(TIFFTAG_ORIENTATION), 1) == 0 ||
      file.IsDamaged()) {
    throw file.Failure();
  }
  CopyInByteOrder(rgba.Bytes(), rgba.Bytes().data(), 4, /*big_endian=*/false);
  return DropAlpha(rgba);
}

Pixels LookUpColours(const TiffFile& file, const Pixels& indices, int bits) {
  const std::uint16_t* maps[3] = {};
  if (TIFFGetField(file.Handle(), TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]) == 0) {
    throw Corrupt("TIFF", "its palette is missing");
  }
  std::vector<Colour> palette(std::size_t{1} << bits);
  unsigned used_bits = 0;
  for (std::size_t i = 0; i < palette.size(); ++i) {
    palette[i] = {maps[0][i], maps[1][i], maps[2][i], 65535};
    used_bits |= maps[0][i] | maps[1][i] | maps[2][i];
  }
  // Writers often leave 8-bit colours in one byte of the 16.
  if (used_bits < 256 || used_bits % 256 == 0) {
    const int shift = used_bits < 256 ? 0 : 8;
    for (Colour& c : palette) c = Colour8(c[0] >> shift, c[1] >> shift, c[2] >> shift);
  }
  if (indices.Channels() == 1) return ApplyPalette("TIFF", indices, palette);

  // An index and its alpha are looked up as one 16-bit index.
  std::vector<Colour> pairs(256 * palette.size());
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    pairs[pair] = palette[pair / 256];
    pairs[pair][3] = 257 * Rescaled<std::uint8_t>(pair % 256, palette.size() - 1);
  }
  return ApplyPalette(
      "TIFF", CopyPixels(indices.Bytes(), indices.Dimensions(), 1, SampleType::kU16, true), pairs);
}

template <typename Sample>
void InvertGray(Pixels& pixels, Sample white) {
  const std::span<Sample> samples = pixels.Samples<Sample>();
  for (std::size_t at = 0; at < samples.size(); at += pixels.Channels()) {
    samples[at] = static_cast<Sample>(white - samples[at]);
  }
}

Pixels ReadStored(TiffFile& file, const Layout& layout, const std::optional<GridFacts>& geo) {
  std::vector<Region> absent;
  Pixels pixels = ReadTiffBlocks(file, layout.size, layout.samples, layout.kind, absent);
  if (layout.photometric == PHOTOMETRIC_PALETTE) return LookUpColours(file, pixels, layout.bits);

  const SampleType type = pixels.Type();
  if (type != SampleType::kF32) {
    static_cast<void>(RescaleToWholeRange(pixels, (1U << layout.bits) - 1));  // None can be above.
  }
  // On heights that cannot be a picture, min-is-white only says how to draw them.
  if (geo && (layout.photometric != PHOTOMETRIC_MINISWHITE || type == SampleType::kF32)) {
    MakeElevation(pixels, *geo, layout.format, layout.bits, absent);
    pixels.Meaning().alpha_marks_voids = layout.declares_alpha && pixels.Channels() == 2;
    return pixels;
  }
  if (type == SampleType::kF32 && layout.format != SAMPLEFORMAT_IEEEFP) {
    const bool is_signed = layout.format == SAMPLEFORMAT_INT;
    pixels.Meaning().integer_white = layout.bits == 32 ? WideIntegersToFloats(pixels, is_signed)
                                                       : (1 << (layout.bits - is_signed)) - 1;
  }
  if (layout.photometric == PHOTOMETRIC_MINISWHITE) {
    if (type == SampleType::kU8) InvertGray<std::uint8_t>(pixels, 255);
    if (type == SampleType::kU16) InvertGray<std::uint16_t>(pixels, 65535);
    if (type == SampleType::kF32) InvertGray<float>(pixels, 1);
  }
  return pixels;
}

// GDAL keeps a mask band as a later page, of the same size. Nothing if there is none.
std::optional<Pixels> ReadMaskPage(Bytes bytes, Size size) {
  constexpr int kMostPages = 64;
  TiffFile file(bytes);
  for (int page = 1; page < kMostPages && TIFFReadDirectory(file.Handle()) != 0; ++page) {
    if (file.Tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) != FILETYPE_MASK) continue;
    const Result<Layout> layout = Caught(ReadLayout, file, false);
    if (!layout || layout->size != size || layout->bits > 8 || layout->kind.type != SampleType::kU8)
      continue;
    CheckTiffBlocks(file, size);
    file.StartDecoding();
    CheckTiffDeflate(file, size);
    std::vector<Region> absent;
    const int first[] = {0};
    return ReadTiffBlocks(file, size, first, layout->kind, absent);
  }
  return std::nullopt;
}

}  // namespace

Pixels ReadTiff(Bytes file, const ReadOptions& options) {
  TiffFile tiff(file);
  if (tiff.Handle() == nullptr) throw tiff.Failure();
  SkipThumbnails(tiff);
  std::optional<GridFacts> geo = ReadGeoTags(tiff);
  GridFacts facts = geo.value_or(GridFacts{});
  AddSidecars(options, facts);
  // A world file alone places a picture, and does not make its samples metres.
  if (geo || facts.DescribesSamples()) geo = facts;
  Result<Layout> stated = Caught(ReadLayout, tiff, geo.has_value());
  if (tiff.IsDamaged()) throw tiff.Failure();  // The likelier cause of a layout that is refused.
  const Layout layout = OrThrow(std::move(stated));
  CheckTiffBlocks(tiff, layout.size);

  const int orientation = tiff.Tag<std::uint16_t>(TIFFTAG_ORIENTATION);
  const bool widened = layout.NeedsConverting() || layout.photometric == PHOTOMETRIC_PALETTE;
  const std::size_t pixel_bytes =
      widened ? 4 : layout.samples.size() * SampleBytes(layout.kind.type);
  Announce(options, UprightSize(layout.size, orientation), 2 * layout.size.Area() * pixel_bytes);

  tiff.StartDecoding();
  CheckTiffDeflate(tiff, layout.size);
  Pixels pixels =
      layout.NeedsConverting() ? ReadConverted(tiff, layout.size) : ReadStored(tiff, layout, geo);
  if (geo || pixels.Channels() == 1 || facts.transform) {
    const std::optional<Pixels> mask = ReadMaskPage(file, layout.size);
    pixels =
        mask ? WithMaskBand(std::move(pixels), *mask) : WithMaskBeside(std::move(pixels), options);
    pixels = PlaceGrid(std::move(pixels), facts);
  }
  pixels = Upright(std::move(pixels), orientation);
  pixels.Meaning().premultiplied = layout.premultiplied && !pixels.Meaning().alpha_marks_voids;
  return pixels;
}

}  // namespace tsbm::detail
