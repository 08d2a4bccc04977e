#include <filesystem>
#include <map>

#include "commands.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

struct EncodeOptions {
  std::string output;
  bool check = false;
  bool force = false;
  BatchOptions batch{.stages_files = true};
  ImportFlags import;
};

// Where each input's mask goes.
class Destination {
 public:
  Destination(const std::string& output, const Listing& listing) : output_(output) {
    const bool is_file = output == "-" || HasMaskExtension(output);
    const bool is_one_tip = listing.inputs.size() == 1 && listing.inputs[0].set && is_file;
    const bool several = (listing.has_folder && !is_one_tip) || listing.inputs.size() > 1;
    std::error_code missing;
    mirrors_ = output.ends_with('/') || fs::is_directory(output, missing);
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
    return fs::path(output_) / input.folder / (input.MaskName() + ".tsbm");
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
    const auto [entry, is_first] =
        first_by_output.try_emplace(input.failure ? input.path : Identity(output), planned.size());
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
  std::function<void()> commit;
};

Written StageMask(LoadedMask& mask, const std::string& path, const EncodeOptions& options,
                  Ration& ration) {
  const auto header = MaskShape{mask.facts.side, mask.facts.bits}.Header();
  SwapIfBigEndian(mask.plane);
  std::error_code not_a_file;
  Written written{path != "-" && fs::file_size(path, not_a_file) > 0 && !not_a_file};
  if (written.existed) {
    if (FileHolds(path, {header, mask.plane.Bytes()})) return {true, false};
    // A damaged mask may go too, but not text that starts with the same four letters.
    const std::string start(AsText(ReadStart(path, 5).bytes()));
    const bool is_mask = start.starts_with("TSBM") && static_cast<unsigned char>(start[4]) < '\t';
    if (!options.force && !options.check) {
      if (!is_mask) throw WouldOverwrite(path, "a file that is not a mask is in the way");
      if (HasMaskExtension(mask.facts.path)) RequireOwn(path, "encode", {mask.facts.path});
    }
    try {
      if (is_mask) written.old_hash = LoadMask(Input{path}, {}, &ration).facts.hash;
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): a damaged mask has no hash.
    }
  }
  if (!options.check) written.commit = StageFile(path, {header, mask.plane.Bytes()});
  return written;
}

void PrintResult(const MaskFacts& facts, const std::string& output, const Written& written,
                 const EncodeOptions& options) {
  if (options.batch.json) {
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
  if (output == "-") {
    Note(line);
  } else {
    WriteLine(line);
  }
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
    RequireRoomForJson(output, options.batch.json);
    RequireBinaryOutput(output);
  }
  Plan(listing, destination);
  OutliveTheReader();

  std::size_t changed = 0;
  std::size_t unchanged = 0;
  const Job job = [&](const Input& input, Ration& ration) -> Printer {
    const std::string output = destination.For(input);
    if (!options.force && !options.check) RefuseToOverwrite(input.path, output);
    LoadedMask mask = ImportPicture(input, options.import, &ration);
    if (!options.check && output != "-" && !destination.IsOneFile() &&
        (destination.Mirrors() || input.set)) {
      const fs::path folder = fs::path(output).parent_path();
      std::error_code problem;
      fs::create_directories(folder, problem);
      if (problem) throw SystemFailure("make the folder", folder, problem.value());
    }
    const Written written = StageMask(mask, output, options, ration);
    return [&, facts = mask.facts, output, written] {
      if (written.commit) written.commit();
      if (HasMaskExtension(facts.path) && !options.check) MarkOwn(output, "encode");
      PrintResult(facts, output, written, options);
      Announce(facts);
      ++(written.changed ? changed : unchanged);
      return options.check && written.changed ? Exit::kNo : Exit::kDone;
    };
  };
  const Exit exit = RunBatch(listing.inputs, options.batch, job);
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
      .description =
          fmt::format("Writes NAME.tsbm beside each image, and a set's tips in a folder of its "
                      "name. Prints each hash and what was decided. "
                      "Only masks are replaced, and only if they would change. Reads{}.\n\n"
                      "Import options may stand in a text file: .tsbm-options for its folder and "
                      "those below, or NAME.EXT.tsbm-options "
                      "for one image or set. The nearest wins, and the command line over all, "
                      "--invert=no among its flags.",
                      extensions),
      .options = options->import.After(
          {TextOption("-o,--output", "PATH", options->output,
                      "The mask's file, or a folder/ in which to mirror the inputs"),
           Flag("--check", options->check, "Write nothing; exit 1 if a mask is missing or stale"),
           JobsOption(options->batch.jobs), ForceFlag(options->force),
           JsonFlag(options->batch.json)},
          /*explained=*/true),
      .examples = {"tsbm encode image.png", "tsbm encode brushes/ -o masks/",
                   "tsbm encode brushes/ -o masks/ --check",
                   "tsbm encode image.png --side 128 --fade 20 -o small.tsbm"},
      .run = [options](const Operands& operands) { return Encode(*options, operands); },
  };
}

}  // namespace tsbm::cli
