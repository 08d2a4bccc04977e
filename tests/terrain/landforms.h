// Random stroke files with every line and key of landforms, and maps to look at one post by post.
#pragma once

#include <complex>
#include <string>

#include "terrain/workshop.h"

namespace tsbm::test {

class Landscaper {
 public:
  explicit Landscaper(Workshop& shop) : shop_(shop) {}

  /// On the workshop's bounds. Its layers are rock, snow and mud, and the zones wet and silt.
  EditList AnyList(int edits) {
    std::string text = "cell 0.5m\nheights -50m 250m\nbase 30m\nsea 0m\nbounds -70,-40,230x170\n";
    text += Maybe(2, "layers rock snow mud\n");
    for (const char* layer : {"rock", "snow", "mud", "wet", "silt"})
      text.append("brush amount=0 layer=").append(layer) += '\n';
    text += "brush amount=60m noise=50m\narea all\n";
    for (int i = 0; i < edits; ++i) text += AnyEdit("s" + std::to_string(i));
    INFO(text);
    return Must(ParseEdits(text));
  }

 private:
  // Each draw is a statement of its own, so that every compiler makes them in the same order.
  std::string Maybe(int one_in, const std::string& text) { return shop_.OneIn(one_in) ? text : ""; }
  std::string Number(int least, int most) {
    return std::to_string(shop_.random.Between(least, most));
  }
  std::string OneOf(const std::vector<std::string>& choices) {
    return choices[shop_.random.Between<int>(0, static_cast<int>(choices.size()) - 1)];
  }

  std::string Points(int least, int most) {
    std::string text;
    const int x = shop_.random.Between(-40'000, 85'000);
    const int y = shop_.random.Between(-25'000, 70'000);
    const int spread = shop_.random.Between(3000, 40'000);
    for (int left = shop_.random.Between(least, most); left > 0; --left) {
      text += " " + Number(x - spread, x + spread);
      text += "," + Number(y - spread, y + spread);
    }
    return text;
  }

  std::string AnyEdit(const std::string& name) {
    const std::string kind = OneOf({"area", "area", "path", "path", "stroke", "scatter"});
    const bool sweep = kind == "area" || kind == "path";
    const bool all = kind == "area" && shop_.OneIn(4);
    const std::string mode =
        OneOf({"raise", "lower", "set", "cut", "fill", "smooth", "erode", "paint", "paint"});
    const bool levels = mode == "set" || mode == "cut" || mode == "fill";
    const bool ground = levels && !all && !shop_.OneIn(3);
    const bool banked = levels && sweep && shop_.OneIn(2);
    std::string brush = "brush";
    if (mode == "paint") {
      brush += " layer=" + OneOf({"rock", "snow", "mud", "wet"});
      brush +=
          OneOf({" mode=set amount=100%", " amount=30%", " mode=lower amount=70%", " mode=smooth"});
    } else {
      brush += " mode=" + mode;
    }
    if (mode == "raise" || mode == "lower") brush += " amount=9m" + Maybe(2, " zero=0.5");
    if (levels) brush += ground ? " amount=ground-1m" : " amount=" + Number(20, 90) + "m";
    if (mode == "erode") {
      brush += " size=" + Number(1, 6) + "m";
      for (const char* key : {" amount=80%", " flow=wet", " deposit=mud"}) brush += Maybe(2, key);
    }
    if (kind != "area" || !shop_.OneIn(4))
      brush += " half-side=" + Number(200, sweep ? 9000 : 6000);
    if (banked) {
      brush += " bank=" + Number(10, 70);
      brush += " reach=" + Number(1, 12) + "m";
    } else if (kind == "area") {
      brush += Maybe(2, " edge=inside");
    }
    if (shop_.OneIn(3)) {
      brush += " noise=" + Number(1, 40) + "m";
      for (const char* key : {" octaves=3", " roughness=0.7", " ridged=yes"})
        brush += Maybe(3, key);
    }
    if (sweep && shop_.OneIn(3)) {
      brush += " warp=" + Number(500, 6000);
      brush += Maybe(2, " warp-size=30m");
    }
    for (const std::string& key :
         {std::string(" where=snow"), std::string(" where=-wet"), std::string(" pile=no"),
          std::string(" slope=:50 slope-feather=9"), std::string(" sampling=cubic"),
          std::string(" jitter-position=2m"), " mask=" + HashText(shop_.hashes[2])}) {
      brush += Maybe(5, key);
    }

    std::string line = kind + (sweep ? "" : " spacing=7m");
    line += Maybe(3, " seed=" + Number(0, 9));
    const bool polygon = kind == "area" || kind == "scatter";
    const bool closed = !polygon && shop_.OneIn(3);
    if (kind == "path" && ground)
      line += OneOf({"", " grade=9%", closed ? " grade=30%" : " grade=fall"});
    if (all) return brush + "\n" + line + " all\n";
    std::string shapes;
    for (int parts = shop_.OneIn(3) ? 2 : 1; parts > 0; --parts) {
      shapes += "shape " + name + (closed ? " closed=yes" : "") + Maybe(2, " curve=yes");
      shapes += Points(polygon ? 3 : 1, 6) + "\n";
    }
    if (kind == "area" && shop_.OneIn(3)) return brush + "\n" + line + Points(3, 9) + "\n";
    return shapes + brush + "\n" + line + " @" + name + "\n" + Maybe(12, "undo\n");
  }

  Workshop& shop_;
};

/// The exact posts of a region, on every layer that the world has.
inline Posts EveryLayer(World& world, const Region& region) {
  Posts posts((world.Spec().layers.size() + 1) * region.Area());
  for (std::size_t i = 0; i <= world.Spec().layers.size(); ++i) {
    Must(world.Read(i == 0 ? "height" : world.Spec().layers[i - 1], region,
                    std::span(posts).subspan(i * region.Area())));
  }
  return posts;
}

using Spot = std::complex<double>;

/// A stroke file on 160 by 160 posts a metre apart, from 0 m to 655.35 m, so that a unit is 1 cm.
struct Map {
  static constexpr int kSide = 160;

  explicit Map(const std::string& lines, const Studio& studio = Studio(),
               const std::string& bounds = "0,0,160x160")
      : list(Must(ParseEdits("cell 1m\nheights 0m 655.35m\nbounds " + bounds + "\n" + lines))),
        window(Must(Must(Replay::Make(list, studio.masks)).Window(list.spec.bounds))),
        metres(Layer("height")) {}

  std::vector<float> Layer(std::string_view name) {
    std::vector<float> values(list.spec.bounds.Area());
    Must(window.world.Read(name, list.spec.bounds, values));
    return values;
  }
  double At(int col, int row) const { return metres[row * list.spec.bounds.cols + col]; }
  template <typename Visit>
  static void ForEachPost(Visit visit) {
    for (int i = 0; i < kSide * kSide; ++i) visit(i % kSide, i / kSide);
  }
  /// The largest difference from a model.
  template <typename Model>
  double Error(Model model) const {
    double worst = 0;
    ForEachPost([&](int col, int row) {
      worst = std::max(worst, std::abs(At(col, row) - model(Spot(col, row))));
    });
    return worst;
  }

  EditList list;
  ReplayedWindow window;
  std::vector<float> metres;
};

inline std::string PointsText(const std::vector<Spot>& spots) {
  std::string text;
  for (const Spot spot : spots) {
    text += " " + std::to_string(std::lround(1000 * spot.real())) + "," +
            std::to_string(std::lround(1000 * spot.imag()));
  }
  return text;
}

inline double DistanceToSegment(Spot at, Spot a, Spot b) {
  return std::abs(at - a - (b - a) * std::clamp(((at - a) / (b - a)).real(), 0.0, 1.0));
}

}  // namespace tsbm::test
