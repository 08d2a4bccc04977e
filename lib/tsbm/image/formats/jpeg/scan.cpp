#include "tsbm/image/formats/jpeg/scan.h"

#include <bit>

namespace tsbm::detail {
namespace {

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

}  // namespace

Result<std::size_t> MeasureJpegInterval(const JpegScan& scan, std::size_t start, std::size_t units,
                                        Bytes data) {
  BlockSkipper blocks(scan, data);
  for (std::size_t unit = start; unit < start + units; ++unit) {
    for (const JpegScan::Component& component : scan.components) {
      for (int block = 0; block < component.blocks_per_unit; ++block) {
        const bool sound = blocks.Skip(component, unit);
        if (blocks.Bits().Overran()) return Truncated("JPEG");
        if (!sound) return Corrupt("JPEG", "its compressed data is damaged");
      }
    }
  }
  return blocks.Bits().BytesTaken();
}

}  // namespace tsbm::detail
