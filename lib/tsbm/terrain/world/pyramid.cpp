#include "tsbm/terrain/world/pyramid.h"

#include <algorithm>

#include "tsbm/base/detail/cpu.h"

namespace tsbm::detail {
namespace {

HeightPyramid::Site TopOf(const Region& cells) {
  HeightPyramid::Site top{cells.col0 & -kWorldTileSide, cells.row0 & -kWorldTileSide, kTileBits};
  while (!top.Cells().Contains(cells)) top.bits += 2;
  return top;
}

Region PostsOfCells(const Region& cells) {
  return {cells.col0, cells.row0, cells.cols + 1, cells.rows + 1};
}

}  // namespace

HeightPyramid::HeightPyramid(const Region& bounds, Tiles& its_tiles, std::size_t most_bytes)
    : tiles(its_tiles),
      cells{bounds.col0, bounds.row0, std::max<std::int64_t>(bounds.cols - 1, 1),
            std::max<std::int64_t>(bounds.rows - 1, 1)},
      top(TopOf(cells)),
      bounds_(bounds),
      most_bytes_(most_bytes) {
  Fill(root, top,
       tiles.Streams() ? Range{0, kUnmeasured} : Range{tiles.BaseOf(0), tiles.BaseOf(0)});
}

void HeightPyramid::Fill(Node& node, Site site, Range range) const {
  for (int i = 0; i < 16; ++i) node.squares[i] = site.Of(i).Cells().Meets(cells) ? range : Range{};
}

HeightPyramid::Node& HeightPyramid::Child(Node& node, Site site, int square) {
  if (!node.children) {
    node.children = std::make_unique<std::array<Node, 16>>();
    if (site.bits <= kTileBits) fine_bytes_ += sizeof(*node.children);
    for (int i = 0; i < 16; ++i) {
      const Range range = node.squares[i];
      Fill((*node.children)[i], site.Of(i),
           range.low == range.high ? range : Range{0, kUnmeasured});
    }
  }
  return (*node.children)[square];
}

void HeightPyramid::Gather(Node& node, int square) {
  Range all;
  for (const Range range : (*node.children)[square].squares)
    all = {std::min(all.low, range.low), std::max(all.high, range.high)};
  node.squares[square] = all;
}

// It stops at squares of 16 cells, which are measured whole.
void HeightPyramid::Spoil(Node& node, Site site, const Region& changed) {
  const Region part = changed & site.Cells();
  for (auto y = (part.row0 - site.row) >> site.bits;
       y <= (part.Bottom() - 1 - site.row) >> site.bits; ++y) {
    for (auto x = (part.col0 - site.col) >> site.bits;
         x <= (part.Right() - 1 - site.col) >> site.bits; ++x) {
      const auto i = static_cast<int>(4 * y + x);
      Node& child = Child(node, site, i);
      node.squares[i] = {0, kUnmeasured};
      if (site.bits >= kTileBits) Spoil(child, site.Of(i), changed);
    }
  }
}

Status HeightPyramid::Update() {
  tiles.TellAll(Tiles::kPyramid, [this](TileId, const Region& box) {
    Spoil(root, top, Region{box.col0 - 1, box.row0 - 1, box.cols + 1, box.rows + 1} & cells);
    spoiled_ = true;
  });
  if (tiles.Streams()) {
    if (fine_bytes_ > most_bytes_) Prune(root, top.bits);
    return {};
  }
  for (int i = 0; spoiled_ && i < 16; ++i) {
    if (Status measured = Measure(root, top, i); !measured) return measured;
  }
  spoiled_ = false;
  return {};
}

void HeightPyramid::Prune(Node& node, int bits) {
  fine_bytes_ = 0;
  if (bits == kTileBits) node.children.reset();
  if (!node.children) return;
  for (Node& child : *node.children) Prune(child, bits - 2);
}

Result<HeightPyramid::Node*> HeightPyramid::Prepare(Node& node, Site site, int square) {
  Node& child = Child(node, site, square);
  if (site.bits != kTileBits) return &child;
  if (Status measured = MeasureTile(child, site.Of(square)); !measured) return measured.error();
  Gather(node, square);
  return &child;
}

Status HeightPyramid::Measure(Node& node, Site site, int square) {
  if (node.squares[square].high != kUnmeasured) return {};
  const auto child = Open(node, site, square);
  if (!child) return child.error();
  for (int i = 0; site.bits > kTileBits && i < 16; ++i) {
    if (Status measured = Measure(**child, site.Of(square), i); !measured) return measured;
  }
  Gather(node, square);
  if (site.bits == kTileBits && tiles.Streams() && fine_bytes_ > most_bytes_ &&
      std::ranges::max(node.squares, {}, &Range::high).high != kUnmeasured) {
    node.children.reset();
  }
  return {};
}

Status HeightPyramid::MeasureTile(Node& tile, Site site) {
  constexpr int kPitch = kWorldTileSide + 1;
  Region stale;
  for (int i = 0; i < 16; ++i) {
    if (tile.squares[i].high == kUnmeasured) stale = stale | site.Of(i).Cells();
  }
  Child(tile, site, 0);
  if (stale.Empty()) return {};
  std::uint32_t posts[kPitch * kPitch];
  if (Status read = tiles.Copy(0, PostsOfCells(stale), posts, kPitch); !read) return read;

  for (int i = 0; i < 16; ++i) {
    if (tile.squares[i].high != kUnmeasured) continue;
    const Site block = site.Of(i);
    const std::uint32_t* first = posts + (block.row - stale.row0) * kPitch + block.col - stale.col0;
    Range* leaves = (*tile.children)[i].squares.data();
    Vectorised([=] {
      for (int band = 0; band < 4; ++band) {
        const std::uint32_t* row = first + 4 * band * kPitch;
        std::uint32_t low[17];
        std::uint32_t high[17];
        for (int x = 0; x < 17; ++x) {
          const auto at = [&](int y) { return row[y * kPitch + x]; };
          low[x] = std::min(std::min(std::min(at(0), at(1)), std::min(at(2), at(3))), at(4));
          high[x] = std::max(std::max(std::max(at(0), at(1)), std::max(at(2), at(3))), at(4));
        }
        for (int x = 0; x < 4; ++x) {
          Range& leaf = leaves[4 * band + x];
          if (leaf.low > leaf.high) continue;
          leaf = {};
          for (int k = 4 * x; k <= 4 * x + 4; ++k)
            leaf = {std::min(leaf.low, low[k]), std::max(leaf.high, high[k])};
        }
      }
    });
    Gather(tile, i);
  }
  return {};
}

Result<HeightPyramid::Range> HeightPyramid::RangeOf(const Region& posts) {
  Range found;
  const Status searched = Search(root, top, posts, found);
  return searched ? Result<Range>(found) : searched.error();
}

// Whole squares come first, so that most of those on the outline need no look.
Status HeightPyramid::Search(Node& node, Site site, const Region& posts, Range& found) {
  const auto take = [&](Range range) {
    found = {std::min(found.low, range.low), std::max(found.high, range.high)};
  };
  for (const bool wholes : {true, false}) {
    for (int i = 0; i < 16; ++i) {
      const Range& range = node.squares[i];
      const Region own = PostsOfCells(site.Of(i).Cells()) & bounds_;
      if (!own.Meets(posts) || (range.low >= found.low && range.high <= found.high)) continue;
      if (range.low == range.high || posts.Contains(own)) {
        if (Status measured = Measure(node, site, i); !measured) return measured;
        take(range);
      } else if (wholes) {
        continue;
      } else if (site.bits == kLeafBits) {
        std::uint32_t values[25];
        const Region part = own & posts;
        if (Status read = tiles.Copy(0, part, values, part.cols); !read) return read;
        for (const std::uint32_t value : std::span(values, part.Area())) take({value, value});
      } else {
        const auto child = Open(node, site, i);
        if (Status searched = child ? Search(**child, site.Of(i), posts, found) : child.error();
            !searched)
          return searched;
        Gather(node, i);
      }
    }
  }
  return {};
}

}  // namespace tsbm::detail
