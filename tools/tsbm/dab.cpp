#include "commands.h"
#include "render/preview.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::cli {
namespace {

struct DabOptions : MaskOptions {
  EditBrush brush;
  std::int64_t cell_mm = 0;
  WorldPoint centre;
  bool mirror = false;
};

// A dab's weights, worked out a band of rows at a time, since the largest would fill a gigabyte.
class WeightRows {
 public:
  WeightRows(PreparedBrush brush, WorldPoint centre, PostRect rect)
      : brush_(std::move(brush)), centre_(centre), rect_(rect), band_(kBandRows * rect.cols) {}

  std::span<const std::uint32_t> Row(int row) {
    const int first = row - row % kBandRows;
    if (first != first_) {
      const auto rows = std::min<std::int64_t>(kBandRows, rect_.rows - first);
      Must(brush_.Dab(centre_, {rect_.col0, rect_.row0 + first, rect_.cols, rows}, band_));
      first_ = first;
    }
    return std::span(band_).subspan((row - first) * rect_.cols, rect_.cols);
  }

 private:
  static constexpr int kBandRows = 64;

  PreparedBrush brush_;
  WorldPoint centre_;
  PostRect rect_;
  std::vector<std::uint32_t> band_;
  int first_ = -1;
};

// The dab's bounds, but never empty: a picture needs a pixel.
PostRect DabFrame(const PreparedBrush& brush, WorldPoint centre) {
  PostRect rect = brush.Bounds(centre);
  if (std::max(rect.cols, rect.rows) > kMaxImageSide) {
    throw InputFailure({ErrorCode::kPastLimit,
                        fmt::format("turned, the dab is {} posts wide, past the limit of {}; use a "
                                    "smaller --half-side or a larger --cell",
                                    rect.cols, kMaxImageSide)});
  }
  if (rect.Area() == 0) Note("the brush falls between posts; move it with --at, or enlarge it");
  rect.cols = std::max<std::int64_t>(rect.cols, 1);
  rect.rows = std::max<std::int64_t>(rect.rows, 1);
  return rect;
}

struct Picture {
  Pixels plane;
  std::uint32_t peak = 0;
  std::uint64_t sum = 0;
};

Picture Draw(WeightRows& weights, Size size) {
  Picture picture{Pixels(size, 1, SampleType::kU16)};
  auto sample = picture.plane.Samples<std::uint16_t>().begin();
  for (int row = 0; row < size.height; ++row) {
    for (const std::uint32_t weight : weights.Row(row)) {
      *sample++ = static_cast<std::uint16_t>(weight - (weight > 32768 ? 1 : 0));  // Undoes Texel.
      picture.peak = std::max(picture.peak, weight);
      picture.sum += weight;
    }
  }
  return picture;
}

Exit Dab(const DabOptions& options, const Operands& operands) {
  const std::string& path = OnlyOperand(operands, "a mask");
  const std::string& output = options.output;
  const PlaneFormat format = output.empty() ? PlaneFormat::kPng : PlaneFormatOf(output);
  RequireRoomForJson(output, options.json);
  if (!options.force) RefuseToOverwrite(FileOf(path), output);

  BrushMaskRegistry masks;
  const BrushMask::Ptr mask = Must(masks.Add(OpenMask(path, options.import)));
  Brush settings = options.brush.shape;
  settings.MaskHash = mask->Hash();
  settings.Flags = options.mirror ? kBrushMaskMirror : 0;
  const PreparedBrush brush = Must(PreparedBrush::Make(settings, options.cell_mm, masks));
  const PostRect rect = DabFrame(brush, options.centre);
  WeightRows weights(brush, options.centre, rect);

  if (!output.empty() || !options.json) {
    Picture picture = Draw(weights, SizeOf(rect));
    if (output.empty()) {
      PrintPreview(Thumbnail(picture.plane.View(), PreviewRoom(2)).View());
    } else {
      SavePicture(output, PlaneBytes(std::move(picture.plane), format), format,
                  MarkedAuthor("dab", options.force));
    }
    if (!options.json && output != "-") {
      Print("{0}x{1} posts from ({2}, {3}), sampling level {4} ({5}x{5})\n", rect.cols, rect.rows,
            rect.col0, rect.row0, brush.Level(), mask->LevelSide(brush.Level()));
      Print("peak weight {} of {}; in all, as much as {:.1f} full posts\n", picture.peak,
            kBrushMaskOne, static_cast<double>(picture.sum) / kBrushMaskOne);
    }
  }
  if (options.json) {
    const auto weight_at = [&](std::size_t i) {
      return weights.Row(static_cast<int>(i / rect.cols))[i % rect.cols];
    };
    OpenJson({{"path", path},
              {"hash", HashText(mask->Hash())},
              {"level", brush.Level()},
              {"col0", rect.col0},
              {"row0", rect.row0},
              {"cols", rect.cols},
              {"rows", rect.rows}},
             "weights");
    WriteJsonNumbers(rect.Area(), weight_at);
    Write("}\n");
  }
  return Exit::kDone;
}

}  // namespace

Command DabCommand() {
  const auto options = std::make_shared<DabOptions>();
  Brush& brush = options->brush.shape;
  const auto key = [options](const std::string& name, std::string value, std::string help) {
    return Option{
        "--" + name, std::move(value), std::move(help),
        [options, name](std::string_view text) { return SetBrushKey(options->brush, name, text); }};
  };
  return {
      .name = "dab",
      .summary = "Preview or save the weights of one dab",
      .operands = "MASK",
      .description =
          "Shows the weight, from 0 to 65536, that one dab gives each post: the mask times the "
          "falloff, just as 'tsbm sculpt' applies it. Post (col, row) stands at col and row times "
          "the cell. Lengths are whole millimetres: 500, 500mm, 50cm or 0.5m.",
      .options = options->import.After({
          Required(LengthOption("--half-side", brush.HalfSide_mm,
                                "From the brush's centre to the middle of a side")),
          Required(LengthOption("--cell", options->cell_mm, "The distance between posts")),
          ParsedOption("--at", "X,Y", options->centre, ParsePoint,
                       "The dab's centre; 0,0 by default"),
          key("angle", "DEG",
              "Turn the mask from +X toward +Y. That is counter-clockwise in the world, "
              "but looks clockwise in a picture, which has row 0 at the top"),
          Flag("--mirror", options->mirror, "Reverse the mask's columns before turning it"),
          key("falloff", "NAME",
              "smooth (the default) or linear fade out to a circle; none keeps the whole "
              "square"),
          key("hardness", "H",
              "The share of the radius at full weight, such as 0.3 or 30%; 0.5 by default"),
          TextOption("-o,--output", "FILE", options->output,
                     "Save a pixel a post, as .png, .pgm, .exr, .r16, .raw or .r32"),
          ForceFlag(options->force),
          JsonFlag(options->json),
      }),
      .examples = {"tsbm dab mask.tsbm --half-side 20m --cell 1m --angle 30",
                   "tsbm dab mask.tsbm --half-side 64m --cell 0.5m --falloff none -o dab.png"},
      .run = [options](const Operands& operands) { return Dab(*options, operands); },
  };
}

}  // namespace tsbm::cli
