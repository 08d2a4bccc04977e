// Rays on the island, beside Embree on the same triangles.
#include "bench/harness.h"

#ifdef TSBM_HAS_EMBREE
#include <embree3/rtcore.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>
#include <random>
#include <sstream>

#include "common/cli/failure.h"
#include "tsbm/terrain/replay.h"

namespace tsbm::bench {
namespace {

struct IslandRay {
  WorldVector origin;
  WorldVector way;  // Of length 1.
};

// The terrain as Embree's triangles, in one mesh, or for editing, in one for each 64 by 64 cells.
class EmbreeGround {
 public:
  EmbreeGround(World& world, bool editable)
      : world_(world),
        side_(editable ? kWorldTileSide : world.Spec().bounds.cols - 1),
        across_((world.Spec().bounds.cols - 1) / side_) {
    if (editable) {
      rtcSetSceneFlags(scene_, RTC_SCENE_FLAG_DYNAMIC);
      rtcSetSceneBuildQuality(scene_, RTC_BUILD_QUALITY_LOW);
    }
    const auto pitch = static_cast<unsigned>(side_ + 1);
    for (std::int64_t part = 0; part < across_ * across_; ++part) {
      RTCGeometry mesh = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
      if (editable) rtcSetGeometryBuildQuality(mesh, RTC_BUILD_QUALITY_REFIT);
      rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12,
                              std::size_t{pitch} * pitch);
      auto* corners = static_cast<unsigned*>(rtcSetNewGeometryBuffer(
          mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, 2 * side_ * side_));
      for (unsigned i = 0; i < side_ * side_; ++i) {
        const unsigned at = i / (pitch - 1) * pitch + i % (pitch - 1);
        for (const unsigned step : {0U, 1U, pitch + 1, 0U, pitch + 1, pitch})
          *corners++ = at + step;
      }
      rtcAttachGeometry(scene_, mesh);
      rtcReleaseGeometry(mesh);
    }
    Update(world.Spec().bounds);
  }
  EmbreeGround(const EmbreeGround&) = delete;
  EmbreeGround& operator=(const EmbreeGround&) = delete;
  ~EmbreeGround() {
    rtcReleaseScene(scene_);
    rtcReleaseDevice(device_);
  }

  void Update(const Region& changed) {
    const float cell = static_cast<float>(world_.Spec().cell_mm) / 1000;
    for (std::int64_t part = 0; part < across_ * across_; ++part) {
      const Region posts{part % across_ * side_, part / across_ * side_, side_ + 1, side_ + 1};
      if (!posts.Meets(changed)) continue;
      metres_.resize(posts.Area());
      cli::Must(world_.Read(kHeightLayer, posts, metres_));
      RTCGeometry mesh = rtcGetGeometry(scene_, static_cast<unsigned>(part));
      auto* vertex = static_cast<float*>(rtcGetGeometryBufferData(mesh, RTC_BUFFER_TYPE_VERTEX, 0));
      const float* height = metres_.data();
      for (std::int64_t row = posts.row0; row < posts.Bottom(); ++row) {
        for (std::int64_t col = posts.col0; col < posts.Right(); ++col) {
          for (const float value :
               {static_cast<float>(col) * cell, static_cast<float>(row) * cell, *height++})
            *vertex++ = value;
        }
      }
      rtcUpdateGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0);
      rtcCommitGeometry(mesh);
    }
    rtcCommitScene(scene_);
  }

  // Gives the distance, or infinity.
  double Cast(const IslandRay& ray) const {
    const auto single = [](double value) { return static_cast<float>(value); };
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRayHit cast{{single(ray.origin.x), single(ray.origin.y), single(ray.origin.height), 0,
                    single(ray.way.x), single(ray.way.y), single(ray.way.height), 0, INFINITY,
                    ~0U}};
    cast.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene_, &context, &cast);
    return cast.ray.tfar;
  }

 private:
  World& world_;
  const std::int64_t side_;
  const std::int64_t across_;
  RTCDevice device_ = rtcNewDevice("threads=1");
  RTCScene scene_ = rtcNewScene(device_);
  std::vector<float> metres_;
};

World MakeIsland() {
  std::ostringstream text;
  text << std::ifstream(TSBM_SAMPLES_DIR "/island.strokes").rdbuf();
  const Replay replay =
      cli::Must(Replay::Make(cli::Must(ParseEdits(text.str())), BrushMaskRegistry()));
  return cli::Must(replay.Window(replay.Spec().bounds)).world;
}

// Half pick from cameras high above. Half start at eye height, within 3 degrees of level.
std::vector<IslandRay> IslandRays(World& world, int count) {
  std::mt19937 random(3);
  const auto any = [&](double least, double most) {
    return least + (most - least) * 0x1p-32 * static_cast<double>(random());
  };
  std::vector<IslandRay> rays;
  for (int i = 0; i < count; ++i) {
    const double x = any(1000, 7000);
    const double y = any(1000, 7000);
    const double height = cli::Must(world.HeightAt(x, y)) + (i % 2 == 0 ? any(200, 1500) : 1.7);
    const double turn = any(0, 2 * std::numbers::pi);
    const double tilt = i % 2 == 0 ? any(-1.4, -0.3) : any(-0.05, 0.05);
    rays.push_back(
        {{x, y, height},
         {std::cos(turn) * std::cos(tilt), std::sin(turn) * std::cos(tilt), std::sin(tilt)}});
  }
  return rays;
}

double CastOnWorld(World& world, const IslandRay& ray) {
  const auto met = cli::Must(world.Raycast(ray.origin, ray.way));
  if (!met) return INFINITY;
  return (met->x - ray.origin.x) * ray.way.x + (met->y - ray.origin.y) * ray.way.y +
         (met->height - ray.origin.height) * ray.way.height;
}

// Embree works in floats, so it may differ on a ray that barely touches a ridge.
void RequireSameHits(const std::vector<double>& ours, const std::vector<double>& theirs,
                     const char* name) {
  std::size_t different = 0;
  for (std::size_t i = 0; i < ours.size(); ++i)
    different += ours[i] == theirs[i] || std::abs(ours[i] - theirs[i]) < 0.1 ? 0 : 1;
  RequireAgreement(different <= ours.size() / 500, name);
}

void CompareRays(const Report& report, World& world, const char* name) {
  const EmbreeGround embree(world, false);
  const std::vector<IslandRay> rays = IslandRays(world, 100'000);
  std::vector<double> ours(rays.size());
  std::vector<double> theirs(rays.size());
  const auto cast_all = [&](std::vector<double>& out, auto cast) {
    return [&rays, &out, cast] {
      return Seconds([&] { std::ranges::transform(rays, out.begin(), cast); });
    };
  };
  const auto seconds =
      Race({cast_all(ours, [&](const IslandRay& ray) { return CastOnWorld(world, ray); }),
            cast_all(theirs, [&](const IslandRay& ray) { return embree.Cast(ray); })},
           7);
  RequireSameHits(ours, theirs, name);
  const auto count = static_cast<double>(rays.size());
  report.Compare(name, "Embree", seconds[0] / count, seconds[1] / count);
}

// Both pay for the same dab, of 33 posts across, which lies where the ray lands.
void CompareEditedRays(const Report& report, World& world, const char* name) {
  EmbreeGround embree(world, true);
  Edit dab = cli::Must(ParseEdits("brush half-side=64m amount=1m\ndab 0,0", world.Spec())).front();
  std::vector<double> ours;
  std::vector<double> theirs;
  double seconds[2] = {};
  for (const IslandRay& ray : IslandRays(world, 1000)) {
    const auto met = cli::Must(world.Raycast(ray.origin, ray.way));
    if (!met) continue;
    dab.points[0].at = met->Point();
    const Region changed = cli::Must(CostOf(dab, world.Spec())).bounds;
    const double dabbing = Seconds([&] { cli::Must(world.Apply(dab)); });
    seconds[0] += dabbing + Seconds([&] { ours.push_back(CastOnWorld(world, ray)); });
    seconds[1] += dabbing + Seconds([&] {
                    embree.Update(changed);
                    theirs.push_back(embree.Cast(ray));
                  });
  }
  RequireSameHits(ours, theirs, name);
  const auto count = static_cast<double>(ours.size());
  report.Compare(name, "Embree, refitting tiles", seconds[0] / count, seconds[1] / count);
}

}  // namespace

void RunQueries(const Report& report) {
  if (!report.Wants("query/ray") && !report.Wants("query/edit-and-ray")) return;
  World world = MakeIsland();
  if (report.Wants("query/ray")) CompareRays(report, world, "query/ray");
  if (report.Wants("query/edit-and-ray")) CompareEditedRays(report, world, "query/edit-and-ray");
}

}  // namespace tsbm::bench
#else
void tsbm::bench::RunQueries(const Report& report) {
  for (const char* name : {"query/ray", "query/edit-and-ray"}) {
    if (report.Wants(name)) report.Skip(name, "install libembree-dev");
  }
}
#endif
