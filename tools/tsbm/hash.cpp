#include <charconv>
#include <filesystem>
#include <map>
#include <set>

#include "commands.h"
#include "common/io/system.h"

namespace tsbm::cli {
namespace {

struct HashOptions : MaskOptions {
  std::optional<std::string> list;  // Empty if the lists are among the operands.
  bool quiet = false;
  bool status = false;
  bool ignore_missing = false;
  bool duplicates = false;
};

struct HashEntry {
  std::uint64_t hash;
  std::string path;
};

constexpr std::size_t kDigits = 16;

std::string Escape(std::string_view path) {
  // Editors trim blanks at the end of a line, and so does our reader, so those are spelled out.
  const std::string_view core = Trim(path);
  const std::size_t core_start = core.data() - path.data();
  std::string escaped;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (i < core_start || i >= core_start + core.size()) {
      escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(path[i]));
    } else if (const auto special = std::string_view("\\\n\r").find(path[i]);
               special != path.npos) {
      escaped += {'\\', "\\nr"[special]};
    } else {
      escaped += path[i];
    }
  }
  return Printable(escaped);
}

std::optional<std::string> Unescape(std::string_view text) {
  std::string path;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      path += text[i];
    } else if (++i == text.size()) {
      return std::nullopt;
    } else if (const auto special = std::string_view("\\nr").find(text[i]); special != text.npos) {
      path += "\\\n\r"[special];
    } else {
      unsigned char byte = 0;
      if (text[i] != 'x' || i + 3 > text.size()) return std::nullopt;
      const char* digits = text.data() + i + 1;
      if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
      path += static_cast<char>(byte);
      i += 2;
    }
  }
  return path;
}

bool Skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Reads our lines, and those of `xxhsum -H3`.
Result<HashEntry> ParseHashLine(std::string_view line) {
  const Error malformed{ErrorCode::kBadText,
                        "expected 16 hex digits, two spaces and a path, as 'tsbm hash' prints"};
  line = Trim(line);
  const bool escaped = Skip(line, "\\");
  std::optional<std::uint64_t> hash;
  std::string_view name;
  if (const std::size_t close = line.rfind(") = ");
      close != line.npos && line.starts_with("XXH3 (")) {
    hash = ParseHash(line.substr(close + 4));
    name = line.substr(6, close - 6);
  } else {
    Skip(line, "XXH3_");
    if (line.size() <= kDigits) return malformed;
    hash = ParseHash(line.substr(0, kDigits));
    name = line.substr(kDigits);
    if (!Skip(name, " *")) name = Trim(name);
    if (name.size() == line.size() - kDigits) return malformed;  // Nothing parts it from the hash.
  }
  const std::optional<std::string> path = escaped ? Unescape(name) : std::string(name);
  if (!hash || !path || path->empty()) return malformed;
  return HashEntry{*hash, *path};
}

// Calls `use` in order, with each input's position and hash.
Exit HashAll(const HashOptions& options, const std::vector<Input>& inputs,
             const std::function<Exit(std::size_t, const HashEntry&)>& use) {
  return RunBatch(inputs, options, [&](const Input& input, Ration& ration) -> Printer {
    const std::size_t index = &input - inputs.data();
    return [&, index, facts = LoadFacts(input, options.import, &ration)] {
      if (!options.status) Announce(facts);
      return use(index, {facts.hash, facts.path});
    };
  });
}

void PrintEntry(const HashEntry& entry, bool json) {
  if (json) return PrintJson({{"path", entry.path}, {"hash", HashText(entry.hash)}});
  // As in sha256sum's lists, a line that starts with a backslash has escapes in its path.
  const std::string escaped = Escape(entry.path);
  Print("{}{}  {}\n", escaped == entry.path ? "" : "\\", HashText(entry.hash), escaped);
}

// What to check, and the hash that each should have.
struct Expectations {
  std::vector<Input> inputs;
  std::vector<std::optional<std::uint64_t>> hashes;
  Exit exit = Exit::kDone;  // Of reading the list.
};

void ReadList(const std::string& path, bool json, Expectations& listed) {
  const std::string text = ReadTextFile(path);
  bool is_empty = true;
  for (LineReader lines(text); !lines.AtEnd();) {
    const std::string_view line = Trim(Must(lines.Next(), path));
    if (line.empty() || line.starts_with('#')) continue;
    is_empty = false;
    if (const Result<HashEntry> entry = ParseHashLine(line)) {
      listed.inputs.push_back({Respelled(entry->path)});
      listed.hashes.emplace_back(entry->hash);
    } else {
      listed.exit = Report(
          InputFailure({entry.error().code, entry.error().message, lines.Number()}, path), json);
    }
  }
  if (!is_empty) return;
  throw InputFailure({ErrorCode::kBadText, "it lists no hashes; 'tsbm hash' prints such a list"},
                     path);
}

// Whether a file's first line, comments aside, is that of a list.
bool IsList(const std::string& path) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return false;
  const Result<std::string> text = DecodeText(ReadStart(path, 1 << 16).bytes());
  for (LineReader lines(text ? *text : std::string_view()); !lines.AtEnd();) {
    const std::string_view line = Trim(Must(lines.Next()));
    if (!line.empty() && !line.starts_with('#')) return static_cast<bool>(ParseHashLine(line));
  }
  return false;
}

// Narrows the check to `inputs`, which the list may not all know.
void Narrow(Expectations& listed, std::vector<Input> inputs) {
  std::map<std::string, std::optional<std::uint64_t>> by_file;
  const auto key = [](const std::string& path) {  // A tip's number and its name are the same.
    const Input input = FileOf(path) != path ? OneInput(path) : Input{path};
    return Identity(input.set ? input.set->TipPath(input.tip) : path);
  };
  for (std::size_t i = 0; i < listed.inputs.size(); ++i) {
    by_file[key(listed.inputs[i].path)] = listed.hashes[i];
  }
  listed.inputs = std::move(inputs);
  listed.hashes.clear();
  for (const Input& input : listed.inputs) listed.hashes.push_back(by_file[key(input.path)]);
}

// Finds what each line names, be it a file or a tip.
void Locate(Expectations& listed, bool ignore_missing) {
  Expectations located{.exit = listed.exit};
  for (std::size_t i = 0; i < listed.inputs.size(); ++i) {
    const std::string& path = listed.inputs[i].path;
    if (ignore_missing && FileOf(path) != "-" && !NamesAFile(path)) continue;
    located.inputs.push_back(OneInput(path));
    located.hashes.push_back(listed.hashes[i]);
  }
  listed = std::move(located);
}

Exit CheckLists(const HashOptions& options, std::string first_list, Operands operands) {
  if (first_list.empty() && operands.empty()) first_list = "-";
  if (first_list.empty()) {
    first_list = operands.front();
    operands.erase(operands.begin());
  }
  Expectations listed;
  ReadList(first_list, options.json, listed);
  Operands masks;
  for (const std::string& operand : operands) {
    IsList(operand) ? ReadList(operand, options.json, listed) : masks.push_back(operand);
  }
  masks.empty() ? Locate(listed, options.ignore_missing) : Narrow(listed, MaskInputs(masks));
  if (listed.inputs.empty() && listed.exit == Exit::kDone) {
    if (!options.status) NoteAbout(first_list, "no file was verified");
    return Exit::kNo;
  }
  OutliveTheReader();
  std::size_t right = 0;
  const Exit exit = HashAll(options, listed.inputs, [&](std::size_t index, const HashEntry& entry) {
    const std::optional<std::uint64_t> expected = listed.hashes[index];
    const bool ok = expected == entry.hash;
    right += ok;
    if (options.status || (options.quiet && ok)) return ok ? Exit::kDone : Exit::kNo;
    if (options.json) {
      PrintJson({{"path", entry.path},
                 {"hash", HashText(entry.hash)},
                 {"expected", expected ? Json(HashText(*expected)) : Json()},
                 {"ok", ok}});
    } else if (ok) {
      Print("{}: OK\n", Printable(entry.path));
    } else {
      Print("{}: FAILED, is {}, {}\n", Printable(entry.path), HashText(entry.hash),
            expected ? fmt::format("listed as {}", HashText(*expected)) : "not listed");
    }
    return ok ? Exit::kDone : Exit::kNo;
  });
  if (right < listed.inputs.size() && !options.status) {
    Note(fmt::format("{} of {} did not pass", listed.inputs.size() - right,
                     Count(listed.inputs.size(), "file")));
  }
  return std::max(exit, listed.exit);
}

// Leaves out each mask that lies where `encode` put it, and each file that came up before under
// another name: deleting either name might lose the only copy.
void KeepDistinct(std::vector<const Input*>& group) {
  const auto place = [](const Input* input) {
    const std::filesystem::path mask = input->MaskBeside();
    return Identity(TextOf(mask.parent_path() / ".")) / mask.filename();
  };
  std::set<std::filesystem::path> encoded;
  for (const Input* input : group) {
    if (!HasMaskExtension(input->path)) encoded.insert(place(input));
  }
  std::set<std::string> seen;
  std::erase_if(group, [&](const Input* input) {
    if (HasMaskExtension(input->path) && encoded.contains(place(input))) return true;
    const std::string identity = input->set
                                     ? fmt::format("{}#{}/", Identity(input->set->path), input->tip)
                                     : Identity(input->path);
    return !seen.insert(identity).second;
  });
}

Exit FindDuplicates(const HashOptions& options, const Operands& operands) {
  const std::vector<Input> inputs = MaskInputs(operands);
  std::vector<std::uint64_t> in_order;
  std::map<std::uint64_t, std::vector<const Input*>> groups;
  const Exit exit = HashAll(options, inputs, [&](std::size_t index, const HashEntry& entry) {
    if (!groups.contains(entry.hash)) in_order.push_back(entry.hash);
    groups[entry.hash].push_back(&inputs[index]);
    return Exit::kDone;
  });
  std::size_t printed = 0;
  std::size_t copies = 0;
  for (const std::uint64_t hash : in_order) {
    std::vector<const Input*>& group = groups[hash];
    if (group.size() > 1) KeepDistinct(group);
    if (group.size() < 2) continue;
    if (printed++ > 0 && !options.json) Write("\n");
    copies += group.size() - 1;
    for (const Input* input : group) PrintEntry({hash, input->path}, options.json);
  }
  Note(printed == 0 ? "no duplicates"
                    : fmt::format("{} in {}", Count(copies, "duplicate"), Count(printed, "group")));
  return exit;
}

Exit Hash(const HashOptions& options, const Operands& operands) {
  if (options.duplicates && options.list) {
    throw UsageFailure("give --check or --duplicates, not both");
  }
  if (!options.list && (options.quiet || options.status || options.ignore_missing)) {
    throw UsageFailure("--quiet, --status and --ignore-missing go with --check");
  }
  if (options.duplicates) return FindDuplicates(options, operands);
  if (options.list) return CheckLists(options, *options.list, operands);
  return HashAll(options, MaskInputs(operands), [&](std::size_t, const HashEntry& entry) {
    PrintEntry(entry, options.json);
    return Exit::kDone;
  });
}

}  // namespace

Command HashCommand() {
  const auto options = std::make_shared<HashOptions>();
  return {
      .name = "hash",
      .summary = "Print content hashes, check a list of them, or find duplicates",
      .operands = "[MASK|DIR|SET...]",
      .description = std::string("Prints 'HASH  PATH' for each mask, as sha256sum does. An image "
                                 "has the hash of the mask that it would become. ") +
                     kWithNoPath,
      .options = options->import.After({
          {"-c,--check", "[LIST]",
           "Check the files of such a list, or just the masks given; exit 1 if one differs",
           [&list = options->list](std::string_view path) -> Status {
             list = path;
             return {};
           }},
          Flag("--quiet", options->quiet, "With --check, print only those that fail"),
          Flag("--status", options->status, "With --check, let the exit status alone answer"),
          Flag("--ignore-missing", options->ignore_missing,
               "With --check, pass over files that are not there"),
          Flag("--duplicates", options->duplicates,
               "Print only the groups of files that share a hash"),
          JobsOption(options->jobs),
          JsonFlag(options->json),
      }),
      .examples = {"tsbm hash mask.tsbm", "tsbm hash brushes/ > hashes.txt",
                   "tsbm hash -c hashes.txt --quiet", "tsbm hash --duplicates ."},
      .run = [options](const Operands& operands) { return Hash(*options, operands); },
  };
}

}  // namespace tsbm::cli
