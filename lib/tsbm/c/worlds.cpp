// Worlds, their live strokes and tiles, and replays.
#include <optional>

#include "tsbm/base/text.h"
#include "tsbm/c/detail/jobs.h"
#include "tsbm/c/detail/world.h"
#include "tsbm/terrain/replay.h"

struct tsbm_replay : tsbm::detail::c::HandleOf<tsbm::detail::c::HandleKind::kReplay> {
  std::optional<tsbm::Replay> replay;
};

namespace tsbm::detail::c {
namespace {

constexpr int kMostWorkers = 1024;

static_assert(TSBM_TILE_SIDE == kWorldTileSide && TSBM_TILE_POSTS == kWorldTilePosts &&
              TSBM_TILE_BYTES == kWorldTileBytes);

template <typename Named>
Named OnLayer(const std::string& layer, Named named) {
  layer.copy(named.layer, TSBM_LAYER_BYTES - 1);
  return named;
}

tsbm_tile TileToC(const TileKey& key) { return OnLayer(key.layer, tsbm_tile{{}, key.x, key.y}); }

Result<TileKey> TileFromC(const tsbm_tile& tile) {
  Values values;
  TileKey key{values.Layer(tile.layer), tile.x, tile.y};
  if (!values.status) return values.status.error();
  return key;
}

template <typename Function>
auto TileCallback(const char* name, Function function, void* user, Handle* world) {
  return [=](const TileKey& key, auto posts) {
    const tsbm_tile tile = TileToC(key);
    const CallingBack busy(world);
    const Callback callback(name);
    return callback.Gave(function(user, &tile, posts.data()));
  };
}

Result<WorldOptions> OptionsFor(tsbm_world* world, const tsbm_world_options* given) {
  WorldOptions options;
  if (given == nullptr) return options;
  const tsbm_world_options c = Extended(*given);
  if (c.most_work < 0 || c.workers < 0 || c.workers > kMostWorkers) {
    return Error{ErrorCode::kBadValue, "most_work is 0 or more, and workers from 0 to 1024"};
  }
  if (c.budget_bytes != 0) options.budget_bytes = c.budget_bytes;
  if (c.undo_bytes != 0) options.undo_bytes = c.undo_bytes;
  if (c.most_work != 0) options.most_work = c.most_work;
  if (c.most_edit_bytes != 0) options.most_edit_bytes = c.most_edit_bytes;
  if (c.starting_hash != 0) options.starting_hash = c.starting_hash;
  if (c.load_tile) options.load_tile = TileCallback("load_tile", c.load_tile, c.user, world);
  if (c.store_tile) options.store_tile = TileCallback("store_tile", c.store_tile, c.user, world);
  if (c.allocate_tile) {
    options.allocate_tile = [c, world] {
      const CallingBack busy(world);
      return c.allocate_tile(c.user);
    };
  }
  if (c.free_tile) {
    options.free_tile = [c, world](void* tile) {
      const CallingBack busy(world);
      c.free_tile(c.user, tile);
    };
  }
  const auto run_jobs = [c, world](int count, const Executor::Job& job) {
    const CallingBack busy(world);
    RunJobs(c.run_jobs, c.user, count, job, !world->may_show_strokes);
  };
  options.executor =
      c.run_jobs ? Executor{std::max<int>(c.workers, 1), run_jobs} : StartThreads(c.workers);
  return options;
}

// `make` takes the options, and gives a Result<World>.
template <typename Make>
Status GiveWorld(const tsbm_world_options* options, tsbm_world** world, const Make& make) {
  auto handle = std::make_unique<tsbm_world>();
  auto converted = OptionsFor(handle.get(), options);
  Result<World> made = converted ? make(std::move(*converted)) : converted.error();
  if (!made) return made.error();
  handle->world = std::move(*made);
  *world = handle.release();
  return {};
}

std::string_view KeysOfBrushLine(std::string_view line) {
  line = Trim(line.substr(0, line.find_last_not_of(" \t\r\n") + 1));
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  return Lower(word) == "brush" ? line.substr(word.size()) : line;
}

Result<std::vector<Edit>> ParseForWorld(tsbm_world* world, const char* text,
                                        const MaskLoader& load_mask) {
  const CallingBack busy(world);
  return ParseEdits(text, world->world->Spec(), load_mask);
}

World& ToApplyEdits(tsbm_world& world) {
  world.may_show_strokes = world.has_offered || world.world->LiveStroke() != nullptr;
  return *world.world;
}

Status BeginLiveStroke(tsbm_world& world, Edit stroke) {
  world.may_show_strokes = true;
  return world.world->BeginStroke(std::move(stroke));
}

Result<const Edit*> StrokeSoFar(const tsbm_world& world) {
  if (const Edit* stroke = world.world->LiveStroke()) return stroke;
  return Error{ErrorCode::kBadValue, "no stroke has been begun"};
}

// The bytes come first, so that a short buffer leaves the stroke live.
Status GiveStroke(tsbm_world& world, Result<Edit> (World::*end)(), void* out, std::size_t capacity,
                  std::size_t* count) {
  const auto stroke = StrokeSoFar(world);
  if (!stroke) return stroke.error();
  if (Status given = GiveBytes(EncodeEdit(**stroke), out, capacity, count); !given) return given;
  const auto ended = (*world.world.*end)();
  return ended ? Status() : ended.error();
}

}  // namespace

extern "C" {

TSBM_API tsbm_status tsbm_world_make(const tsbm_spec* spec, const tsbm_masks* masks,
                                     const tsbm_world_options* options, tsbm_world** world) {
  return Call(__func__,
              {{"spec", spec},
               {"masks", masks},
               {"options", options, options != nullptr},
               {"world", world}},
              [&] {
                Values values;
                const WorldSpec converted = values.Spec(*spec);
                if (!values.status) return values.status;
                return GiveWorld(options, world, [&](WorldOptions how) {
                  return World::Make(converted, *masks->registry, std::move(how));
                });
              });
}

TSBM_API tsbm_status tsbm_world_from_heights(const tsbm_spec* spec, int32_t type, const void* bytes,
                                             size_t byte_count, const tsbm_masks* masks,
                                             const tsbm_world_options* options,
                                             tsbm_world** world) {
  return Call(__func__,
              {{"spec", spec},
               {"bytes", bytes, byte_count},
               {"masks", masks},
               {"options", options, options != nullptr},
               {"world", world}},
              [&]() -> Status {
                Values values;
                const WorldSpec converted = values.Spec(*spec);
                const auto each =
                    values.status ? SampleBytesAt(bytes, type) : values.status.error();
                if (!each) return each.error();
                const auto from = [&](const auto* heights) {
                  return GiveWorld(options, world, [&](WorldOptions how) {
                    return World::FromHeights(converted, std::span(heights, byte_count / *each),
                                              *masks->registry, std::move(how));
                  });
                };
                if (type == TSBM_FLOAT) return from(static_cast<const float*>(bytes));
                if (type == TSBM_UINT16) return from(static_cast<const std::uint16_t*>(bytes));
                return Error{ErrorCode::kBadValue, "heights are TSBM_FLOAT or TSBM_UINT16"};
              });
}

TSBM_API tsbm_status tsbm_world_save(tsbm_world* world, void* out, size_t capacity, size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}}, [&] {
    const auto saved = world->world->Save();
    return saved ? GiveBytes(*saved, out, capacity, count) : saved.error();
  });
}

TSBM_API tsbm_status tsbm_world_load(const void* bytes, size_t byte_count, const tsbm_masks* masks,
                                     const tsbm_world_options* options, uint64_t most_bytes,
                                     tsbm_world** world) {
  return Call(__func__,
              {{"bytes", bytes, byte_count},
               {"masks", masks},
               {"options", options, options != nullptr},
               {"world", world}},
              [&] {
                return GiveWorld(options, world, [&](WorldOptions how) {
                  return World::Load(BytesAt(bytes, byte_count), *masks->registry, std::move(how),
                                     most_bytes != 0 ? most_bytes : kDefaultMostLoadedBytes);
                });
              });
}

TSBM_API tsbm_status tsbm_saved_masks(const void* bytes, size_t byte_count, uint64_t* out,
                                      size_t capacity, size_t* count) {
  return Call(__func__, {{"bytes", bytes, byte_count}, {"out", out, capacity}, {"count", count}},
              [&] {
                const auto hashes = World::MasksOf(BytesAt(bytes, byte_count));
                return hashes ? Give(*hashes, out, capacity, count) : hashes.error();
              });
}

TSBM_API tsbm_status tsbm_world_spec(const tsbm_world* world, tsbm_spec* spec) {
  return Call(__func__, {{"world", world}, {"spec", spec}},
              [&] { return GiveStruct(ToC(world->world->Spec()), spec); });
}

TSBM_API tsbm_status tsbm_world_info(const tsbm_world* world, tsbm_world_state* state) {
  return Call(__func__, {{"world", world}, {"state", state}}, [&] {
    const World& it = *world->world;
    const bool drawing = it.LiveStroke() != nullptr;
    return GiveStruct({0, it.Hash(), it.Bytes(), it.CanUndo(), it.CanRedo(), drawing}, state);
  });
}

TSBM_API tsbm_status tsbm_world_layers(const tsbm_world* world, char* out, size_t capacity,
                                       size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}}, [&] {
    std::string names(kHeightLayer);
    for (const std::string& layer : world->world->Spec().layers) names.append(" ").append(layer);
    return GiveText(names, out, capacity, count);
  });
}

TSBM_API tsbm_status tsbm_world_edit(tsbm_world* world, const char* text, tsbm_find_mask find_mask,
                                     void* user) {
  return Call(__func__, {{"world", world}, {"text", text}}, [&] {
    const auto edits = ParseForWorld(world, text, LoaderOf(find_mask, user));
    return edits ? ToApplyEdits(*world).Apply(*edits) : edits.error();
  });
}

TSBM_API tsbm_status tsbm_world_parse(tsbm_world* world, const char* text, tsbm_find_mask find_mask,
                                      void* user, tsbm_edits** edits) {
  return Call(__func__, {{"world", world}, {"text", text}, {"edits", edits}}, [&] {
    auto parsed = ParseForWorld(world, text, LoaderOf(find_mask, user));
    if (!parsed) return Status(parsed.error());
    return GiveList(EditList{world->world->Spec(), std::move(*parsed)}, edits);
  });
}

TSBM_API tsbm_status tsbm_world_apply(tsbm_world* world, const void* edit, size_t byte_count) {
  return Call(__func__, {{"world", world}, {"edit", edit, byte_count}}, [&] {
    const auto decoded = DecodeEdit(BytesAt(edit, byte_count));
    return decoded ? ToApplyEdits(*world).Apply(*decoded) : decoded.error();
  });
}

TSBM_API tsbm_status tsbm_world_undo(tsbm_world* world) {
  return Call(__func__, {{"world", world}}, [&] { return world->world->Undo(); });
}

TSBM_API tsbm_status tsbm_world_redo(tsbm_world* world) {
  return Call(__func__, {{"world", world}}, [&] { return world->world->Redo(); });
}

TSBM_API tsbm_status tsbm_world_history(const tsbm_world* world, uint64_t* out, size_t capacity,
                                        size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}},
              [&] { return Give(world->world->History(), out, capacity, count); });
}

TSBM_API tsbm_status tsbm_world_last_edit(const tsbm_world* world, uint64_t* id) {
  return Call(__func__, {{"world", world}, {"id", id}},
              [&] { return GiveValue(Result<EditId>(world->world->LastEdit()), id); });
}

TSBM_API tsbm_status tsbm_world_edit_at(const tsbm_world* world, uint64_t id, void* out,
                                        size_t capacity, size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}}, [&] {
    const auto edit = world->world->EditAt(id);
    return edit ? GiveBytes(EncodeEdit(*edit), out, capacity, count) : edit.error();
  });
}

TSBM_API tsbm_status tsbm_world_take_back(tsbm_world* world, uint64_t id) {
  return Call(__func__, {{"world", world}}, [&] { return ToApplyEdits(*world).TakeBack(id); });
}

TSBM_API tsbm_status tsbm_world_put_back(tsbm_world* world, uint64_t id) {
  return Call(__func__, {{"world", world}}, [&] { return ToApplyEdits(*world).PutBack(id); });
}

TSBM_API tsbm_status tsbm_world_replace(tsbm_world* world, uint64_t id, const void* edit,
                                        size_t byte_count) {
  return Call(__func__, {{"world", world}, {"edit", edit, byte_count}}, [&] {
    const auto decoded = DecodeEdit(BytesAt(edit, byte_count));
    return decoded ? ToApplyEdits(*world).Replace(id, *decoded) : decoded.error();
  });
}

TSBM_API tsbm_status tsbm_stroke_begin(tsbm_world* world, const void* edit, size_t byte_count) {
  return Call(__func__, {{"world", world}, {"edit", edit, byte_count}}, [&] {
    auto decoded = DecodeEdit(BytesAt(edit, byte_count));
    return decoded ? BeginLiveStroke(*world, std::move(*decoded)) : decoded.error();
  });
}

TSBM_API tsbm_status tsbm_stroke_begin_text(tsbm_world* world, const char* brush,
                                            const tsbm_point* point, double spacing, int32_t curve,
                                            tsbm_find_mask find_mask, void* user) {
  return Call(__func__, {{"world", world}, {"brush", brush}, {"point", point}}, [&]() -> Status {
    const WorldSpec& spec = world->world->Spec();
    const auto parsed = [&] {
      const CallingBack busy(world);
      return ParseBrush(KeysOfBrushLine(brush), spec, LoaderOf(find_mask, user));
    }();
    if (!parsed) return parsed.error();
    Values values;
    Edit stroke{EditKind::kStroke, *parsed, {values.Point(*point, *parsed, spec)}};
    stroke.spacing_mm = values.Length("spacing", spacing);
    if (spacing == 0) stroke.spacing_mm = UsualSpacing(*parsed);
    stroke.curve = values.Flag("curve", curve);
    return values.status ? BeginLiveStroke(*world, std::move(stroke)) : values.status;
  });
}

TSBM_API tsbm_status tsbm_stroke_extend(tsbm_world* world, const tsbm_point* point) {
  return Call(__func__, {{"world", world}, {"point", point}}, [&]() -> Status {
    const auto stroke = StrokeSoFar(*world);
    if (!stroke) return stroke.error();
    Values values;
    const EditPoint next = values.Point(*point, (*stroke)->brush, world->world->Spec());
    return values.status ? world->world->ExtendStroke(next) : values.status;
  });
}

TSBM_API tsbm_status tsbm_stroke_rest(tsbm_world* world, uint32_t dabs) {
  return Call(__func__, {{"world", world}}, [&] { return world->world->RestStroke(dabs); });
}

TSBM_API tsbm_status tsbm_stroke_end(tsbm_world* world, void* out, size_t capacity, size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}},
              [&] { return GiveStroke(*world, &World::EndStroke, out, capacity, count); });
}

TSBM_API tsbm_status tsbm_stroke_offer(tsbm_world* world, void* out, size_t capacity,
                                       size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}}, [&] {
    world->has_offered = true;
    return GiveStroke(*world, &World::OfferStroke, out, capacity, count);
  });
}

TSBM_API tsbm_status tsbm_stroke_cancel(tsbm_world* world) {
  return Call(__func__, {{"world", world}}, [&] {
    world->world->CancelStroke();
    return Status();
  });
}

TSBM_API tsbm_status tsbm_world_take_changes(tsbm_world* world, tsbm_change* out, size_t capacity,
                                             size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}}, [&] {
    std::vector<WorldChange> fresh = world->world->TakeChanges();
    if (world->changes.empty()) world->changes.swap(fresh);
    world->changes.insert(world->changes.end(), fresh.begin(), fresh.end());
    Status given = Give(world->changes, out, capacity, count, [](const WorldChange& change) {
      return OnLayer(change.layer, tsbm_change{{}, ToC(change.posts)});
    });
    if (given) world->changes.clear();
    return given;
  });
}

TSBM_API tsbm_status tsbm_world_hash(tsbm_world* world, const tsbm_region* region, uint64_t* hash) {
  return Call(__func__, {{"world", world}, {"region", region}, {"hash", hash}},
              [&] { return GiveValue(world->world->Hash(FromC(*region)), hash); });
}

TSBM_API tsbm_status tsbm_world_inventory(const tsbm_world* world, void* out, size_t capacity,
                                          size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}},
              [&] { return GiveBytes(world->world->Inventory(), out, capacity, count); });
}

TSBM_API tsbm_status tsbm_world_differences(tsbm_world* world, const void* inventory,
                                            size_t byte_count, tsbm_tile* out, size_t capacity,
                                            size_t* count) {
  return Call(__func__,
              {{"world", world},
               {"inventory", inventory, byte_count},
               {"out", out, capacity},
               {"count", count}},
              [&] {
                const auto keys = world->world->Differences(BytesAt(inventory, byte_count));
                return keys ? Give(*keys, out, capacity, count, TileToC) : keys.error();
              });
}

TSBM_API tsbm_status tsbm_world_save_tile(tsbm_world* world, const tsbm_tile* tile, void* out,
                                          size_t capacity, size_t* count) {
  return Call(__func__,
              {{"world", world}, {"tile", tile}, {"out", out, capacity}, {"count", count}}, [&] {
                const auto key = TileFromC(*tile);
                const auto saved = key ? world->world->SaveTile(*key) : key.error();
                return saved ? GiveBytes(*saved, out, capacity, count) : saved.error();
              });
}

TSBM_API tsbm_status tsbm_world_restore_tile(tsbm_world* world, const void* bytes,
                                             size_t byte_count) {
  return Call(__func__, {{"world", world}, {"bytes", bytes, byte_count}},
              [&] { return world->world->RestoreTile(BytesAt(bytes, byte_count)); });
}

TSBM_API tsbm_status tsbm_world_store_all(tsbm_world* world) {
  return Call(__func__, {{"world", world}}, [&] { return world->world->StoreAll(); });
}

TSBM_API tsbm_status tsbm_world_resume(tsbm_world* world, const void* inventory,
                                       size_t byte_count) {
  return Call(__func__, {{"world", world}, {"inventory", inventory, byte_count}},
              [&] { return world->world->Resume(BytesAt(inventory, byte_count)); });
}

TSBM_API tsbm_status tsbm_tile_hash(const tsbm_spec* spec, const tsbm_tile* tile,
                                    const uint32_t* posts, size_t post_count, uint64_t* hash) {
  return Call(__func__,
              {{"spec", spec}, {"tile", tile}, {"posts", posts, post_count}, {"hash", hash}},
              [&]() -> Status {
                if (post_count < kWorldTilePosts) return ShortBuffer(kWorldTilePosts, post_count);
                Values values;
                const WorldSpec world = values.Spec(*spec);
                const TileKey key{values.Layer(tile->layer), tile->x, tile->y};
                if (!values.status) return values.status;
                *hash = TileHash(world, key, std::span(posts, post_count).first<kWorldTilePosts>());
                return {};
              });
}

TSBM_API tsbm_status tsbm_replay_make(const tsbm_edits* edits, const tsbm_region* bounds,
                                      const tsbm_masks* masks, tsbm_replay** replay) {
  return Call(__func__, {{"edits", edits}, {"masks", masks}, {"replay", replay}}, [&]() -> Status {
    EditList list = edits->list;
    if (bounds != nullptr) list.spec.bounds = FromC(*bounds);
    auto made = Replay::Make(std::move(list), *masks->registry);
    if (!made) return made.error();
    *replay = new tsbm_replay;
    (*replay)->replay = std::move(*made);
    return {};
  });
}

TSBM_API tsbm_status tsbm_replay_window(const tsbm_replay* replay, const tsbm_region* window,
                                        const tsbm_world_options* options, tsbm_world** world) {
  return Call(__func__,
              {{"replay", replay}, {"options", options, options != nullptr}, {"world", world}},
              [&] {
                const PostRegion posts = window ? FromC(*window) : replay->replay->Spec().bounds;
                std::vector<PathReport> paths;
                Status given = GiveWorld(options, world, [&](WorldOptions how) -> Result<World> {
                  auto replayed = replay->replay->Window(posts, std::move(how));
                  if (!replayed) return replayed.error();
                  paths = std::move(replayed->paths);
                  return std::move(replayed->world);
                });
                if (given) (*world)->paths = std::move(paths);
                return given;
              });
}

TSBM_API tsbm_status tsbm_world_paths(const tsbm_world* world, tsbm_path_report* out,
                                      size_t capacity, size_t* count) {
  return Call(__func__, {{"world", world}, {"out", out, capacity}, {"count", count}}, [&] {
    return Give(world->paths, out, capacity, count, [](const PathReport& path) {
      return tsbm_path_report{path.line, path.length_m, path.grade, path.cut_m, path.fill_m};
    });
  });
}

}  // extern "C"
}  // namespace tsbm::detail::c
