// Baseline TIFF, which every program reads: one directory, and the samples as they lie.

#include <bit>
#include <cassert>
#include <map>
#include <string>

#include "tsbm/base/units.h"
#include "tsbm/image/detail/codec.h"
#include "tsbm/image/write_image.h"

namespace tsbm {
namespace {

void AppendToTiff(std::vector<std::uint8_t>& bytes, std::uint64_t value, int count) {
  for (int i = 0; i < count; ++i) bytes.push_back(static_cast<std::uint8_t>(value >> 8 * i));
}

// The entries of a directory, and the values that are too long to lie in them.
class TiffDirectory {
 public:
  enum Type { kText = 2, kShort = 3, kLong = 4, kFraction = 5, kDouble = 12 };

  void Add(int tag, Type type, std::size_t value) { entries_[tag] = {type, 1, value}; }

  void AddOne(int tag, int twin) {
    entries_[tag] = entries_[twin] = {kFraction, 1, values_.size(), true};
    AppendToTiff(values_, 1, 4);
    AppendToTiff(values_, 1, 4);
  }

  void AddReals(int tag, const std::vector<double>& reals) {
    if (reals.empty()) return;
    entries_[tag] = {kDouble, reals.size(), values_.size(), true};
    for (const double real : reals) AppendToTiff(values_, std::bit_cast<std::uint64_t>(real), 8);
  }

  void AddKeys(int tag, const GeoKeyTags& system) {
    if (system.keys.empty()) return;
    entries_[tag] = {kShort, 4 * system.keys.size(), values_.size(), true};
    for (const auto& key : system.keys) {
      for (const std::uint16_t number : key) AppendToTiff(values_, number, 2);
    }
  }

  void AddText(int tag, std::string text) {
    if (text.empty()) return;
    if (text.size() < 4) text.resize(4, ' ');  // Or it would have to lie in its entry.
    entries_[tag] = {kText, text.size() + 1, values_.size(), true};
    values_.insert(values_.end(), text.begin(), text.end());
    values_.resize((values_.size() + 8) / 8 * 8);
  }

  // The file up to its samples, with `start_tag` pointing at those.
  std::vector<std::uint8_t> Finish(int start_tag) {
    entries_[start_tag] = {kLong, 1, values_.size(), true};
    const std::size_t values_at = 8 + 2 + 12 * entries_.size() + 4 + 2;
    std::vector<std::uint8_t> file{'I', 'I', 42, 0, 8, 0, 0, 0};
    AppendToTiff(file, entries_.size(), 2);
    for (const auto& [tag, entry] : entries_) {
      AppendToTiff(file, tag, 2);
      AppendToTiff(file, entry.type, 2);
      AppendToTiff(file, entry.count, 4);
      AppendToTiff(file, entry.value + (entry.is_offset ? values_at : 0), 4);
    }
    file.resize(values_at);
    file.insert(file.end(), values_.begin(), values_.end());
    return file;
  }

 private:
  struct Entry {
    Type type = kShort;
    std::size_t count = 0;
    std::size_t value = 0;
    bool is_offset = false;  // Among the values.
  };
  std::map<int, Entry> entries_;
  std::vector<std::uint8_t> values_;
};

void AddPlacement(TiffDirectory& tags, const Placement& placement) {
  const auto [x, x_across, x_down, y, y_across, y_down] = placement.transform;
  if (x_across > 0 && y_down < 0 && x_down == 0 && y_across == 0) {
    tags.AddReals(33550, {x_across, -y_down, 0});  // The cell,
    tags.AddReals(33922, {0, 0, 0, x, y, 0});      // and the first corner.
  } else {
    tags.AddReals(34264, {x_across, x_down, 0, x, y_across, y_down, 0, y, 0, 0, 0, 0, 0, 0, 0, 1});
  }
  tags.AddKeys(34735, placement.system);
  tags.AddReals(34736, placement.system.reals);
  tags.AddText(34737, placement.system.text);
}

}  // namespace

std::vector<std::uint8_t> TiffHeader(Size size, SampleType type, const Placement* placement,
                                     bool in_metres) {
  assert(size.width <= kMaxImageSide && size.height <= kMaxImageSide);
  using enum TiffDirectory::Type;
  TiffDirectory tags;
  tags.Add(256, kLong, size.width);
  tags.Add(257, kLong, size.height);
  tags.Add(258, kShort, 8 * SampleBytes(type));
  tags.Add(259, kShort, 1);           // Not compressed.
  tags.Add(262, kShort, 1);           // Zero is black.
  tags.Add(277, kShort, 1);           // Samples in a pixel.
  tags.Add(278, kLong, size.height);  // Rows in the one strip.
  tags.Add(279, kLong, size.Area() * SampleBytes(type));
  tags.AddOne(282, 283);                                    // Resolution across and down,
  tags.Add(296, kShort, 1);                                 // in no unit.
  tags.Add(339, kShort, type == SampleType::kF32 ? 3 : 1);  // Floats, or unsigned.
  if (placement != nullptr) AddPlacement(tags, *placement);
  if (in_metres) {
    tags.AddText(42112,
                 R"(<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">metre</Item>)"
                 "</GDALMetadata>");
  }
  return tags.Finish(273);
}

Result<std::vector<std::uint8_t>> WriteTiff(const PixelView& pixels) {
  const Status writable =
      detail::CheckWritable("TIFF", pixels, pixels.channels == 1, "one channel");
  if (!writable) return writable.error();
  std::vector<std::uint8_t> file = TiffHeader(pixels.size, pixels.type, nullptr);
  detail::AppendSamples(pixels, /*big_endian=*/false, file);
  return file;
}

}  // namespace tsbm
