#include "terrain_files.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <optional>

#include "common/io/console.h"
#include "outputs/batches.h"
#include "outputs/frame.h"
#include "outputs/painter.h"
#include "outputs/strip_file.h"
#include "render/terrain_maps.h"
#include "tsbm/image/write_image.h"
#include "tsbm/terrain/heightmap.h"

namespace tsbm::cli {
namespace {

constexpr int kStripRows = 64;
constexpr double kWorkAPixel = 24;  // To draw and compress it, in the units of a window's work.

// Calls `job` with each index, and throws what any call did.
template <typename Job>
void ForEachOn(const Executor& threads, std::size_t count, Job job) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> failures(std::min<std::size_t>(threads.workers, count));
  threads.Run(static_cast<int>(failures.size()), [&](int worker) {
    try {
      for (std::size_t index = 0; (index = next++) < count;) job(index);
    } catch (...) {
      failures[worker] = std::current_exception();
      next = count;
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

class TileMaker {
 public:
  TileMaker(const Terrain& terrain, const Layout& layout, TerrainSet& files)
      : terrain_(terrain),
        layout_(layout),
        files_(files),
        margin_(MarginFor(terrain.Spec(), layout)) {
    for (const Edit& edit : terrain.Edits()) {
      if (edit.kind != EditKind::kPath) continue;
      PostRegion& extent = paths_[edit.line];
      extent = extent | Must(CostOf(edit, terrain.Spec())).bounds;
    }
  }

  MadeTiles Make(std::vector<std::int64_t> tiles) {
    // With no real heights, a preview is shaded by the extremes of all its posts.
    const bool may_band = terrain_.Spec().HasHeights() || !layout_.Has(Output::kPreview);
    batches_ = PlanBatches(terrain_, layout_, std::move(tiles), margin_, may_band);
    for (const Batch& batch : batches_) total_ += batch.work + WorkToDraw(batch.posts);
    while (next_ < batches_.size()) {
      const Batch& batch = NextBatch();
      for (std::size_t i = 0; i < batch.tiles.size(); ++i) MakeTile(batch.tiles[i], i);
    }
    std::ranges::sort(made_.tiles, {}, &TileFacts::tile);
    return std::move(made_);
  }

 private:
  static int MarginFor(const WorldSpec& spec, const Layout& layout) {
    if (layout.Has(Output::kPreview) && IsLit(spec)) return kLightReach;
    return layout.Has(Output::kNormals) ? 1 : 0;
  }

  double WorkToDraw(const PostRegion& posts) const {
    return kWorkAPixel * static_cast<double>(posts.Area() * layout_.outputs.size());
  }
  void Show(double more) { bar_.Update(static_cast<int>(100 * (done_ + more) / total_), 100); }

  // Computes the next batch, in place of the last.
  const Batch& NextBatch() {
    const Batch& batch = batches_[next_++];

    window_.reset();
    relief_ = {};
    std::vector<PostRegion> parts;
    parts.reserve(batch.tiles.size());
    for (const std::int64_t tile : batch.tiles) parts.push_back(layout_.PostsOfTile(tile));
    if (parts.size() == 1) parts.clear();
    const auto progress = [&](std::int64_t done, std::int64_t total) {
      Show(batch.work * static_cast<double>(done) /
           static_cast<double>(std::max<std::int64_t>(total, 1)));
    };
    window_ = terrain_.Window(batch.posts, progress, {.margin = margin_, .tallied = parts});
    done_ += batch.work;
    if (window_->saturated_low + window_->saturated_high > 0)
      made_.saturated.push_back(batch.posts);
    if (margin_ != 0) relief_ = Must(Relief::Of(window_->world, batch.posts, margin_));
    return batch;
  }

  // What precedes the rows of a TIFF: with the heightmap's place on the earth, if it has one.
  std::vector<std::uint8_t> TiffStart(const Frame& frame, const Output& output) const {
    const Size size = frame.FileSize();
    const auto world = terrain_.Start().PlacementOfPosts(terrain_.RealBounds(), terrain_.Every());
    if (!world) return TiffHeader(size, SampleType::kF32, nullptr);
    // Padding lies beyond the row that is farthest from the first tile.
    const PostRegion& posts = frame.Posts();
    const std::int64_t top = layout_.from_bottom ? posts.Bottom() - size.height : posts.row0;
    const std::int64_t first = output.bottom_up ? top + size.height - 1 : top;
    const Placement placement = world->From(
        static_cast<double>(posts.col0), static_cast<double>(first), 1, output.bottom_up ? -1 : 1);
    const Range metres = MetresOf(terrain_.Spec());
    const bool in_metres = terrain_.Spec().HasHeights() && layout_.layer == kHeightLayer &&
                           layout_.floats.low == metres.low && layout_.floats.high == metres.high;
    return TiffHeader(size, SampleType::kF32, &placement, in_metres);
  }

  // Starts in the batch under way, where the tile is number `index`, and goes on through its bands.
  void MakeTile(std::int64_t tile, std::size_t index) {
    const PostRegion posts = layout_.PostsOfTile(tile);
    const Frame frame(layout_, tile);
    TileFacts facts{.tile = tile};
    std::vector<StripFile> files;
    files.reserve(layout_.outputs.size());
    for (const Output& output : layout_.outputs) {
      files.emplace_back(files_.Files(), layout_.NameOf(output, tile), output.format,
                         frame.FileSize(), TiffStart(frame, output));
    }
    facts.hash =
        HeightmapHash(frame.FileSize().width, frame.FileSize().height, [&](const HeightSink& hash) {
          for (PostRegion part = posts & batches_[next_ - 1].posts;; part = NextBatch().posts) {
            Count(part, index, facts);
            Draw(frame, part, files, hash, facts);
            if (part.Bottom() == posts.Bottom()) break;
          }
        });
    const bool whole =
        batches_[next_ - 1].posts == terrain_.Spec().bounds && layout_.TileCount() == 1;
    facts.dabs = whole ? window_->dabs : terrain_.Replayer().DabsOn(posts);
    for (std::size_t i = 0; i < files.size(); ++i)
      files[i].Finish(files_.AuthorOf(layout_.outputs[i]));
    made_.tiles.push_back(std::move(facts));
  }

  void Count(const PostRegion& part, std::size_t index, TileFacts& facts) {
    facts.exact_hash += Must(window_->world.Hash(part));
    const bool alone = window_->tallies.empty();
    facts.saturated_low += alone ? window_->saturated_low : window_->tallies[index][0];
    facts.saturated_high += alone ? window_->saturated_high : window_->tallies[index][1];
    // Every window that a path crosses reports all of it.
    const std::vector<PathReport> known = facts.paths;
    for (const PathReport& path : window_->paths) {
      if (!paths_.at(path.line).Meets(part) || std::ranges::count(known, path) != 0) continue;
      facts.paths.insert(std::ranges::upper_bound(facts.paths, path.line, {}, &PathReport::line),
                         path);
    }
  }

  void Draw(const Frame& frame, const PostRegion& part, std::vector<StripFile>& files,
            const HeightSink& hash, TileFacts& facts) {
    const WorldView view = Must(WorldView::Of(window_->world, part));
    const std::vector<Frame::Strip> strips = frame.StripsOf(part, kStripRows);
    const Painter painter(terrain_, view, relief_, layout_, frame.Posts());
    struct Drawn {
      std::vector<StripFile::Strip> files;
      Pixels rounded;
      std::pair<std::uint32_t, std::uint32_t> extremes;
    };
    // A few at a time, so that what waits for the disk stays small.
    const std::size_t round = std::size_t{8} * terrain_.Threads().workers;
    for (std::size_t first = 0; first < strips.size(); first += round) {
      std::vector<Drawn> drawn(std::min(round, strips.size() - first));
      ForEachOn(terrain_.Threads(), drawn.size(), [&](std::size_t i) {
        const Frame::Strip& strip = strips[first + i];
        drawn[i].extremes = painter.Extremes(strip.posts);
        drawn[i].rounded = frame.Fit(painter.Rounded(strip.posts), strip, false);
        for (std::size_t k = 0; k < files.size(); ++k) {
          const Output& output = layout_.outputs[k];
          drawn[i].files.push_back(files[k].Encode(
              frame.Fit(painter.Paint(output, strip.posts), strip, output.bottom_up),
              frame.TopOf(strip, output.bottom_up)));
        }
      });
      for (const Drawn& strip : drawn) {
        hash(strip.rounded.Samples<std::uint16_t>());
        facts.lowest = std::min(facts.lowest, strip.extremes.first);
        facts.highest = std::max(facts.highest, strip.extremes.second);
        for (std::size_t k = 0; k < files.size(); ++k) files[k].Add(strip.files[k]);
        done_ += WorkToDraw(part) / static_cast<double>(strips.size());
      }
      Show(0);
    }
  }

  const Terrain& terrain_;
  const Layout& layout_;
  TerrainSet& files_;
  int margin_;
  std::map<std::int64_t, PostRegion> paths_;  // What those on each line may change.
  std::vector<Batch> batches_;
  MadeTiles made_;

  std::size_t next_ = 0;
  std::optional<ReplayedWindow> window_;

  Relief relief_;

  Progress bar_{"Sculpting"};
  double done_ = 0;
  double total_ = 0;
};

}  // namespace

MadeTiles MakeTiles(const Terrain& terrain, const Layout& layout, std::vector<std::int64_t> tiles,
                    TerrainSet& files) {
  return TileMaker(terrain, layout, files).Make(std::move(tiles));
}

}  // namespace tsbm::cli
