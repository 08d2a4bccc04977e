#include <array>
#include <cmath>

#include "commands.h"
#include "tsbm/import/heights.h"
#include "tsbm/import/steps.h"

namespace tsbm::cli {
namespace {

struct DiffOptions : MaskOptions {
  int tolerance = 0;
  bool native = false;
};

using Samples = std::span<const std::uint16_t>;

// One of the two things compared.
struct Side {
  Pixels plane;  // 16-bit.
  Json record;
  std::string headline;
};

Side AsMask(const std::string& path, const ImportFlags& flags) {
  LoadedMask mask = LoadMask(path, flags);
  Announce(mask.facts);
  if (mask.facts.resampled) {
    NoteAbout(path,
              fmt::format("resampled to {0}x{0} first; --native compares pictures as they are",
                          mask.facts.side));
  }
  SetDepth(mask.plane, 16);
  Json record = RecordOf(mask.facts);
  record["resampled"] = mask.facts.resampled;
  return {std::move(mask.plane), record, Headline(mask.facts)};
}

// A picture at its own size, with the import options that keep each sample where it is.
struct NativePicture {
  NativePicture(const std::string& name, const ImportFlags& flags)
      : input(OneInput(name)),
        settings(SettingsFor(input, flags)),
        image(ReadPicture(input, settings)),
        view(image.pixels.View()) {
    const ImportOptions& options = settings.import;
    AnnounceNotes({.path = input.path, .options_file = settings.options_file});
    if (options.side != 0 || options.bits != 0 || options.fade_percent != 0 ||
        options.auto_invert) {
      NoteAbout(input.path,
                "--side, --bits, --fade and --auto-invert have no effect under --native");
    }
  }

  // Whether its samples have no black and white of their own.
  bool NeedsScale() const {
    const Channel channel = settings.import.channel;
    return view.type == SampleType::kF32 || channel == Channel::kTerrarium ||
           channel == Channel::kMapbox;
  }

  // The channels to compare with those of `other`, the colour first.
  std::vector<Channel> ChannelsAgainst(const NativePicture& other) const {
    if (settings.import.channel != Channel::kAuto) return {settings.import.channel};
    if (view.meaning.elevation || other.view.meaning.elevation) return {Channel::kGray};
    const auto [fewer, more] = std::minmax({view.channels, other.view.channels});
    if (other.settings.import.channel != Channel::kAuto || (fewer == 1 && more != 3))
      return {ChooseChannel(view)};
    if (view.meaning.premultiplied != other.view.meaning.premultiplied)
      return {Channel::kMasked, Channel::kAlpha};
    std::vector<Channel> channels = {Channel::kRed};
    if (more >= 3) channels.insert(channels.end(), {Channel::kGreen, Channel::kBlue});
    if (fewer % 2 == 0 || more % 2 == 0) channels.push_back(Channel::kAlpha);
    return channels;
  }

  Heights Exact(Channel channel) const {
    return Must(ReadHeights(view, {.channel = channel,
                                   .crop = settings.import.crop,
                                   .sea = SeaFill::kNearest,
                                   .colour = settings.import.colour}),
                input.path);
  }

  Pixels Plane(Channel channel, std::optional<Range> shared) const {
    ImportOptions options = settings.import;
    options.channel = channel;
    if (shared) options.range = shared;
    if (shared) options.height_unit = view.meaning.height_unit;  // The shared range is metres.
    options.sea = SeaFill::kNearest;
    options.auto_range = options.auto_range && !shared && NeedsScale();
    Heights heights = Must(ReadHeightsAsPlane(view, options), input.path);
    if (heights.voids != 0)
      NoteAbout(input.path, Count(heights.voids, "void") + " took the nearest valid height");
    if (options.invert) Invert(heights.samples);
    if (options.normalize) Normalize(heights.samples);
    if (options.flip_y) FlipY(heights.samples);
    return std::move(heights.samples);
  }

  Side With(Pixels plane) const {
    const Size size = plane.Dimensions();
    return {std::move(plane),
            {{"path", input.path}, {"width", size.width}, {"height", size.height}},
            fmt::format("{}  {} {}", Printable(input.path), SizeText(size), image.format)};
  }

  Input input;
  Settings settings;
  Image image;
  PixelView view;
};

// Floats and heights need one scale for both pictures: each by its own peak, twice the height would
// pass for the same.
std::optional<Range> SharedRange(const NativePicture& a, const NativePicture& b) {
  if (!a.NeedsScale() && !b.NeedsScale()) return std::nullopt;
  Range shared{HUGE_VAL, -HUGE_VAL};
  for (const NativePicture* picture : {&a, &b}) {
    const bool has_units = picture->NeedsScale() || picture->view.meaning.elevation;
    if (picture->settings.import.range || !has_units) return std::nullopt;
    for (const Channel channel : picture->ChannelsAgainst(picture == &a ? b : a)) {
      const Heights heights = picture->Exact(channel);
      if (!heights.own_units) return std::nullopt;
      shared = {std::min(shared.low, heights.extent.low),
                std::max(shared.high, heights.extent.high)};
    }
    // On integers, a range within 1 either way would mean shares of their type.
    if (picture->view.meaning.integer_white != 0) shared.high = std::max(shared.high, 2.0);
  }
  if (shared.low >= 0 && shared.high <= 1) return Range{};
  if (shared.low == shared.high) shared.high += std::abs(shared.high);
  Note(fmt::format("comparing from {:.7g} to {:.7g}, so a difference of 1 is up to {:.3g}",
                   shared.low, shared.high, (shared.high - shared.low) / 65535));
  return shared;
}

// Parts by 1 the samples that differ, and that 16 bits made equal.
void PartNearFloats(const Heights& a, const Heights& b, const Pixels& first, Pixels& second) {
  const int width = first.Dimensions().width;
  const Samples x = first.Samples<std::uint16_t>();
  const std::span<std::uint16_t> y = second.Samples<std::uint16_t>();
  for (int i = 0; i < std::ssize(x); ++i) {
    const double gap = b.At(i % width, i / width) - a.At(i % width, i / width);
    if (x[i] != y[i] || gap == 0) continue;
    y[i] = static_cast<std::uint16_t>(y[i] == 0 || (gap > 0 && y[i] < 65535) ? y[i] + 1 : y[i] - 1);
  }
}

// Each pixel is given by the channel in which the two differ most.
std::pair<Side, Side> AsTheyAre(const Operands& paths, const ImportFlags& flags) {
  const NativePicture a(paths[0], flags);
  const NativePicture b(paths[1], flags);
  const std::vector<Channel> of_a = a.ChannelsAgainst(b);
  const std::vector<Channel> of_b = b.ChannelsAgainst(a);
  assert(of_a.size() == of_b.size());
  const std::optional<Range> range = SharedRange(a, b);
  const bool unchanged = std::ranges::none_of(std::array{&a, &b}, [](const NativePicture* picture) {
    const ImportOptions& options = picture->settings.import;
    return options.invert || options.normalize || options.flip_y;
  });
  std::array<Pixels, 2> worst;
  for (std::size_t k = 0; k < of_a.size(); ++k) {
    std::array planes = {a.Plane(of_a[k], range), b.Plane(of_b[k], range)};
    const bool one_size = planes[0].Dimensions() == planes[1].Dimensions();
    if (one_size && range && unchanged)
      PartNearFloats(a.Exact(of_a[k]), b.Exact(of_b[k]), planes[0], planes[1]);
    if (k == 0 || !one_size) {
      worst = std::move(planes);
      continue;
    }
    const Samples x = planes[0].Samples<std::uint16_t>();
    const Samples y = planes[1].Samples<std::uint16_t>();
    const std::span<std::uint16_t> worst_x = worst[0].Samples<std::uint16_t>();
    const std::span<std::uint16_t> worst_y = worst[1].Samples<std::uint16_t>();
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (std::abs(x[i] - y[i]) <= std::abs(worst_x[i] - worst_y[i])) continue;
      worst_x[i] = x[i];
      worst_y[i] = y[i];
    }
  }
  return {a.With(std::move(worst[0])), b.With(std::move(worst[1]))};
}

struct Difference {
  std::size_t count = 0;  // Of samples that differ by more than the tolerance.
  int largest = 0;
  std::size_t largest_at = 0;
};

Difference Compare(Samples a, Samples b, int tolerance) {
  Difference difference;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const int gap = std::abs(a[i] - b[i]);
    difference.count += gap > tolerance;
    if (gap <= difference.largest) continue;
    difference.largest = gap;
    difference.largest_at = i;
  }
  return difference;
}

// A, dimmed, under orange where B is higher and blue where it is lower. Even the least difference
// that counts is plain to see.
Pixels DrawDifference(Samples a, Samples b, Size size, int tolerance, int largest) {
  constexpr float kHigher[] = {255, 150, 30};
  constexpr float kLower[] = {60, 160, 255};
  Pixels picture(size, 3, SampleType::kU8);
  std::uint8_t* out = picture.Bytes().data();
  for (std::size_t i = 0; i < a.size(); ++i) {
    const int gap = std::abs(a[i] - b[i]);
    const float strength =
        gap > tolerance ? 0.3F + 0.7F * static_cast<float>(gap) / static_cast<float>(largest) : 0;
    const float gray = static_cast<float>(a[i]) / 257 / 3;
    for (const float colour : b[i] > a[i] ? kHigher : kLower) {
      *out++ = static_cast<std::uint8_t>(std::lerp(gray, colour, strength));
    }
  }
  return picture;
}

void PrintDiffJson(const Side& a, const Side& b, const std::optional<Difference>& found) {
  const int width = a.plane.Dimensions().width;
  const bool located = found && found->largest > 0;
  PrintJson({{"same", found && found->count == 0},
             {"max_difference", found ? Json(found->largest) : Json()},
             {"differing", found ? Json(found->count) : Json()},
             {"col", located ? Json(found->largest_at % width) : Json()},
             {"row", located ? Json(found->largest_at / width) : Json()},
             {"a", a.record},
             {"b", b.record}});
}

std::string Verdict(Samples a, Samples b, int width, const Difference& found, int tolerance) {
  if (found.largest == 0) return "the samples are the same\n";
  const std::size_t at = found.largest_at;
  const std::string count =
      found.count == 0
          ? fmt::format("the same, to within {}", tolerance)
          : fmt::format("{} of {} samples differ{} ({:.3g}%)", found.count, a.size(),
                        tolerance > 0 ? fmt::format(" by more than {}", tolerance) : "",
                        100 * static_cast<double>(found.count) / static_cast<double>(a.size()));
  return fmt::format("{}\nlargest difference {} at column {}, row {}: {} against {}\n", count,
                     found.largest, at % width, at / width, a[at], b[at]);
}

Exit Diff(const DiffOptions& options, const Operands& operands) {
  if (operands.size() != 2) throw UsageFailure("give two masks to compare");
  if (operands[0] == "-" && operands[1] == "-") {
    throw UsageFailure("only one of the two can be standard input");
  }
  if (!options.output.empty()) RequirePngName(options.output);
  RequireRoomForJson(options.output, options.json);
  if (!options.force) {
    for (const std::string& path : operands) RefuseToOverwrite(path, options.output);
  }
  const auto [a, b] = options.native ? AsTheyAre(operands, options.import)
                                     : std::pair{AsMask(operands[0], options.import),
                                                 AsMask(operands[1], options.import)};
  const Samples first = a.plane.Samples<std::uint16_t>();
  const Samples second = b.plane.Samples<std::uint16_t>();
  const Size size = a.plane.Dimensions();

  std::optional<Difference> found;
  if (size == b.plane.Dimensions()) found = Compare(first, second, options.tolerance);
  if (found && !options.output.empty()) {
    SavePng(options.output,
            DrawDifference(first, second, size, options.tolerance, found->largest).View(),
            MarkedAuthor("diff", options.force));
  } else if (!options.output.empty()) {
    NoteAbout(options.output, "not written, since the sizes differ");
  }
  if (options.json) {
    PrintDiffJson(a, b, found);
  } else if (options.output != "-") {
    Print("{}\n{}\n{}", a.headline, b.headline,
          found            ? Verdict(first, second, size.width, *found, options.tolerance)
          : options.native ? "the sizes differ; --crop compares a part of both\n"
                           : "the sides differ; --side N brings an image to the other's\n");
  }
  return found && found->count == 0 ? Exit::kDone : Exit::kNo;
}

}  // namespace

Command DiffCommand() {
  const auto options = std::make_shared<DiffOptions>();
  return {
      .name = "diff",
      .summary = "Say where and how far two masks differ",
      .operands = "A B",
      .description =
          "Compares samples on a scale of 0 to 65535, so an 8-bit mask can equal a 16-bit one. "
          "Exits 1 if they differ.",
      .options = options->import.After({
          ParsedOption("--tolerance", "N", options->tolerance, IntegerFrom(0, 65535),
                       "Differences up to N do not count; an 8-bit step is 257"),
          Flag("--native", options->native,
               "Compare two pictures of one size as they are, in every channel, with no fitting"),
          TextOption("-o,--output", "PNG", options->output,
                     "Draw them: orange where B is higher, blue where lower"),
          ForceFlag(options->force),
          JsonFlag(options->json),
      }),
      .examples = {"tsbm diff mask.tsbm mask.tsbm", "tsbm diff image.png image.png --native",
                   "tsbm diff brushes/hill.png brushes/crater.png --side 256 -o difference.png"},
      .run = [options](const Operands& operands) { return Diff(*options, operands); },
  };
}

}  // namespace tsbm::cli
