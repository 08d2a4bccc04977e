#include "tsbm/pack/pack.h"

#include <filesystem>
#include <map>

#include "commands.h"

namespace tsbm::cli {
namespace {

// The path that `encode` would give the input's mask, or its name in the pack that it came from.
std::string NameInPack(const Input& input) {
  if (input.set && input.set->IsPack()) return input.set->tips[input.tip].name;
  return PathIn(input.folder, input.MaskName());
}

// A merged pack replaces only a merged one. Otherwise a slip such as `-o *.tsbmpack` would
// overwrite the first pack that the shell lists.
Author PackAuthor(const MaskOptions& options, const Operands& operands) {
  const bool merges = std::ranges::any_of(operands, [&](const std::string& operand) {
    std::error_code missing;
    return Extension(operand) == Extension(options.output) &&
           !std::filesystem::is_directory(operand, missing);
  });
  return {merges ? "repack" : "pack", options.force, [merges](const std::string& path) {
            return merges ? HasMark(path, "pack") : Pack::HasMagic(ReadStart(path, 4).bytes());
          }};
}

// Gives out names in the order of the inputs, while threads compress the masks.
class Packer {
 public:
  Packer(const MaskOptions& options, const std::vector<Input>& inputs) : options_(options) {
    for (const Input& input : inputs) {
      if (!input.failure) first_.try_emplace(NameInPack(input), &input);
    }
  }

  Printer Take(const Input& input, Ration& ration) {
    const LoadedMask mask = LoadMask(input, options_.import, &ration);
    const bool is_first = first_.at(NameInPack(input)) == &input;
    ration.Take(2 * MipBytes(mask.facts));
    if (is_first) Add(NameInPack(input), mask);
    return [this, &input, is_first, facts = mask.facts] {
      Announce(facts);
      const std::string name = is_first ? NameInPack(input) : LaterName(input, facts);
      if (hashes_.try_emplace(name, facts.hash).second && !options_.json &&
          options_.output != "-") {
        Print("{}  {}  {}\n", HashText(facts.hash), Printable(name), ShapeText(facts));
      }
      return Exit::kDone;
    };
  }

  const PackWriter& Writer() const { return writer_; }
  std::size_t Names() const { return hashes_.size(); }

 private:
  void Add(const std::string& name, const LoadedMask& mask) {
    Must(writer_.Add(name, *Must(MakeMask(mask.plane))), mask.facts.path);
  }

  // For an input whose name an earlier one has. As a rule that is its own image, and the same mask.
  std::string LaterName(const Input& input, const MaskFacts& facts) {
    const std::string wanted = NameInPack(input);
    std::string name = wanted;
    for (int n = 2;; name = fmt::format("{}~{}", wanted, n++)) {
      const auto held = hashes_.find(name);
      if (held != hashes_.end() && held->second == facts.hash) return name;
      if (held == hashes_.end() && !first_.contains(name)) break;
    }
    Add(name, LoadMask(input, options_.import));
    NoteAbout(input.path, fmt::format("packed as {}, since {} has its name and differs", name,
                                      first_.at(wanted)->path));
    return name;
  }

  const MaskOptions& options_;
  std::map<std::string, const Input*> first_;    // To want each name.
  std::map<std::string, std::uint64_t> hashes_;  // Under each name given. Only printers touch it.
  PackWriter writer_;
};

Exit MakePack(const MaskOptions& options, const Operands& operands) {
  const std::string& output = options.output;
  if (operands.empty()) throw UsageFailure("give the masks, images, folders or sets to pack");
  RefuseOtherFormat(output, "a pack", {".tsbmpack"});
  RequireBinaryOutput(output);
  RequireRoomForJson(output, options.json);
  std::vector<Input> inputs = MaskInputs(operands);
  // An image has the first claim to its name, ahead of a mask that was once made of it.
  const auto is_mask = [](const Input& input) { return HasMaskExtension(input.path); };
  std::vector<Input> last;
  std::ranges::copy_if(inputs, std::back_inserter(last), is_mask);
  std::erase_if(inputs, is_mask);
  inputs.insert(inputs.end(), last.begin(), last.end());
  if (!options.force) {
    for (const Input& input : inputs) RefuseToOverwrite(FileOf(input.path), output);
  }
  OutliveTheReader();

  Packer packer(options, inputs);
  const Exit exit = RunBatch(inputs, options, std::bind_front(&Packer::Take, &packer));
  const std::size_t masks = packer.Writer().MaskCount();
  if (exit != Exit::kDone && masks != 0) {
    NoteAbout(output,
              "not written; fix or remove the inputs that failed, or 'tsbm encode' the rest into "
              "a folder and pack that");
  }
  if (exit != Exit::kDone || masks == 0) return exit;
  const std::vector<std::uint8_t> bytes = packer.Writer().Bytes();
  const bool changed = WriteOutput(output, {bytes}, PackAuthor(options, operands));

  const std::string summary = fmt::format(
      "{}  {} under {}, {}{}", Printable(output), Count(masks, "mask"),
      Count(packer.Names(), "name"), ByteSizeText(bytes.size()), changed ? "" : " (unchanged)");
  if (options.json) {
    PrintJson({{"output", output},
               {"masks", masks},
               {"names", packer.Names()},
               {"bytes", bytes.size()},
               {"changed", changed}});
  } else if (output == "-") {
    Note(summary);
  } else {
    WriteLine(summary);
  }
  return exit;
}

}  // namespace

Command PackCommand() {
  const auto options = std::make_shared<MaskOptions>();
  return {
      .name = "pack",
      .summary = "Put masks, images, folders and sets in one file for a game",
      .operands = "MASK|DIR|SET...",
      .description =
          "Stores each distinct mask once, compressed, under all its names, and prints them. A "
          "name is the path below its "
          "folder, without the extension. The same inputs give the same bytes. Any command takes "
          "the pack as it takes a folder.",
      .options = options->import.After({
          Required(TextOption("-o,--output", "FILE", options->output, "The pack, NAME.tsbmpack")),
          JobsOption(options->jobs),
          ForceFlag(options->force),
          JsonFlag(options->json),
      }),
      .examples = {"tsbm pack brushes/ -o brushes.tsbmpack",
                   "tsbm pack brushes/ image.png --side 128 -o small.tsbmpack"},
      .run = [options](const Operands& operands) { return MakePack(*options, operands); },
  };
}

}  // namespace tsbm::cli
