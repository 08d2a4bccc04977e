// The tags that make a TIFF an elevation file.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/formats/tiff/tiff.h"

namespace tsbm::detail {
namespace {

enum GeoTag : std::uint32_t {
  kPixelScale = 33550,
  kTiePoints = 33922,
  kTransformation = 34264,
  kGeoKeys = 34735,
  kGdalMetadata = 42112,
  kGdalNoData = 42113,
};

// How libtiff hands a tag over depends on whether it, or the program around us, has registered it.
template <typename T>
std::span<const T> ValuesOf(const TiffFile& file, GeoTag tag, TIFFDataType type) {
  const TIFFField* field = TIFFFindField(file.Handle(), tag, TIFF_ANY);
  if (field == nullptr || TIFFFieldDataType(field) != type) return {};
  const T* values = nullptr;
  std::uint32_t count = 0;
  std::uint16_t short_count = 0;
  if (TIFFFieldPassCount(field) == 0) {
    if (type != TIFF_ASCII || TIFFGetField(file.Handle(), tag, &values) == 0) return {};
    return {values, std::strlen(reinterpret_cast<const char*>(values))};
  }
  const int found = TIFFFieldReadCount(field) == TIFF_VARIABLE2
                        ? TIFFGetField(file.Handle(), tag, &count, &values)
                        : TIFFGetField(file.Handle(), tag, &short_count, &values);
  return found != 0 && values != nullptr ? std::span(values, count + short_count)
                                         : std::span<const T>();
}

std::string_view TextOf(const TiffFile& file, GeoTag tag) {
  const std::span<const char> text = ValuesOf<char>(file, tag, TIFF_ASCII);
  return Trim({text.begin(), std::ranges::find(text, '\0')});
}

// From the first band's item, such as <Item name="SCALE" sample="0" role="scale">0.1</Item>.
double FirstBandItem(std::string_view xml, const std::string& role, double otherwise) {
  for (std::size_t end = 0; (end = xml.find("</Item>")) != std::string_view::npos;
       xml.remove_prefix(end + 1)) {
    const std::string_view item = xml.substr(0, end);
    if (item.find("role=\"" + role + '"') == std::string_view::npos ||
        item.find("sample=\"0\"") == std::string_view::npos)
      continue;
    const Result<double> value = ParseReal(Trim(item.substr(item.rfind('>') + 1)));
    if (value) return *value;
  }
  return otherwise;
}

// Whether the keys name a vertical system. After a header of four numbers, each key takes four.
bool HasVerticalSystem(std::span<const std::uint16_t> keys) {
  constexpr std::uint16_t kVerticalKey = 4096;
  for (std::size_t at = 4; at < keys.size(); at += 4) {
    if (keys[at] == kVerticalKey) return true;
  }
  return false;
}

template <typename Sample>
void FillRegions(Pixels& pixels, std::span<const Region> areas, Sample value) {
  const std::size_t width = pixels.Dimensions().width;
  for (const Region& area : areas) {
    for (int y = area.row; y < area.row + area.size.height; ++y) {
      for (int x = area.col; x < area.col + area.size.width; ++x) {
        pixels.Samples<Sample>()[(y * width + x) * pixels.Channels()] = value;
      }
    }
  }
}

template <typename Sample>
void MarkUnsigned(Pixels& pixels, std::optional<double> no_data, int bits,
                  std::span<const Region> absent) {
  constexpr double kWhite = Sample(~Sample{0});
  const unsigned highest = (1U << bits) - 1;
  SampleMeaning& meaning = pixels.Meaning();
  meaning.scale *= highest / kWhite;
  meaning.integer_white = highest;
  if (!no_data || *no_data < 0 || *no_data > highest || *no_data != std::floor(*no_data)) return;
  meaning.void_sample = Rescaled<Sample>(static_cast<unsigned>(*no_data), highest);
  FillRegions(pixels, absent, static_cast<Sample>(meaning.void_sample));
}

// Every other kind becomes floats in its own units.
void MarkFloats(Pixels& pixels, std::optional<double> no_data, int format, int bits,
                std::span<const Region> absent) {
  const bool is_signed = format == SAMPLEFORMAT_INT;
  const bool integers = format != SAMPLEFORMAT_IEEEFP;
  const double white = integers ? std::ldexp(1, bits - is_signed) - 1 : 0;
  bool narrow = integers && bits == 32;
  if (no_data && narrow) no_data = std::clamp(*no_data, -white - 1, white);  // As 64 bits were.
  const std::span<float> samples = pixels.Samples<float>();
  if (integers && bits == 32) {
    for (float& sample : samples) {
      std::uint32_t word = 0;
      std::memcpy(&word, &sample, sizeof word);
      sample = is_signed ? static_cast<float>(static_cast<std::int32_t>(word))
                         : static_cast<float>(word);
      narrow &= std::abs(sample) <= 65535;
    }
  } else if (integers) {
    Vectorised([=] {
      for (float& sample : samples) {
        sample = static_cast<float>(static_cast<int>(sample * white + std::copysign(0.5, sample)));
      }
    });
  }
  pixels.Meaning().integer_white = narrow ? 65535 : white;
  if (!no_data) return;
  MarkVoids(samples, *no_data);
  FillRegions<float>(pixels, absent, NAN);
}

}  // namespace

std::optional<GeoTags> ReadGeoTags(const TiffFile& file) {
  const std::string_view metadata = TextOf(file, kGdalMetadata);
  const std::string no_data = Lower(TextOf(file, kGdalNoData));
  const std::span<const double> matrix = ValuesOf<double>(file, kTransformation, TIFF_DOUBLE);
  const std::span<const double> steps = ValuesOf<double>(file, kPixelScale, TIFF_DOUBLE);
  const std::span<const double> tie = ValuesOf<double>(file, kTiePoints, TIFF_DOUBLE);
  const std::span<const std::uint16_t> keys = ValuesOf<std::uint16_t>(file, kGeoKeys, TIFF_SHORT);
  if (metadata.empty() && no_data.empty() && matrix.empty() && steps.empty() && tie.empty() &&
      keys.empty()) {
    return std::nullopt;
  }
  // With a vertical system, GDAL keeps the scale and offset in the third axis instead.
  const bool third_axis = HasVerticalSystem(keys) && steps.size() >= 3 && tie.size() >= 6 &&
                          steps[2] != 0 && std::isfinite(tie[5] - tie[2] * steps[2]);
  GeoTags tags{
      .scale = FirstBandItem(metadata, "scale", third_axis ? steps[2] : 1),
      .offset = FirstBandItem(metadata, "offset", third_axis ? tie[5] - tie[2] * steps[2] : 0),
      .south_first = matrix.size() == 16 && matrix[1] == 0 && matrix[4] == 0 && matrix[5] > 0};
  if (const Result<double> number = ParseReal(no_data)) {
    tags.no_data = *number;
  } else if (no_data.find("inf") != std::string::npos) {
    tags.no_data = no_data[0] == '-' ? -HUGE_VAL : HUGE_VAL;
  } else if (!no_data.empty()) {
    tags.no_data = NAN;
  }
  return tags;
}

void MakeElevation(Pixels& pixels, const GeoTags& tags, int format, int bits,
                   std::span<const Region> absent) {
  pixels.Meaning() = {.elevation = true, .scale = tags.scale, .offset = tags.offset};
  if (pixels.Type() == SampleType::kU8)
    MarkUnsigned<std::uint8_t>(pixels, tags.no_data, bits, absent);
  if (pixels.Type() == SampleType::kU16)
    MarkUnsigned<std::uint16_t>(pixels, tags.no_data, bits, absent);
  if (pixels.Type() == SampleType::kF32) MarkFloats(pixels, tags.no_data, format, bits, absent);
  // Scaled heights may well be small, so no range is taken for shares.
  if (tags.scale != 1 || tags.offset != 0) pixels.Meaning().integer_white = 0;
  if (tags.south_first) pixels = Upright(std::move(pixels), kBottomUp);
}

}  // namespace tsbm::detail
