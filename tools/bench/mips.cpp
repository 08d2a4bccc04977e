// The mip chain, against OpenCV's area resize and against a plain copy of level 0.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>

#include "bench/harness.h"
#include "tsbm/base/buffer.h"
#include "tsbm/mask/detail/mip_chain.h"

#ifdef TSBM_HAS_OPENCV
#include <opencv2/imgproc.hpp>
#endif

namespace tsbm::bench {
namespace {

// Memory for every level, with noise in the first.
class Chain {
 public:
  explicit Chain(int side)
      : side_(side), bytes_(2 * detail::LevelOffset(side, std::countr_zero(unsigned(side)) + 1)) {
    std::minstd_rand random(1);
    std::generate_n(Level(0), side * side, [&] { return static_cast<std::uint16_t>(random()); });
  }

  std::uint16_t* Level(int level) {
    return reinterpret_cast<std::uint16_t*>(bytes_.data()) + detail::LevelOffset(side_, level);
  }
  bool operator==(const Chain& other) const {
    return std::ranges::equal(bytes_.bytes(), other.bytes_.bytes());
  }

 private:
  int side_;
  ByteBuffer bytes_;
};

void RunSide(const Report& report, int side) {
  const std::string name = fmt::format("mips/{}", side);
  if (!report.Wants(name)) return;
  const int repeats = 4096 / side * (4096 / side);
  const auto timed = [repeats](const std::function<void()>& work) -> std::function<double()> {
    const auto repeated = [=] {
      for (int i = 0; i < repeats; ++i) work();
    };
    return [=] { return Seconds(repeated) / repeats; };
  };
  Chain ours(side);
  Chain theirs(side);
  const auto build = timed([&] { detail::ExtendMips(ours.Level(0), side, 0, side); });

#ifdef TSBM_HAS_OPENCV
  cv::setNumThreads(1);
  const auto resize = timed([&] {
    for (int level = 0, across = side; across > 1; ++level, across /= 2) {
      cv::Mat next(across / 2, across / 2, CV_16U, theirs.Level(level + 1));
      cv::resize(cv::Mat(across, across, CV_16U, theirs.Level(level)), next, next.size(), 0, 0,
                 cv::INTER_AREA);
    }
  });
  const std::vector<double> times = Race({build, resize}, 41);
  RequireAgreement(ours == theirs, name);
  report.Compare(name, "OpenCV", times[0], times[1]);
#else
  report.Skip(name, "install libopencv-imgproc-dev");
#endif

  Chain copy(side);
  const auto duplicate =
      timed([&] { std::memcpy(copy.Level(0), theirs.Level(0), 2 * side * side); });
  const std::vector<double> beside_copy = Race({build, duplicate}, 41);
  report.Compare(name + "/copy", "memcpy", beside_copy[0], beside_copy[1]);
}

}  // namespace

void RunMips(const Report& report) {
  for (const int side : {4096, 512}) RunSide(report, side);
}

}  // namespace tsbm::bench
