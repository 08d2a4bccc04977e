// stb_image carries on past the end of a JPEG's data, and the only way to find that end is to
// follow the Huffman codes. So we check each segment, and stb_image decodes a copy of the sound
// ones.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/detail/stb.h"

namespace tsbm::detail {
namespace {

// A default one holds no codes.
struct HuffmanTable {
  Bytes counts;  // Of the codes of each length, 1 to 16.
  Bytes symbols;
};

struct JpegScan {
  struct Component {
    HuffmanTable dc;
    HuffmanTable ac;
    int blocks_per_unit = 1;
  };

  std::vector<Component> components;
  bool progressive = false;
  int first = 0;  // The band of coefficients, in zigzag order.
  int last = 63;
  bool refines = false;  // Whether it adds a bit to coefficients that an earlier scan began.
  // For a progressive band after the first coefficient: a bit for each of a block's coefficients
  // that is not zero so far. Refining depends on them.
  std::span<std::uint64_t> nonzero;
};

// Coded bits, highest first. In the data, a zero is stuffed after each 0xff.
class BitReader {
 public:
  explicit BitReader(Bytes data) : data_(data) {}

  // Up to 32 bits. Past the end they are zeros.
  unsigned Take(int count) {
    if (count == 0) return 0;
    Fill();
    const auto bits = static_cast<unsigned>(window_ >> (64 - count));
    window_ <<= count;
    held_ -= count;
    return bits;
  }

  // -1 if the bits are no code.
  int Symbol(const HuffmanTable& table) {
    Fill();
    std::uint64_t first_code = 0;
    std::size_t first_symbol = 0;
    int length = 0;
    for (const unsigned count : table.counts) {
      const std::uint64_t rank = (window_ >> (64 - ++length)) - first_code;
      if (rank < count) {
        Take(length);
        return table.symbols[first_symbol + rank];
      }
      first_code = (first_code + count) * 2;
      first_symbol += count;
    }
    return -1;
  }

  bool Overran() const { return held_ < 0; }

  std::size_t BytesTaken() const {
    std::size_t end = next_;
    for (int unread = held_ / 8; unread > 0; --unread) {
      end -= end >= 2 && data_[end - 2] == 0xff ? 2 : 1;
    }
    return end;
  }

 private:
  void Fill() {
    if (held_ >= 32) return;
    for (; held_ <= 56 && next_ < data_.size(); held_ += 8) {
      window_ |= std::uint64_t{data_[next_]} << (56 - held_);
      next_ += data_[next_] == 0xff ? 2 : 1;
    }
  }

  Bytes data_;
  std::size_t next_ = 0;
  std::uint64_t window_ = 0;
  int held_ = 0;
};

// Passes over blocks without computing them. Each function is false if the codes make no sense.
class BlockSkipper {
 public:
  BlockSkipper(const JpegScan& scan, Bytes data) : scan_(scan), bits_(data) {}

  bool Skip(const JpegScan::Component& component, std::size_t unit) {
    std::uint64_t unused = 0;
    if (!scan_.progressive) return SkipDc(component.dc) && SkipAc(component.ac, 1, unused);
    if (scan_.first == 0) return SkipDc(component.dc);
    return scan_.refines ? SkipRefinedAc(component.ac, scan_.nonzero[unit])
                         : SkipAc(component.ac, scan_.first, scan_.nonzero[unit]);
  }

  const BitReader& Bits() const { return bits_; }

 private:
  static constexpr int kLongestRun = 15;

  bool SkipDc(const HuffmanTable& table) {
    const int size = scan_.refines ? 1 : bits_.Symbol(table);
    if (size < 0 || size > 11) return false;
    bits_.Take(size);
    return true;
  }

  // The band ends here in this block and, in a progressive scan, perhaps in many more.
  void EndBands(int run) { ended_ = scan_.progressive ? (1U << run) + bits_.Take(run) : 1; }

  bool SkipAc(const HuffmanTable& table, int k, std::uint64_t& nonzero) {
    for (; ended_ == 0 && k <= scan_.last; ++k) {
      const int symbol = bits_.Symbol(table);
      if (symbol < 0) return false;
      const int run = symbol >> 4;
      const int size = symbol & 15;
      if (size == 0 && run != kLongestRun) {
        EndBands(run);
        break;
      }
      k += run;
      if (size == 0) continue;
      if (k > scan_.last || size > 10) return false;
      bits_.Take(size);
      nonzero |= std::uint64_t{1} << k;
    }
    if (ended_ > 0) --ended_;
    return true;
  }

  // Runs count only the zeros. Each other coefficient that is passed takes one bit.
  bool SkipRefinedAc(const HuffmanTable& table, std::uint64_t& nonzero) {
    std::uint64_t ahead = ~std::uint64_t{0} << scan_.first & ~std::uint64_t{0} >> (63 - scan_.last);
    const auto pass = [&](std::uint64_t coefficients) {
      const int corrections = std::popcount(coefficients & nonzero);
      bits_.Take(corrections / 2);
      bits_.Take(corrections - corrections / 2);
      ahead &= ~coefficients;
    };
    while (ended_ == 0 && ahead != 0) {
      const int symbol = bits_.Symbol(table);
      const int run = symbol >> 4;
      const int size = symbol & 15;
      if (symbol < 0 || size > 1) return false;
      if (size == 0 && run != kLongestRun) {
        EndBands(run);
        break;
      }
      bits_.Take(size);
      std::uint64_t zeros = ahead & ~nonzero;
      for (int i = 0; i < run; ++i) zeros &= zeros - 1;
      const std::uint64_t target = zeros & (~zeros + 1);
      if (target == 0 && size != 0) return false;
      pass(ahead & (target | (target - 1)));
      if (size != 0) nonzero |= target;
    }
    pass(ahead);
    if (ended_ > 0) --ended_;
    return true;
  }

  const JpegScan& scan_;
  BitReader bits_;
  unsigned ended_ = 0;  // Blocks, from this one on, with nothing new in the band.
};

// Follows `units` coded units, from unit `start` of the scan, through data that holds no marker.
// Returns how many bytes they take.
std::size_t MeasureJpegInterval(const JpegScan& scan, std::size_t start, std::size_t units,
                                Bytes data) {
  BlockSkipper blocks(scan, data);
  for (std::size_t unit = start; unit < start + units; ++unit) {
    for (const JpegScan::Component& component : scan.components) {
      for (int block = 0; block < component.blocks_per_unit; ++block) {
        const bool sound = blocks.Skip(component, unit);
        if (blocks.Bits().Overran()) throw Truncated("JPEG");
        if (!sound) throw Corrupt("JPEG", "its compressed data is damaged");
      }
    }
  }
  return blocks.Bits().BytesTaken();
}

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

// Cameras leave zeros or a few stray bytes before a marker. More mean that the data is damaged.
void CheckStray(Bytes stray) {
  if (std::ranges::count_if(stray, [](int byte) { return byte != 0; }) <= 8) return;
  throw Corrupt("JPEG", "it holds more data than its header says");
}

class CheckedJpeg {
 public:
  explicit CheckedJpeg(Bytes bytes) {
    Keep(kStartOfImage);
    for (Cursor file(bytes, 2);;) {
      const Bytes stray = TakeData(file);
      const std::uint8_t marker = TakeMarker(file);
      if (file.Overran()) throw Truncated("JPEG");
      CheckStray(stray);
      if (marker == kEndOfImage) break;
      if (marker >= kFirstRestart && marker < kStartOfImage) continue;
      const Bytes whole = file.Take(Cursor(file).Big<std::uint16_t>());
      if (whole.size() < 2) throw file.Overran() ? Truncated("JPEG") : Malformed("a segment");
      ReadSegment(marker, whole, file);
    }
    const auto unsent = [](const Component& c) { return c.missing_bits[0] == kUnsent; };
    if (components_.empty() || std::ranges::any_of(components_, unsent)) throw Truncated("JPEG");
    if (components_.size() == 2 || (components_.size() == 4 && !has_ink_transform_)) {
      throw Unusual("that does not say what its channels are");
    }
    Keep(kEndOfImage);
  }

  Pixels Decode(const ReadOptions& options) const {
    const std::size_t working_bytes = size_.Area() * components_.size() * (progressive_ ? 4 : 2);
    Announce(options, UprightSize(size_, orientation_), copy_.size() + working_bytes);
    return Upright(DecodeWithStb("JPEG", {copy_}), orientation_);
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

  void ReadSegment(std::uint8_t marker, Bytes whole, Cursor& file) {
    const Bytes segment = whole.subspan(2);
    if (marker == kExif && orientation_ == 0) orientation_ = ExifOrientation(segment);
    if (marker == kAdobe && AsText(segment).starts_with("Adobe")) {
      has_ink_transform_ = segment.size() >= 12 && segment[11] != 1;
    }
    const bool is_frame =
        (marker >= kBaselineFrame && marker <= kLastFrame) || marker == kLosslessFrame;
    if (!is_frame && marker != kStartOfScan && marker != kQuantisers &&
        marker != kRestartInterval && marker != kJfif && marker != kAdobe) {
      return;
    }
    Keep(marker, whole);
    if (marker == kRestartInterval) restart_interval_ = Cursor(segment).Big<std::uint16_t>();
    if (marker == kQuantisers) return ReadQuantisers(Cursor(segment));
    if (marker == kHuffmanTables) return ReadHuffmanTables(Cursor(segment));
    if (marker == kStartOfScan) return ReadScan(Cursor(segment), file);
    if (is_frame) ReadFrame(marker, Cursor(segment));
  }

  void ReadQuantisers(Cursor segment) {
    while (!segment.AtEnd()) {
      const int kind = segment.Byte();
      segment.Skip(kind < 16 ? 64 : 128);
      if ((kind & ~0x13) != 0 || segment.Overran()) throw Malformed("a quantisation table");
      has_quantiser_[kind & 3] = true;
    }
  }

  void ReadHuffmanTables(Cursor segment) {
    while (!segment.AtEnd()) {
      const int kind = segment.Byte();
      const Bytes counts = segment.Take(16);
      const Bytes symbols = segment.Take(std::accumulate(counts.begin(), counts.end(), 0));
      if ((kind & ~0x13) != 0 || segment.Overran() || symbols.size() > 255) {
        throw Malformed("a Huffman table");
      }
      (kind < 16 ? dc_tables_ : ac_tables_)[kind & 3] = {counts, symbols};
    }
  }

  void ReadFrame(std::uint8_t marker, Cursor segment) {
    const int precision = segment.Byte();
    const int height = segment.Big<std::uint16_t>();
    const int width = segment.Big<std::uint16_t>();
    const int count = segment.Byte();
    if (marker > kProgressiveFrame || precision != 8) {
      throw Unsupported("a 12-bit, lossless or arithmetic-coded JPEG", "convert it to PNG");
    }
    if (!components_.empty() || count == 0) throw Malformed("its frame");
    if (height == 0 || count > 4)
      throw Unusual("that gives its height last, or has over four channels");
    progressive_ = marker == kProgressiveFrame;
    for (int i = 0; i < count; ++i) {
      const int id = segment.Byte();
      const int sampling = segment.Byte();
      Component& added = components_.emplace_back(
          Component{id, sampling >> 4, sampling & 15, /*quantiser=*/segment.Byte()});
      added.missing_bits.fill(kUnsent);
      if (added.across == 0 || added.down == 0 || added.quantiser > 3) throw Malformed("its frame");
      unit_.width = std::max(unit_.width, 8 * added.across);
      unit_.height = std::max(unit_.height, 8 * added.down);
    }
    for (const Component& c : components_) {
      if (unit_.width % (8 * c.across) != 0 || unit_.height % (8 * c.down) != 0) {
        throw Unusual("that is subsampled by a fraction");
      }
    }
    size_ = CheckSize("JPEG", width, height);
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

  void ReadScan(Cursor segment, Cursor& file) {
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
      throw Malformed("a scan");
    }
    if (std::ranges::all_of(dc_tables_, [](const HuffmanTable& t) { return t.counts.empty(); })) {
      throw Unusual("that leaves out its Huffman tables, as frames of video do");
    }

    std::size_t units =
        UnitsToHold(size_.width, unit_.width) * UnitsToHold(size_.height, unit_.height);
    for (Cursor selector(selectors); !selector.AtEnd();) {
      const auto component = std::ranges::find(components_, int{selector.Byte()}, &Component::id);
      const int tables = selector.Byte();
      if (component == components_.end() || (tables & ~0x33) != 0 ||
          !has_quantiser_[component->quantiser] ||
          !Deliver(*component, scan, bits >> 4, bits & 15)) {
        throw Malformed("a scan");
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
    ReadIntervals(scan, units, file);
  }

  void ReadIntervals(const JpegScan& scan, std::size_t units, Cursor& file) {
    const std::size_t interval = restart_interval_ != 0 ? restart_interval_ : units;
    for (std::size_t start = 0; start < units; start += interval) {
      if (start != 0) {
        const auto restart = static_cast<std::uint8_t>(kFirstRestart + (start / interval - 1) % 8);
        if (TakeMarker(file) != restart) throw Truncated("JPEG");
        Keep(restart);
      }
      const Bytes data = TakeData(file);
      const std::size_t used =
          MeasureJpegInterval(scan, start, std::min(interval, units - start), data);
      CheckStray(data.subspan(used));
      Keep(data.first(used));
    }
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

Pixels ReadJpeg(Bytes file, const ReadOptions& options) {
  return CheckedJpeg(file).Decode(options);
}

}  // namespace tsbm::detail
