#include "tsbm/terrain/world/packing.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "tsbm/terrain/edit/checks.h"
#include "tsbm/terrain/world/rework.h"

namespace tsbm::detail {
namespace {

constexpr std::size_t kPackedBlock = 16;
constexpr unsigned kFirstRunByte =
    64;  // This byte is one block of zeros, the next is two, and so on.

// What is stored is each value less a guess: left + above - above-left, with 0 outside the tile.
void SubtractGuesses(TilePosts& values) {
  for (std::size_t i = kWorldTilePosts; i-- > kWorldTileSide;)
    values[i] -= values[i - kWorldTileSide];
  for (auto row = values.begin(); row != values.end(); row += kWorldTileSide)
    std::adjacent_difference(row, row + kWorldTileSide, row);
}

void AddGuesses(TilePosts& values) {
  for (auto row = values.begin(); row != values.end(); row += kWorldTileSide)
    std::partial_sum(row, row + kWorldTileSide, row);
  for (std::size_t i = kWorldTileSide; i < kWorldTilePosts; ++i)
    values[i] += values[i - kWorldTileSide];
}

std::uint32_t AllBits(std::span<const std::uint32_t> values) {
  return std::accumulate(values.begin(), values.end(), std::uint32_t{0}, std::bit_or());
}

}  // namespace

Status CheckKey(const TileKey& key, const WorldSpec& spec) {
  const Region tiles = TilesOf(spec.bounds);
  if (key.x < tiles.col0 || key.x >= tiles.Right() || key.y < tiles.row0 ||
      key.y >= tiles.Bottom()) {
    return Error{ErrorCode::kBadValue, "the tile lies outside the world"};
  }
  return CheckLayerName(key.layer);
}

void WriteKey(const TileKey& key, RecordWriter& writer) {
  writer.Text(key.layer);
  writer.Signed(key.x);
  writer.Signed(key.y);
}

TileKey ReadKey(RecordReader& reader) { return {reader.Text(), reader.Signed(), reader.Signed()}; }

void Crop(const WorldSpec& spec, const TileKey& key, const std::uint32_t* posts,
          TilePosts& cropped) {
  cropped.fill(spec.BaseOf(key.layer));
  CopyBox(TileId{0, key.y, key.x}.Posts() & spec.bounds, posts, cropped.data());
}

void Pack(TilePosts& values, RecordWriter& writer) {
  SubtractGuesses(values);
  const int shift = std::countr_zero(AllBits(values)) & 31;  // 16 for heights that had 16 bits.
  for (std::uint32_t& value : values)
    value = static_cast<std::uint32_t>(Zigzag(static_cast<std::int32_t>(value) >> shift));
  std::vector<std::uint8_t>& bytes = writer.bytes;
  bytes.push_back(static_cast<std::uint8_t>(shift));
  bool in_run = false;
  for (std::size_t first = 0; first < kWorldTilePosts; first += kPackedBlock) {
    const auto block = std::span(values).subspan(first, kPackedBlock);
    const auto width = static_cast<unsigned>(std::bit_width(AllBits(block)));
    if (std::exchange(in_run, width == 0) && width == 0 && bytes.back() != 255) {
      ++bytes.back();
      continue;
    }
    bytes.push_back(static_cast<std::uint8_t>(width == 0 ? kFirstRunByte : width));
    std::size_t at = bytes.size();
    bytes.resize(at + 2 * std::size_t{width});
    std::uint64_t held = 0;
    unsigned count = 0;
    for (const std::uint64_t value : block) {
      held |= value << count;
      for (count += width; count >= 16; count -= 16, held >>= 16, at += 2)
        StoreLittle(&bytes[at], static_cast<std::uint16_t>(held));
    }
  }
}

bool Unpack(RecordReader& reader, TilePosts& values) {
  const unsigned shift = reader.Fixed<std::uint8_t>();
  if (shift > 31) return false;
  for (std::size_t first = 0; first < kWorldTilePosts;) {
    const unsigned width = reader.Fixed<std::uint8_t>();
    if (width >= kFirstRunByte) {
      const std::size_t count = (width - kFirstRunByte + 1) * kPackedBlock;
      if (count > kWorldTilePosts - first) return false;
      std::fill_n(&values[first], count, 0);
      first += count;
      continue;
    }
    const auto bytes = reader.Bytes(2 * std::size_t{width});
    if (width == 0 || width > 32 || bytes.size() < 2 * std::size_t{width}) return false;
    std::uint64_t held = 0;
    unsigned count = 0;
    for (std::size_t at = 0, end = first + kPackedBlock; first < end;
         count -= width, held >>= width) {
      for (; count < width; count += 16, at += 2)
        held |= std::uint64_t{LoadLittle<std::uint16_t>(&bytes[at])} << count;
      values[first++] =
          static_cast<std::uint32_t>(Unzigzag(held & ((std::uint64_t{1} << width) - 1)) << shift);
    }
  }
  AddGuesses(values);
  return true;
}

Result<TileKey> ReadTile(RecordReader reader, TilePosts& posts) {
  const std::uint64_t tag = reader.Number();
  TileKey key = ReadKey(reader);
  if (tag == kTileTag) {
    for (std::uint32_t& post : posts) post = static_cast<std::uint32_t>(reader.Signed());
    AddGuesses(posts);
  }
  const bool read = tag == kTileTag || (tag == kPackedTileTag && Unpack(reader, posts));
  if (read && reader.Done() && std::ranges::max(posts) <= kPostMax) return key;
  return Unreadable("the saved tile");
}

}  // namespace tsbm::detail
