// Erosion by water and by falling rock, as a function of the ground within a fixed reach.
// tsbm-erosion(5) gives the arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "tsbm/base/executor.h"
#include "tsbm/base/region.h"
#include "tsbm/base/result.h"

namespace tsbm::detail {

struct ErosionSettings {
  std::int64_t size_cells = 1;   ///< 1 to 4096: about the spacing of the largest valleys.
  std::uint32_t amount = 32768;  ///< 0 to 65536. 0 changes nothing.
  std::uint32_t seed = 0;
  std::int64_t cell_rise = 1;  ///< A cell's length in the units of an exact post, 1 to 2^46.
  Region bounds;               ///< The world.
};

/// The eroded form of one fixed ground, computed for the parts that are asked for.
class Erosion {
 public:
  /// Gives the exact posts of a region inside the bounds, row after row, at most 2^16 at a time.
  /// It is called only on the thread that calls Prepare. It may be asked for posts beyond the
  /// reach, whose heights do not matter.
  using Reader = std::function<Status(const Region& posts, std::span<std::uint32_t> heights)>;

  /// A post's results depend on no height farther from it than this along either axis. It is
  /// under 16 times the size.
  static std::int64_t Reach(std::int64_t size_cells);

  struct Cost {
    double work;  ///< About nanoseconds on one slow core.
    double bytes;
  };
  /// An estimate from above for preparing a rectangle of posts, with its margins. Each worker
  /// after the first takes 4 MB more.
  static Cost CostOf(const ErosionSettings& settings, double cols, double rows);

  explicit Erosion(const ErosionSettings& settings);
  Erosion(Erosion&&) noexcept;
  Erosion& operator=(Erosion&&) noexcept;
  ~Erosion();

  /// Is told of the work done since its last call, in the units of a Cost. An error stops the work.
  using Reporter = std::function<Status(double work)>;

  /// Computes what `boxes` need and earlier calls have not. After an error from `read`, or an
  /// exception, it can be called again.
  Status Prepare(std::span<const Region> boxes, const Reader& read, const Executor& executor,
                 const Reporter& report = {});

  enum class Field { kHeight, kFlow, kDeposit };
  /// Writes a field of a prepared box, from 0 to kPostMax, with `pitch` values from row to row.
  /// Threads may call this together, but not during Prepare.
  void Fill(Field field, const Region& box, std::uint32_t* out, std::size_t pitch) const;

 private:
  class Pyramid;
  std::unique_ptr<Pyramid> pyramid_;
};

}  // namespace tsbm::detail
