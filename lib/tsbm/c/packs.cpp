// Packs. Without TSBM_WITH_PACK, none can be opened or written.
#include <bit>
#include <optional>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/c/detail/call.h"

#ifdef TSBM_WITH_PACK
#include "tsbm/pack/pack.h"
#endif

struct tsbm_pack : tsbm::detail::c::HandleOf<tsbm::detail::c::HandleKind::kPack> {
#ifdef TSBM_WITH_PACK
  std::optional<tsbm::Pack> pack;
#endif
};

struct tsbm_packer : tsbm::detail::c::HandleOf<tsbm::detail::c::HandleKind::kPacker> {
#ifdef TSBM_WITH_PACK
  tsbm::PackWriter writer;
#endif
};

namespace tsbm::detail::c {
namespace {

#ifdef TSBM_WITH_PACK

Status OpenPack(std::span<const std::uint8_t> bytes, tsbm_pack** pack) {
  const auto opened = Pack::Open(bytes);
  if (!opened) return opened.error();
  *pack = new tsbm_pack;
  (*pack)->pack = *opened;
  return {};
}

Status CountNames(const tsbm_pack& pack, std::size_t* count) {
  *count = pack.pack->Count();
  return {};
}

Status GiveName(const tsbm_pack& pack, std::size_t index, char* out, std::size_t capacity,
                std::size_t* count) {
  if (Status within = CheckIndex(index, pack.pack->Count()); !within) return within;
  return GiveText(pack.pack->Entry(index).name, out, capacity, count);
}

Status DescribeEntry(const tsbm_pack& pack, std::size_t index, tsbm_mask_info* info) {
  if (Status within = CheckIndex(index, pack.pack->Count()); !within) return within;
  const auto [side, bits] = pack.pack->Entry(index).shape;
  const auto wide = static_cast<std::size_t>(side);
  *info = {info->size, side, bits, std::countr_zero(wide) + 1,
           sizeof(BrushMask) + (4 * wide * wide - 1) / 3 * sizeof(std::uint16_t)};
  return {};
}

Status FindInPack(const tsbm_pack& pack, std::string_view name, std::uint64_t* hash) {
  std::string path(name);
  std::ranges::replace(path, '\\', '/');
  auto entry = pack.pack->Find(name);
  for (std::string_view tail = path; !entry && !tail.empty();) {
    entry = pack.pack->Find(tail);
    if (!entry) entry = pack.pack->Find(tail.substr(0, tail.rfind('.')));
    tail.remove_prefix(std::min(tail.find('/'), tail.size() - 1) + 1);
  }
  if (!entry) return Error{ErrorCode::kUnknownName, "the pack has no mask named " + Quoted(name)};
  *hash = entry->hash;
  return {};
}

Status LoadFromPack(const tsbm_pack& pack, std::uint64_t hash, const tsbm_masks& masks) {
  if (hash != 0) return masks.Keep(pack.pack->Load(hash), &hash);
  std::vector<std::uint64_t> absent;
  for (std::size_t i = 0; i < pack.pack->Count(); ++i) {
    const std::uint64_t listed = pack.pack->Entry(i).hash;
    if (!masks.registry->Find(listed)) absent.push_back(listed);
  }
  Status loaded = pack.pack->LoadAll(*masks.registry);
  if (loaded) return loaded;
  for (const std::uint64_t added : absent) masks.registry->Remove(added);
  return loaded;
}

Status MakePacker(tsbm_packer** packer) {
  *packer = new tsbm_packer;
  return {};
}

Status AddToPack(tsbm_packer& packer, std::string_view name, const BrushMask& mask) {
  return packer.writer.Add(name, mask);
}

Status GivePack(const tsbm_packer& packer, void* out, std::size_t capacity, std::size_t* count) {
  return GiveBytes(packer.writer.Bytes(), out, capacity, count);
}

#else

constexpr auto WithoutPacks = [](const auto&...) -> Status {
  return Error{ErrorCode::kUnsupportedFormat,
               "packs need zstd, which this build lacks; use .tsbm files, or a build with "
               "tsbm::pack"};
};
constexpr auto OpenPack = WithoutPacks, CountNames = WithoutPacks, GiveName = WithoutPacks,
               FindInPack = WithoutPacks, LoadFromPack = WithoutPacks, MakePacker = WithoutPacks,
               AddToPack = WithoutPacks, GivePack = WithoutPacks, DescribeEntry = WithoutPacks;

#endif

}  // namespace

extern "C" {

TSBM_API tsbm_status tsbm_pack_open(const void* bytes, size_t byte_count, tsbm_pack** pack) {
  return Call(__func__, {{"bytes", bytes, byte_count}, {"pack", pack}},
              [&] { return OpenPack(BytesAt(bytes, byte_count), pack); });
}

TSBM_API tsbm_status tsbm_pack_count(const tsbm_pack* pack, size_t* count) {
  return Call(__func__, {{"pack", pack}, {"count", count}},
              [&] { return CountNames(*pack, count); });
}

TSBM_API tsbm_status tsbm_pack_name(const tsbm_pack* pack, size_t index, char* out, size_t capacity,
                                    size_t* count) {
  return Call(__func__, {{"pack", pack}, {"out", out, capacity}, {"count", count}},
              [&] { return GiveName(*pack, index, out, capacity, count); });
}

TSBM_API tsbm_status tsbm_pack_find(const tsbm_pack* pack, const char* name, uint64_t* hash) {
  return Call(__func__, {{"pack", pack}, {"name", name}, {"hash", hash}},
              [&] { return FindInPack(*pack, name, hash); });
}

TSBM_API tsbm_status tsbm_pack_info(const tsbm_pack* pack, size_t index, tsbm_mask_info* info) {
  return Call(__func__, {{"pack", pack}, {"info", info}},
              [&] { return DescribeEntry(*pack, index, info); });
}

TSBM_API tsbm_status tsbm_pack_load(const tsbm_pack* pack, uint64_t hash, tsbm_masks* masks) {
  return Call(__func__, {{"pack", pack}, {"masks", masks}},
              [&] { return LoadFromPack(*pack, hash, *masks); });
}

TSBM_API tsbm_status tsbm_packer_make(tsbm_packer** packer) {
  return Call(__func__, {{"packer", packer}}, [&] { return MakePacker(packer); });
}

TSBM_API tsbm_status tsbm_packer_add(tsbm_packer* packer, const char* name, const tsbm_masks* masks,
                                     uint64_t hash) {
  return Call(__func__, {{"packer", packer}, {"name", name}, {"masks", masks}}, [&] {
    const auto mask = masks->Find(hash);
    return mask ? AddToPack(*packer, name, **mask) : mask.error();
  });
}

TSBM_API tsbm_status tsbm_packer_write(const tsbm_packer* packer, void* out, size_t capacity,
                                       size_t* count) {
  return Call(__func__, {{"packer", packer}, {"out", out, capacity}, {"count", count}},
              [&] { return GivePack(*packer, out, capacity, count); });
}

}  // extern "C"
}  // namespace tsbm::detail::c
