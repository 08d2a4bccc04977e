#include "common/diagram/heap_view.h"

#include <algorithm>
#include <filesystem>

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

constexpr std::uint64_t kMostPagesInJson = 65536;
constexpr std::string_view kLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

std::uint64_t Overlap(Run one, Run other) {
  const std::uint64_t begin = std::max(one.begin, other.begin);
  return std::max(std::min(one.end, other.end), begin) - begin;
}

struct Tag {
  const Owner* owner;
  char letter = '?';  // Stays so if the letters run out.
};

// A name of one letter is its own tag. Others get their initial if it is spare, or else any.
std::vector<Tag> TagOwners(const std::vector<Owner>& owners, Run shown) {
  std::vector<Tag> tags;
  for (const Owner& owner : owners) {
    if (Overlap(owner.pages, shown) > 0) tags.push_back({&owner});
  }
  std::string spare(kLetters);
  const auto offer = [&](const auto& wish) {
    for (Tag& tag : tags) {
      if (tag.letter != '?' || spare.empty()) continue;
      const std::size_t at = spare.find(wish(tag.owner->name));
      if (at == std::string::npos) continue;
      tag.letter = spare[at];
      spare.erase(at, 1);
    }
  };
  offer([](const std::string& name) { return name.size() == 1 ? name[0] : '?'; });
  offer([](const std::string& name) { return std::filesystem::path(name).filename().c_str()[0]; });
  offer([&](const std::string&) { return spare[0]; });
  std::ranges::sort(tags, {}, [](const Tag& tag) { return tag.owner->pages.begin; });
  return tags;
}

// The letter of whoever holds most of a column.
char MainOwner(const std::vector<Tag>& tags, Run column) {
  const auto share = [&](const Tag& tag) { return Overlap(tag.owner->pages, column); };
  const auto most = std::ranges::max_element(tags, {}, share);
  return most == tags.end() || share(*most) == 0 ? ' ' : most->letter;
}

// On a terminal it stops short of scrolling away the `lines_above`.
std::string Key(const std::vector<Tag>& tags, std::ptrdiff_t lines_above) {
  std::ptrdiff_t room = OutputIsTerminal()
                            ? std::max<std::ptrdiff_t>(6, TerminalRows() - lines_above - 5)
                            : std::ssize(tags);
  std::string text;
  std::size_t untagged = 0;
  for (const auto& [owner, letter] : tags) {
    if (letter == '?' || room-- <= 0) {
      ++untagged;
    } else if (owner->name == std::string(1, letter)) {
      text += fmt::format("  {}  {}\n", letter, PagesText(owner->pages));
    } else {
      text += fmt::format("  {}  {:<22}  {}\n", letter, PagesText(owner->pages),
                          Printable(owner->name));
    }
  }
  return untagged == 0 ? text : text + fmt::format("     {} more, which --json lists\n", untagged);
}

}  // namespace

std::string HeapView::Draw(Slot focus, Change change) const {
  const TreeDiagram diagram(pages_, focus);
  const std::vector<Tag> tags = TagOwners(owners_, diagram.Pages());

  // A slot changed unless it was mixed and still is.
  const auto changed = [&](Slot slot) {
    const Run below = detail::MipGeometry{pages_}.Below(slot.mip, slot.slot);
    const std::uint64_t moved = Overlap(below, change.pages);
    if (moved == 0 || Symbol(slot) != '+') return moved != 0;
    std::uint64_t used = 0;
    for (const Tag& tag : tags) used += Overlap(below, tag.owner->pages);
    return change.taken ? used == moved : used + moved == below.Length();
  };
  std::string text =
      diagram.Draw([this](Slot slot) { return Symbol(slot); },
                   {[&](Run column) { return MainOwner(tags, column); },
                    [&](Run column) { return Overlap(column, change.pages) > 0 ? '^' : ' '; }},
                   changed);

  const std::string hint = diagram.Hint(tags.empty() ? 0 : tags.back().owner->pages.end - 1);
  const auto speaks_for_itself = [](const Tag& tag) {
    return tag.owner->name == std::string(1, tag.letter);
  };
  if (!hint.empty() || !std::ranges::all_of(tags, speaks_for_itself))
    text += Key(tags, std::ranges::count(text, '\n'));
  return text + hint;
}

std::string HeapView::Summary() const {
  return fmt::format("{} of {} used, {} free, largest free run {}\n", used_, Count(pages_, "page"),
                     pages_ - used_, largest_free_);
}

Json HeapView::ToJson() const {
  Json json = {{"pages", pages_},
               {"used", used_},
               {"free", pages_ - used_},
               {"largest_free", largest_free_}};
  const auto mips = [geometry = detail::MipGeometry{pages_}](const auto& is_set) {
    Json strings = Json::array();
    for (std::uint64_t mip = 0; mip < geometry.Levels(); ++mip) {
      std::string bits(geometry.Slots(mip), '0');
      for (std::size_t slot = 0; slot < bits.size(); ++slot) {
        if (is_set(Slot{mip, slot})) bits[slot] = '1';
      }
      strings.emplace_back(std::move(bits));
    }
    return strings;
  };
  if (pages_ <= kMostPagesInJson) {
    json["any"] = mips(any_);
    json["all"] = mips(all_);
  }
  Json allocations = Json::array();
  for (const auto& [name, pages] : owners_) {
    allocations.emplace_back(
        Json{{"name", name}, {"first_page", pages.begin}, {"pages", pages.Length()}});
  }
  json["allocations"] = std::move(allocations);
  return json;
}

Failure NoMemoryForPages(std::uint64_t pages) {
  const std::uint64_t bytes = MipFieldAllocator<HeapStorage>::StorageBytes(pages);
  return {Exit::kSystem, "out-of-memory",
          fmt::format("out of memory: keeping track of {} takes {}; use fewer pages",
                      Count(pages, "page"), ByteSizeText(bytes))};
}

}  // namespace tsbm::cli
