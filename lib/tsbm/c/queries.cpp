// Reading a world's posts, and asking about its surface.
#include "tsbm/c/detail/world.h"
#include "tsbm/terrain/maps.h"

namespace tsbm::detail::c {
namespace {

Status ReadWorld(World& world, const char* layer, const tsbm_region& region, int level,
                 std::int32_t type, void* posts, std::size_t capacity_bytes, std::size_t pitch) {
  const auto bytes = SampleBytesAt(posts, type);
  if (!bytes) return bytes.error();
  const std::size_t capacity = capacity_bytes / *bytes;
  if (Status room = CheckRoom(region, pitch, capacity); !room) return room;
  const auto read = [&](auto* out) {
    return world.Read(layer, FromC(region), std::span(out, capacity), pitch, level);
  };
  if (type == TSBM_UINT16) return read(static_cast<std::uint16_t*>(posts));
  if (type == TSBM_UINT32) return read(static_cast<std::uint32_t*>(posts));
  if (type == TSBM_FLOAT) return read(static_cast<float*>(posts));
  return Error{ErrorCode::kBadValue, "posts are TSBM_UINT16, TSBM_UINT32 or TSBM_FLOAT"};
}

// Whether `capacity` elements hold `each` for every post.
Status CheckRoomForEach(const tsbm_region& region, std::size_t capacity, std::int32_t each) {
  if (each < 1) return Error{ErrorCode::kBadValue, "there must be a channel"};
  return CheckRoom(region, 0, capacity / static_cast<std::size_t>(each));
}

WorldVector VectorFromC(const tsbm_vector& vector) { return {vector.x, vector.y, vector.height}; }
tsbm_vector VectorToC(const WorldVector& vector) { return {vector.x, vector.y, vector.height}; }

}  // namespace

extern "C" {

TSBM_API tsbm_status tsbm_world_read(tsbm_world* world, const char* layer,
                                     const tsbm_region* region, int32_t type, void* posts,
                                     size_t capacity_bytes, size_t pitch) {
  return Call(
      __func__,
      {{"world", world}, {"layer", layer}, {"region", region}, {"posts", posts, capacity_bytes}},
      [&] {
        return ReadWorld(*world->world, layer, *region, 0, type, posts, capacity_bytes, pitch);
      });
}

TSBM_API tsbm_status tsbm_world_read_level(tsbm_world* world, const char* layer,
                                           const tsbm_region* region, int32_t level, int32_t type,
                                           void* posts, size_t capacity_bytes, size_t pitch) {
  return Call(
      __func__,
      {{"world", world}, {"layer", layer}, {"region", region}, {"posts", posts, capacity_bytes}},
      [&] {
        return ReadWorld(*world->world, layer, *region, level, type, posts, capacity_bytes, pitch);
      });
}

TSBM_API tsbm_status tsbm_world_read_normals(tsbm_world* world, const tsbm_region* region,
                                             float* normals, size_t capacity) {
  return Call(
      __func__, {{"world", world}, {"region", region}, {"normals", normals, capacity}}, [&] {
        const Status room = CheckRoomForEach(*region, capacity, 3);
        return room ? ReadNormals(*world->world, FromC(*region), {normals, capacity}) : room;
      });
}

TSBM_API tsbm_status tsbm_world_read_splat(tsbm_world* world, const tsbm_region* region,
                                           int32_t first_layer, int32_t channels, uint8_t* weights,
                                           size_t capacity) {
  return Call(__func__, {{"world", world}, {"region", region}, {"weights", weights, capacity}},
              [&] {
                const Status room = CheckRoomForEach(*region, capacity, channels);
                return room ? ReadSplat(*world->world, FromC(*region), first_layer, channels,
                                        {weights, capacity})
                            : room;
              });
}

TSBM_API tsbm_status tsbm_world_heights_at(tsbm_world* world, tsbm_vector* places,
                                           size_t place_count) {
  return Call(__func__, {{"world", world}, {"places", places, place_count}}, [&] {
    Status status;
    for (tsbm_vector* place = places; status && place != places + place_count; ++place)
      status = GiveValue(world->world->HeightAt(place->x, place->y), &place->height);
    return status;
  });
}

TSBM_API tsbm_status tsbm_world_normal_at(tsbm_world* world, double x, double y,
                                          tsbm_vector* normal) {
  return Call(__func__, {{"world", world}, {"normal", normal}}, [&]() -> Status {
    const auto found = world->world->NormalAt(x, y);
    if (!found) return found.error();
    *normal = VectorToC(*found);
    return {};
  });
}

TSBM_API tsbm_status tsbm_world_raycast(tsbm_world* world, const tsbm_vector* origin,
                                        const tsbm_vector* direction, double reach,
                                        tsbm_vector* place, int32_t* met) {
  return Call(__func__,
              {{"world", world},
               {"origin", origin},
               {"direction", direction},
               {"place", place},
               {"met", met}},
              [&]() -> Status {
                const auto found =
                    world->world->Raycast(VectorFromC(*origin), VectorFromC(*direction), reach);
                if (!found) return found.error();
                *met = *found ? 1 : 0;
                *place = VectorToC(found->value_or(WorldVector{}));
                return {};
              });
}

TSBM_API tsbm_status tsbm_world_range(tsbm_world* world, const tsbm_region* region, double* low,
                                      double* high) {
  return Call(__func__, {{"world", world}, {"region", region}, {"low", low}, {"high", high}},
              [&]() -> Status {
                const auto range = world->world->RangeOf(FromC(*region));
                if (!range) return range.error();
                *low = range->low;
                *high = range->high;
                return {};
              });
}

}  // extern "C"
}  // namespace tsbm::detail::c
