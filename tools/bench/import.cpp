// The steps between decoded pixels and a hash, each in nanoseconds for a sample it makes or reads.
#include "tsbm/import/import.h"

#include <algorithm>
#include <cmath>

#include "bench/harness.h"
#include "tsbm/import/steps.h"

namespace tsbm::bench {
namespace {

// A cone in the last channel and white in the others, so that auto has to read them all.
template <typename Sample>
Pixels Cone(int side, int channels, Sample white) {
  Pixels pixels({side, side}, channels, static_cast<SampleType>(sizeof(Sample)));
  Sample* out = pixels.Samples<Sample>().data();
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      out = std::fill_n(out, channels - 1, white);
      const double distance = std::hypot(2.0 * x / side - 1, 2.0 * y / side - 1);
      *out++ = static_cast<Sample>(white * std::max(0.0, 1 - distance));
    }
  }
  return pixels;
}

// `step` works on a picture from `make`, and handles side * side samples.
void Measure(const Report& report, std::string_view name, int side,
             const std::function<Pixels()>& make, const std::function<void(const Pixels&)>& step) {
  if (!report.Wants(name)) return;
  const Pixels pixels = make();
  const double seconds = Race({[&] { return Seconds([&] { step(pixels); }); }}, 15)[0];
  report.Figure(name, seconds * 1e9 / side / side, "ns a sample");
}

}  // namespace

void RunImport(const Report& report) {
  const auto gray = [](int side) { return [side] { return Cone<std::uint16_t>(side, 1, 65535); }; };
  const auto fit = [](int side) {
    return [side](const Pixels& plane) { Fit(plane.View(), side); };
  };
  const auto pick = [](const Pixels& pixels) { (void)ExtractPlane(pixels.View(), Channel::kAuto); };
  const auto premultiplied = [] {
    Pixels pixels = Cone<std::uint8_t>(2048, 4, 255);
    const auto bytes = pixels.Bytes();
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = bytes[i | 3];
    return pixels;
  };
  Measure(report, "import/hash", 4096, gray(4096), MaskHash);
  Measure(report, "import/pick-rgba8", 2048, [] { return Cone<std::uint8_t>(2048, 4, 255); }, pick);
  Measure(report, "import/pick-premultiplied", 2048, premultiplied, pick);
  Measure(report, "import/pick-float", 2048, [] { return Cone<float>(2048, 1, 1); }, pick);
  const auto heights = [] {
    Pixels pixels = Cone<float>(2048, 1, 3000);
    std::ranges::replace(pixels.Samples<float>(), 0.0F, NAN);
    pixels.Meaning().elevation = true;
    return pixels;
  };
  Measure(report, "import/pick-voids", 2048, heights, pick);
  Measure(report, "import/enlarge", 4096, gray(3000), fit(4096));
  Measure(report, "import/shrink-by-one", 4096, gray(4097), fit(4096));
  Measure(report, "import/shrink", 4096, gray(4096), fit(256));
}

}  // namespace tsbm::bench
