#include <filesystem>
#include <map>

#include "commands.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

struct EncodeOptions {
  std::string output;
  bool force = false;
  BatchOptions batch{.stages_files = true};
  ImportFlags import;
};

// Where each input's mask goes.
class Destination {
 public:
  Destination(const std::string& output, const Listing& listing) : output_(output) {
    const bool several = listing.has_folder || listing.inputs.size() > 1;
    std::error_code missing;
    mirrors_ = output.ends_with('/') || fs::is_directory(output, missing);
    if (mirrors_ || output.empty() || !several) return;
    if (output == "-" || HasMaskExtension(output)) {
      throw UsageFailure("several masks cannot go to one file; name a folder, as in -o masks/");
    }
    mirrors_ = true;
  }

  bool Mirrors() const { return mirrors_; }
  bool IsOneFile() const { return !mirrors_ && !output_.empty(); }

  std::string For(const Input& input) const {
    if (IsOneFile()) return output_;
    if (input.path == "-") return "-";
    return (mirrors_ ? fs::path(output_) / input.relative : fs::path(input.path))
        .replace_extension(".tsbm");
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
  std::function<void()> commit;  // Empty if the file is as it should be.
  std::optional<std::uint64_t> old_hash;
};

Written StageMask(LoadedMask& mask, const std::string& path, bool force, Ration& ration) {
  const auto header = MaskShape{mask.facts.side, mask.facts.bits}.Header();
  SwapIfBigEndian(mask.plane);
  Written written;
  std::error_code not_a_file;
  if (path != "-" && fs::file_size(path, not_a_file) > 0 && !not_a_file) {
    if (FileHolds(path, {header, mask.plane.Bytes()})) return written;
    // A damaged mask may go too, but not text that starts with the same four letters.
    const std::string start(AsText(ReadStart(path, 5).bytes()));
    const bool is_mask = start.starts_with("TSBM") && static_cast<unsigned char>(start[4]) < '\t';
    if (!force && !is_mask) throw WouldOverwrite(path, "a file that is not a mask is in the way");
    if (!force && HasMaskExtension(mask.facts.path)) RequireOwn(path, "encode", {mask.facts.path});
    try {
      if (is_mask) written.old_hash = LoadMask(path, {}, &ration).facts.hash;
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): a damaged mask has no hash.
    }
  }
  written.commit = StageFile(path, {header, mask.plane.Bytes()});
  return written;
}

void PrintResult(const MaskFacts& facts, const std::string& output, const Written& written,
                 bool json) {
  if (json) {
    Json record = RecordOf(facts);
    record.update({{"output", output},
                   {"channel", Name(facts.channel)},
                   {"resampled", facts.resampled},
                   {"findings", FindingCodes(facts.findings)},
                   {"changed", written.commit != nullptr},
                   {"old_hash", written.old_hash ? Json(HashText(*written.old_hash)) : Json()}});
    return PrintJson(record);
  }
  std::string line = fmt::format("{}  {}  {}, {}", HashText(facts.hash), Printable(output),
                                 ShapeText(facts), facts.origin);
  if (!written.commit) line += " (unchanged)";
  if (written.old_hash) line += fmt::format(" (was {})", HashText(*written.old_hash));
  if (output == "-") {
    Note(line);
  } else {
    WriteLine(line);
  }
}

Exit Encode(const EncodeOptions& options, const Operands& operands) {
  if (operands.empty()) throw UsageFailure("give an image, or a folder of them");
  Listing listing = ListInputs(operands, Wanted::kImages);
  const Destination destination(options.output, listing);
  if (options.output == "-" || std::ranges::count(operands, "-") > 0) {
    if (listing.inputs.size() > 1 || destination.Mirrors()) {
      throw UsageFailure("standard input has no name to give its mask; read it alone, to -o FILE");
    }
    const std::string output = destination.For(listing.inputs[0]);
    RequireRoomForJson(output, options.batch.json);
    RequireBinaryOutput(output);
  }
  Plan(listing, destination);
  OutliveTheReader();

  std::size_t changed = 0;
  std::size_t unchanged = 0;
  const Job job = [&](const Input& input, Ration& ration) -> Printer {
    const std::string output = destination.For(input);
    if (!options.force) RefuseToOverwrite(input.path, output);
    LoadedMask mask = ImportPicture(input.path, options.import, &ration);
    if (destination.Mirrors()) {
      const fs::path folder = fs::path(output).parent_path();
      std::error_code problem;
      fs::create_directories(folder, problem);
      if (problem) throw SystemFailure("make the folder", folder, problem.value());
    }
    const Written written = StageMask(mask, output, options.force, ration);
    return [&, facts = mask.facts, output, written] {
      if (written.commit) written.commit();
      if (HasMaskExtension(facts.path)) MarkOwn(output, "encode");
      PrintResult(facts, output, written, options.batch.json);
      Announce(facts);
      ++(written.commit ? changed : unchanged);
      return Exit::kDone;
    };
  };
  const Exit exit = RunBatch(listing.inputs, options.batch, job);
  if (listing.has_folder || listing.inputs.size() > 1 || !listing.skipped.empty()) {
    Note(fmt::format("{} written, {} unchanged, {} failed, {}", changed, unchanged,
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
      .operands = "IMAGE|DIR...",
      .description = fmt::format(
          "Writes NAME.tsbm beside each image, and prints its hash and what was decided. "
          "Reads{}.\n\n"
          "Import options in a text file NAME.EXT.tsbm-options apply to the image beside it; those "
          "on the command line win, --invert=no among them. Only masks are replaced, and only if "
          "they would change.",
          extensions),
      .options = options->import.After(
          {TextOption("-o,--output", "PATH", options->output,
                      "The mask's file, or a folder/ in which to mirror the inputs"),
           JobsOption(options->batch.jobs), ForceFlag(options->force),
           JsonFlag(options->batch.json)},
          /*explained=*/true),
      .examples = {"tsbm encode image.png", "tsbm encode brushes/ -o masks/",
                   "tsbm encode image.png --side 128 --fade 20 -o small.tsbm"},
      .run = [options](const Operands& operands) { return Encode(*options, operands); },
  };
}

}  // namespace tsbm::cli
