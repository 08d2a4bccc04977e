// Masks, and their import. Without TSBM_WITH_IMAGE, only pixels can be imported.
#include "tsbm/c/detail/call.h"
#include "tsbm/import/import.h"
#include "tsbm/import/options_file.h"

#ifdef TSBM_WITH_IMAGE
#include "tsbm/image/brush_set.h"
#endif

struct tsbm_set : tsbm::detail::c::HandleOf<tsbm::detail::c::HandleKind::kSet> {
  std::vector<std::string> names;
#ifdef TSBM_WITH_IMAGE
  std::vector<tsbm::Tip> tips;
#endif
};

tsbm::Result<tsbm::BrushMask::Ptr> tsbm_masks::Find(std::uint64_t hash) const {
  if (tsbm::BrushMask::Ptr mask = registry->Find(hash)) return mask;
  return tsbm::Error{tsbm::ErrorCode::kUnknownHash, "no mask has the hash " + tsbm::HashText(hash)};
}

tsbm::Status tsbm_masks::Keep(const tsbm::Result<tsbm::BrushMask::Ptr>& mask,
                              std::uint64_t* hash) const {
  const auto held = mask ? registry->Add(*mask) : mask;
  if (!held) return held.error();
  *hash = (*held)->Hash();
  return {};
}

namespace tsbm::detail::c {
namespace {

Result<ImportSettings> BeginImport(const char* options) {
  SetFindings("");
  ImportSettings settings;
  if (Status read = ReadOptionsFile(options ? options : "", settings); !read) return read.error();
  return settings;
}

Status EndImport(const Result<Imported>& imported, std::vector<Finding> findings,
                 const ImportSettings& settings, const tsbm_masks& masks, std::uint64_t* hash) {
  if (!imported) return imported.error();
  findings.insert(findings.end(), imported->findings.begin(), imported->findings.end());
  std::string text;
  for (const Finding& finding : findings) {
    if (std::ranges::count(settings.allowed, finding.code) != 0) continue;
    text.append(Name(finding.code)).append(": " + finding.message + "\n");
  }
  for (const std::string& note : imported->notes) text += "note: " + note + "\n";
  SetFindings(text);
  return masks.Keep(MakeMask(imported->plane), hash);
}

Result<PixelView> ViewOfPixels(const tsbm_pixels& layout, const void* bytes, std::size_t count) {
  const auto sample = SampleBytesAt(bytes, layout.type);
  if (!sample) return sample.error();
  if (layout.type == TSBM_UINT32 || layout.row_bytes % *sample != 0) {
    return Error{ErrorCode::kBadValue,
                 "pixels are TSBM_UINT8, TSBM_UINT16 or TSBM_FLOAT, in rows of whole samples"};
  }
  const tsbm_region samples{0, 0, std::int64_t{layout.width} * layout.channels, layout.height};
  const Status room = CheckRoom(samples, layout.row_bytes / *sample, count / *sample);
  if (!room) return room.error();
  return PixelView{bytes,
                   {layout.width, layout.height},
                   layout.channels,
                   static_cast<SampleType>(*sample),
                   layout.row_bytes};
}

#ifdef TSBM_WITH_IMAGE

template <typename Read>
Status ImportPicture(const tsbm_masks& masks, const char* name, const char* options,
                     std::uint64_t* hash, const Read& read) {
  const auto settings = BeginImport(options);
  if (!settings) return settings.error();
  Result<Image> image = read({name ? name : "", settings->raw_size, settings->big_endian});
  if (!image) return image.error();
  return EndImport(Import(std::move(image->pixels), settings->import), image->findings, *settings,
                   masks, hash);
}

Status ImportFile(const tsbm_masks& masks, const char* name, std::span<const std::uint8_t> bytes,
                  const char* options, std::uint64_t* hash) {
  return ImportPicture(masks, name, options, hash,
                       [&](const ReadOptions& how) { return ReadImage(bytes, how); });
}

Status ImportTip(const tsbm_masks& masks, const tsbm_set& set, std::size_t index,
                 const char* options, std::uint64_t* hash) {
  if (Status within = CheckIndex(index, set.tips.size()); !within) return within;
  return ImportPicture(masks, nullptr, options, hash, set.tips[index].read);
}

Status OpenSet(const char* name, std::span<const std::uint8_t> bytes, tsbm_set** set) {
  SetFindings("");
  auto opened = OpenBrushSet(bytes, name ? name : "");
  if (!opened) return opened.error();
  std::string text;
  for (const std::string& skipped : opened->skipped) text += "skipped: " + skipped + "\n";
  SetFindings(text);
  *set = new tsbm_set;
  for (const Tip& tip : opened->tips) (*set)->names.push_back(tip.name);
  (*set)->tips = std::move(opened->tips);
  return {};
}

#else

constexpr auto WithoutCodecs = [](const auto&...) -> Status {
  return Error{
      ErrorCode::kUnsupportedFormat,
      "this build has no image codecs; give the pixels to tsbm_import_pixels, or use a build "
      "with tsbm::image"};
};
constexpr auto ImportFile = WithoutCodecs, ImportTip = WithoutCodecs, OpenSet = WithoutCodecs;

#endif

}  // namespace

Result<BrushMask::Ptr> MaskOfFile([[maybe_unused]] const std::string& name,
                                  std::span<const std::uint8_t> bytes,
                                  [[maybe_unused]] const ImportSettings& settings) {
  if (name.ends_with(".tsbm") || MaskShape::Of(bytes)) return BrushMask::Decode(bytes);
#ifdef TSBM_WITH_IMAGE
  Result<Image> image = ReadImage(bytes, {name, settings.raw_size, settings.big_endian});
  const auto imported = image ? Import(std::move(image->pixels), settings.import) : image.error();
  return imported ? MakeMask(imported->plane) : imported.error();
#else
  return WithoutCodecs().error();
#endif
}

extern "C" {

TSBM_API tsbm_status tsbm_masks_make(size_t budget_bytes, tsbm_masks** masks) {
  return Call(__func__, {{"masks", masks}}, [&] {
    auto registry = budget_bytes == 0 ? std::make_shared<BrushMaskRegistry>()
                                      : std::make_shared<BrushMaskRegistry>(budget_bytes);
    *masks = new tsbm_masks;
    (*masks)->registry = std::move(registry);
    return Status();
  });
}

TSBM_API tsbm_status tsbm_masks_decode(tsbm_masks* masks, const void* bytes, size_t byte_count,
                                       uint64_t* hash) {
  return Call(__func__, {{"masks", masks}, {"bytes", bytes, byte_count}, {"hash", hash}},
              [&] { return masks->Keep(BrushMask::Decode(BytesAt(bytes, byte_count)), hash); });
}

TSBM_API tsbm_status tsbm_masks_encode(const tsbm_masks* masks, uint64_t hash, void* out,
                                       size_t capacity, size_t* count) {
  return Call(__func__, {{"masks", masks}, {"out", out, capacity}, {"count", count}},
              [&]() -> Status {
                const auto mask = masks->Find(hash);
                if (!mask) return mask.error();
                const MaskShape shape{(*mask)->Side(), (*mask)->Bits()};
                *count = MaskShape::kHeaderBytes + shape.SampleBytes();
                if (capacity < *count) return ShortBuffer(*count, capacity);
                std::vector<std::uint8_t> bytes;
                (*mask)->Encode(bytes);
                return GiveBytes(bytes, out, capacity, count);
              });
}

TSBM_API tsbm_status tsbm_masks_info(const tsbm_masks* masks, uint64_t hash, tsbm_mask_info* info) {
  return Call(__func__, {{"masks", masks}, {"info", info}}, [&]() -> Status {
    const auto mask = masks->Find(hash);
    if (!mask) return mask.error();
    const BrushMask& it = **mask;
    return GiveStruct({0, it.Side(), it.Bits(), it.Levels(), it.Bytes()}, info);
  });
}

TSBM_API tsbm_status tsbm_masks_level(const tsbm_masks* masks, uint64_t hash, int32_t level,
                                      uint16_t* out, size_t capacity, size_t* count) {
  return Call(
      __func__, {{"masks", masks}, {"out", out, capacity}, {"count", count}}, [&]() -> Status {
        const auto mask = masks->Find(hash);
        if (!mask) return mask.error();
        const auto side = static_cast<std::size_t>((*mask)->LevelSide(level));
        if (side == 0) return Error{ErrorCode::kBadValue, "the mask has no such level"};
        return Give(std::span((*mask)->LevelTexels(level), side * side), out, capacity, count);
      });
}

TSBM_API tsbm_status tsbm_masks_list(const tsbm_masks* masks, uint64_t* out, size_t capacity,
                                     size_t* count) {
  return Call(__func__, {{"masks", masks}, {"out", out, capacity}, {"count", count}},
              [&] { return Give(masks->registry->Hashes(), out, capacity, count); });
}

TSBM_API tsbm_status tsbm_masks_remove(tsbm_masks* masks, uint64_t hash) {
  return Call(__func__, {{"masks", masks}}, [&]() -> Status {
    if (const auto mask = masks->Find(hash); !mask) return mask.error();
    masks->registry->Remove(hash);
    return {};
  });
}

TSBM_API tsbm_status tsbm_import_pixels(tsbm_masks* masks, const tsbm_pixels* layout,
                                        const void* bytes, size_t byte_count, const char* options,
                                        uint64_t* hash) {
  return Call(__func__,
              {{"masks", masks}, {"layout", layout}, {"bytes", bytes, byte_count}, {"hash", hash}},
              [&]() -> Status {
                const auto settings = BeginImport(options);
                if (!settings) return settings.error();
                const auto view = ViewOfPixels(Extended(*layout), bytes, byte_count);
                if (!view) return view.error();
                return EndImport(Import(*view, settings->import), {}, *settings, *masks, hash);
              });
}

TSBM_API tsbm_status tsbm_import_file(tsbm_masks* masks, const char* name, const void* bytes,
                                      size_t byte_count, const char* options, uint64_t* hash) {
  return Call(__func__, {{"masks", masks}, {"bytes", bytes, byte_count}, {"hash", hash}},
              [&] { return ImportFile(*masks, name, BytesAt(bytes, byte_count), options, hash); });
}

TSBM_API tsbm_status tsbm_import_tip(tsbm_masks* masks, const tsbm_set* set, size_t index,
                                     const char* options, uint64_t* hash) {
  return Call(__func__, {{"masks", masks}, {"set", set}, {"hash", hash}},
              [&] { return ImportTip(*masks, *set, index, options, hash); });
}

TSBM_API tsbm_status tsbm_set_open(const char* name, const void* bytes, size_t byte_count,
                                   tsbm_set** set) {
  return Call(__func__, {{"bytes", bytes, byte_count}, {"set", set}},
              [&] { return OpenSet(name, BytesAt(bytes, byte_count), set); });
}

TSBM_API tsbm_status tsbm_set_count(const tsbm_set* set, size_t* count) {
  return Call(__func__, {{"set", set}, {"count", count}},
              [&] { return GiveValue(Result<size_t>(set->names.size()), count); });
}

TSBM_API tsbm_status tsbm_set_name(const tsbm_set* set, size_t index, char* out, size_t capacity,
                                   size_t* count) {
  return Call(__func__, {{"set", set}, {"out", out, capacity}, {"count", count}}, [&] {
    const Status within = CheckIndex(index, set->names.size());
    return within ? GiveText(set->names[index], out, capacity, count) : within;
  });
}

}  // extern "C"
}  // namespace tsbm::detail::c
