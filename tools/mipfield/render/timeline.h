// A replay as a picture: pages against time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mipfield/simulation.h"

namespace tsbm::cli {

class Timeline {
 public:
  /// The trace must be whole, and outlive this.
  explicit Timeline(const Trace& trace);

  /// Call for each operation in turn, with the pages in use after it.
  void Record(const Operation& operation, const Step& step, std::uint64_t used);

  /// An SVG that reaches up to `pages`. Its size is bounded, however long the trace.
  std::string Svg(std::string_view title, std::string_view subtitle, std::uint64_t pages) const;

 private:
  /// A name's stay on one run of pages. Times are fractions of the whole.
  struct Box {
    std::size_t name;
    Run pages;
    double from;
    double until;
  };

  double Fraction(std::int64_t time) const;
  std::string Boxes(double pages) const;
  std::string Density(double pages) const;
  std::string Marks(double pages) const;
  std::string Axes(std::uint64_t pages) const;

  const Trace& trace_;
  std::int64_t start_ = 0;
  std::uint64_t duration_ = 1;
  std::vector<Box> boxes_;
  std::vector<std::size_t> last_box_;     // By name.
  std::vector<std::uint64_t> most_used_;  // By column of pixels, as far as recorded.
  std::vector<bool> failed_;              // Likewise.
  std::uint64_t used_ = 0;
};

}  // namespace tsbm::cli
