#include "mipfield/render/timeline.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

// The plot, in pixels. Page 0 is at the bottom.
constexpr int kWidth = 840;
constexpr int kHeight = 420;
// Beyond this many, boxes would be specks in a huge file, so their density is drawn.
constexpr std::size_t kMostBoxes = 5000;

std::string XmlText(std::string_view text) {
  constexpr std::size_t kMostShown = 100;
  const std::string printable = Printable(text.substr(0, kMostShown));
  std::string xml;
  for (const char c : printable) {
    xml += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
    // XML forbids U+FFFE and U+FFFF; U+FFFD stands in.
    if (xml.ends_with("\xEF\xBF\xBE") || xml.ends_with("\xEF\xBF\xBF")) xml.back() = '\xBD';
  }
  return xml;
}

double Y(std::uint64_t page, double pages) {
  return kHeight * (1 - static_cast<double>(page) / pages);
}

// 1, 2 or 5 times a power of ten, which cuts `range` into no more than `most` parts.
std::uint64_t TickStep(std::uint64_t range, std::uint64_t most) {
  for (std::uint64_t power = 1;; power *= 10) {
    for (const std::uint64_t step : {power, 2 * power, 5 * power}) {
      if (range / step <= most) return step;
    }
  }
}

}  // namespace

Timeline::Timeline(const Trace& trace)
    : trace_(trace), last_box_(trace.names.size()), failed_(kWidth + 1) {
  if (trace.operations.empty()) return;
  start_ = trace.operations.front().time;
  duration_ = static_cast<std::uint64_t>(trace.operations.back().time) - start_ + !trace.timed;
}

double Timeline::Fraction(std::int64_t time) const {
  const std::uint64_t elapsed = static_cast<std::uint64_t>(time) - start_;
  return static_cast<double>(elapsed) / static_cast<double>(duration_);
}

void Timeline::Record(const Operation& operation, const Step& step, std::uint64_t used) {
  const double now = Fraction(operation.time);
  const auto column = static_cast<std::size_t>(now * kWidth);
  most_used_.resize(column + 1, used_);
  most_used_.back() = std::max(most_used_.back(), used);
  used_ = used;
  if (step.no_room) {
    failed_[column] = true;
    return;
  }
  const auto change = [&](std::size_t name, Run before, Run after) {
    if (before.Length() > 0) boxes_[last_box_[name]].until = now;
    if (after.Length() == 0) return;
    last_box_[name] = boxes_.size();
    boxes_.push_back({name, after, now, 1});
  };
  change(operation.name, step.before, step.after);
  for (const Move& move : step.moves) change(move.name, move.from, move.to);
}

std::string Timeline::Boxes(double pages) const {
  constexpr std::array kColours{"#7aa6d6", "#8cc5a1", "#e6c06e", "#b39ddb", "#7fc8cf", "#c5ad94"};
  std::string svg = "<g stroke='white' stroke-width='0.4'>\n";
  for (const Box& box : boxes_) {
    svg += fmt::format(
        "<rect x='{:.2f}' y='{:.2f}' width='{:.2f}' height='{:.2f}' fill='{}'>"
        "<title>{}: {}</title></rect>\n",
        box.from * kWidth, Y(box.pages.end, pages), (box.until - box.from) * kWidth,
        kHeight - Y(box.pages.Length(), pages), kColours[box.name % kColours.size()],
        XmlText(trace_.names[box.name]), PagesText(box.pages));
  }
  return svg + "</g>\n";
}

// Each box adds its four corners to a grid, whose running sums are then the area covered.
std::string Timeline::Density(double pages) const {
  constexpr int kCell = 3;
  constexpr int kShades = 8;
  constexpr int kColumns = kWidth / kCell;
  constexpr int kRows = kHeight / kCell;
  std::vector<std::array<double, kColumns + 2>> grid(kRows + 2);
  const auto add_corner = [&](double time, std::uint64_t page, double sign) {
    const double x = time * kColumns;
    const double y = static_cast<double>(page) / pages * kRows;
    const auto column = static_cast<int>(x);
    const auto row = static_cast<int>(y);
    for (const int up : {0, 1}) {
      const double weight = sign * (up == 1 ? y - row : 1 - (y - row));
      grid[row + up][column] += weight * (1 - (x - column));
      grid[row + up][column + 1] += weight * (x - column);
    }
  };
  for (const Box& box : boxes_) {
    add_corner(box.from, box.pages.begin, 1);
    add_corner(box.until, box.pages.begin, -1);
    add_corner(box.from, box.pages.end, -1);
    add_corner(box.until, box.pages.end, 1);
  }

  std::array<std::string, kShades + 1> paths;
  std::array<double, kColumns> covered{};
  for (int row = 0; row < kRows; ++row) {
    double across = 0;
    for (int column = 0; column < kColumns; ++column)
      covered[column] += across += grid[row][column];
    const auto shade = [&](int column) {
      return std::clamp(static_cast<int>(std::ceil(covered[column] * kShades - 1e-3)), 0, kShades);
    };
    for (int begin = 0, end = 0; begin < kColumns; begin = end) {
      while (end < kColumns && shade(end) == shade(begin)) ++end;
      paths[shade(begin)] += fmt::format("M{} {}h{}", begin * kCell, kHeight - (row + 0.5) * kCell,
                                         (end - begin) * kCell);
    }
  }
  std::string svg;
  for (int shade = 1; shade <= kShades; ++shade) {
    svg += fmt::format("<path stroke='#5b8fc7' stroke-width='{}' opacity='{}' d='{}'/>\n", kCell,
                       static_cast<double>(shade) / kShades, paths[shade]);
  }
  return svg;
}

// The line of pages in use, and a tick above the plot wherever a request failed.
std::string Timeline::Marks(double pages) const {
  std::string line;
  std::string ticks;
  for (std::size_t x = 0; x <= kWidth; ++x) {
    line += fmt::format("{},{:.1f} ", x, Y(x < most_used_.size() ? most_used_[x] : used_, pages));
    if (failed_[x]) ticks += fmt::format("M{} -2v-10", x);
  }
  return fmt::format(
      "<polyline fill='none' stroke='#1b2733' stroke-width='1.2' points='{}'/>\n"
      "<path stroke='#d12f2f' stroke-width='1.5' d='{}'/>\n",
      line, ticks);
}

std::string Timeline::Axes(std::uint64_t pages) const {
  std::string svg;
  std::string ticks;
  for (std::uint64_t page = 0; page <= pages; page += TickStep(pages, 8)) {
    const double y = Y(page, static_cast<double>(pages));
    ticks += fmt::format("M0 {:.1f}h-5", y);
    svg += fmt::format("<text x='-8' y='{:.1f}' text-anchor='end'>{}</text>\n", y + 4, page);
  }
  const std::uint64_t step = TickStep(duration_, duration_ < 1'000'000'000 ? 8 : 4);
  for (std::uint64_t tick = 0; tick <= duration_ / step; ++tick) {
    const double x = kWidth * static_cast<double>(tick * step) / static_cast<double>(duration_);
    ticks += fmt::format("M{:.1f} {}v5", x, kHeight);
    svg += fmt::format("<text x='{:.1f}' y='{}' text-anchor='middle'>{}</text>\n", x, kHeight + 18,
                       tick * step);
  }
  const std::string time = start_ == 0 ? "time" : fmt::format("time after {}", start_);
  return svg + fmt::format(
                   "<path fill='none' stroke='#66717d' d='M0 0H{0}V{1}H0Z{2}'/>\n"
                   "<text x='-8' y='-14' text-anchor='end'>page</text>\n"
                   "<text x='{3}' y='{4}' text-anchor='middle'>{5}</text>\n",
                   kWidth, kHeight, ticks, kWidth / 2, kHeight + 38,
                   trace_.timed ? time : "operation");
}

std::string Timeline::Svg(std::string_view title, std::string_view subtitle,
                          std::uint64_t pages) const {
  pages = std::max<std::uint64_t>(pages, 1);
  const auto top = static_cast<double>(pages);
  const bool few = boxes_.size() <= kMostBoxes;
  const bool failed = std::ranges::count(failed_, true) > 0;
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12' fill='#1b2733'>\n"
      "<rect width='{0}' height='{1}' fill='white'/>\n"
      "<g transform='translate(90 84)'>\n"
      "<text y='-58' font-size='16' font-weight='bold'>{2}</text>\n"
      "<text y='-39'>{3}</text>\n"
      "<text y='-22' fill='#66717d'>{4} The line is the number of pages in use.{5}</text>\n"
      "{6}{7}{8}</g>\n</svg>\n",
      kWidth + 130, kHeight + 136, XmlText(title), XmlText(subtitle),
      few ? "A box is an allocation." : "Darker is fuller.",
      failed ? " Red ticks are failed requests." : "", few ? Boxes(top) : Density(top), Marks(top),
      Axes(pages));
}

}  // namespace tsbm::cli
