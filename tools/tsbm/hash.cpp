#include <charconv>
#include <filesystem>
#include <map>
#include <set>

#include "commands.h"

namespace tsbm::cli {
namespace {

struct HashOptions {
  std::string list;
  bool duplicates = false;
  BatchOptions batch;
  ImportFlags import;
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

// As in sha256sum's lists, a line that starts with a backslash has escapes in its path.
std::string HashLine(const HashEntry& entry) {
  const std::string escaped = Escape(entry.path);
  return fmt::format("{}{}  {}\n", escaped == entry.path ? "" : "\\", HashText(entry.hash),
                     escaped);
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
  return RunBatch(inputs, options.batch, [&](const Input& input, Ration& ration) -> Printer {
    const std::size_t index = &input - inputs.data();
    return [&use, index, facts = LoadMask(input.path, options.import, &ration).facts] {
      Announce(facts);
      return use(index, {facts.hash, facts.path});
    };
  });
}

void PrintEntry(const HashEntry& entry, bool json) {
  if (json) {
    PrintJson({{"path", entry.path}, {"hash", HashText(entry.hash)}});
  } else {
    Write(HashLine(entry));
  }
}

// What to check, and the hash that each should have.
struct Expectations {
  std::vector<Input> inputs;
  std::vector<std::optional<std::uint64_t>> hashes;
  Exit exit = Exit::kDone;  // Of reading the list.
};

Expectations ReadList(const std::string& path, bool json) {
  Expectations listed;
  const std::string text = ReadTextFile(path);
  for (LineReader lines(text); !lines.AtEnd();) {
    const std::string_view line = Trim(Must(lines.Next(), path));
    if (line.empty() || line.starts_with('#')) continue;
    if (const Result<HashEntry> entry = ParseHashLine(line)) {
      listed.inputs.push_back({Respelled(entry->path)});
      listed.hashes.emplace_back(entry->hash);
    } else {
      listed.exit = Report(
          InputFailure({entry.error().code, entry.error().message, lines.Number()}, path), json);
    }
  }
  if (listed.inputs.empty() && listed.exit == Exit::kDone) {
    throw InputFailure({ErrorCode::kBadText, "it lists no hashes; 'tsbm hash' prints such a list"},
                       path);
  }
  return listed;
}

// Narrows the check to `inputs`, which the list may not all know.
void Narrow(Expectations& listed, std::vector<Input> inputs) {
  std::map<std::string, std::optional<std::uint64_t>> by_file;
  for (std::size_t i = 0; i < listed.inputs.size(); ++i) {
    by_file[Identity(listed.inputs[i].path)] = listed.hashes[i];
  }
  listed.inputs = std::move(inputs);
  listed.hashes.clear();
  for (const Input& input : listed.inputs) listed.hashes.push_back(by_file[Identity(input.path)]);
}

Exit CheckList(const HashOptions& options, const Operands& operands) {
  Expectations listed = ReadList(options.list, options.batch.json);
  if (!operands.empty()) Narrow(listed, MaskInputs(operands));
  OutliveTheReader();
  std::size_t right = 0;
  const Exit exit = HashAll(options, listed.inputs, [&](std::size_t index, const HashEntry& entry) {
    const std::optional<std::uint64_t> expected = listed.hashes[index];
    const bool ok = expected == entry.hash;
    right += ok;
    if (options.batch.json) {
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
  if (right < listed.inputs.size()) {
    Note(fmt::format("{} of {} did not pass", listed.inputs.size() - right,
                     Count(listed.inputs.size(), "file")));
  }
  return std::max(exit, listed.exit);
}

// Leaves out each mask that lies beside its own image, and each file that came up before under
// another name: deleting either name might lose the only copy.
void KeepDistinct(std::vector<std::string>& paths) {
  const auto without_extension = [](const std::string& path) {
    const std::filesystem::path whole = std::filesystem::absolute(path);
    return Identity(whole.parent_path()) / whole.stem();
  };
  std::set<std::filesystem::path> images;
  for (const std::string& path : paths) {
    if (!HasMaskExtension(path)) images.insert(without_extension(path));
  }
  std::set<std::string> seen;
  std::erase_if(paths, [&](const std::string& path) {
    const bool encoded = HasMaskExtension(path) && images.contains(without_extension(path));
    return encoded || !seen.insert(Identity(path)).second;
  });
}

Exit FindDuplicates(const HashOptions& options, const Operands& operands) {
  std::vector<std::uint64_t> in_order;
  std::map<std::uint64_t, std::vector<std::string>> groups;
  const Exit exit =
      HashAll(options, MaskInputs(operands), [&](std::size_t, const HashEntry& entry) {
        if (!groups.contains(entry.hash)) in_order.push_back(entry.hash);
        groups[entry.hash].push_back(entry.path);
        return Exit::kDone;
      });
  std::size_t sets = 0;
  std::size_t copies = 0;
  for (const std::uint64_t hash : in_order) {
    std::vector<std::string>& paths = groups[hash];
    if (paths.size() > 1) KeepDistinct(paths);
    if (paths.size() < 2) continue;
    if (sets++ > 0 && !options.batch.json) Write("\n");
    copies += paths.size() - 1;
    for (const std::string& path : paths) PrintEntry({hash, path}, options.batch.json);
  }
  Note(sets == 0 ? "no duplicates"
                 : fmt::format("{} in {}", Count(copies, "duplicate"), Count(sets, "set")));
  return exit;
}

Exit Hash(const HashOptions& options, const Operands& operands) {
  if (options.duplicates && !options.list.empty()) {
    throw UsageFailure("give --check or --duplicates, not both");
  }
  if (options.duplicates) return FindDuplicates(options, operands);
  if (!options.list.empty()) return CheckList(options, operands);
  return HashAll(options, MaskInputs(operands), [&](std::size_t, const HashEntry& entry) {
    PrintEntry(entry, options.batch.json);
    return Exit::kDone;
  });
}

}  // namespace

Command HashCommand() {
  const auto options = std::make_shared<HashOptions>();
  return {
      .name = "hash",
      .summary = "Print content hashes, check a list of them, or find duplicates",
      .operands = "[MASK|DIR...]",
      .description = std::string("Prints 'HASH  PATH' for each mask, as sha256sum does. An image "
                                 "has the hash of the mask that it would become. ") +
                     kWithNoPath,
      .options = options->import.After({
          TextOption(
              "--check", "LIST", options->list,
              "Check the files of such a list, or just the masks given; exit 1 if one differs"),
          Flag("--duplicates", options->duplicates,
               "Print only the sets of files that share a hash"),
          JobsOption(options->batch.jobs),
          JsonFlag(options->batch.json),
      }),
      .examples = {"tsbm hash mask.tsbm", "tsbm hash brushes/ > hashes.txt",
                   "tsbm hash --check hashes.txt", "tsbm hash --duplicates ."},
      .run = [options](const Operands& operands) { return Hash(*options, operands); },
  };
}

}  // namespace tsbm::cli
