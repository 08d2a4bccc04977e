#include "tsbm/pack/pack.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/text.h"
#include "tsbm/mask/detail/content_hash.h"
#include "tsbm/pack/detail/codec.h"

namespace tsbm {
namespace {

using detail::LoadLittle;
using PackBytes = std::span<const std::uint8_t>;

constexpr std::array<std::uint8_t, 4> kPackMagic = {'T', 'S', 'B', 'P'};
constexpr std::size_t kPackVersionAt = 4;
constexpr std::size_t kChecksumAt = 8;
constexpr std::size_t kCountsAt = 16;
constexpr std::size_t kPackHeaderBytes = 28;
constexpr std::size_t kMaskRecordBytes = 20;
constexpr std::size_t kNameRecordBytes = 8;

// Each record says where its own bytes end, and so where the next one's begin.
struct MaskRecord {
  MaskRecord(PackBytes table, std::size_t index) {
    const std::uint8_t* record = &table[index * kMaskRecordBytes];
    hash = LoadLittle<std::uint64_t>(record);
    begin = index == 0 ? 0 : LoadLittle<std::uint64_t>(record + 8 - kMaskRecordBytes);
    end = LoadLittle<std::uint64_t>(record + 8);
    shape = {LoadLittle<std::uint16_t>(record + 16), LoadLittle<std::uint16_t>(record + 18)};
  }

  std::uint64_t hash, begin, end;
  MaskShape shape;
};

struct NameRecord {
  NameRecord(PackBytes table, std::size_t index) {
    const std::uint8_t* record = &table[index * kNameRecordBytes];
    mask = LoadLittle<std::uint32_t>(record);
    begin = index == 0 ? 0 : LoadLittle<std::uint32_t>(record + 4 - kNameRecordBytes);
    end = LoadLittle<std::uint32_t>(record + 4);
  }

  std::string_view In(PackBytes text) const {
    return {reinterpret_cast<const char*>(text.data()) + begin, end - begin};
  }

  std::uint32_t mask, begin, end;
};

// Of the header and the index, but for the checksum's own bytes.
std::uint64_t IndexChecksum(PackBytes index) {
  return detail::ContentHash(index.first(kChecksumAt), index.subspan(kCountsAt));
}

bool IsPackName(std::string_view name) {
  return !name.empty() && name.size() <= kPackMaxNameBytes && name.find('\0') == name.npos;
}

// The index below `count` whose key is `wanted`, where keys rise.
template <typename Key, typename KeyAt>
std::optional<std::size_t> Bisect(std::size_t count, Key wanted, KeyAt key_at) {
  const auto indices = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(count));
  const auto found = std::ranges::lower_bound(indices, wanted, {}, key_at);
  if (found == indices.end() || key_at(*found) != wanted) return std::nullopt;
  return *found;
}

std::optional<std::size_t> FindHash(PackBytes table, std::uint64_t hash) {
  return Bisect(table.size() / kMaskRecordBytes, hash,
                [table](std::size_t i) { return MaskRecord(table, i).hash; });
}

Error BadIndex(const std::string& cause) {
  return {ErrorCode::kCorruptPack, "the pack's index is damaged: " + cause};
}

Error PackCutShort(std::uint64_t wanted, std::size_t found) {
  return {ErrorCode::kTooFewBytes, "the pack is cut short: it has " + std::to_string(found) +
                                       " bytes, and needs at least " + std::to_string(wanted)};
}

template <typename T>
void AppendLittle(std::vector<std::uint8_t>& out, std::uint64_t value) {
  out.resize(out.size() + sizeof(T));
  detail::StoreLittle(&out[out.size() - sizeof(T)], static_cast<T>(value));
}

}  // namespace

bool Pack::HasMagic(PackBytes bytes) {
  return bytes.size() >= kPackMagic.size() &&
         std::ranges::equal(bytes.first(kPackMagic.size()), kPackMagic);
}

Result<Pack> Pack::Open(PackBytes bytes) {
  if (bytes.size() >= kPackMagic.size() && !HasMagic(bytes)) {
    return Error{ErrorCode::kBadMagic, "not a pack: it lacks the magic bytes 'TSBP'"};
  }
  if (bytes.size() < kPackHeaderBytes) {
    return Error{ErrorCode::kShortHeader,
                 "a pack's header takes 28 bytes, not " + std::to_string(bytes.size())};
  }
  if (const auto version = LoadLittle<std::uint32_t>(&bytes[kPackVersionAt]);
      version != kPackFormatVersion) {
    return Error{ErrorCode::kBadVersion, "the pack has format version " + std::to_string(version) +
                                             ", and this release reads version 1"};
  }
  const auto count = [bytes](std::size_t n) -> std::uint64_t {
    return LoadLittle<std::uint32_t>(&bytes[kCountsAt + 4 * n]);
  };
  const std::uint64_t names_at = kPackHeaderBytes + count(0) * kMaskRecordBytes;
  const std::uint64_t text_at = names_at + count(1) * kNameRecordBytes;
  const std::uint64_t data_at = text_at + count(2);
  if (data_at > bytes.size()) return PackCutShort(data_at, bytes.size());
  const auto section = [bytes](std::uint64_t begin, std::uint64_t end) {
    return bytes.subspan(static_cast<std::size_t>(begin), static_cast<std::size_t>(end - begin));
  };
  if (IndexChecksum(section(0, data_at)) != LoadLittle<std::uint64_t>(&bytes[kChecksumAt])) {
    return BadIndex("its checksum does not match");
  }
  Pack pack;
  pack.masks_ = section(kPackHeaderBytes, names_at);
  pack.names_ = section(names_at, text_at);
  pack.text_ = section(text_at, data_at);
  pack.data_ = section(data_at, bytes.size());

  std::string_view last_name;
  std::size_t text_end = 0;
  for (std::size_t i = 0; i < pack.Count(); ++i) {
    const NameRecord name(pack.names_, i);
    if (name.mask >= pack.MaskCount() || name.end < name.begin || name.end > pack.text_.size() ||
        !IsPackName(name.In(pack.text_)) || name.In(pack.text_) <= last_name) {
      return BadIndex("name " + std::to_string(i + 1) + " is not valid, or out of order");
    }
    last_name = name.In(pack.text_);
    text_end = name.end;
  }
  if (text_end != pack.text_.size()) return BadIndex("bytes follow the last name");

  std::uint64_t last_hash = 0;
  std::uint64_t data_end = 0;
  for (std::size_t i = 0; i < pack.MaskCount(); ++i) {
    const MaskRecord mask(pack.masks_, i);
    if (mask.hash <= last_hash || mask.end < mask.begin || mask.end > UINT64_MAX - data_at ||
        !mask.shape.Check()) {
      return BadIndex("mask " + std::to_string(i + 1) + " is not valid, or out of order");
    }
    last_hash = mask.hash;
    data_end = mask.end;
  }
  if (data_end > pack.data_.size()) return PackCutShort(data_at + data_end, bytes.size());
  if (data_end < pack.data_.size()) {
    return Error{ErrorCode::kTrailingBytes, "the pack has trailing bytes: it ends after " +
                                                std::to_string(data_at + data_end) + " of " +
                                                std::to_string(bytes.size())};
  }
  return pack;
}

std::size_t Pack::Count() const { return names_.size() / kNameRecordBytes; }

std::size_t Pack::MaskCount() const { return masks_.size() / kMaskRecordBytes; }

PackEntry Pack::Entry(std::size_t index) const {
  assert(index < Count());
  const NameRecord name(names_, index);
  const MaskRecord mask(masks_, name.mask);
  return {name.In(text_), mask.hash, mask.shape, static_cast<std::size_t>(mask.end - mask.begin)};
}

std::optional<PackEntry> Pack::Find(std::string_view name) const {
  const auto index =
      Bisect(Count(), name, [this](std::size_t i) { return NameRecord(names_, i).In(text_); });
  return index ? std::optional(Entry(*index)) : std::nullopt;
}

bool Pack::Holds(std::uint64_t hash) const { return FindHash(masks_, hash).has_value(); }

Result<BrushMask::Ptr> Pack::Load(std::uint64_t hash, std::pmr::memory_resource* resource) const {
  const auto index = FindHash(masks_, hash);
  if (!index) return Error{ErrorCode::kUnknownHash, "the pack has no mask " + HashText(hash)};
  const MaskRecord record(masks_, *index);
  const PackBytes data = data_.first(static_cast<std::size_t>(record.end))
                             .subspan(static_cast<std::size_t>(record.begin));
  Result<BrushMask::Ptr> mask = detail::MaskCodec::Expand(data, record.shape, hash, resource);
  if (mask || mask.error().code != ErrorCode::kCorruptPack) return mask;
  return Error{ErrorCode::kCorruptPack,
               "the pack's mask " + HashText(hash) + " is damaged: " + mask.error().message};
}

Result<BrushMask::Ptr> Pack::Load(std::string_view name,
                                  std::pmr::memory_resource* resource) const {
  const std::optional<PackEntry> entry = Find(name);
  if (!entry) return Error{ErrorCode::kUnknownName, "the pack has no mask named " + Quoted(name)};
  return Load(entry->hash, resource);
}

std::uint64_t Pack::UnpackedBytes() const {
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < MaskCount(); ++i) {
    const auto side = static_cast<std::uint64_t>(MaskRecord(masks_, i).shape.side);
    bytes += (4 * side * side - 1) / 3 * sizeof(std::uint16_t);
  }
  return bytes;
}

Result<void> Pack::LoadAll(BrushMaskRegistry& registry, std::pmr::memory_resource* resource,
                           std::uint64_t most_bytes) const {
  if (const std::uint64_t bytes = UnpackedBytes(); bytes > most_bytes) {
    return Error{ErrorCode::kPastLimit, "the pack's masks would take " + std::to_string(bytes) +
                                            " bytes, and the limit is " +
                                            std::to_string(most_bytes) +
                                            "; load only those that you need, by name or hash"};
  }
  Result<void> outcome;
  for (std::size_t i = 0; i < MaskCount(); ++i) {
    Result<BrushMask::Ptr> mask = Load(MaskRecord(masks_, i).hash, resource);
    if (mask) mask = registry.Add(*mask);
    if (!mask && outcome) outcome = mask.error();
  }
  return outcome;
}

Result<void> PackWriter::Add(std::string_view name, const BrushMask& mask) {
  if (!IsPackName(name)) {
    return Error{ErrorCode::kBadValue, "a name in a pack is 1 to 4096 bytes, with no NUL"};
  }
  Result<std::vector<std::uint8_t>> data = detail::MaskCodec::Compress(mask);
  if (!data) return data.error();

  const std::scoped_lock lock(mutex_);
  const auto named = names_.find(name);
  if (named != names_.end() && named->second != mask.Hash()) {
    return Error{ErrorCode::kBadValue,
                 "another mask in the pack is named " + Quoted(name) + "; rename one of the two"};
  }
  const auto held = masks_.find(mask.Hash());
  if (held != masks_.end() &&
      (held->second.data != *data || held->second.shape.bits != mask.Bits())) {
    return Error{ErrorCode::kHashCollision, "other samples already go by the hash " +
                                                HashText(mask.Hash()) +
                                                "; change any sample of one of the two masks"};
  }
  if (named != names_.end()) return {};
  if (name.size() > UINT32_MAX - text_bytes_) {
    return Error{ErrorCode::kPastLimit, "a pack's names must take less than 4 GiB in all"};
  }
  masks_.try_emplace(mask.Hash(), Packed{{mask.Side(), mask.Bits()}, std::move(*data)});
  names_.emplace(name, mask.Hash());
  text_bytes_ += name.size();
  return {};
}

std::size_t PackWriter::MaskCount() const {
  const std::scoped_lock lock(mutex_);
  return masks_.size();
}

std::vector<std::uint8_t> PackWriter::Bytes() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::uint8_t> out(kPackMagic.begin(), kPackMagic.end());
  AppendLittle<std::uint32_t>(out, kPackFormatVersion);
  out.resize(kCountsAt);
  for (const std::size_t count : {masks_.size(), names_.size(), text_bytes_}) {
    AppendLittle<std::uint32_t>(out, count);
  }

  std::vector<std::uint64_t> hashes;
  hashes.reserve(masks_.size());
  std::size_t data_end = 0;
  for (const auto& [hash, mask] : masks_) {
    hashes.push_back(hash);
    AppendLittle<std::uint64_t>(out, hash);
    AppendLittle<std::uint64_t>(out, data_end += mask.data.size());
    AppendLittle<std::uint16_t>(out, mask.shape.side);
    AppendLittle<std::uint16_t>(out, mask.shape.bits);
  }
  std::size_t text_end = 0;
  for (const auto& [name, hash] : names_) {
    AppendLittle<std::uint32_t>(out, std::ranges::lower_bound(hashes, hash) - hashes.begin());
    AppendLittle<std::uint32_t>(out, text_end += name.size());
  }
  out.reserve(out.size() + text_end + data_end);
  for (const auto& [name, hash] : names_) out.insert(out.end(), name.begin(), name.end());
  detail::StoreLittle(&out[kChecksumAt], IndexChecksum(out));
  for (const auto& [hash, mask] : masks_) out.insert(out.end(), mask.data.begin(), mask.data.end());
  return out;
}

}  // namespace tsbm
