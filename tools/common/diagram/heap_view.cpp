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

// A name of one letter is its own tag. Others get their initial if it is spare, or else any. Only
// the first few owners in each column are looked at, so that a drawing's cost is bounded.
std::vector<Tag> TagOwners(const Owners& owners, const TreeDiagram& diagram, bool& crowded) {
  constexpr int kMostInColumn = 16;
  std::vector<Tag> tags;
  const Run shown = diagram.Pages();
  for (std::uint64_t page = shown.begin; page < shown.end; page += diagram.ColumnPages()) {
    auto owner = FirstEndingAfter(owners, page);
    for (int seen = 0; owner != owners.end() && owner->first < page + diagram.ColumnPages();
         ++owner) {
      crowded |= ++seen > kMostInColumn;
      if (seen > kMostInColumn) break;
      if (tags.empty() || tags.back().owner != &owner->second) tags.push_back({&owner->second});
    }
  }
  std::ranges::sort(tags, {}, [](const Tag& tag) { return tag.owner->order; });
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
  offer([](const std::string& name) { return std::filesystem::path(name).filename().string()[0]; });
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
std::string Key(const std::vector<Tag>& tags, bool crowded, std::ptrdiff_t lines_above) {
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
  if (crowded) return text + "     and more, which --json lists\n";
  return untagged == 0 ? text : text + fmt::format("     {} more, which --json lists\n", untagged);
}

}  // namespace

Owners::const_iterator FirstEndingAfter(const Owners& owners, std::uint64_t page) {
  const auto next = owners.upper_bound(page);
  return next != owners.begin() && std::prev(next)->second.pages.end > page ? std::prev(next)
                                                                            : next;
}

// Whether the pages of a slot, but for some, all have this symbol.
bool HeapView::IsAllBut(Slot slot, Run except, char symbol) const {
  if (slot.slot >= MipShape{pages_}.Slots(slot.mip)) return true;
  const Run pages = MipShape{pages_}.PagesOf(slot.mip, slot.slot);
  if (Overlap(pages, except) == 0) return Symbol(slot) == symbol;
  return Overlap(pages, except) == pages.Length() ||
         (IsAllBut({slot.mip + 1, 2 * slot.slot}, except, symbol) &&
          IsAllBut({slot.mip + 1, 2 * slot.slot + 1}, except, symbol));
}

std::string HeapView::Draw(Slot focus, Change change) const {
  const TreeDiagram diagram(pages_, focus);
  bool crowded = false;
  const std::vector<Tag> tags = TagOwners(owners_, diagram, crowded);

  // A slot changed unless it was mixed and still is.
  const auto changed = [&](Slot slot) {
    return Overlap(MipShape{pages_}.PagesOf(slot.mip, slot.slot), change.pages) > 0 &&
           (Symbol(slot) != '+' || IsAllBut(slot, change.pages, change.taken ? '.' : '#'));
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
    text += Key(tags, crowded, std::ranges::count(text, '\n'));
  return text + hint;
}

std::string HeapView::Summary() const {
  return fmt::format("{} of {} used, {} free, largest free run {}\n", used_, Count(pages_, "page"),
                     pages_ - used_, largest_free_);
}

Json HeapView::ToJson(std::string_view allocator) const {
  Json json = {{"allocator", allocator},
               {"pages", pages_},
               {"used", used_},
               {"free", pages_ - used_},
               {"largest_free", largest_free_}};
  const auto mips = [shape = MipShape{pages_}](const auto& is_set) {
    Json strings = Json::array();
    for (std::uint64_t mip = 0; mip < shape.Levels(); ++mip) {
      std::string bits(shape.Slots(mip), '0');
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
  Json& allocations = json["allocations"] = Json::array();
  std::map<std::size_t, const Owner*> in_order;
  for (const auto& [first, owner] : owners_) in_order[owner.order] = &owner;
  for (const auto& [order, owner] : in_order) {
    allocations.push_back({{"name", owner->name},
                           {"first_page", owner->pages.begin},
                           {"pages", owner->pages.Length()}});
  }
  return json;
}

Failure NoMemoryForPages(std::uint64_t pages) {
  const std::uint64_t bytes = MipFieldAllocator<HeapStorage>::StorageBytes(pages);
  return {Exit::kSystem, "out-of-memory",
          fmt::format("out of memory: keeping track of {} takes {}; use fewer pages",
                      Count(pages, "page"), ByteSizeText(bytes))};
}

}  // namespace tsbm::cli
