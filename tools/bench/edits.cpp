// Edits on a world beside OpenCV, windows beside the whole, and what live editing costs.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "bench/harness.h"
#include "bench/ripples.h"
#include "common/cli/failure.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/replay.h"

namespace tsbm::bench {
namespace {

using cli::Must;

constexpr int kMapSide = 4097;
constexpr int kAcross = 256;
constexpr int kRadius = 4;

// A world of rough ground, with all its tiles in memory, and a masked brush 256 posts across.
struct Site {
  explicit Site(std::int64_t side = kMapSide, WorldOptions options = {})
      : world(Must(World::Make({kCell, {0, 0, side, side}}, masks, std::move(options)))) {
    const EditBrush ground{.shape = {mask->Hash(), kMapSide * kCell / 2, 0, 0, BrushFalloff::kNone},
                           .amount = {Height::Units(20'000)}};
    Must(world.Apply({.brush = ground, .points = {{{2048 * kCell, 2048 * kCell}}}}));
    world.TakeChanges();
  }

  // 57 dabs, a quarter of the brush apart.
  Edit Stroke(EditMode mode) const {
    const Brush shape{mask->Hash(), kAcross * kCell / 2 + 1, MaskAngleFromDegrees(kDegrees)};
    return {.brush = {.shape = shape,
                      .mode = mode,
                      .amount = {Height::Units(mode == EditMode::kRaise ? 100 : 0)},
                      .radius_mm = mode == EditMode::kSmooth ? kRadius * kCell : 0},
            .points = {{{200'370, 2'000'610}}, {{3'800'370, 2'000'610}}},
            .spacing_mm = kAcross / 4 * kCell};
  }

  // Leaves the edit applied, and on the next call takes it back off the clock.
  double Time(const Edit& edit) {
    if (std::exchange(edited, true)) Must(world.Undo());
    return Seconds([&] { Must(world.Apply(edit)); });
  }

  BrushMaskRegistry masks;
  BrushMask::Ptr mask = AddRipples(kAcross, masks);
  World world;
  bool edited = false;
};

#ifdef TSBM_HAS_OPENCV
cv::Mat Heights(World& world) {
  cv::Mat heights(kMapSide, kMapSide, CV_32F);
  Must(world.Read(kHeightLayer, world.Spec().bounds, {heights.ptr<float>(), heights.total()}));
  return heights;
}

// OpenCV edits floats in place, and keeps nothing for undo and no hash.
void CompareEdit(const Report& report, const std::string& name, std::string_view peer, Site& site,
                 const Edit& edit, double tolerance, const std::function<void(cv::Mat&)>& theirs) {
  cv::setNumThreads(1);
  const cv::Mat before = Heights(site.world);
  cv::Mat after;
  const auto their_edit = [&] {
    before.copyTo(after);
    return Seconds([&] { theirs(after); });
  };
  const auto seconds = Race({[&] { return site.Time(edit); }, their_edit}, 21);
  const double error = cv::norm(Heights(site.world), after, cv::NORM_L1);
  RequireAgreement(error < tolerance * cv::norm(before, after, cv::NORM_L1), name);
  report.Compare(name, peer, seconds[0], seconds[1]);
}

void CompareStroke(const Report& report, const std::string& name, EditMode mode) {
  Site site;
  const Edit edit = site.Stroke(mode);
  const WorldPoint first = edit.points[0].at;
  const Warp warp(edit.brush.shape, first, site.masks);
  cv::Mat texels;
  cv::Mat falloff;
  warp.texels.convertTo(texels, CV_32F, 1.0 / 65535);
  warp.falloff.convertTo(falloff, CV_32F, 1.0 / 65536);
  cv::Mat weights;
  cv::Mat means;
  const auto theirs = [&](cv::Mat& heights) {
    for (std::int64_t x = 0; x <= edit.points[1].at.x_mm - first.x_mm; x += edit.spacing_mm) {
      cv::Mat part =
          heights({static_cast<int>(warp.rect.col0 + x / kCell), static_cast<int>(warp.rect.row0),
                   static_cast<int>(warp.rect.cols), static_cast<int>(warp.rect.rows)});
      warp.Turn(texels, weights);
      cv::multiply(weights, falloff, weights);
      if (mode == EditMode::kRaise) {
        cv::scaleAdd(weights, 100.0 / 65535, part, part);
      } else {
        cv::boxFilter(part, means, -1, {2 * kRadius + 1, 2 * kRadius + 1});
        cv::subtract(means, part, means);
        cv::accumulateProduct(means, weights, part);
      }
    }
  };
  CompareEdit(report, name,
              mode == EditMode::kRaise ? "OpenCV warp, multiply and add" : "OpenCV with boxFilter",
              site, edit, 0.01, theirs);
}

// A road 2,000 posts long and 32 across. OpenCV is handed its centre line as straight pieces.
void ComparePath(const Report& report, const std::string& name) {
  constexpr int kHalf = 16;
  Site site;
  Edit edit{.kind = EditKind::kPath,
            .brush = {.shape = {0, kHalf * kCell, 0, 0, BrushFalloff::kLinear, 0},
                      .mode = EditMode::kSet,
                      .amount = {Height::Units(40'000)}},
            .curve = true};
  std::vector<cv::Point> line;
  for (int x = 0; x <= 1600; x += 4) {
    const double y = 2000 + 146 * std::sin(x * std::numbers::pi / 400);
    line.emplace_back(1000 + x, static_cast<int>(std::lround(y)));
    if (x % 40 == 0) edit.points.push_back({{(1000 + x) * kCell, std::llround(y * kCell)}});
  }
  const cv::Rect bounds =
      cv::boundingRect(line) + cv::Size(2 * kHalf, 2 * kHalf) - cv::Point(kHalf, kHalf);
  for (cv::Point& point : line) point -= bounds.tl();
  cv::Mat drawn(bounds.size(), CV_8U);
  cv::Mat weights;
  cv::Mat gaps;
  const auto theirs = [&](cv::Mat& heights) {
    cv::Mat part = heights(bounds);
    drawn = 1;
    cv::polylines(drawn, line, false, 0);
    cv::distanceTransform(drawn, weights, cv::DIST_L2, cv::DIST_MASK_5);
    weights.convertTo(weights, CV_32F, -1.0 / kHalf, 1);
    cv::threshold(weights, weights, 0, 0, cv::THRESH_TOZERO);
    part.convertTo(gaps, CV_32F, -1, 40'000.0 / 65535);
    cv::accumulateProduct(gaps, weights, part);
  };
  CompareEdit(report, name, "OpenCV distanceTransform and a blend", site, edit, 0.05, theirs);
}
#else
void CompareStroke(const Report& report, const std::string& name, EditMode) {
  report.Skip(name, "install libopencv-imgproc-dev");
}
void ComparePath(const Report& report, const std::string& name) { CompareStroke(report, name, {}); }
#endif

void CompareThreads(const Report& report, const std::string& name) {
  Site one;
  Site two(kMapSide, {.executor = StartThreads(2)});
  Edit edit = one.Stroke(EditMode::kRaise);
  edit.points.insert(edit.points.end(), {{{3'800'000, 300'000}}, {{300'000, 3'800'000}}});
  const auto seconds = Race({[&] { return two.Time(edit); }, [&] { return one.Time(edit); }}, 21);
  RequireAgreement(one.world.Hash() == two.world.Hash(), name);
  report.Compare(name, "one thread", seconds[0], seconds[1]);
}

// Short strokes and paths, 16 to 64 posts across, of which a tenth smooth and a fifth read the
// ground.
std::string MixedEdits(std::uint64_t mask) {
  constexpr const char* kBrushes[] = {"amount=3m",
                                      "amount=2m jitter-angle=180",
                                      "mode=lower amount=2m pile=no",
                                      "mode=set amount=90m",
                                      "mode=terrace step=4m",
                                      "layer=rock mode=set amount=100% slope=20: slope-feather=5",
                                      "mode=fill amount=ground+4m",
                                      "mode=smooth radius=2m",
                                      "mode=cut amount=ground-2m",
                                      "mode=set amount=110m"};
  std::mt19937 random(1);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  std::string text = "cell 1m\nheights 0m 400m\nbase 100m\nbounds 0,0,4097x4097\n";
  for (int i = 0; i < 10'000; ++i) {
    const bool path = i % 10 >= 8;
    const int half = 8 + below(25);
    const int x = below(kMapSide);
    const int y = below(kMapSide);
    const int x1 = x + below(129) - 64;
    const int y1 = y + below(129) - 64;
    text += fmt::format("brush half-side={}m {} {}\n{} {}m,{}m {}m,{}m\n", half, kBrushes[i % 10],
                        path ? "" : "mask=" + HashText(mask),
                        path ? "path" : fmt::format("stroke spacing={}m", half / 2), x, y, x1, y1);
  }
  return text;
}

void CompareWindow(const Report& report, const std::string& name) {
  BrushMaskRegistry masks;
  const BrushMask::Ptr mask = AddRipples(64, masks);
  const Replay replay = Must(Replay::Make(Must(ParseEdits(MixedEdits(mask->Hash()))), masks));
  const PostRegion window{1900, 2100, 257, 257};
  std::uint64_t hashes[2] = {};
  const auto timed = [&](const PostRegion& region, std::uint64_t& hash) {
    return [&] {
      return Seconds([&] { hash = Must(Must(replay.Window(region)).world.Hash(window)); });
    };
  };
  const auto seconds = Race({timed(window, hashes[0]), timed(replay.Spec().bounds, hashes[1])}, 5);
  RequireAgreement(hashes[0] == hashes[1], name);
  report.Compare(name, "our replay of the whole", seconds[0], seconds[1]);
}

// Each edit is put back afterwards. The history holds all 10,000.
void CompareRevision(const Report& report, const std::string& name) {
  BrushMaskRegistry masks;
  EditList list = Must(ParseEdits(MixedEdits(AddRipples(64, masks)->Hash())));
  World world = Must(World::Make(list.spec, masks, {.undo_bytes = SIZE_MAX}));
  for (const Edit& edit : list.edits) Must(world.Apply(edit));
  std::mt19937 random(2);
  std::vector<double> ours;
  std::vector<double> wholes;
  for (int i = 0; i < 201; ++i) {
    const EditId id = 1 + random() % list.edits.size();
    ours.push_back(Seconds([&] { Must(world.TakeBack(id)); }));
    if (i % 50 == 0) {
      EditList without = list;
      without.edits.erase(without.edits.begin() + static_cast<std::ptrdiff_t>(id - 1));
      const Replay replay = Must(Replay::Make(std::move(without), masks));
      std::uint64_t hash = 0;
      wholes.push_back(Seconds([&] { hash = Must(replay.Window(list.spec.bounds)).world.Hash(); }));
      RequireAgreement(hash == world.Hash(), name);
    }
    Must(world.PutBack(id));
  }
  std::ranges::sort(ours);
  std::ranges::sort(wholes);
  report.Compare(name, "our replay of the whole", ours[ours.size() / 2], wholes[wholes.size() / 2]);
  report.Figure(name + "/slowest", ours.back() * 1e3, "ms");
  report.Figure(name + "/memory", static_cast<double>(world.Bytes() >> 20), "MiB");
}

// A frame moves the pen by one dab, and reads back what changed. Each frame counts at its quickest
// of several drawings, which leaves out the system's interruptions.
void MeasureFrames(const Report& report, int frames, std::int64_t side) {
  const std::string name = fmt::format("world/frame/{}-of-{}", frames, side);
  if (!report.Wants(name)) return;
  Site site(side);
  Edit start = site.Stroke(EditMode::kRaise);
  start.points.resize(1);
  std::vector<double> quickest(frames, 1);
  std::vector<std::uint16_t> upload(kWorldTilePosts);
  for (int round = 0; round < 7; ++round) {
    Must(site.world.BeginStroke(start));
    for (int i = 0; i < frames; ++i) {
      const int along = i / 55 % 2 == 0 ? i % 55 + 1 : 55 - i % 55;
      const WorldPoint to{200'370 + along * start.spacing_mm, 2'000'610 + i * kCell};
      const auto frame = [&] {
        Must(site.world.ExtendStroke({to}));
        for (const WorldChange& change : site.world.TakeChanges()) {
          Must(site.world.Read(change.layer, change.posts, std::span(upload)));
        }
      };
      quickest[i] = std::min(quickest[i], Seconds(frame));
    }
    site.world.CancelStroke();
    site.world.TakeChanges();
  }
  report.Figure(name, std::ranges::max(quickest) * 1e6, "us, the slowest");
}

void MeasureUndo(const Report& report, const std::string& name) {
  Site site;
  const Edit edit = site.Stroke(EditMode::kRaise);
  const auto stroke = [&] { return Seconds([&] { Must(site.world.Apply(edit)); }); };
  const auto undo = [&] { return Seconds([&] { Must(site.world.Undo()); }); };
  const auto seconds = Race({stroke, undo}, 21);
  report.Compare(name, "the stroke", seconds[1], seconds[0]);

  for (const bool history : {true, false}) {
    World world =
        Must(World::Make(site.world.Spec(), site.masks, {.undo_bytes = history ? SIZE_MAX : 0}));
    for (int i = 0; i < 2; ++i) Must(world.Apply(edit));  // Undoing the first needs no copy.
    const PostRegion bounds = Must(CostOf(edit, world.Spec())).bounds;
    std::vector<std::uint32_t> posts(bounds.cols * bounds.rows);
    Must(world.Read(kHeightLayer, bounds, std::span(posts)));
    const auto touched = std::ssize(posts) - std::ranges::count(posts, 0U);
    report.Figure(name + (history ? "/memory" : "/memory-without"),
                  static_cast<double>(world.Bytes()) / static_cast<double>(touched),
                  "bytes a touched post");
  }
}

}  // namespace

void RunEdits(const Report& report) {
  if (report.Wants("edit/raise")) CompareStroke(report, "edit/raise", EditMode::kRaise);
  if (report.Wants("edit/smooth")) CompareStroke(report, "edit/smooth", EditMode::kSmooth);
  if (report.Wants("edit/path")) ComparePath(report, "edit/path");
  if (report.Wants("edit/two-threads")) CompareThreads(report, "edit/two-threads");
  if (report.Wants("world/window")) CompareWindow(report, "world/window");
  if (report.Wants("world/revise")) CompareRevision(report, "world/revise");
  MeasureFrames(report, 100, kMapSide);
  MeasureFrames(report, 1000, kMapSide);
  MeasureFrames(report, 1000, 100'001);
  if (report.Wants("world/undo")) MeasureUndo(report, "world/undo");
}

}  // namespace tsbm::bench
