// The formulas of tsbm-arithmetic(5) in doubles, against worlds that are edited through its text.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iomanip>
#include <numbers>
#include <sstream>
#include <string>
#include <vector>

#include "brush/studio.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/world.h"

namespace tsbm::test {
namespace {

constexpr int kModelSide = 24;
constexpr int kModelMaskSide = 8;
constexpr double kDegree = std::numbers::pi / 180;

// What may change from point to point. Lengths are in cells, and amounts in units.
struct ModelPoint {
  double x = 0, y = 0, half = 0, strength = 1, amount = 0;

  ModelPoint Toward(const ModelPoint& b, double t) const {
    return {std::lerp(x, b.x, t), std::lerp(y, b.y, t), std::lerp(half, b.half, t),
            std::lerp(strength, b.strength, t), std::lerp(amount, b.amount, t)};
  }
};

struct ModelFilter {
  double low = -1e9, high = 1e9, feather = 0;

  double Pass(double value) const {
    const double outside = std::max({low - value, value - high, 0.0});
    return outside == 0 ? 1 : std::max(0.0, 1 - outside / feather);
  }
};

struct ModelLayer {
  std::vector<double> posts = std::vector<double>(std::size_t{kModelSide} * kModelSide);

  double At(int col, int row) const {
    return posts[std::clamp(row, 0, kModelSide - 1) * kModelSide +
                 std::clamp(col, 0, kModelSide - 1)];
  }
};

// A small hilly world and a random edit on it, both as text and as real numbers.
class Trial {
 public:
  enum Kind { kDab, kStroke, kPath };

  Trial(Kind kind, int seed, bool full_weight = false) : kind_(kind), random_(seed) {
    // Dabs fall on whole millimetres, which the formulas ignore, so strokes get large cells.
    cell_ = kind == kStroke ? 1'000'000 : 10 * AnyMagnitude(random_, 100'000);
    corner_ = random_.Between(-kFar, kFar) / cell_ / 2;
    range_mm_ = cell_ * random_.Between(8, 400);
    low_mm_ = random_.Between(-range_mm_, range_mm_);
    text_ << std::setprecision(17) << "cell " << cell_ << "\nheights " << low_mm_ << "mm "
          << low_mm_ + range_mm_ << "mm\nbounds " << corner_ << ',' << corner_ << ",24x24\n";
    for (ModelLayer* layer : {&height_, &rock_}) {
      const double phase = Real(0, 7);
      for (int i = 0; double& post : layer->posts) {
        const auto [row, col] = std::div(i++, kModelSide);
        const double hills = 25'000 * std::sin(col / 5.0 + phase) * std::cos(row / 7.0);
        post = std::round((32'000 + hills + Real(0, 900)) * kPostUnit) / kPostUnit;
      }
    }
    WriteMode(seed % 8);
    WriteShape(full_weight);
    if (!full_weight) WriteFilters();
    WriteLine(full_weight);
  }

  // Returns how many posts the edit moved by more than the tolerance.
  int Check(double tolerance) {
    INFO(text_.str());
    const std::vector<std::uint32_t> got = Sculpt();
    ModelLayer now = Before();
    std::vector<double> slack(got.size(), tolerance);
    if (kind_ == kPath) {
      ForEachPost([&](int col, int row, int i) { now.posts[i] = Swept(col, row); });
    }
    for (const ModelDab& dab : Dabs()) {
      const ModelLayer source = pile_ ? now : Before();
      ForEachPost([&](int col, int row, int i) {
        const double weight = Weight(dab, col, row);
        const double was = source.posts[i];
        const double result = Blend(source, col, row, weight * dab.strength, dab.amount);
        if (kind_ == kStroke && pile_ && weight != 0) slack[i] += tolerance;
        // Two results on either side that are as far as each other may fall either way.
        const double lead = std::abs(result - was) - std::abs(now.posts[i] - was);
        if (!pile_ && std::abs(lead) < tolerance) slack[i] += std::abs(result - now.posts[i]);
        if (pile_ || lead > 0) now.posts[i] = result;
      });
    }
    int moved = 0;
    ForEachPost([&](int col, int row, int i) {
      const double change = std::abs(now.posts[i] - Before().posts[i]);
      const double pass = slope_.Pass(Slope(col, row));
      if (pass > 0 && pass < 1) slack[i] = std::max(slack[i], change / 100);
      const double error = std::abs(static_cast<double>(got[i]) / kPostUnit - now.posts[i]);
      if (!(error <= slack[i])) FAIL("post ", col, ",", row, " is off by ", error);
      moved += change > slack[i] ? 1 : 0;
    });
    return moved;
  }

 private:
  static void ForEachPost(const std::function<void(int, int, int)>& visit) {
    for (int i = 0; i < kModelSide * kModelSide; ++i) visit(i % kModelSide, i / kModelSide, i);
  }
  double Real(double low, double high) {
    return std::lerp(low, high, random_.Between(0, 1 << 30) / 0x1p30);
  }
  bool OneIn(int n) { return random_.Between(1, n) == 1; }
  double Put(const char* key, double value) {
    text_ << key << value;
    return value;
  }
  const ModelLayer& Before() const { return on_rock_ ? rock_ : height_; }
  double Units(std::int64_t mm) const {
    return static_cast<double>(mm) * 65535 / static_cast<double>(range_mm_);
  }

  // Each of these writes a value, and returns what it stands for.
  double PutCells(const char* key, double low, double high, std::int64_t from = 0) {
    const auto mm = std::llround(Real(low, high) * static_cast<double>(cell_));
    text_ << key << from * cell_ + mm;
    return static_cast<double>(mm) / static_cast<double>(cell_);
  }
  double PutUnits(const char* key, double low, double high, bool level) {
    const double share = Real(low, high);
    if (OneIn(3)) return Put(key, share * 65535);
    const std::int64_t mm = 1 + std::llround(share * static_cast<double>(range_mm_ - 1));
    if (OneIn(2)) {
      text_ << key << mm + (level ? low_mm_ : 0) << "mm";
      return Units(mm);
    }
    text_ << key << share * 100 << '%';
    return share * 65535;
  }
  struct Amount {
    double units = 0;
    bool ground = false;
  };
  Amount PutAmount(const char* key) {
    text_ << key;
    if ((mode_ == "set" || mode_ == "fill" || mode_ == "cut") && OneIn(2)) {
      return {OneIn(2) ? PutUnits("ground+", 0, 0.1, false) : -PutUnits("ground-", 0, 0.1, false),
              true};
    }
    return {PutUnits("", 0, 1, mode_ != "raise" && mode_ != "lower")};
  }
  bool PutFlag(const char* text, int one_in) {
    const bool set = OneIn(one_in);
    if (set) text_ << text;
    return set;
  }

  bool HasAmount() const { return mode_ != "smooth" && mode_ != "terrace"; }
  void WriteMode(int mode) {
    mode_ = std::array{"raise", "lower", "set", "max", "fill", "cut", "smooth", "terrace"}[mode];
    text_ << "brush mode=" << mode_;
    on_rock_ = PutFlag(" layer=rock", 4);
    if (HasAmount()) amount_ = PutAmount(" amount=");
    if (mode_ == "smooth" && !OneIn(4)) radius_ = std::max(1.0, PutCells(" radius=", 0.5, 7));
    if (mode_ == "terrace") step_ = PutUnits(" step=", 0.001, 0.3, false);
    if (mode_ == "terrace" && OneIn(2)) riser_ = Put(" riser=", Real(0.02, 1));
    // A terrace magnifies the error of the dab before, so no bound holds for a pile of them.
    pile_ = !PutFlag(" pile=no", kind_ == kStroke && mode_ == "terrace" ? 1 : 2);
  }

  void WriteShape(bool full_weight) {
    usual_.half = full_weight ? PutCells(" half-side=", 60, 90) : PutCells(" half-side=", 4, 14);
    falloff_ = std::array{"smooth", "linear", "none"}[random_.Between(0, 2)];
    text_ << " falloff=" << falloff_;
    hardness_ = Put(" hardness=", Real(full_weight ? 0.8 : 0, 0.9));
    if (full_weight) return;
    if (OneIn(2)) usual_.strength = Put(" strength=", Real(0, 1));
    angle_ = Put(" angle=", Real(-360, 360)) * kDegree;
    mirror_ = PutFlag(" mirror=yes", 2);
    cubic_ = PutFlag(" sampling=cubic", 2);
    follow_ = PutFlag(" follow=yes", 2);
    if ((mode_ == "raise" || mode_ == "lower") && OneIn(2)) zero_ = Put(" zero=", Real(0, 0.5));
    if (OneIn(4)) return;
    mask_ = random_.Samples<std::uint16_t>(mask_.size());
    text_ << " mask=" << std::hex << std::setw(16) << std::setfill('0')
          << studio_.Add(kModelMaskSide, mask_) << std::dec;
  }

  void WriteFilters() {
    if (OneIn(3)) {
      height_filter_.low = PutUnits(" height=", 0.2, 0.45, true);
      text_ << ':';
      if (OneIn(2)) height_filter_.high = PutUnits("", 0.5, 0.7, true);
      if (!OneIn(4)) height_filter_.feather = PutUnits(" height-feather=", 0.01, 0.3, false);
    }
    if (OneIn(3)) {
      text_ << " slope=";
      if (OneIn(2)) slope_.low = Put("", Real(0, 45));
      slope_.high = Put(":", Real(45, 89));
      if (!OneIn(4)) slope_.feather = Put(" slope-feather=", Real(1, 30));
    }
  }

  void WriteLine(bool full_weight) {
    text_ << '\n' << std::array{"dab", "stroke", "path"}[kind_];
    if (kind_ == kStroke) spacing_ = PutCells(" spacing=", 3, 9);
    for (int left = kind_ == kDab ? 1 : random_.Between(2, 4); left > 0; --left) {
      ModelPoint& point = points_.emplace_back(usual_);
      point.x = PutCells(" ", -3, kModelSide + 3, corner_);
      point.y = PutCells(",", -3, kModelSide + 3, corner_);
      if (!full_weight && OneIn(3)) point.half = PutCells(",half-side=", 4, 14);
      if (!full_weight && OneIn(3)) point.strength = Put(",strength=", Real(0, 1));
      const bool own = HasAmount() && OneIn(3);
      const Amount amount = own ? PutAmount(",amount=") : amount_;
      const ModelPoint& over = own || kind_ == kPath ? point : points_[0];
      const double ground = Before().At(static_cast<int>(std::floor(over.x + 0.5)),
                                        static_cast<int>(std::floor(over.y + 0.5)));
      point.amount = amount.units + (amount.ground ? ground : 0);
    }
  }

  std::vector<std::uint32_t> Sculpt() const {
    WorldOptions options;
    options.load_tile = [&](const TileKey& key, std::span<std::uint32_t> posts) {
      for (int i = 0; std::uint32_t& post : posts) {
        const auto [row, col] = std::div(i++, kWorldTileSide);
        const double units = (key.layer == "rock" ? rock_ : height_)
                                 .At(static_cast<int>(key.x * kWorldTileSide + col - corner_),
                                     static_cast<int>(key.y * kWorldTileSide + row - corner_));
        post = static_cast<std::uint32_t>(units * kPostUnit);
      }
      return Result<void>();
    };
    const EditList list = Must(ParseEdits(text_.str()));
    World world = Must(World::Make(list.spec, studio_.masks, options));
    REQUIRE(world.Apply(list.edits.at(0)));
    std::vector<std::uint32_t> posts(height_.posts.size());
    REQUIRE(world.Read(on_rock_ ? "rock" : "height", list.spec.bounds, std::span(posts)));
    return posts;
  }

  struct ModelDab : ModelPoint {
    double direction = 0;
  };
  std::vector<ModelDab> Dabs() const {
    if (kind_ == kDab) return {{points_[0]}};
    std::vector<ModelDab> dabs;
    double next = 0;
    for (std::size_t i = 1; kind_ == kStroke && i < points_.size(); ++i) {
      const ModelPoint &a = points_[i - 1], &b = points_[i];
      const double length = std::hypot(b.x - a.x, b.y - a.y);
      while (next <= length) {
        dabs.push_back({a.Toward(b, next / length), std::atan2(b.y - a.y, b.x - a.x)});
        next += spacing_;
      }
      next -= length;
    }
    return dabs;
  }

  double Falloff(double r) const {
    if (falloff_ == "none") return r <= 1 ? 1 : 0;
    const double t = std::clamp((1 - r) / (1 - hardness_), 0.0, 1.0);
    return falloff_ == "linear" ? t : t * t * (3 - 2 * t);
  }

  double Kernel(double offset) const {
    const double d = std::abs(offset);
    if (!cubic_) return std::max(0.0, 1 - d);
    return (std::pow(std::max(0.0, 2 - d), 3) - 4 * std::pow(std::max(0.0, 1 - d), 3)) / 6;
  }

  double Weight(const ModelDab& dab, int col, int row) const {
    const double turn = angle_ + (follow_ ? dab.direction : 0);
    const double dx = (col - dab.x) / dab.half, dy = (row - dab.y) / dab.half;
    const double x = (dx * std::cos(turn) + dy * std::sin(turn)) * (mirror_ ? -1 : 1);
    const double y = dy * std::cos(turn) - dx * std::sin(turn);
    const double falloff =
        Falloff(falloff_ == "none" ? std::max(std::abs(x), std::abs(y)) : std::hypot(x, y));
    if (falloff == 0) return 0;
    const double u = (x + 1) / 2 * kModelMaskSide - 0.5, v = (y + 1) / 2 * kModelMaskSide - 0.5;
    const int i0 = static_cast<int>(std::floor(u)), j0 = static_cast<int>(std::floor(v));
    double sample = 0;
    for (int j = j0 - 1; j <= j0 + 2; ++j) {
      for (int i = i0 - 1; i <= i0 + 2; ++i) {
        sample += Kernel(u - i) * Kernel(v - j) *
                  mask_[std::clamp(j, 0, kModelMaskSide - 1) * kModelMaskSide +
                        std::clamp(i, 0, kModelMaskSide - 1)];
      }
    }
    return falloff * (sample / 65535 - zero_) / (1 - zero_);
  }

  double Swept(int col, int row) const {
    double least = 2;
    ModelPoint nearest;
    for (std::size_t i = 1; i < points_.size(); ++i) {
      const ModelPoint &a = points_[i - 1], &b = points_[i];
      const double dx = b.x - a.x, dy = b.y - a.y;
      const double t = ((col - a.x) * dx + (row - a.y) * dy) / (dx * dx + dy * dy);
      const ModelPoint at = a.Toward(b, std::clamp(t, 0.0, 1.0));
      const double r = std::hypot(col - at.x, row - at.y) / at.half;
      if (r < least) std::tie(least, nearest) = std::pair(r, at);
    }
    return Blend(Before(), col, row, Falloff(least) * nearest.strength, nearest.amount);
  }

  double Slope(int col, int row) const {
    const double rise = std::hypot(height_.At(col + 1, row) - height_.At(col - 1, row),
                                   height_.At(col, row + 1) - height_.At(col, row - 1));
    return std::atan(rise / 2 / Units(cell_)) / kDegree;
  }

  double Target(const ModelLayer& layer, int col, int row, double amount) const {
    if (mode_ == "terrace") {
      const double steps = (layer.At(col, row) + Units(low_mm_)) / step_;
      const double t = std::clamp((steps - std::floor(steps) - 0.5) / riser_ + 0.5, 0.0, 1.0);
      return step_ * (std::floor(steps) + t * t * (3 - 2 * t)) - Units(low_mm_);
    }
    if (mode_ != "smooth") return amount;
    const int k = static_cast<int>(radius_);
    double sum = 0;
    for (int j = -k; j <= k; ++j) {
      for (int i = -k; i <= k; ++i) sum += layer.At(col + i, row + j);
    }
    return sum / (2 * k + 1) / (2 * k + 1);
  }

  double Blend(const ModelLayer& layer, int col, int row, double w, double amount) const {
    const double h = layer.At(col, row);
    if (w == 0) return h;
    w *= height_filter_.Pass(height_.At(col, row)) * slope_.Pass(Slope(col, row));
    const double a = Target(layer, col, row, amount);
    double change = (a - h) * w;
    if (mode_ == "raise") change = a * w;
    if (mode_ == "lower") change = -a * w;
    if (mode_ == "max") change = std::max(a * w - h, 0.0);
    if (mode_ == "fill") change = std::max(change, 0.0);
    if (mode_ == "cut") change = std::min(change, 0.0);
    return std::clamp(h + change, 0.0, 65535.0);
  }

  Kind kind_;
  Random random_;
  Studio studio_;
  std::ostringstream text_;
  std::int64_t cell_ = 0, corner_ = 0, low_mm_ = 0, range_mm_ = 0;
  ModelLayer height_, rock_;
  std::string_view mode_, falloff_;
  bool on_rock_ = false, pile_ = true, mirror_ = false, cubic_ = false, follow_ = false;
  double hardness_ = 0, angle_ = 0, zero_ = 0, radius_ = 1, step_ = 0, riser_ = 0.25, spacing_ = 0;
  Amount amount_;
  ModelFilter height_filter_, slope_;
  std::vector<std::uint16_t> mask_ =
      std::vector<std::uint16_t>(std::size_t{kModelMaskSide} * kModelMaskSide, 65535);
  ModelPoint usual_;
  std::vector<ModelPoint> points_;
};

void CheckTrials(Trial::Kind kind, int count, double tolerance, bool full_weight = false) {
  std::array<int, 8> moved{};
  for (int seed = 0; seed < count; ++seed) {
    moved[seed % 8] += Trial(kind, seed, full_weight).Check(tolerance);
  }
  CHECK(std::ranges::min(moved) > count);
}

TEST_CASE("a dab of any mode is within 8 units of the formulas") {
  CheckTrials(Trial::kDab, 800, 8);
}

TEST_CASE("a path of any mode is within 8 units of the formulas") {
  CheckTrials(Trial::kPath, 480, 8);
}

TEST_CASE("a stroke is within 8 units for each dab that it piles up") {
  CheckTrials(Trial::kStroke, 320, 8);
}

TEST_CASE("at full weight, dabs and paths are within a sixteenth of a unit") {
  CheckTrials(Trial::kDab, 160, 1.0 / 16, true);
  CheckTrials(Trial::kPath, 160, 1.0 / 16, true);
}

}  // namespace
}  // namespace tsbm::test
