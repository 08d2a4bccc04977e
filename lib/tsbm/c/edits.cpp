// Dabs, single edits, and lists of them.
#include <algorithm>
#include <climits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/c/detail/values.h"
#include "tsbm/import/colour.h"
#include "tsbm/terrain/edit/checks.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::detail::c {
namespace {

struct PlacedBrush {
  PreparedBrush brush;
  WorldPoint centre;
};

Result<PlacedBrush> PlaceBrush(const tsbm_masks& masks, const tsbm_brush& brush, double cell,
                               double x, double y) {
  Values values;
  const Brush shape = values.Shape(Extended(brush, kDefaultCBrush));
  const std::int64_t cell_mm = values.Cell(cell);
  const WorldPoint centre{values.Length("x", x), values.Length("y", y)};
  if (!values.status) return values.status.error();
  auto prepared = PreparedBrush::Make(shape, cell_mm, *masks.registry);
  if (!prepared) return prepared.error();
  return PlacedBrush{std::move(*prepared), centre};
}

Result<Edit> MakeEdit(const tsbm_spec& c_spec, std::int32_t kind, const tsbm_brush* given,
                      std::span<const std::uint64_t> more_masks, const tsbm_point* points,
                      std::size_t point_count) {
  if (kind < TSBM_STROKE || kind > TSBM_REDO) {
    return Error{ErrorCode::kBadValue, "there is no such kind of edit"};
  }
  Edit edit{static_cast<EditKind>(kind)};
  if (IsUndoOrRedo(edit)) return edit;
  Values values;
  const WorldSpec spec = values.Spec(c_spec);
  const tsbm_brush brush = Extended(*given, kDefaultCBrush);
  edit.brush = values.WholeBrush(brush, spec);
  edit.brush.more_masks.assign(more_masks.begin(), more_masks.end());
  if (kind != TSBM_PATH) edit.spacing_mm = values.Length("spacing", brush.spacing);
  if (kind != TSBM_SCATTER) edit.curve = values.Flag("curve", brush.curve);
  for (std::size_t i = 0; i < point_count; ++i) {
    edit.points.push_back(values.Point(StructAt(points, i), edit.brush, spec));
  }
  if (const Status sound = values.status ? CheckEdit(edit, spec) : values.status; !sound) {
    return sound.error();
  }
  return edit;
}

// A tsbm_spec lists no zones, so only a world can say whether those that an edit reads exist.
WorldSpec WithZonesOf(const Edit& edit, WorldSpec spec) {
  std::vector<std::string> zones;
  if (!SplitWords(edit.brush.where, zones)) return spec;
  for (std::string& zone : zones) {
    if (zone.starts_with('-')) zone.erase(0, 1);
    if (zone != kHeightLayer && std::ranges::count(spec.layers, zone) == 0)
      spec.layers.push_back(zone);
  }
  return spec;
}

Result<EditList> ReadEditList(std::span<const std::uint8_t> bytes, const MaskLoader& load_mask,
                              std::size_t* whole_bytes, const ParseOptions& options = {}) {
  auto log = DecodeLog(bytes);
  if (whole_bytes != nullptr) *whole_bytes = log ? log->whole_bytes : bytes.size();
  if (!log && log.error().code == ErrorCode::kBadMagic) {
    return ParseEdits({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, load_mask,
                      options);
  }
  if (!log) return log.error();
  if (log->damage && whole_bytes == nullptr) return *log->damage;
  return std::move(log->list);
}

// The files that a stroke file names, as the caller's read_file gives them.
class CallersFiles {
 public:
  CallersFiles(tsbm_read_file read_file, void* user, BrushMaskRegistry& masks)
      : read_file_(read_file), user_(user), masks_(masks) {}

  Result<std::string> Read(std::string_view path) const {
    const void* bytes = nullptr;
    std::size_t count = 0;
    const Callback callback("read_file");
    const tsbm_status status = read_file_(user_, std::string(path).c_str(), &bytes, &count);
    if (status == TSBM_UNKNOWN_NAME)
      return Error{ErrorCode::kUnknownName,
                   Quoted(path) + " is not among the files that this text may read"};
    if (Status read = callback.Gave(status); !read) return Naming(path, read.error());
    return bytes == nullptr ? std::string() : std::string(static_cast<const char*>(bytes), count);
  }

  MaskLoader Loader(bool stretched) {
    return [this, stretched](std::string_view name) -> Result<std::uint64_t> {
      std::string path(name);
      std::ranges::replace(path, '\\', '/');
      std::uint64_t& hash = known_[{path, stretched}];
      if (hash != 0) return hash;
      const auto mask = Load(path, stretched);
      if (!mask) return mask.error();
      hash = (*mask)->Hash();
      if (!masks_.Find(hash)) added_.push_back(hash);
      const auto held = masks_.Add(*mask);
      return held ? Result<std::uint64_t>(hash) : held.error();
    };
  }

  void RemoveAddedMasks() {
    for (const std::uint64_t hash : added_) masks_.Remove(hash);
  }

 private:
  static Error Naming(std::string_view path, const Error& error) {
    return {error.code, std::string(path) + ": " + error.message};
  }

  Result<BrushMask::Ptr> Load(const std::string& path, bool stretched) const {
    std::string file = path;
    std::string part;
    Result<std::string> bytes = Read(file);
    const std::size_t mark = path.rfind('#');
    if (ImportOptions unused; !bytes && bytes.error().code == ErrorCode::kUnknownName &&
                              mark != path.npos && ChoosePart(path.substr(mark + 1), unused)) {
      part = Lower(path.substr(mark + 1));
      file.resize(mark);
      bytes = Read(file);
    }
    if (!bytes) return bytes.error();

    // What each options file's name starts with: the folders from the farthest, then the picture.
    std::vector<std::string> owners{""};
    for (std::size_t end = 0; end < file.size(); ++end) {
      if (file[end] == '/') owners.push_back(file.substr(0, end + 1));
    }
    owners.push_back(file);
    if (!part.empty()) owners.push_back(file + '#' + part);
    ImportSettings settings;
    for (const std::string& owner : owners) {
      const std::string name = owner + ".tsbm-options";
      const Result<std::string> text = Read(name);
      if (!text && text.error().code != ErrorCode::kUnknownName) return text.error();
      if (Status read = text ? ReadOptionsFile(*text, settings) : Status(); !read)
        return Naming(name, read.error());
    }
    ChoosePart(part, settings.import);
    if (stretched) settings.import.fit = FitMode::kStretch;
    const std::span<const std::uint8_t> data = BytesAt(bytes->data(), bytes->size());
    if (!part.empty() && MaskShape::Of(data))
      return Naming(path,
                    {ErrorCode::kBadValue, "a mask has no colours or channels; leave out the #"});
    const auto mask = MaskOfFile(file, data, settings);
    return mask ? mask : Naming(path, mask.error());
  }

  tsbm_read_file read_file_;
  void* user_;
  BrushMaskRegistry& masks_;
  std::map<std::pair<std::string, bool>, std::uint64_t> known_;
  std::vector<std::uint64_t> added_;
};

}  // namespace

MaskLoader LoaderOf(tsbm_find_mask find_mask, void* user) {
  if (find_mask == nullptr) return {};
  return [=](std::string_view path) -> Result<std::uint64_t> {
    std::uint64_t hash = 0;
    const Callback callback("find_mask");
    const Status found = callback.Gave(find_mask(user, std::string(path).c_str(), &hash));
    if (!found) return found.error();
    return hash;
  };
}

Status GiveList(Result<EditList> list, tsbm_edits** edits) {
  if (!list) return list.error();
  *edits = new tsbm_edits;
  (*edits)->list = std::move(*list);
  return {};
}

extern "C" {

TSBM_API tsbm_status tsbm_dab_bounds(const tsbm_masks* masks, const tsbm_brush* brush, double cell,
                                     double x, double y, tsbm_region* bounds) {
  return Call(__func__, {{"masks", masks}, {"brush", brush}, {"bounds", bounds}}, [&]() -> Status {
    const auto placed = PlaceBrush(*masks, *brush, cell, x, y);
    if (!placed) return placed.error();
    const PostRect rect = placed->brush.Bounds(placed->centre);
    *bounds = {rect.col0, rect.row0, rect.cols, rect.rows};
    return {};
  });
}

TSBM_API tsbm_status tsbm_dab(const tsbm_masks* masks, const tsbm_brush* brush, double cell,
                              double x, double y, const tsbm_region* region, uint32_t* weights,
                              size_t capacity, size_t pitch) {
  return Call(
      __func__,
      {{"masks", masks}, {"brush", brush}, {"region", region}, {"weights", weights, capacity}},
      [&]() -> Status {
        const auto placed = PlaceBrush(*masks, *brush, cell, x, y);
        if (!placed) return placed.error();
        if (Status room = CheckRoom(*region, pitch, capacity); !room) return room;
        if (std::max(region->cols, region->rows) > INT_MAX) {
          return Error{ErrorCode::kPastLimit, "the rectangle has 2^31 posts a side, or more"};
        }
        const PostRect rect{region->col, region->row, static_cast<int>(region->cols),
                            static_cast<int>(region->rows)};
        return placed->brush.Dab(placed->centre, rect, {weights, capacity}, pitch);
      });
}

TSBM_API tsbm_status tsbm_edit_make(const tsbm_spec* spec, int32_t kind, const tsbm_brush* brush,
                                    const uint64_t* more_masks, size_t mask_count,
                                    const tsbm_point* points, size_t point_count, void* out,
                                    size_t capacity, size_t* count) {
  return Call(__func__,
              {{"spec", spec},
               {"brush", brush, kind != TSBM_UNDO && kind != TSBM_REDO},
               {"more_masks", more_masks, mask_count},
               {"points", points, point_count},
               {"out", out, capacity},
               {"count", count}},
              [&] {
                const auto edit =
                    MakeEdit(*spec, kind, brush, {more_masks, mask_count}, points, point_count);
                return edit ? GiveBytes(EncodeEdit(*edit), out, capacity, count) : edit.error();
              });
}

TSBM_API tsbm_status tsbm_edit_cost(const tsbm_spec* spec, const void* edit, size_t byte_count,
                                    tsbm_cost* cost) {
  return Call(__func__, {{"spec", spec}, {"edit", edit, byte_count}, {"cost", cost}},
              [&]() -> Status {
                Values values;
                const WorldSpec world = values.Spec(*spec);
                if (!values.status) return values.status;
                const auto decoded = DecodeEdit(BytesAt(edit, byte_count));
                const auto found =
                    decoded ? CostOf(*decoded, WithZonesOf(*decoded, world)) : decoded.error();
                if (!found) return found.error();
                return GiveStruct({0, ToC(found->bounds), found->dabs, found->work}, cost);
              });
}

TSBM_API tsbm_status tsbm_edit_masks(const void* edit, size_t byte_count, uint64_t* out,
                                     size_t capacity, size_t* count) {
  return Call(__func__, {{"edit", edit, byte_count}, {"out", out, capacity}, {"count", count}},
              [&] {
                const auto decoded = DecodeEdit(BytesAt(edit, byte_count));
                return decoded ? Give(decoded->Masks(), out, capacity, count) : decoded.error();
              });
}

TSBM_API tsbm_status tsbm_edits_make(const tsbm_spec* spec, tsbm_edits** edits) {
  return Call(__func__, {{"spec", spec}, {"edits", edits}}, [&] {
    Values values;
    EditList list{values.Spec(*spec)};
    return values.status ? GiveList(std::move(list), edits) : values.status;
  });
}

TSBM_API tsbm_status tsbm_edits_read(const void* bytes, size_t byte_count, tsbm_find_mask find_mask,
                                     void* user, size_t* whole_bytes, tsbm_edits** edits) {
  return Call(__func__, {{"bytes", bytes, byte_count}, {"edits", edits}}, [&] {
    const MaskLoader load_mask = LoaderOf(find_mask, user);
    return GiveList(ReadEditList(BytesAt(bytes, byte_count), load_mask, whole_bytes), edits);
  });
}

TSBM_API tsbm_status tsbm_edits_read_files(const void* bytes, size_t byte_count,
                                           tsbm_read_file read_file, tsbm_find_mask find_mask,
                                           void* user, tsbm_masks* masks, tsbm_edits** edits) {
  return Call(
      __func__,
      {{"bytes", bytes, byte_count}, {"read_file", read_file}, {"masks", masks}, {"edits", edits}},
      [&] {
        const std::shared_ptr<BrushMaskRegistry> registry =
            masks->registry;  // A callback may free the handle.
        CallersFiles files(read_file, user, *registry);
        const ParseOptions options{
            .load_file = [&](std::string_view path) { return files.Read(path); },
            .load_stretched_mask = find_mask ? MaskLoader() : files.Loader(true)};
        auto list = ReadEditList(BytesAt(bytes, byte_count),
                                 find_mask ? LoaderOf(find_mask, user) : files.Loader(false),
                                 nullptr, options);
        if (!list) files.RemoveAddedMasks();
        return GiveList(std::move(list), edits);
      });
}

TSBM_API tsbm_status tsbm_edits_write(const tsbm_edits* edits, int32_t form, void* out,
                                      size_t capacity, size_t* count) {
  return Call(__func__, {{"edits", edits}, {"out", out, capacity}, {"count", count}},
              [&]() -> Status {
                if (form == TSBM_AS_LOG)
                  return GiveBytes(EncodeLog(edits->list), out, capacity, count);
                if (form != TSBM_AS_TEXT)
                  return Error{ErrorCode::kBadValue, "there is no such form"};
                const auto text = WriteEdits(edits->list);
                return text ? Give(*text, static_cast<char*>(out), capacity, count) : text.error();
              });
}

TSBM_API tsbm_status tsbm_edits_spec(const tsbm_edits* edits, tsbm_spec* spec) {
  return Call(__func__, {{"edits", edits}, {"spec", spec}},
              [&] { return GiveStruct(ToC(edits->list.spec), spec); });
}

TSBM_API tsbm_status tsbm_edits_count(const tsbm_edits* edits, size_t* count) {
  return Call(__func__, {{"edits", edits}, {"count", count}},
              [&] { return GiveValue(Result<size_t>(edits->list.edits.size()), count); });
}

TSBM_API tsbm_status tsbm_edits_get(const tsbm_edits* edits, size_t index, void* out,
                                    size_t capacity, size_t* count) {
  return Call(__func__, {{"edits", edits}, {"out", out, capacity}, {"count", count}}, [&] {
    const Status within = CheckIndex(index, edits->list.edits.size());
    return within ? GiveBytes(EncodeEdit(edits->list.edits[index]), out, capacity, count) : within;
  });
}

TSBM_API tsbm_status tsbm_edits_add(tsbm_edits* edits, const void* edit, size_t byte_count) {
  return Call(__func__, {{"edits", edits}, {"edit", edit, byte_count}}, [&]() -> Status {
    auto decoded = DecodeEdit(BytesAt(edit, byte_count));
    if (!decoded) return decoded.error();
    if (Status sound = CheckEdit(*decoded, WithZonesOf(*decoded, edits->list.spec)); !sound)
      return sound;
    decoded->line = std::ssize(edits->list.edits) + 1;
    edits->list.edits.push_back(std::move(*decoded));
    return {};
  });
}

}  // extern "C"
}  // namespace tsbm::detail::c
