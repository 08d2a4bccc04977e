#include <filesystem>
#include <map>
#include <utility>

#include "commands.h"
#include "common/io/system.h"
#include "outputs/orphans.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

struct EncodeOptions : MaskOptions {
  bool check = false;
};

// Where each input's mask goes.
class Destination {
 public:
  Destination(const std::string& output, const Listing& listing) : output_(output) {
    const bool is_file = output == "-" || HasMaskExtension(output);
    const bool is_one_tip = listing.inputs.size() == 1 && listing.inputs[0].set && is_file;
    const bool several = (listing.has_folder && !is_one_tip) || listing.inputs.size() > 1;
    std::error_code missing;
    mirrors_ = TextOf(output).ends_with('/') || fs::is_directory(output, missing);
    if (!mirrors_) RefuseOtherFormat(output, "a mask", {".tsbm"});
    if (mirrors_ || output.empty() || !several) return;
    if (is_file) {
      throw UsageFailure("several masks cannot go to one file; name a folder, as in -o masks/");
    }
    mirrors_ = true;
  }

  bool Mirrors() const { return mirrors_; }
  bool IsOneFile() const { return !mirrors_ && !output_.empty(); }

  std::string For(const Input& input) const {
    if (IsOneFile()) return output_;
    if (FileOf(input.path) == "-") return "-";
    if (!mirrors_) return input.MaskBeside();
    return TextOf(fs::path(output_) / input.folder / (input.MaskName() + ".tsbm"));
  }

 private:
  std::string output_;
  bool mirrors_;
};

// Drops masks, and images that were named twice. Those that would share an output all fail.
void Plan(Listing& listing, const Destination& destination) {
  std::vector<Input>& inputs = listing.inputs;
  std::erase_if(inputs, [&](const Input& input) {
    std::error_code missing;
    const bool skip = !destination.IsOneFile() && HasMaskExtension(input.path) &&
                      fs::is_regular_file(input.path, missing);
    if (skip) listing.Skip(input.path);
    return skip;
  });
  if (inputs.size() < 2) return;
  std::map<std::string, std::size_t> first_by_output;
  std::vector<Input> planned;
  for (Input& input : inputs) {
    const std::string output = destination.For(input);
    std::string key = input.path;
    try {
      if (!input.failure) key = TextOf(TargetOf(output));
    } catch (const Failure& failure) {
      input.failure = failure;
    }
    const auto [entry, is_first] = first_by_output.try_emplace(key, planned.size());
    if (!is_first) {
      Input& first = planned[entry->second];
      if (Identity(first.path) == Identity(input.path)) continue;
      const auto clash = [&](const std::string& other) {
        return Failure{Exit::kInvalid, "output-clash",
                       fmt::format("{} would also become {}; rename one of them", other, output)};
      };
      first.failure = clash(input.path);
      input.failure = clash(first.path);
    }
    planned.push_back(std::move(input));
  }
  inputs = std::move(planned);
}

struct Written {
  bool existed = false;
  bool changed = true;  // Or would be.
  std::optional<std::uint64_t> old_hash;
};

// A damaged mask counts, but not text that starts with the same four letters.
bool StartsAsMask(const std::string& path) {
  const std::string start(AsText(ReadStart(path, 5).bytes()));
  return start.starts_with("TSBM") && static_cast<unsigned char>(start[4]) < '\t';
}

// A re-encoded mask replaces only a re-encoded one. Otherwise a slip such as `-o *.tsbm` would
// overwrite the first mask that the shell lists.
Author MaskAuthor(const Input& input, bool force) {
  if (!HasMaskExtension(input.path)) return {"encode", force, StartsAsMask};
  return {"reencode", force, [](const std::string& path) { return HasMark(path, "encode"); }};
}

// With `keeper`, the mask stays in memory until it is written.
Written StageMask(LoadedMask& mask, const std::string& path, const Author& author, bool check,
                  Ration& ration, OutputSet& files, std::shared_ptr<LoadedMask> keeper) {
  const auto header = MaskShape{mask.facts.side, mask.facts.bits}.Header();
  SwapIfBigEndian(mask.plane);
  std::error_code not_a_file;
  Written written{path != "-" && fs::file_size(path, not_a_file) > 0 && !not_a_file};
  written.changed = !written.existed || !FileHolds(path, {header, mask.plane.Bytes()});
  try {
    if (written.existed && written.changed && StartsAsMask(path)) {
      written.old_hash = LoadMask(Input{path}, {}, &ration).facts.hash;
    }
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): a damaged mask has no hash.
  }
  if (check || (!written.changed && !keeper)) {
    files.Keep(path, {header, mask.plane.Bytes()}, author);
  } else if (keeper) {
    const auto kept =
        std::make_shared<std::pair<decltype(header), decltype(keeper)>>(header, std::move(keeper));
    files.Add(path, {kept->first, mask.plane.Bytes()}, author, kept);
  } else {
    files.Add(path, {header, mask.plane.Bytes()}, author);
  }
  return written;
}

Exit ReportOrphans(OutputSet& files, bool json) {
  const std::vector<EarlierOutput> orphans = files.Stale();
  for (const EarlierOutput& orphan : orphans) {
    const std::string source = Shown(orphan.origin);
    const std::string mask = Shown(orphan.path);
    if (json) {
      PrintJson({{"path", source}, {"output", mask}, {"changed", true}, {"orphan", true}});
    } else {
      WriteLine(Printable(fmt::format(
          "{}: ORPHAN; {} no longer gives it, so encoding again removes it", mask, source)));
    }
  }
  return orphans.empty() ? Exit::kDone : Exit::kNo;
}

void PrintResult(const MaskFacts& facts, const std::string& output, const Written& written,
                 const EncodeOptions& options) {
  if (options.json) {
    Json record = RecordOf(facts);
    record.update({{"output", output},
                   {"channel", Name(facts.channel)},
                   {"resampled", facts.resampled},
                   {"findings", FindingCodes(facts.findings)},
                   {"changed", written.changed},
                   {"old_hash", written.old_hash ? Json(HashText(*written.old_hash)) : Json()}});
    return PrintJson(record);
  }
  std::string line = fmt::format("{}  {}  {}, {}", HashText(facts.hash), Printable(output),
                                 ShapeText(facts), facts.origin);
  if (options.check) {
    const std::string state = !written.changed ? "OK" : written.existed ? "STALE" : "MISSING";
    line = fmt::format("{}: {}", Printable(output), state);
    if (written.changed)
      line += fmt::format("; {} gives {}", Printable(facts.path), HashText(facts.hash));
  } else if (!written.changed) {
    line += " (unchanged)";
  }
  if (written.old_hash && !options.check)
    line += fmt::format(" (was {})", HashText(*written.old_hash));
  output == "-" ? Note(line) : WriteLine(line);
}

Exit Encode(const EncodeOptions& options, const Operands& operands) {
  if (operands.empty()) throw UsageFailure("give an image, or a folder or set of them");
  if (operands == Operands{"-"} && options.output.empty()) RequireBinaryOutput("-");
  Listing listing = ListInputs(operands, Wanted::kImages);
  const Destination destination(options.output, listing);
  if (options.output == "-" || std::ranges::count(operands, "-", FileOf) > 0) {
    if (listing.inputs.size() > 1 || destination.Mirrors()) {
      throw UsageFailure("standard input has no name to give its mask; read it alone, to -o FILE");
    }
    const std::string output = destination.For(listing.inputs[0]);
    if (options.check && output == "-")
      throw UsageFailure("--check needs a file to look at; give -o FILE");
    RequireRoomForJson(output, options.json);
    RequireBinaryOutput(output);
  }
  Plan(listing, destination);
  OutliveTheReader();

  std::size_t changed = 0;
  std::size_t unchanged = 0;
  OutputSet files(/*make_folders=*/!destination.IsOneFile());
  const Job job = [&](const Input& input, Ration& ration) -> Printer {
    const std::string output = destination.For(input);
    if (!options.force && !options.check) RefuseToOverwrite(input.path, output);
    const auto mask = std::make_shared<LoadedMask>(ImportPicture(input, options.import, &ration));
    Author author = MaskAuthor(input, options.force);
    if (!destination.IsOneFile() && output != "-") author.origin = SourceOf(input);
    const Written written = StageMask(*mask, output, author, options.check, ration, files,
                                      listing.inputs.size() == 1 ? mask : nullptr);
    return [&, facts = mask->facts, output, written] {
      PrintResult(facts, output, written, options);
      Announce(facts);
      ++(written.changed ? changed : unchanged);
      return options.check && written.changed ? Exit::kNo : Exit::kDone;
    };
  };
  const auto finish = [&](bool failed) {
    // After a failure, an old mask may be the only good one of a picture that was renamed.
    if (!failed && !destination.IsOneFile() && FileOf(operands[0]) != "-") {
      SupersedeOrphans(operands, listing.inputs, options.output, files);
    }
    if (!options.check) files.Commit();
  };
  Exit exit = RunBatch(listing.inputs, options, job, finish);
  if (options.check) exit = std::max(exit, ReportOrphans(files, options.json));
  if (files.Removed() != 0) {
    Note(fmt::format("removed {} whose picture is gone", Count(files.Removed(), "mask")));
  }
  if (listing.has_folder || listing.inputs.size() > 1 || !listing.skipped.empty()) {
    Note(fmt::format("{} {}, {} unchanged, {} failed, {}", changed,
                     options.check ? "missing or stale" : "written", unchanged,
                     listing.inputs.size() - changed - unchanged, listing.SkippedText()));
  }
  return exit;
}

}  // namespace

Command EncodeCommand() {
  const auto options = std::make_shared<EncodeOptions>();
  std::string extensions;
  for (const ImageFormat& format : ImageFormats())
    extensions += fmt::format(" {}", format.extensions);
  return {
      .name = "encode",
      .summary = "Turn images into masks",
      .operands = "IMAGE|DIR|SET...",
      .description = fmt::format(
          "Writes NAME.tsbm beside each image, and a set's tips in a folder of its "
          "name. Prints each hash and what was decided. "
          "Only masks are replaced, and only if they would change. Encoding a folder or "
          "a set again removes the masks of pictures that have gone from it. Reads{}.\n\n"
          "Import options may stand in a text file: .tsbm-options for its folder and "
          "those below, or NAME.EXT.tsbm-options "
          "for one image or set. The nearest wins, and the command line over all, "
          "--invert=no among its flags.",
          extensions),
      .options = options->import.After(
          {TextOption("-o,--output", "PATH", options->output,
                      "The mask's file, or a folder/ in which to mirror the inputs"),
           Flag("--check", options->check,
                "Write nothing; exit 1 if a mask is missing or stale, or its picture is gone"),
           JobsOption(options->jobs), ForceFlag(options->force), JsonFlag(options->json)},
          /*explained=*/true),
      .examples = {"tsbm encode image.png", "tsbm encode brushes/ -o masks/",
                   "tsbm encode brushes/ -o masks/ --check",
                   "tsbm encode image.png --side 128 --fade 20 -o small.tsbm"},
      .run = [options](const Operands& operands) { return Encode(*options, operands); },
  };
}

}  // namespace tsbm::cli
