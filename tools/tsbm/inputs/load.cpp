#include "load.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "common/io/console.h"
#include "common/io/files.h"
#include "common/io/system.h"
#include "inputs/operands.h"
#include "tsbm/import/colour.h"
#include "tsbm/import/steps.h"

namespace tsbm::cli {
namespace {

constexpr std::size_t kLargeFile = 1 << 20;  // Worth a look at its start before it is read.

Failure DamagedMask(Error error, const std::string& path) {
  error.message += error.code == ErrorCode::kBadVersion ? "; a later tsbm may read it"
                                                        : "; restore it, or encode its image again";
  return InputFailure(error, path);
}

// Reuses the file's own memory.
Pixels PlaneOfMask(ByteBuffer bytes, MaskShape shape) {
  std::memmove(bytes.data(), bytes.data() + MaskShape::kHeaderBytes, shape.SampleBytes());
  Pixels plane({shape.side, shape.side}, 1, shape.bits == 8 ? SampleType::kU8 : SampleType::kU16,
               std::move(bytes));
  SwapIfBigEndian(plane);
  return plane;
}

// The most that Import sets aside: a 16-bit plane, and the square at two depths.
std::size_t ImportBytes(Size size, const ImportOptions& options) {
  const Result<int> natural = ChooseSide(size);
  const std::size_t side = options.side != 0 ? options.side : natural ? *natural : 0;
  const bool resampled = side * side != size.Area();
  return 2 * size.Area() + (resampled ? 3 * side * side : 0);
}

std::string Origin(const Image& image, Size size, const Imported& imported,
                   const ImportOptions& options) {
  const FitMode fit = options.fit;
  const std::string part = imported.channel == Channel::kColour
                               ? ColourText(options.colour)
                               : std::string(Name(imported.channel));
  std::string read = fmt::format("{} of {} {}", part, SizeText(size), image.format);
  if (!imported.resampled) return read;
  if (size.width == size.height) return read + ", resampled";
  return read + (fit == FitMode::kPad    ? ", padded"
                 : fit == FitMode::kCrop ? ", cropped"
                                         : ", stretched");
}

LoadedMask ImportImage(const Input& input, Image image, const Settings& settings,
                       bool hash_only = false) {
  const std::string& path = input.path;
  const Size size =
      settings.import.crop ? SizeOf(*settings.import.crop) : image.pixels.Dimensions();
  const double unit = image.pixels.Meaning().height_unit;
  Imported imported = Must(hash_only ? ImportHash(std::move(image.pixels), settings.import)
                                     : Import(std::move(image.pixels), settings.import),
                           path);
  MaskFacts facts{path, hash_only ? imported.hash : MaskHash(imported.plane), imported.shape.side,
                  imported.shape.bits};
  if (input.set) facts.name = input.set->tips[input.tip].name;
  facts.options_file = settings.options_file;
  facts.notes = std::move(imported.notes);
  facts.origin = Origin(image, size, imported, settings.import);
  facts.enlarged = Enlargement(size, facts.side, settings.import.fit);
  if (facts.enlarged > 1) {
    facts.origin +=
        fmt::format(", enlarged {:g}x", std::max(std::round(100 * facts.enlarged), 101.0) / 100);
  }
  // Whoever makes a stamp of real ground needs to know how high it was.
  const std::optional<Range>& heights = imported.extent;
  if (heights) facts.origin += fmt::format(", from {:.7g} to {:.7g}", heights->low, heights->high);
  if (heights && unit != 0 && unit != 1) facts.origin += " " + UnitText(unit);
  facts.heights = heights;
  facts.channel = imported.channel;
  facts.resampled = imported.resampled;
  facts.findings = std::move(imported.findings);
  facts.findings.insert(facts.findings.end(), image.findings.begin(), image.findings.end());
  DropAllowed(facts.findings, settings);
  std::ranges::sort(facts.findings, {}, &Finding::code);
  return {std::move(facts), std::move(imported.plane)};
}

ByteBuffer ReadIfThere(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) ? ReadFile(path) : ByteBuffer();
}

Image ReadWholeFile(const std::string& path, ReadOptions options, Ration* ration) {
  if (path != "-") options.read_beside = ReadIfThere;
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (path != "-" && !no_size) {
    if (size > kLargeFile)
      Must(CheckImageStart(ReadStart(path, 4096).bytes(), size, options), path);
    if (ration != nullptr) ration->Take(size);
  }
  ByteBuffer file = TakeFile(path);
  if (file.size() == 0 && !HasMaskExtension(path)) {
    throw InputFailure({ErrorCode::kUnknownFormat, "it is empty; give a mask or an image"}, path);
  }

  const Result<MaskShape> shape = MaskShape::Of(file.bytes());
  if (shape) return {PlaneOfMask(std::move(file), *shape), kMaskFormat, {}};
  Result<Image> image = ReadImageInPlace({file.data(), file.size()}, options);
  if (image) return std::move(*image);
  const bool unknown = image.error().code == ErrorCode::kUnknownFormat;
  if (AsText(file.bytes()).starts_with("TSBM") || (unknown && HasMaskExtension(path))) {
    throw DamagedMask(shape.error(), path);
  }
  throw InputFailure(image.error(), path);
}

bool IsMask(const Input& input) {
  return input.set ? input.set->IsPack() : HasMaskExtension(input.path);
}

LoadedMask LoadInput(const Input& input, const ImportFlags& flags, Ration* ration, bool hash_only) {
  const Settings settings = SettingsFor(input, flags);
  Image image = ReadPicture(input, settings, ration);
  if (image.format != kMaskFormat || !PartOf(input.path).empty())
    return ImportImage(input, std::move(image), settings, hash_only);
  MaskFacts facts = FactsOf(input.path, image.pixels);
  if (input.set) facts.name = input.set->tips[input.tip].name;
  // A file that is there only to allow findings has its effect.
  const bool has_options =
      !settings.options_file.empty() && settings.allowed.empty() && IsMask(input);
  if (settings.any_given || has_options) {
    facts.notes.emplace_back(
        "import options have no effect on a mask; 'tsbm encode MASK -o NEW' applies them");
  }
  return {std::move(facts), std::move(image.pixels)};
}

}  // namespace

Image ReadPicture(const Input& input, const Settings& settings, Ration* ration) {
  if (input.failure) throw Failure(*input.failure);
  ReadOptions options{input.path, settings.raw_size, settings.big_endian, {}};
  if (ration != nullptr) {
    options.before_allocating = [&](Size size, std::size_t bytes) {
      ration->Take(bytes + ImportBytes(size, settings.import));
    };
  }
  if (input.set) return Must(input.set->tips[input.tip].read(options), input.path);
  const std::string file = FileOf(input.path);
  options.name = file;
  return ReadWholeFile(file, std::move(options), ration);
}

Image ReadPicture(const std::string& path, const Settings& settings) {
  return ReadPicture(OneInput(path), settings);
}

Settings SettingsFor(const Input& input, const ImportFlags& flags) {
  if (input.failure) throw Failure(*input.failure);
  return flags.For(input.path, !IsMask(input));
}

LoadedMask LoadMask(const Input& input, const ImportFlags& flags, Ration* ration) {
  return LoadInput(input, flags, ration, /*hash_only=*/false);
}

MaskFacts LoadFacts(const Input& input, const ImportFlags& flags, Ration* ration) {
  return LoadInput(input, flags, ration, /*hash_only=*/true).facts;
}

LoadedMask LoadMask(const std::string& path, const ImportFlags& flags, Ration* ration) {
  return LoadMask(OneInput(path), flags, ration);
}

LoadedMask ImportPicture(const Input& input, const ImportFlags& flags, Ration* ration) {
  const Settings settings = SettingsFor(input, flags);
  return ImportImage(input, ReadPicture(input, settings, ration), settings);
}

void FindMasks(const Operands& sources, const std::string& beside, std::set<std::uint64_t>& wanted,
               const std::function<void(const LoadedMask&)>& keep) {
  if (wanted.empty()) return;
  std::vector<Input> inputs = ListInputs(sources, Wanted::kMasksAndImages).inputs;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(beside, unreadable)) {
    const std::string path = TextOf(entry.path());
    const bool hidden = TextOf(entry.path().filename()).starts_with('.');
    if (!hidden && HasMaskExtension(path) && entry.is_regular_file(unreadable))
      inputs.push_back({path});
  }
  // A pack's index costs nothing to search, and images far more than masks.
  std::ranges::sort(inputs, {}, [](const Input& input) {
    return std::pair(!IsMask(input) ? 2 : input.set ? 0 : 1, std::string_view(input.path));
  });
  Progress progress("Looking for masks");
  for (std::size_t i = 0; i < inputs.size() && !wanted.empty(); ++i) {
    const Input& input = inputs[i];
    if (input.set && input.set->IsPack() && !wanted.contains(input.set->hashes[input.tip]))
      continue;
    progress.Update(i, inputs.size());
    try {
      LoadedMask mask = LoadMask(input, {});
      const bool may_stretch = mask.facts.resampled && FileOf(input.path) != "-";
      if (wanted.contains(mask.facts.hash)) keep(mask);
      wanted.erase(mask.facts.hash);
      if (!may_stretch || wanted.empty()) continue;
      mask = LoadMask(input, ImportFlags::Stretching());
      if (wanted.contains(mask.facts.hash)) keep(mask);
      wanted.erase(mask.facts.hash);
    } catch (const Failure& failure) {
      NoteAbout(failure.path, "passed over: " + failure.message);
    }
  }
}

void SwapIfBigEndian(Pixels& plane) {
  if (std::endian::native == std::endian::little || plane.Type() == SampleType::kU8) return;
  for (std::uint16_t& u : plane.Samples<std::uint16_t>()) u = std::rotl(u, 8);
}

void AnnounceNotes(const MaskFacts& facts) {
  static std::set<std::string> announced;  // A folder's or a set's options are named once.
  if (!facts.options_file.empty() && announced.insert(facts.options_file).second) {
    NoteAbout(facts.path, "using the options in " + facts.options_file);
  }
  for (const std::string& note : facts.notes) NoteAbout(facts.path, note);
}

void Announce(const MaskFacts& facts) {
  AnnounceNotes(facts);
  for (const Finding& finding : facts.findings) {
    if (!SuggestsMisread(finding.code) && finding.code != FindingCode::kVoids) continue;
    NoteAbout(facts.path, fmt::format("{}: {}", Name(finding.code), finding.message));
  }
}

BrushMask::Ptr OpenMask(const std::string& path, const ImportFlags& flags,
                        std::pmr::memory_resource* resource) {
  const LoadedMask loaded = LoadMask(path, flags);
  Announce(loaded.facts);
  return Must(MakeMask(loaded.plane, resource), path);
}

MaskFacts FactsOf(const std::string& path, const Pixels& plane) {
  return {path, MaskHash(plane), plane.Dimensions().width,
          8 * static_cast<int>(SampleBytes(plane.Type()))};
}

Json RecordOf(const MaskFacts& facts) {
  Json record = {{"path", facts.path},
                 {"hash", HashText(facts.hash)},
                 {"side", facts.side},
                 {"bits", facts.bits}};
  if (!facts.name.empty()) record["name"] = facts.name;
  if (facts.enlarged > 1) record["enlarged"] = facts.enlarged;
  if (facts.heights) record["range"] = {facts.heights->low, facts.heights->high};
  return record;
}

std::size_t MipBytes(const MaskFacts& facts) { return 3 * Size{facts.side, facts.side}.Area(); }

std::string Headline(const MaskFacts& facts) {
  return fmt::format("{}  {}  {}", HashText(facts.hash), Printable(facts.path), ShapeText(facts));
}

std::string UnitText(double metres) {
  if (std::abs(metres - kFoot) < 1e-7) return "ft";
  if (std::abs(metres - kSurveyFoot) < 1e-7) return "us-ft";
  return metres == 1 ? "m" : fmt::format("units of {:g}m", metres);
}

std::string ShapeText(const MaskFacts& facts) {
  return fmt::format("{0}x{0} {1}-bit", facts.side, facts.bits);
}

std::vector<std::string_view> FindingCodes(const std::vector<Finding>& findings) {
  std::vector<std::string_view> codes;
  codes.reserve(findings.size());
  for (const Finding& finding : findings) codes.emplace_back(Name(finding.code));
  return codes;
}

Statistics Measure(std::span<const std::uint16_t> samples, bool q16) {
  Statistics statistics;
  std::uint64_t sum = 0;
  for (const std::uint32_t u : samples) {
    const std::uint32_t value = q16 ? u + (u >> 15) : u;
    statistics.min = std::min(statistics.min, value);
    statistics.max = std::max(statistics.max, value);
    sum += value;
  }
  statistics.mean = static_cast<double>(sum) / static_cast<double>(samples.size());
  return statistics;
}

}  // namespace tsbm::cli
