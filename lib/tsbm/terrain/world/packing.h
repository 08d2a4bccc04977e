// A tile's name and posts as bytes. tsbm-edits(5) describes them.
#pragma once

#include <array>

#include "tsbm/terrain/edit/records.h"
#include "tsbm/terrain/shapes/grid.h"

namespace tsbm::detail {

using TilePosts = std::array<std::uint32_t, kWorldTilePosts>;

Status CheckKey(const TileKey& key, const WorldSpec& spec);
void WriteKey(const TileKey& key, RecordWriter& writer);
TileKey ReadKey(RecordReader& reader);

/// Copies the posts that lie within the spec's bounds, and puts the rest at their base.
void Crop(const WorldSpec& spec, const TileKey& key, const std::uint32_t* posts,
          TilePosts& cropped);

/// Writes any 4096 numbers, in few bytes if they are smooth. It spoils them.
void Pack(TilePosts& values, RecordWriter& writer);
bool Unpack(RecordReader& reader, TilePosts& values);

/// From the body of a saved tile, of either version. Its key is not checked.
Result<TileKey> ReadTile(RecordReader reader, TilePosts& posts);

}  // namespace tsbm::detail
