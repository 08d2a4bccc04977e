// GIMP's parametric brushes: a few numbers, drawn as GIMP draws them but with 16 bits. A hash rests
// on the result, so the powers and angles come from series, and not from the system's library.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/image/detail/readers.h"

namespace tsbm::detail {
namespace {

constexpr int kSeriesTerms = 24;

struct Direction {
  double cos = 1;
  double sin = 0;
};

Direction Toward(double degrees) {
  // Whole quarters are turned exactly.
  const double quarters = std::floor(degrees / 90);
  const double x = (degrees - 90 * quarters) * (std::numbers::pi / 180);
  Direction to{1, 1};
  for (int n = kSeriesTerms; n > 0; n -= 2) {
    to = {1 - to.cos * x * x / (n * (n - 1)), 1 - to.sin * x * x / (n * (n + 1))};
  }
  to.sin *= x;
  for (int turn = 0; turn < (static_cast<int>(quarters) & 3); ++turn) to = {-to.sin, to.cos};
  return to;
}

// For a base above 0 and up to 1, and a positive exponent.
double PowerOf(double base, double exponent) {
  if (base == 1) return 1;
  int twos = 0;
  const double fraction = std::frexp(base, &twos);
  const double z = (fraction - 1) / (fraction + 1);
  double sum = 0;
  for (int n = kSeriesTerms; n >= 0; --n) sum = sum * z * z + 1.0 / (2 * n + 1);
  const double bits = std::max(-64.0, exponent * (twos + 2 * z * sum / std::numbers::ln2));
  const double x = (bits - std::floor(bits)) * std::numbers::ln2;
  double power = 1;
  for (int n = kSeriesTerms; n > 0; --n) power = 1 + power * x / n;
  return std::ldexp(power, static_cast<int>(std::floor(bits)));
}

struct Vbr {
  enum Shape { kCircle, kSquare, kDiamond };
  std::string name;
  Shape shape = kCircle;
  double radius = 0;
  double spikes = 2;
  double hardness = 0;
  double aspect = 1;
  double degrees = 0;

  // The length of (x, y), where the outline is the points of one length.
  static double Reach(double x, double y, Shape by) {
    x = std::abs(x);
    y = std::abs(y);
    return by == kCircle ? std::sqrt(x * x + y * y) : by == kSquare ? std::max(x, y) : x + y;
  }

  // From the centre sample to the last.
  Size HalfSize() const {
    const auto whole = [](double length) {
      return static_cast<int>(std::ceil(2 * length - 1e-9)) / 2;
    };
    const double narrow = radius / aspect;
    if (spikes > 2)
      return {whole(Reach(radius, narrow, kCircle)), whole(Reach(radius, narrow, kCircle))};
    const Direction to = Toward(degrees);
    const Shape dual = shape == kCircle ? kCircle : shape == kSquare ? kDiamond : kSquare;
    return {whole(Reach(to.cos * radius, to.sin * narrow, dual)),
            whole(Reach(to.sin * radius, to.cos * narrow, dual))};
  }

  double Falloff(double distance) const {
    if (distance > radius) return 0;
    const double f = PowerOf(distance / radius, 0.4 / std::max(1 - hardness, 4e-7));
    return f < 0.5 ? 1 - 2 * f * f : 2 * (1 - f) * (1 - f);
  }
};

Vbr ParseVbr(Bytes file) {
  const Result<std::string> text = DecodeText(file);
  if (!text) throw Corrupt("VBR", "it is not text");
  std::vector<std::string_view> lines;
  for (LineReader reader(*text); !reader.AtEnd();) lines.push_back(Trim(*reader.Next()));
  if (lines.size() < 2 || lines[0] != "GIMP-VBR")
    throw Corrupt("VBR", "it does not start with GIMP-VBR");
  const bool shaped = lines[1] == "1.5";
  if (!shaped && lines[1] != "1.0")
    throw Unsupported("a VBR of version " + Printable(lines[1]),
                      "paint one dab and export that as PNG");
  if (lines.size() < (shaped ? 10U : 8U)) throw Truncated("VBR");

  Vbr vbr{std::string(lines[2])};
  if (shaped) {
    constexpr std::string_view kShapes[] = {"circle", "square", "diamond"};
    const auto* shape = std::ranges::find(kShapes, lines[3]);
    if (shape == std::end(kShapes))
      throw Unsupported("a VBR in the shape " + Quoted(Printable(lines[3])),
                        "paint one dab and export that as PNG");
    vbr.shape = static_cast<Vbr::Shape>(shape - kShapes);
  }
  std::size_t line = shaped ? 5 : 4;  // Past the spacing.
  for (double* field : {&vbr.radius, &vbr.spikes, &vbr.hardness, &vbr.aspect, &vbr.degrees}) {
    if (field == &vbr.spikes && !shaped) continue;
    const Result<double> number = ParseReal(lines[line++]);
    if (!number) throw Corrupt("VBR", "its line " + std::to_string(line) + " is not a number");
    *field = *number;
  }
  // GIMP holds each within these.
  vbr.radius = std::clamp(vbr.radius, 0.1, 32767.0);
  vbr.spikes = std::clamp(std::floor(vbr.spikes), 2.0, 20.0);
  vbr.hardness = std::clamp(vbr.hardness, 0.0, 1.0);
  vbr.aspect = std::clamp(vbr.aspect, 1.0, 1000.0);
  if (vbr.degrees < 0 || vbr.degrees > 180) vbr.degrees = std::abs(std::fmod(vbr.degrees, 180));
  return vbr;
}

// GIMP takes the nearest entry. On a gentle slope that would show in terrain as rings.
double ReadProfile(const std::vector<double>& profile, double at) {
  const auto i = static_cast<std::size_t>(at);
  if (i + 1 >= profile.size()) return 0;
  const double part = at - static_cast<double>(i);
  const double rise = profile[i + 1] - profile[i];
  return std::abs(rise) < 1.0 / 32 ? profile[i] + rise * part : profile[i + (part >= 0.5)];
}

Image DrawVbr(const Vbr& vbr, const ReadOptions& options) {
  const Size half = vbr.HalfSize();
  const Size size = CheckSize("VBR", 2 * half.width + 1, 2 * half.height + 1);
  Announce(options, size, 2 * size.Area());

  // At each quarter of a sample from the centre: the mean of four falloffs, across one sample.
  std::vector<double> profile(static_cast<std::size_t>(4 * vbr.radius) + 8);
  for (std::size_t i = 0; i < profile.size(); ++i) {
    for (const double step : {-1.5, -0.5, 0.5, 1.5}) {
      profile[i] += vbr.Falloff(std::abs(static_cast<double>(i) + step) / 4) / 4;
    }
  }
  std::vector<Direction> spikes;
  for (int i = 0; 2 * i <= vbr.spikes; ++i) spikes.push_back(Toward(360 * i / vbr.spikes));
  const Direction to = Toward(vbr.degrees);

  Pixels pixels(size, 1, SampleType::kU16);
  std::ranges::fill(pixels.Samples<std::uint16_t>(), 0);
  // Nothing is painted past the profile's end, which a square's corner puts farthest out.
  const double reach = (vbr.radius + 3) * (vbr.shape == Vbr::kSquare ? 1.5 : 1);
  std::size_t nearest = 0;
  for (int y = -half.height; y <= half.height; ++y) {
    const double chord = std::sqrt(std::max(0.0, reach * reach - 1.0 * y * y));
    const int last = std::min(half.width, static_cast<int>(chord));
    std::uint16_t* out =
        &pixels.Samples<std::uint16_t>()[static_cast<std::size_t>(y + half.height) * size.width +
                                         (half.width - last)];
    for (int x = -last; x <= last; ++x) {
      const double u = to.cos * x - to.sin * y;
      const double v = std::abs(to.sin * x + to.cos * y);
      const auto along = [&](Direction spike) { return spike.cos * u + spike.sin * v; };
      // The nearest spike, or the first of two as near, is seldom far from the last sample's.
      while (nearest + 1 < spikes.size() && along(spikes[nearest + 1]) > along(spikes[nearest]))
        ++nearest;
      while (nearest > 0 && along(spikes[nearest - 1]) >= along(spikes[nearest])) --nearest;
      const Direction spike = spikes[nearest];
      const double quarters =
          4 * Vbr::Reach(along(spike), (spike.cos * v - spike.sin * u) * vbr.aspect, vbr.shape);
      const double weight = ReadProfile(profile, quarters);
      *out++ = static_cast<std::uint16_t>(
          static_cast<int>(weight * 65535 + 0.5));  // NOLINT(*-roundings)
    }
  }
  pixels.Meaning().white_paints = true;
  return Image{std::move(pixels), "VBR"};
}

}  // namespace

BrushSet ListVbr(const SetFile& file, Nesting& /*nesting*/) {
  constexpr std::size_t kMostBytes = 8192;
  static_assert(2 * kMostBytes < kMaxLineBytes);  // So that no line is refused.
  const Vbr vbr = ParseVbr(ReadPart(file, 0, kMostBytes).bytes());
  return {"VBR", {MakeTip(vbr.name, std::bind_front(DrawVbr, vbr))}};
}

}  // namespace tsbm::detail
