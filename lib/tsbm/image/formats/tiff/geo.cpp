// The tags that make a TIFF an elevation file.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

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
  kGeoReals = 34736,
  kGeoText = 34737,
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
std::string_view FirstBandItem(std::string_view xml, const std::string& role) {
  for (std::size_t end = 0; (end = xml.find("</Item>")) != std::string_view::npos;
       xml.remove_prefix(end + 1)) {
    const std::string_view item = xml.substr(0, end);
    if (item.find("role=\"" + role + '"') != std::string_view::npos &&
        item.find("sample=\"0\"") != std::string_view::npos)
      return Trim(item.substr(item.rfind('>') + 1));
  }
  return {};
}

// GeoTIFF's directory of keys. After a header of four numbers each key takes four: its name, the
// tag that holds its value if it does not itself, a count, and the value or its place in that tag.
class GeoKeys {
 public:
  enum Key : std::uint16_t {
    kModel = 1024,
    kRasterType = 1025,
    kCitation = 1026,
    kGeographicSystem = 2048,
    kProjectedSystem = 3072,
    kProjectedCitation = 3073,
    kLinearUnit = 3076,
    kLinearUnitSize = 3077,
    kVerticalSystem = 4096,
    kVerticalCitation = 4097,
    kVerticalUnit = 4099,
  };

  explicit GeoKeys(const TiffFile& file)
      : keys_(ValuesOf<std::uint16_t>(file, kGeoKeys, TIFF_SHORT)),
        reals_(ValuesOf<double>(file, kGeoReals, TIFF_DOUBLE)),
        text_(ValuesOf<char>(file, kGeoText, TIFF_ASCII)) {}

  bool Empty() const { return keys_.empty(); }
  bool Has(Key key) const { return !Find(key).empty(); }
  // Each is 0 or empty for a key that is absent.
  int Code(Key key) const { return Has(key) && Find(key)[1] == 0 ? Find(key)[3] : 0; }
  double Real(Key key) const {
    return Has(key) && Find(key)[3] < reals_.size() ? reals_[Find(key)[3]] : 0;
  }
  std::string_view Text(Key key) const {
    if (!Has(key) || Find(key)[3] > text_.size()) return {};
    return std::string_view(text_.data(), text_.size()).substr(Find(key)[3], Find(key)[2]);
  }

  // A copy for a file whose pixels are areas.
  GeoKeyTags Tags(bool with_vertical) const {
    GeoKeyTags tags{{{keys_[0], keys_[1], keys_[2], 0}},
                    {reals_.begin(), reals_.end()},
                    {text_.begin(), std::ranges::find(text_, '\0')}};
    for (std::size_t at = 4; at + 4 <= keys_.size() && tags.keys.size() <= keys_[3]; at += 4) {
      const std::uint16_t key = keys_[at];
      if (key == kRasterType) {
        tags.keys.push_back({key, 0, 1, 1});
      } else if (keys_[at + 1] != kGeoKeys && (with_vertical || key < kVerticalSystem)) {
        tags.keys.push_back({key, keys_[at + 1], keys_[at + 2], keys_[at + 3]});
      }
    }
    tags.keys[0][3] = static_cast<std::uint16_t>(tags.keys.size() - 1);
    return tags;
  }

 private:
  std::span<const std::uint16_t> Find(Key key) const {
    for (std::size_t at = 4; at + 4 <= keys_.size(); at += 4) {
      if (keys_[at] == key) return keys_.subspan(at, 4);
    }
    return {};
  }

  std::span<const std::uint16_t> keys_;
  std::span<const double> reals_;
  std::span<const char> text_;
};

// Metres in one of EPSG's units of length, or 0.
double MetresInEpsgUnit(int code) {
  if (code == 9001) return 1;
  if (code == 9002) return kFoot;
  if (code == 9003) return kSurveyFoot;
  return code == 9036 ? 1000 : 0;
}

// EPSG marks the name of a system in feet, as in "NAVD88 height (ftUS)". 0 for no mark.
double FeetInEpsgName(std::string_view name) {
  if (name.find("(ftus)") != std::string_view::npos) return kSurveyFoot;
  return name.find("(ft") != std::string_view::npos ? kFoot : 0;
}

// 0 if the keys give only the system's number, which takes EPSG's whole register to look up.
double HorizontalUnit(const GeoKeys& keys, const std::string& name) {
  if (const double unit = MetresInEpsgUnit(keys.Code(GeoKeys::kLinearUnit)); unit != 0) return unit;
  if (const double unit = keys.Real(GeoKeys::kLinearUnitSize); unit > 0) return unit;
  if (const double unit = FeetInEpsgName(name); unit != 0) return unit;
  // NAD27's state planes are in feet, with no mark in their names.
  if (name.find(" / ") != std::string::npos && !name.starts_with("nad27")) return 1;
  const int code = keys.Code(GeoKeys::kProjectedSystem);
  const auto utm = [code](int first, int zones) { return code > first && code <= first + zones; };
  const bool metric = code == 0 || code == 3857 || code == 32767 || utm(32600, 60) ||
                      utm(32700, 60) || utm(25800, 38) || utm(26900, 23) || utm(26700, 22);
  return metric ? 1 : 0;
}

double VerticalUnit(const GeoKeys& keys, const std::string& name) {
  if (const double unit = MetresInEpsgUnit(keys.Code(GeoKeys::kVerticalUnit)); unit != 0)
    return unit;
  if (const double unit = FeetInEpsgName(name); unit != 0) return unit;
  const int code = keys.Code(GeoKeys::kVerticalSystem);
  if (code == 5702 || code == 6360) return kSurveyFoot;  // NGVD29 and NAVD88.
  if (code == 8228) return kFoot;
  return code == 0 || code == 32767 ? 0 : 1;
}

std::optional<GridSystem> SystemOf(const GeoKeys& keys) {
  constexpr int kProjected = 1;
  constexpr int kGeographic = 2;
  const int model = keys.Code(GeoKeys::kModel);
  if (const std::string_view wkt = keys.Text(GeoKeys::kProjectedCitation);
      model == 32767 && wkt.starts_with(kWktCitation)) {
    if (std::optional<GridSystem> cited = ParseGridSystem(wkt)) return cited;
  }
  const bool projected = model == kProjected || keys.Has(GeoKeys::kProjectedSystem);
  const bool degrees =
      model == kGeographic || (model == 0 && !projected && keys.Has(GeoKeys::kGeographicSystem));
  if (!projected && !degrees && !keys.Has(GeoKeys::kLinearUnit) &&
      !keys.Has(GeoKeys::kVerticalSystem) && !keys.Has(GeoKeys::kVerticalUnit))
    return std::nullopt;
  // A compound system is named "HORIZONTAL + VERTICAL".
  const std::string name = Lower(keys.Text(GeoKeys::kCitation));
  const std::size_t plus = std::min(name.find(" + "), name.size());
  const std::string flat = name.substr(0, plus) + Lower(keys.Text(GeoKeys::kProjectedCitation));
  GridSystem system{.height_metres = VerticalUnit(
                        keys, name.substr(plus) + Lower(keys.Text(GeoKeys::kVerticalCitation))),
                    .web_mercator = keys.Code(GeoKeys::kProjectedSystem) == 3857};
  system.tags = keys.Tags(/*with_vertical=*/system.height_metres == 1);
  const double metres = HorizontalUnit(keys, flat);
  if (degrees || metres == 0) {
    system.unit = degrees ? GridCell::Unit::kDegrees : GridCell::Unit::kUnknown;
  } else {
    system.metres = metres;
  }
  return system;
}

template <typename Sample>
void FillRegions(Pixels& pixels, std::span<const Region> areas, Sample value) {
  const std::size_t width = pixels.Dimensions().width;
  for (const Region& area : areas) {
    for (auto y = static_cast<int>(area.row0); y < area.Bottom(); ++y) {
      for (auto x = static_cast<int>(area.col0); x < area.Right(); ++x) {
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
  if (highest != kWhite) meaning.stored_white = static_cast<int>(highest);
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
  // The declared void is no void in the alpha band.
  const std::size_t channels = pixels.Channels();
  for (std::size_t at = channels - 1; channels % 2 == 0 && at < samples.size(); at += channels) {
    if (std::isnan(samples[at])) samples[at] = NearestFloat(*no_data);
  }
  FillRegions<float>(pixels, absent, NAN);
}

}  // namespace

std::optional<GridFacts> ReadGeoTags(const TiffFile& file) {
  const std::string_view metadata = TextOf(file, kGdalMetadata);
  const std::string_view no_data = TextOf(file, kGdalNoData);
  const std::span<const double> matrix = ValuesOf<double>(file, kTransformation, TIFF_DOUBLE);
  const std::span<const double> steps = ValuesOf<double>(file, kPixelScale, TIFF_DOUBLE);
  const std::span<const double> tie = ValuesOf<double>(file, kTiePoints, TIFF_DOUBLE);
  const GeoKeys keys(file);
  if (metadata.empty() && no_data.empty() && matrix.empty() && steps.empty() && tie.empty() &&
      keys.Empty()) {
    return std::nullopt;
  }
  GridFacts facts{.no_data = ParseNoData(no_data),
                  .height_metres = MetresInUnit(FirstBandItem(metadata, "unittype")),
                  .system = SystemOf(keys)};
  // With a vertical system, GDAL keeps the scale and offset in the third axis instead.
  if (keys.Has(GeoKeys::kVerticalSystem) && steps.size() >= 3 && tie.size() >= 6 && steps[2] != 0 &&
      std::isfinite(tie[5] - tie[2] * steps[2])) {
    facts.scale = steps[2];
    facts.offset = tie[5] - tie[2] * steps[2];
  }
  if (const Result<double> scale = ParseReal(FirstBandItem(metadata, "scale")))
    facts.scale = *scale;
  if (const Result<double> offset = ParseReal(FirstBandItem(metadata, "offset")))
    facts.offset = *offset;

  if (matrix.size() == 16) {
    facts.transform = {matrix[3], matrix[0], matrix[1], matrix[7], matrix[4], matrix[5]};
  } else if (steps.size() >= 2 && steps[0] != 0 && steps[1] != 0) {
    const double down = -std::abs(steps[1]);  // GDAL takes either sign for north first.
    const bool tied = tie.size() >= 6;
    facts.transform = {tied ? tie[3] - tie[0] * steps[0] : 0, steps[0], 0,
                       tied ? tie[4] - tie[1] * down : 0,     0,        down};
    facts.placed = tied;
  }
  constexpr int kPixelIsPoint = 2;  // Then the tags place the centres of samples.
  if (facts.transform && keys.Code(GeoKeys::kRasterType) == kPixelIsPoint)
    facts.transform = Placement{*facts.transform}.From(-0.5, -0.5).transform;
  return facts;
}

void MakeElevation(Pixels& pixels, const GridFacts& facts, int format, int bits,
                   std::span<const Region> absent) {
  SampleMeaning& meaning = pixels.Meaning();
  meaning = {
      .elevation = true, .scale = facts.scale.value_or(1), .offset = facts.offset.value_or(0)};
  if (pixels.Type() == SampleType::kU8)
    MarkUnsigned<std::uint8_t>(pixels, facts.no_data, bits, absent);
  if (pixels.Type() == SampleType::kU16)
    MarkUnsigned<std::uint16_t>(pixels, facts.no_data, bits, absent);
  if (pixels.Type() == SampleType::kF32) MarkFloats(pixels, facts.no_data, format, bits, absent);
  // Scaled heights may well be small, so no range is taken for shares.
  if (meaning.scale != 1 || meaning.offset != 0) meaning.integer_white = 0;
}

}  // namespace tsbm::detail
