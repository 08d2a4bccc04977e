// The lowest and highest post of squares of cells: 4 a side, then 16, 64, and so on up to the
// world. Flat ground takes no memory, and ground that streams is measured when it is first needed.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "tsbm/terrain/world/tiles.h"

namespace tsbm::detail {

class HeightPyramid {
 public:
  /// Above any post, so that a square with any part unmeasured has it for its highest.
  static constexpr std::uint32_t kUnmeasured = UINT32_MAX;
  static constexpr int kLeafBits = 2;

  struct Range {
    std::uint32_t low = UINT32_MAX;  ///< Above `high` for a square with no cell of the world.
    std::uint32_t high = 0;
  };

  /// Four squares by four, row after row. A square counts the posts on all of its edges.
  struct Node {
    std::array<Range, 16> squares;
    std::unique_ptr<std::array<Node, 16>> children;
  };

  /// Where a node lies: its first post, and the bits of its squares' side.
  struct Site {
    Site Of(int square) const {
      return {col + (std::int64_t{square & 3} << bits), row + (std::int64_t{square >> 2} << bits),
              bits - 2};
    }
    Region Cells() const { return {col, row, std::int64_t{4} << bits, std::int64_t{4} << bits}; }

    std::int64_t col;
    std::int64_t row;
    int bits;
  };

  /// Past `most_bytes`, a world that streams keeps only the range of each whole tile.
  HeightPyramid(const Region& bounds, Tiles& its_tiles, std::size_t most_bytes);

  /// Takes in what has changed. It comes before any other use.
  Status Update();
  /// Of posts within the bounds.
  Result<Range> RangeOf(const Region& posts);

  /// The node within a square that is not flat. Within a tile, all its squares are measured.
  Result<Node*> Open(Node& node, Site site, int square) {
    Node* child = node.children ? &(*node.children)[square] : nullptr;
    const bool ready =
        child != nullptr && child->children && node.squares[square].high != kUnmeasured;
    return ready ? child : Prepare(node, site, square);
  }
  /// Finds a square's range again from its node.
  static void Gather(Node& node, int square);

  Tiles& tiles;
  const Region cells;  ///< By their first posts. A world one post wide has one cell across.
  const Site top;
  Node root;

 private:
  void Fill(Node& node, Site site, Range range) const;
  Node& Child(Node& node, Site site, int square);
  Result<Node*> Prepare(Node& node, Site site, int square);
  void Spoil(Node& node, Site site, const Region& changed);
  Status Measure(Node& node, Site site, int square);
  Status MeasureTile(Node& tile, Site site);
  Status Search(Node& node, Site site, const Region& posts, Range& found);
  void Prune(Node& node, int bits);

  const Region bounds_;
  const std::size_t most_bytes_;
  bool spoiled_ = false;
  std::size_t fine_bytes_ = 0;  // Of the nodes within tiles.
};

}  // namespace tsbm::detail
