// stb_image decodes a copy of the file that holds only the segments which have proved sound.

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/detail/stb.h"
#include "tsbm/image/formats/jpeg/scan.h"

namespace tsbm::detail {
namespace {

enum Marker : std::uint8_t {
  kBaselineFrame = 0xc0,
  kProgressiveFrame = 0xc2,
  kHuffmanTables = 0xc4,
  kLastFrame = 0xcf,
  kFirstRestart = 0xd0,
  kStartOfImage = 0xd8,
  kEndOfImage = 0xd9,
  kStartOfScan = 0xda,
  kQuantisers = 0xdb,
  kRestartInterval = 0xdd,
  kJfif = 0xe0,
  kExif = 0xe1,
  kAdobe = 0xee,
  kLosslessFrame = 0xf7,  // JPEG-LS.
};

Error Unusual(const std::string& kind) {
  return Unsupported("a JPEG " + kind, "convert it to PNG");
}
Error Malformed(const std::string& part) { return Corrupt("JPEG", part + " is malformed"); }

// 0 if the segment gives none.
int ExifOrientation(Bytes segment) {
  constexpr int kOrientationTag = 0x112;
  if (!AsText(segment).starts_with(std::string_view("Exif\0\0", 6))) return 0;
  const Bytes tiff = segment.subspan(6);
  const bool big_endian = AsText(tiff).starts_with("MM");
  const auto short_at = [&](std::uint64_t at) {
    return big_endian ? Cursor(tiff, at).Big<std::uint16_t>()
                      : Cursor(tiff, at).Little<std::uint16_t>();
  };
  // A segment is too short for the upper half of an offset to matter.
  const int directory = short_at(big_endian ? 6 : 4);
  for (int i = 0; i < short_at(directory); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (entry >= tiff.size()) break;
    if (short_at(entry) == kOrientationTag) return short_at(entry + 8);
  }
  return 0;
}

// The bytes before the next marker.
Bytes TakeData(Cursor& file) {
  const std::string_view rest = AsText(file.Rest());
  std::size_t end = rest.find('\xff');
  while (end < rest.size() - 1 && rest[end + 1] == 0) end = rest.find('\xff', end + 2);
  return file.Take(std::min(end, rest.size()));
}

std::uint8_t TakeMarker(Cursor& file) {
  std::uint8_t marker = file.Byte();
  while (marker == 0xff) marker = file.Byte();
  return marker;
}

// Cameras leave zeros or a few stray bytes before a marker. More means that decoding lost its
// place.
Status CheckStray(Bytes stray) {
  if (std::ranges::count_if(stray, [](int byte) { return byte != 0; }) <= 8) return {};
  return Corrupt("JPEG", "it holds more data than its header says");
}

class CheckedJpeg {
 public:
  Status Read(Bytes bytes) {
    Keep(kStartOfImage);
    for (Cursor file(bytes, 2);;) {
      const Bytes stray = TakeData(file);
      const std::uint8_t marker = TakeMarker(file);
      if (file.Overran()) return Truncated("JPEG");
      if (Status few = CheckStray(stray); !few) return few;
      if (marker == kEndOfImage) return Finish();
      if (marker >= kFirstRestart && marker < kStartOfImage) continue;
      const Bytes whole = file.Take(Cursor(file).Big<std::uint16_t>());
      if (whole.size() < 2) return file.Overran() ? Truncated("JPEG") : Malformed("a segment");
      if (Status sound = ReadSegment(marker, whole, file); !sound) return sound;
    }
  }

  Bytes Copy() const { return copy_; }
  Size Dimensions() const { return size_; }
  int Orientation() const { return orientation_; }
  std::size_t BytesToDecode() const {
    return copy_.size() + size_.Area() * components_.size() * (progressive_ ? 4 : 2);
  }

 private:
  static constexpr int kUnsent = -1;

  struct Component {
    int id, across, down, quantiser;
    std::array<int, 64> missing_bits;  // Of each coefficient, or kUnsent.
    std::vector<std::uint64_t> nonzero;
  };

  void Keep(std::uint8_t marker, Bytes bytes = {}) {
    copy_.push_back(0xff);
    copy_.push_back(marker);
    Keep(bytes);
  }
  void Keep(Bytes bytes) { copy_.insert(copy_.end(), bytes.begin(), bytes.end()); }

  Status ReadSegment(std::uint8_t marker, Bytes whole, Cursor& file) {
    const Bytes segment = whole.subspan(2);
    if (marker == kExif && orientation_ == 0) orientation_ = ExifOrientation(segment);
    if (marker == kAdobe && AsText(segment).starts_with("Adobe")) {
      has_ink_transform_ = segment.size() >= 12 && segment[11] != 1;
    }
    const bool is_frame =
        (marker >= kBaselineFrame && marker <= kLastFrame) || marker == kLosslessFrame;
    if (!is_frame && marker != kStartOfScan && marker != kQuantisers &&
        marker != kRestartInterval && marker != kJfif && marker != kAdobe) {
      return {};
    }
    Keep(marker, whole);
    if (marker == kRestartInterval) restart_interval_ = Cursor(segment).Big<std::uint16_t>();
    if (marker == kQuantisers) return ReadQuantisers(Cursor(segment));
    if (marker == kHuffmanTables) return ReadHuffmanTables(Cursor(segment));
    if (marker == kStartOfScan) return ReadScan(Cursor(segment), file);
    return is_frame ? ReadFrame(marker, Cursor(segment)) : Status();
  }

  Status ReadQuantisers(Cursor segment) {
    while (!segment.AtEnd()) {
      const int kind = segment.Byte();
      segment.Skip(kind < 16 ? 64 : 128);
      if ((kind & ~0x13) != 0 || segment.Overran()) return Malformed("a quantisation table");
      has_quantiser_[kind & 3] = true;
    }
    return {};
  }

  Status ReadHuffmanTables(Cursor segment) {
    while (!segment.AtEnd()) {
      const int kind = segment.Byte();
      const Bytes counts = segment.Take(16);
      const Bytes symbols = segment.Take(std::accumulate(counts.begin(), counts.end(), 0));
      if ((kind & ~0x13) != 0 || segment.Overran() || symbols.size() > 255) {
        return Malformed("a Huffman table");
      }
      (kind < 16 ? dc_tables_ : ac_tables_)[kind & 3] = {counts, symbols};
    }
    return {};
  }

  Status ReadFrame(std::uint8_t marker, Cursor segment) {
    const int precision = segment.Byte();
    const int height = segment.Big<std::uint16_t>();
    const int width = segment.Big<std::uint16_t>();
    const int count = segment.Byte();
    if (marker > kProgressiveFrame || precision != 8) {
      return Unsupported("a 12-bit, lossless or arithmetic-coded JPEG", "convert it to PNG");
    }
    if (!components_.empty() || count == 0) return Malformed("its frame");
    if (height == 0 || count > 4)
      return Unusual("that gives its height last, or has over four channels");
    progressive_ = marker == kProgressiveFrame;
    for (int i = 0; i < count; ++i) {
      const int id = segment.Byte();
      const int sampling = segment.Byte();
      Component& added = components_.emplace_back(
          Component{id, sampling >> 4, sampling & 15, /*quantiser=*/segment.Byte()});
      added.missing_bits.fill(kUnsent);
      if (added.across == 0 || added.down == 0 || added.quantiser > 3)
        return Malformed("its frame");
      unit_.width = std::max(unit_.width, 8 * added.across);
      unit_.height = std::max(unit_.height, 8 * added.down);
    }
    for (const Component& c : components_) {
      if (unit_.width % (8 * c.across) != 0 || unit_.height % (8 * c.down) != 0) {
        return Unusual("that is subsampled by a fraction");
      }
    }
    const Result<Size> size = CheckSize("JPEG", width, height);
    if (!size) return size.error();
    size_ = *size;
    return {};
  }

  // A scan must bring bits that have not come yet, and in order.
  static bool Deliver(Component& component, const JpegScan& scan, int before, int after) {
    if (scan.first > 0 && component.missing_bits[0] == kUnsent) return false;
    for (int k = scan.first; k <= scan.last; ++k) {
      if (component.missing_bits[k] != (scan.refines ? before : kUnsent)) return false;
      component.missing_bits[k] = after;
    }
    return !scan.refines || after == before - 1;
  }

  Status ReadScan(Cursor segment, Cursor& file) {
    const Bytes selectors = segment.Take(2 * segment.Byte());
    const bool interleaved = selectors.size() > 2;
    JpegScan scan{.progressive = progressive_, .first = segment.Byte(), .last = segment.Byte()};
    const int bits = segment.Byte();
    scan.refines = bits >= 16;
    if (!progressive_) scan.last = 63;
    const bool is_band = scan.first > 0;
    const bool in_order =
        progressive_ ? (is_band ? !interleaved : scan.last == 0) : !is_band && bits == 0;
    if (segment.Overran() || selectors.empty() || scan.first > scan.last || scan.last > 63 ||
        !in_order) {
      return Malformed("a scan");
    }
    if (std::ranges::all_of(dc_tables_, [](const HuffmanTable& t) { return t.counts.empty(); })) {
      return Unusual("that leaves out its Huffman tables, as frames of video do");
    }

    std::size_t units =
        UnitsToHold(size_.width, unit_.width) * UnitsToHold(size_.height, unit_.height);
    for (Cursor selector(selectors); !selector.AtEnd();) {
      const auto component = std::ranges::find(components_, int{selector.Byte()}, &Component::id);
      const int tables = selector.Byte();
      if (component == components_.end() || (tables & ~0x33) != 0 ||
          !has_quantiser_[component->quantiser] ||
          !Deliver(*component, scan, bits >> 4, bits & 15)) {
        return Malformed("a scan");
      }
      scan.components.push_back({dc_tables_[tables >> 4], ac_tables_[tables & 3],
                                 interleaved ? component->across * component->down : 1});
      if (!interleaved) {
        units = UnitsToHold(size_.width * component->across, unit_.width) *
                UnitsToHold(size_.height * component->down, unit_.height);
      }
      if (is_band) {
        component->nonzero.resize(units);
        scan.nonzero = component->nonzero;
      }
    }
    return ReadIntervals(scan, units, file);
  }

  Status ReadIntervals(const JpegScan& scan, std::size_t units, Cursor& file) {
    const std::size_t interval = restart_interval_ != 0 ? restart_interval_ : units;
    for (std::size_t start = 0; start < units; start += interval) {
      if (start != 0) {
        const auto restart = static_cast<std::uint8_t>(kFirstRestart + (start / interval - 1) % 8);
        if (TakeMarker(file) != restart) return Truncated("JPEG");
        Keep(restart);
      }
      const Bytes data = TakeData(file);
      const Result<std::size_t> used =
          MeasureJpegInterval(scan, start, std::min(interval, units - start), data);
      if (!used) return used.error();
      if (Status few = CheckStray(data.subspan(*used)); !few) return few;
      Keep(data.first(*used));
    }
    return {};
  }

  Status Finish() {
    const auto unsent = [](const Component& c) { return c.missing_bits[0] == kUnsent; };
    if (components_.empty() || std::ranges::any_of(components_, unsent)) return Truncated("JPEG");
    if (components_.size() == 2 || (components_.size() == 4 && !has_ink_transform_)) {
      return Unusual("that does not say what its channels are");
    }
    Keep(kEndOfImage);
    return {};
  }

  std::vector<std::uint8_t> copy_;
  Size size_;
  Size unit_{8, 8};  // The pixels that a coded unit of an interleaved scan covers.
  bool progressive_ = false;
  std::vector<Component> components_;
  std::array<HuffmanTable, 4> dc_tables_;
  std::array<HuffmanTable, 4> ac_tables_;
  std::array<bool, 4> has_quantiser_{};
  std::size_t restart_interval_ = 0;
  bool has_ink_transform_ = false;
  int orientation_ = 0;
};

}  // namespace

Result<Pixels> ReadJpeg(Bytes file, const ReadOptions& options) {
  CheckedJpeg jpeg;
  if (const Status sound = jpeg.Read(file); !sound) return sound.error();
  Announce(options, UprightSize(jpeg.Dimensions(), jpeg.Orientation()), jpeg.BytesToDecode());
  Result<Pixels> pixels = DecodeWithStb("JPEG", {jpeg.Copy()});
  if (!pixels) return pixels;
  return Upright(std::move(*pixels), jpeg.Orientation());
}

}  // namespace tsbm::detail
