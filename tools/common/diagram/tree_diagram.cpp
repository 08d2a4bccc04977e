#include "common/diagram/tree_diagram.h"

#include <algorithm>
#include <bit>

#include "common/io/console.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm::cli {
namespace {

constexpr std::size_t kMargin = 6;  // For "  Page".

std::string Line(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text + '\n';
}

}  // namespace

TreeDiagram::TreeDiagram(std::uint64_t pages, Slot focus)
    : shape_{pages}, focus_(focus), last_mip_(shape_.Levels() - 1) {
  RequireSlot(pages, focus, "--focus");
  const auto columns = static_cast<std::size_t>(TerminalColumns());
  while (last_mip_ > focus.mip + 1 && Width() + kMargin > columns) --last_mip_;
}

std::vector<Slot> TreeDiagram::Slots() const {
  std::vector<Slot> slots;
  for (std::uint64_t mip = focus_.mip; mip <= last_mip_; ++mip) {
    for (std::uint64_t page = Pages().begin; page < Pages().end; page += shape_.Span(mip)) {
      slots.push_back({mip, page / shape_.Span(mip)});
    }
  }
  return slots;
}

std::size_t TreeDiagram::Centre(Slot slot) const {
  const Run below = shape_.PagesOf(slot.mip, slot.slot);
  return (below.begin - Pages().begin) / ColumnPages() +
         (below.end - 1 - Pages().begin) / ColumnPages();
}

std::string TreeDiagram::Draw(const std::function<char(Slot)>& symbol,
                              const std::vector<Caption>& captions,
                              const std::function<bool(Slot)>& stressed) const {
  const bool colour = UseColour();
  std::string text = fmt::format("{:{}}  Mip\n", "", Width());
  const std::vector<Slot> slots = Slots();
  for (auto slot = slots.begin(); slot != slots.end();) {
    const std::uint64_t mip = slot->mip;
    std::size_t column = 0;
    for (; slot != slots.end() && slot->mip == mip; ++slot) {
      const bool has_sibling = slot->slot % 2 == 1 && mip > focus_.mip;
      text.append(Centre(*slot) - column, has_sibling ? '-' : ' ');
      column = Centre(*slot) + 1;
      text += colour && stressed(*slot) ? fmt::format("\x1b[1;7m{}\x1b[0m", symbol(*slot))
                                        : std::string(1, symbol(*slot));
    }
    text += fmt::format("{:>{}}\n", mip, Width() - column + 5);
  }
  for (const Caption& caption : captions) {
    std::string line;
    for (const Slot slot : slots) {
      if (slot.mip == last_mip_) line += {caption(shape_.PagesOf(slot.mip, slot.slot)), ' '};
    }
    if (line.find_first_not_of(' ') != std::string::npos) text += Line(line);
  }
  return text + Ruler();
}

// Small page numbers are written downwards, one to a column. Others are written across, at ticks.
std::string TreeDiagram::Ruler() const {
  const std::size_t digits = std::to_string(Pages().end - 1).size();
  const bool downwards = ColumnPages() == 1 && digits <= 3;
  std::vector<std::string> rows(downwards ? digits : 2, std::string(Width(), ' '));
  const std::uint64_t step = downwards ? 1 : std::bit_ceil(digits / 2 + 1);
  for (std::uint64_t column = 0; column < Columns(); column += step) {
    const std::string number = std::to_string(Pages().begin + column * ColumnPages());
    if (downwards) {
      for (std::size_t i = 0; i < number.size(); ++i) {
        rows[digits - number.size() + i][2 * column] = number[i];
      }
    } else if (column == 0 || 2 * column + number.size() <= Width()) {
      rows[0][2 * column] = '|';
      rows[1].replace(2 * column, number.size(), number);
    }
  }
  rows.back() += "  Page";
  std::string text;
  for (const std::string& row : rows) text += Line(row);
  return text;
}

std::string TreeDiagram::Hint(std::uint64_t page) const {
  if (ColumnPages() == 1) return "";
  const std::uint64_t depth = last_mip_ - focus_.mip;
  const std::uint64_t mip = std::min(last_mip_, shape_.Levels() - 1 - depth);
  const std::uint64_t slot = std::clamp(page, Pages().begin, Pages().end - 1) / shape_.Span(mip);
  return fmt::format("A column is {} pages. --focus {},{} opens {}.\n", ColumnPages(), mip, slot,
                     PagesText(shape_.PagesOf(mip, slot)));
}

void RequireSlot(std::uint64_t pages, Slot slot, std::string_view flag) {
  const MipShape shape{pages};
  if (slot.mip >= shape.Levels()) {
    throw UsageFailure(
        fmt::format("{}: there is no mip {}; the last is {}", flag, slot.mip, shape.Levels() - 1));
  }
  if (slot.slot >= shape.Slots(slot.mip)) {
    throw UsageFailure(fmt::format("{}: mip {} has no slot {}; its last is {}", flag, slot.mip,
                                   slot.slot, shape.Slots(slot.mip) - 1));
  }
}

Result<std::vector<std::uint64_t>> ParseAddress(std::string_view text, std::string_view form) {
  const Error wrong{ErrorCode::kBadValue,
                    fmt::format("{} is not {}, in whole numbers from 0", Quoted(text), form)};
  if (std::ranges::count(text, ',') != std::ranges::count(form, ',')) return wrong;
  std::vector<std::uint64_t> numbers;
  while (!form.empty()) {
    TakeUntil(form, ',');
    const auto number = ParseInteger(Trim(TakeUntil(text, ',')), 0, INT64_MAX);
    if (!number) return wrong;
    numbers.push_back(*number);
  }
  return numbers;
}

Option FocusOption(Slot& focus) {
  const auto parse = [](std::string_view text) -> Result<Slot> {
    const auto numbers = ParseAddress(text, "MIP,SLOT");
    if (!numbers) return numbers.error();
    return Slot{(*numbers)[0], (*numbers)[1]};
  };
  return ParsedOption("--focus", "MIP,SLOT", focus, parse, "Draw only the subtree under this slot");
}

Option PagesOption(std::uint64_t& pages, std::string help) {
  const auto parse = [](std::string_view text) -> Result<std::int64_t> {
    Result<std::int64_t> count = ParseInteger(text, 1, kMaxPages);
    const bool too_few = text.starts_with('-') || text.find_first_not_of('0') == text.npos;
    if (!count && too_few) return Error{ErrorCode::kBadValue, count.error().message};
    return count;
  };
  return ParsedOption("--pages", "N", pages, parse, std::move(help));
}

std::string PagesText(Run pages) {
  if (pages.Length() == 1) return fmt::format("page {}", pages.begin);
  return fmt::format("pages {} to {}", pages.begin, pages.end - 1);
}

}  // namespace tsbm::cli
