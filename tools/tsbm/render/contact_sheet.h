#pragma once

#include <cstddef>
#include <cstdint>

#include "io/load.h"

namespace tsbm::cli {

/// A grid of labelled pictures, filled in reading order.
class ContactSheet {
 public:
  static constexpr std::uint8_t kBackground = 40;

  /// How many pictures of this size fit within the limit on an image's side.
  static std::size_t Capacity(Size picture);
  /// With room for `count` pictures of at most `picture` in size.
  ContactSheet(std::size_t count, Size picture);

  void Add(const PixelView& picture, const MaskFacts& facts);
  int Count() const { return count_; }
  /// The rows that were used.
  PixelView View() const;

 private:
  void Label(std::string text, int col, int row, std::uint8_t gray);

  Size picture_;
  int text_scale_;
  Size cell_;
  int columns_;
  int count_ = 0;
  Pixels sheet_;
};

}  // namespace tsbm::cli
