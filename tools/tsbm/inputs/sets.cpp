#include "sets.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>

#include "common/cli/command.h"
#include "common/io/console.h"
#include "common/io/files.h"
#include "common/io/system.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/import/colour.h"
#include "tsbm/import/steps.h"
#include "tsbm/pack/pack.h"

namespace tsbm::cli {
namespace {

namespace fs = std::filesystem;

std::mutex sets_mutex;
std::map<std::string, std::shared_ptr<const Set>> open_sets;
std::map<std::string, ByteBuffer> drained_pipes;

Result<Image> ReadEntry(const Pack& pack, const PackEntry& entry, const ReadOptions& options) {
  const Size size{entry.shape.side, entry.shape.side};
  if (options.before_allocating) options.before_allocating(size, 5 * size.Area());
  const Result<BrushMask::Ptr> mask = pack.Load(entry.hash);
  if (!mask) return mask.error();
  Pixels plane(size, 1, SampleType::kU16);
  std::copy_n((*mask)->LevelTexels(0), size.Area(), plane.Samples<std::uint16_t>().begin());
  SetDepth(plane, entry.shape.bits);
  return Image{std::move(plane), kMaskFormat};
}

Set PackAsSet(ByteSpan bytes, const std::shared_ptr<const Mapping>& file, const std::string& path) {
  const Pack pack = Must(Pack::Open(bytes), path);
  if (pack.Count() == 0) throw InputFailure({ErrorCode::kBadValue, "the pack holds no mask"}, path);
  Set set{{"pack"}, path};
  for (std::size_t i = 0; i < pack.Count(); ++i) {
    const PackEntry entry = pack.Entry(i);
    set.hashes.push_back(entry.hash);
    set.tips.push_back({std::string(entry.name), [pack, entry, file](const ReadOptions& options) {
                          Result<Image> image = ReadEntry(pack, entry, options);
                          if (file) file->Forget();
                          return image;
                        }});
  }
  return set;
}

std::optional<Set> OpenPipedSet(const std::string& path) {
  if (!drained_pipes.contains(path)) drained_pipes[path] = ReadFile(path);
  const ByteSpan bytes = drained_pipes[path].bytes();
  if (Pack::HasMagic(bytes)) return PackAsSet(bytes, nullptr, path);
  if (!IsBrushSet(bytes.first(std::min<std::size_t>(bytes.size(), 4096)), path))
    return std::nullopt;
  return Set{Must(OpenBrushSet(bytes, path), path), path};
}

std::optional<Set> OpenStoredSet(const std::string& path) {
  std::error_code not_a_file;
  const std::uint64_t size = fs::file_size(path, not_a_file);
  if (not_a_file) return std::nullopt;
  const ByteBuffer start = ReadStart(path, 4096);
  if (Pack::HasMagic(start.bytes())) {
    // Only the index and the mask in hand need be in memory.
    const auto file = std::make_shared<const Mapping>(path, size);
    return PackAsSet(file->Bytes(), file, path);
  }
  if (!IsBrushSet(start.bytes(), path)) return std::nullopt;
  // The file is not held open, since a folder may have more sets than we may have open files.
  const SetFile file{size, [path](std::uint64_t offset, std::span<std::uint8_t> out) {
                       return ReadAt(path, offset, out);
                     }};
  return Set{Must(OpenBrushSet(file, path), path), path};
}

// The words of a name, as any file system takes them. A path loses its folders and its extension.
std::string Words(std::string_view name, bool is_path = false) {
  constexpr std::size_t kLongest = 60;
  const bool is_file = HasImageExtension(name) || HasSetExtension(name);
  if (is_path || is_file) name.remove_prefix(name.find_last_of("/\\") + 1);
  if (is_file) name = name.substr(0, name.rfind('.'));
  std::string words;
  for (bool is_parted = true; !name.empty() && words.size() < kLongest;) {
    const std::string_view letter = name.substr(0, std::max<std::size_t>(Utf8Length(name), 1));
    name.remove_prefix(letter.size());
    const bool is_kept =
        letter.size() > 1
            ? Printable(letter) == letter
            : std::isalnum(static_cast<unsigned char>(letter[0])) != 0 || letter == "_";
    if (is_kept) words.append(is_parted ? "-" : "").append(letter);
    is_parted = !is_kept;
  }
  return words;
}

}  // namespace

std::string Set::TipPath(std::size_t tip) const { return fmt::format("{}#{}", path, tip + 1); }

std::string Set::TipName(std::size_t tip) const {
  const fs::path file = fs::path(path).filename();
  std::string folder = TextOf(file.stem());
  if (folder == file || folder == "." || folder == "..") folder += "-tips";
  const std::string words = Words(tips[tip].name, IsPack());
  const bool adds_nothing = Lower(words) == Lower(Words(folder));
  return fmt::format("{}/{:03}{}", folder, tip + 1, adds_nothing ? "" : words);
}

std::size_t Set::FindTip(const std::string& wanted) const {
  const auto count = static_cast<std::int64_t>(tips.size());
  const bool is_number = wanted.find_first_not_of("0123456789") == wanted.npos;
  if (const auto number = ParseInteger(wanted, 1, count); is_number && number)
    return static_cast<std::size_t>(*number - 1);
  if (const auto held = std::ranges::find(hashes, ParseHash(wanted).value_or(0));
      held != hashes.end())
    return static_cast<std::size_t>(held - hashes.begin());

  // The set's own name for it, then the words of that in any case, then the name that encode gives.
  const std::string words = Lower(Words(wanted));
  const std::function<bool(std::size_t)> ways[] = {
      [&](std::size_t tip) { return tips[tip].name == wanted; },
      [&](std::size_t tip) { return !words.empty() && Lower(Words(tips[tip].name)) == words; },
      [&](std::size_t tip) { return fs::path(TipName(tip)).filename() == wanted; }};
  for (const auto& matches : ways) {
    std::vector<std::size_t> found;
    for (std::size_t tip = 0; tip < tips.size(); ++tip) {
      if (matches(tip)) found.push_back(tip);
    }
    if (found.size() == 1) return found.front();
    if (found.empty()) continue;
    throw InputFailure(
        {ErrorCode::kBadValue,
         fmt::format("{} tips are named {}; give the number of one, such as {} or {}", found.size(),
                     Quoted(wanted), TipPath(found[0]), TipPath(found[1]))});
  }
  if (is_number) {
    throw InputFailure(
        {ErrorCode::kBadValue,
         fmt::format("there is no such tip: the set has {}, counted from 1", count)});
  }
  std::vector<std::string> names;
  names.reserve(tips.size());
  for (const Tip& tip : tips) names.push_back(tip.name);
  throw InputFailure(
      {ErrorCode::kUnknownName, fmt::format("no tip is named {} ('tsbm info {}' lists the names){}",
                                            Quoted(wanted), path, DidYouMean(wanted, names))});
}

std::shared_ptr<const Set> OpenSet(const std::string& path) {
  const std::lock_guard lock(sets_mutex);
  if (const auto known = open_sets.find(path); known != open_sets.end()) return known->second;
  std::error_code missing;
  const bool is_pipe = path == "-" || fs::is_fifo(path, missing);
  std::optional<Set> set = is_pipe ? OpenPipedSet(path) : OpenStoredSet(path);
  if (!set) return nullptr;
  return open_sets[path] = std::make_shared<const Set>(std::move(*set));
}

void ForgetSets() {
  const std::lock_guard lock(sets_mutex);
  open_sets.clear();
}

ByteBuffer TakeFile(const std::string& path) {
  std::unique_lock lock(sets_mutex);
  auto drained = drained_pipes.extract(path);
  lock.unlock();
  return drained ? std::move(drained.mapped()) : ReadFile(path);
}

std::string FileOf(const std::string& path) {
  std::error_code missing;
  if (path.find('#') == path.npos || fs::exists(fs::symlink_status(path, missing))) return path;
  // A tip's name may hold a # too, so the set is the longest part that is a file.
  for (std::size_t mark = path.size() - 1; mark-- > 1;) {
    if (path[mark] != '#') continue;
    std::string file = path.substr(0, mark);
    if (file == "-" || (fs::exists(file, missing) && !fs::is_directory(file, missing))) return file;
  }
  const std::size_t mark = path.find_last_not_of("0123456789");
  const bool numbered = mark != 0 && mark < path.size() - 1 && path[mark] == '#';
  return numbered ? path.substr(0, mark) : path;
}

std::string PartOf(const std::string& path) {
  const std::string file = FileOf(path);
  if (file == path) return {};
  const std::string part = Lower(path.substr(file.size() + 1));
  ImportOptions unused;
  return ChoosePart(part, unused) && !OpenSet(file) ? part : "";
}

bool NamesAFile(const std::string& path) {
  std::error_code missing;
  return fs::exists(FileOf(path), missing);
}

}  // namespace tsbm::cli
