// Packs. Without TSBM_WITH_PACK, none can be opened or written.
#include <bit>
#include <optional>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/c/detail/call.h"
#include "tsbm/import/colour.h"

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

// Calls `body(handle)`. Each body is generic, so a build without packs does not compile it.
template <typename Owner, typename Body>
tsbm_status PackCall(const char* function, std::initializer_list<Argument> arguments,
                     [[maybe_unused]] Owner* handle, [[maybe_unused]] const Body& body) {
  return Call(function, arguments, [&]() -> Status {
#ifdef TSBM_WITH_PACK
    return body(*handle);
#else
    return Error{ErrorCode::kUnsupportedFormat,
                 "packs need zstd, which this build lacks; use .tsbm files, or a build with "
                 "tsbm::pack"};
#endif
  });
}

Status DescribeEntry(const auto& pack, std::size_t index, tsbm_mask_info* info) {
  if (Status within = CheckIndex(index, pack.Count()); !within) return within;
  const auto [side, bits] = pack.Entry(index).shape;
  const auto wide = static_cast<std::size_t>(side);
  const std::size_t bytes = sizeof(BrushMask) + (4 * wide * wide - 1) / 3 * sizeof(std::uint16_t);
  return GiveStruct(tsbm_mask_info{0, side, bits, std::countr_zero(wide) + 1, bytes}, info);
}

Status FindInPack(const auto& pack, std::string_view name, std::uint64_t* hash) {
  std::string path(name);
  std::ranges::replace(path, '\\', '/');
  // `tsbm pack` calls "map.png#ff0000" "map-ff0000". The mask "map" would be the wrong one.
  if (const std::size_t mark = path.rfind('#'), dot = path.rfind('.', mark);
      mark != path.npos && dot < mark) {
    const std::string part = Lower(path.substr(mark + 1));
    if (ImportOptions unused; ChoosePart(part, unused))
      path = path.substr(0, dot) + '-' + part + path.substr(dot, mark - dot);
  }
  auto entry = pack.Find(name);
  for (std::string_view tail = path; !entry && !tail.empty();) {
    entry = pack.Find(tail);
    if (!entry) entry = pack.Find(tail.substr(0, tail.rfind('.')));
    tail.remove_prefix(std::min(tail.find('/'), tail.size() - 1) + 1);
  }
  if (!entry) return Error{ErrorCode::kUnknownName, "the pack has no mask named " + Quoted(name)};
  *hash = entry->hash;
  return {};
}

Status LoadFromPack(const auto& pack, std::uint64_t hash, const tsbm_masks& masks) {
  if (hash != 0) return masks.Keep(pack.Load(hash), &hash);
  std::vector<std::uint64_t> absent;
  for (std::size_t i = 0; i < pack.Count(); ++i) {
    const std::uint64_t listed = pack.Entry(i).hash;
    if (!masks.registry->Find(listed)) absent.push_back(listed);
  }
  Status loaded = pack.LoadAll(*masks.registry);
  if (loaded) return loaded;
  for (const std::uint64_t added : absent) masks.registry->Remove(added);
  return loaded;
}

}  // namespace

extern "C" {

TSBM_API tsbm_status tsbm_pack_open(const void* bytes, size_t byte_count, tsbm_pack** pack) {
  return PackCall(__func__, {{"bytes", bytes, byte_count}, {"pack", pack}}, pack,
                  [&]<typename Made>(Made*& made) -> Status {
                    const auto opened =
                        decltype(Made::pack)::value_type::Open(BytesAt(bytes, byte_count));
                    if (!opened) return opened.error();
                    made = new Made;
                    made->pack = *opened;
                    return {};
                  });
}

TSBM_API tsbm_status tsbm_pack_count(const tsbm_pack* pack, size_t* count) {
  return PackCall(__func__, {{"pack", pack}, {"count", count}}, pack,
                  [&](auto& it) { return GiveValue(Result<size_t>(it.pack->Count()), count); });
}

TSBM_API tsbm_status tsbm_pack_name(const tsbm_pack* pack, size_t index, char* out, size_t capacity,
                                    size_t* count) {
  return PackCall(
      __func__, {{"pack", pack}, {"out", out, capacity}, {"count", count}}, pack, [&](auto& it) {
        const Status within = CheckIndex(index, it.pack->Count());
        return within ? GiveText(it.pack->Entry(index).name, out, capacity, count) : within;
      });
}

TSBM_API tsbm_status tsbm_pack_find(const tsbm_pack* pack, const char* name, uint64_t* hash) {
  return PackCall(__func__, {{"pack", pack}, {"name", name}, {"hash", hash}}, pack,
                  [&](auto& it) { return FindInPack(*it.pack, name, hash); });
}

TSBM_API tsbm_status tsbm_pack_info(const tsbm_pack* pack, size_t index, tsbm_mask_info* info) {
  return PackCall(__func__, {{"pack", pack}, {"info", info}}, pack,
                  [&](auto& it) { return DescribeEntry(*it.pack, index, info); });
}

TSBM_API tsbm_status tsbm_pack_load(const tsbm_pack* pack, uint64_t hash, tsbm_masks* masks) {
  return PackCall(__func__, {{"pack", pack}, {"masks", masks}}, pack,
                  [&](auto& it) { return LoadFromPack(*it.pack, hash, *masks); });
}

TSBM_API tsbm_status tsbm_packer_make(tsbm_packer** packer) {
  return PackCall(__func__, {{"packer", packer}}, packer, [](auto& made) {
    made = new tsbm_packer;
    return Status();
  });
}

TSBM_API tsbm_status tsbm_packer_add(tsbm_packer* packer, const char* name, const tsbm_masks* masks,
                                     uint64_t hash) {
  return PackCall(__func__, {{"packer", packer}, {"name", name}, {"masks", masks}}, packer,
                  [&](auto& it) {
                    const auto mask = masks->Find(hash);
                    return mask ? it.writer.Add(name, **mask) : mask.error();
                  });
}

TSBM_API tsbm_status tsbm_packer_write(const tsbm_packer* packer, void* out, size_t capacity,
                                       size_t* count) {
  return PackCall(__func__, {{"packer", packer}, {"out", out, capacity}, {"count", count}}, packer,
                  [&](auto& it) { return GiveBytes(it.writer.Bytes(), out, capacity, count); });
}

}  // extern "C"
}  // namespace tsbm::detail::c
