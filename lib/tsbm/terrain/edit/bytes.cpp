// Edits and logs as bytes, which tsbm-edits(5) describes.
#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "tsbm/terrain/edit/keys.h"
#include "tsbm/terrain/edit/records.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm {
namespace {

using detail::RecordReader;
using detail::RecordWriter;
using Bytes = std::vector<std::uint8_t>;

constexpr std::uint8_t kLogMagic[] = {0x89, 'E', 'D', 'T'};
constexpr std::uint8_t kLogVersion = 1;

// An edit's values, by their slots. Those at their defaults are not written.
struct Slot {
  std::int64_t number = -1;  // Which stands for an optional key that is not given.
  std::optional<std::string> text;

  friend bool operator==(const Slot&, const Slot&) = default;
};
using Slots = std::array<Slot, 64>;

template <typename AnyEdit, typename Visit>
void EachKey(AnyEdit& edit, Visit visit) {
  for (const auto& key : detail::BrushKeys()) visit(key, edit.brush);
  for (const auto& key : detail::LineKeys()) visit(key, edit);
}

Slots SlotsOf(const Edit& edit) {
  Slots slots;
  EachKey(edit, [&](const auto& key, const auto& owner) {
    const std::optional<detail::Value> value = key.get(owner);
    const auto [first, second] = key.slots;
    if (!value || first < 0) return;
    slots[first].number = value->first;
    if (key.kind.form != detail::Form::kNumbers) slots[first].text = value->text;
    if (second >= 0) slots[second].number = value->second;
  });
  return slots;
}

const Slots& UsualSlots() {
  static const Slots usual = SlotsOf({});
  return usual;
}

// Points go column by column, since a pen's next value is near its last. X and Y come first.
constexpr int kColumns = 6;
using Cell = std::optional<std::int64_t>;

const detail::Key<EditPoint>& KeyOfColumn(int column) {
  return *std::ranges::find(detail::PointKeys(), column, [](auto& key) { return key.slots[0]; });
}

// An amount's lowest bit says whether it is from the ground.
Cell CellOf(const EditPoint& point, int column) {
  if (column < 2) return column == 0 ? point.at.x_mm : point.at.y_mm;
  const auto& key = KeyOfColumn(column);
  const auto value = key.get(point);
  if (!value) return {};
  return key.kind.measure == detail::Measure::kAmount ? value->first << 1 | value->second
                                                      : value->first;
}

void SetCell(EditPoint& point, int column, std::int64_t cell) {
  if (column < 2) {
    (column == 0 ? point.at.x_mm : point.at.y_mm) = cell;
    return;
  }
  const auto& key = KeyOfColumn(column);
  key.set(point, {key.kind.measure == detail::Measure::kAmount ? cell >> 1 : cell, cell & 1});
}

enum Presence : std::uint8_t { kInNone, kInAll, kInSome };
constexpr int kLeastPlaceBits = 4;  // So that a record of n bytes has at most n points.

void WriteBits(const std::vector<std::uint64_t>& values, int width, RecordWriter& writer) {
  std::size_t bit = 0;
  for (const std::uint64_t value : values) {
    for (int i = 0; i < width; ++i, ++bit) {
      if (bit % 8 == 0) writer.bytes.push_back(0);
      writer.bytes.back() |= static_cast<std::uint8_t>((value >> i & 1) << bit % 8);
    }
  }
}

std::vector<std::uint64_t> ReadBits(std::size_t count, int width, RecordReader& reader) {
  const auto bytes = reader.Bytes((std::uint64_t{count} * width + 7) / 8);
  std::vector<std::uint64_t> values(count);
  std::size_t bit = 0;
  for (std::uint64_t& value : values) {
    for (int i = 0; i < width && bit / 8 < bytes.size(); ++i, ++bit) {
      value |= (std::uint64_t{bytes[bit / 8]} >> bit % 8 & 1) << i;
    }
  }
  return values;
}

void WritePoints(const std::vector<EditPoint>& points, RecordWriter& writer) {
  writer.Number(points.size());
  const std::size_t presences = writer.bytes.size();
  writer.bytes.push_back(0);
  for (int c = 0; c < kColumns; ++c) {
    std::vector<std::uint64_t> present;
    std::vector<std::uint64_t> steps;
    std::uint64_t last = 0;
    for (const EditPoint& point : points) {
      const Cell cell = CellOf(point, c);
      present.push_back(cell ? 1 : 0);
      if (cell) steps.push_back(detail::Zigzag(*cell - std::exchange(last, *cell)));
    }
    if (steps.empty()) continue;
    const Presence presence = steps.size() == points.size() ? kInAll : kInSome;
    if (c >= 2) writer.bytes[presences] |= static_cast<std::uint8_t>(presence << (2 * c - 4));
    if (presence == kInSome) WriteBits(present, 1, writer);
    writer.Number(steps.front());
    steps.erase(steps.begin());
    if (steps.empty()) continue;
    const int width = std::max(static_cast<int>(std::bit_width(std::ranges::max(steps))),
                               c < 2 ? kLeastPlaceBits : 0);
    writer.Number(width);
    WriteBits(steps, width, writer);
  }
}

void ReadPoints(RecordReader& reader, std::vector<EditPoint>& points) {
  const std::uint64_t count = reader.Number();
  points.resize(count <= reader.Left() ? static_cast<std::size_t>(count) : 0);
  const int presences = reader.Fixed<std::uint8_t>();
  for (int c = 0; c < kColumns; ++c) {
    const int presence = c < 2 ? kInAll : presences >> (2 * c - 4) & 3;
    const auto present = presence == kInSome
                             ? ReadBits(points.size(), 1, reader)
                             : std::vector<std::uint64_t>(points.size(), presence == kInAll);
    const std::size_t cells = std::ranges::count(present, 1U);
    if (cells == 0) continue;
    std::uint64_t value = reader.Signed();
    const auto steps = ReadBits(
        cells - 1, cells == 1 ? 0 : static_cast<int>(std::min<std::uint64_t>(reader.Number(), 64)),
        reader);
    for (std::size_t i = 0, cell = 0; i < points.size(); ++i) {
      if (present[i] == 0) continue;
      if (cell++ > 0) value += detail::Unzigzag(steps[cell - 2]);
      SetCell(points[i], c, static_cast<std::int64_t>(value));
    }
  }
}

RecordWriter Written(const Edit& edit) {
  RecordWriter writer{{static_cast<std::uint8_t>(edit.kind)}};
  if (detail::IsUndoOrRedo(edit)) return writer;
  const Slots slots = SlotsOf(edit);
  std::uint64_t unusual = 0;
  for (std::size_t i = 0; i < slots.size(); ++i)
    unusual |= std::uint64_t{slots[i] != UsualSlots()[i]} << i;
  writer.Number(unusual);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if ((unusual >> i & 1) != 0)
      slots[i].text ? writer.Text(*slots[i].text) : writer.Signed(slots[i].number);
  }
  const EditBrush& brush = edit.brush;
  const bool masked = brush.shape.MaskHash != 0 || !brush.more_masks.empty();
  writer.Number(masked ? brush.more_masks.size() + 1 : 0);
  if (masked) writer.Fixed(brush.shape.MaskHash);
  for (const std::uint64_t hash : brush.more_masks) writer.Fixed(hash);
  writer.Text(brush.layer == kHeightLayer ? "" : brush.layer);
  WritePoints(edit.points, writer);
  for (const EditPart& part : edit.parts)
    writer.Number(std::uint64_t{part.points} << 1 | part.curve);
  return writer;
}

// Reads whatever the bytes say, and accepts it only if writing it again gives the same bytes.
std::optional<Edit> EditFrom(RecordReader reader) {
  const auto body = RecordReader(reader).Bytes(reader.Left());
  Edit edit{static_cast<EditKind>(reader.Fixed<std::uint8_t>())};
  if (!detail::IsUndoOrRedo(edit)) {
    const std::uint64_t unusual = reader.Number();
    Slots slots = UsualSlots();
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if ((unusual >> i & 1) != 0)
        slots[i] = slots[i].text ? Slot{0, reader.Text()} : Slot{reader.Signed()};
    }
    EachKey(edit, [&](const auto& key, auto& owner) {
      const auto [first, second] = key.slots;
      if (first < 0 || (second < 0 && (unusual >> first & 1) == 0)) return;
      key.set(owner, {slots[first].number, second >= 0 ? slots[second].number : 0,
                      slots[first].text.value_or("")});
    });
    const std::uint64_t masks = reader.Number();
    for (std::uint64_t i = 0; i < masks && reader.Left() > 0; ++i) {
      (i == 0 ? edit.brush.shape.MaskHash : edit.brush.more_masks.emplace_back()) =
          reader.Fixed<std::uint64_t>();
    }
    if (std::string layer = reader.Text(); !layer.empty()) edit.brush.layer = std::move(layer);
    ReadPoints(reader, edit.points);
    while (reader.Left() > 0) {
      const std::uint64_t part = reader.Number();
      edit.parts.push_back({static_cast<std::uint32_t>(part >> 1), (part & 1) != 0});
    }
  }
  const bool known = detail::IsUndoOrRedo(edit) || detail::ShapeKindOf(edit) != nullptr;
  if (!known || !std::ranges::equal(Written(edit).bytes, body)) return std::nullopt;
  return edit;
}

template <typename AnySpec, typename Visit>
void EachSpecNumber(AnySpec& spec, Visit visit) {
  [&](auto&... fields) { (visit(fields), ...); }(spec.cell_mm, spec.bounds.col0, spec.bounds.row0,
                                                 spec.bounds.cols, spec.bounds.rows, spec.low_mm,
                                                 spec.high_mm, spec.base);
}

RecordWriter Written(const WorldSpec& spec) {
  const bool longer = spec.blended != 0 || spec.sea;
  RecordWriter writer{{longer ? detail::kLongSpecTag : detail::kSpecTag}};
  EachSpecNumber(spec, [&](std::int64_t field) { writer.Signed(field); });
  if (longer) {
    writer.Signed(spec.blended);
    writer.Signed(spec.sea.value_or(-1));
  }
  for (const std::string& layer : spec.layers) writer.Text(layer);
  return writer;
}

std::optional<WorldSpec> SpecFrom(RecordReader reader) {
  const auto body = RecordReader(reader).Bytes(reader.Left());
  WorldSpec spec;
  const bool longer = reader.Fixed<std::uint8_t>() == detail::kLongSpecTag;
  EachSpecNumber(spec, [&](auto& field) {
    field = static_cast<std::decay_t<decltype(field)>>(reader.Signed());
  });
  if (longer) {
    spec.blended = static_cast<int>(reader.Signed());
    if (const std::int64_t sea = reader.Signed(); sea != -1) spec.sea = sea;
  }
  while (reader.Left() > 0 && std::ssize(spec.layers) < kMaxLayers) {
    spec.layers.push_back(reader.Text());
  }
  if (!std::ranges::equal(Written(spec).bytes, body) || !detail::CheckSpec(spec)) return {};
  return spec;
}

}  // namespace

Bytes EncodeEdit(const Edit& edit) { return Written(edit).Record(); }

Result<Edit> DecodeEdit(std::span<const std::uint8_t> record) {
  const auto reader = RecordReader::Only(record, "the edit");
  if (!reader) return reader.error();
  std::optional<Edit> edit = EditFrom(*reader);
  if (!edit) return detail::Unreadable("the edit");
  return std::move(*edit);
}

Bytes EncodeLog(const EditList& list) {
  Bytes log(std::begin(kLogMagic), std::end(kLogMagic));
  log.push_back(kLogVersion);
  const auto append = [&](const Bytes& record) {
    log.insert(log.end(), record.begin(), record.end());
  };
  append(Written(list.spec).Record());
  for (const Edit& edit : list.edits) append(EncodeEdit(edit));
  return log;
}

Result<DecodedLog> DecodeLog(std::span<const std::uint8_t> bytes) {
  const std::size_t magic = std::min(bytes.size(), sizeof(kLogMagic));
  if (magic == 0 || !std::equal(kLogMagic, kLogMagic + magic, bytes.begin())) {
    return Error{ErrorCode::kBadMagic, "this is not an edit log"};
  }
  if (bytes.size() > magic && bytes[magic] != kLogVersion) {
    return Error{ErrorCode::kBadVersion, "the log has version " + std::to_string(bytes[magic]) +
                                             ", and this release reads version 1"};
  }
  std::span<const std::uint8_t> rest = bytes.subspan(std::min(magic + 1, bytes.size()));
  const auto header = RecordReader::Take(rest);
  if (!header) return Error{ErrorCode::kDamaged, "the log's header " + header.error().message};
  std::optional<WorldSpec> spec = SpecFrom(*header);
  if (!spec) return detail::Unreadable("the log's header");
  DecodedLog log{{std::move(*spec)}};

  while (true) {
    log.whole_bytes = bytes.size() - rest.size();
    if (rest.empty()) return log;
    const std::int64_t number = std::ssize(log.list.edits) + 1;
    const auto record = RecordReader::Take(rest);
    std::optional<Edit> edit = record ? EditFrom(*record) : std::nullopt;
    if (!edit) {
      const std::string what =
          "record " + std::to_string(number) + ", at byte " + std::to_string(log.whole_bytes) + ",";
      log.damage = record ? detail::Unreadable(what)
                          : Error{ErrorCode::kDamaged, what + " " + record.error().message};
      return log;
    }
    edit->line = number;
    log.list.edits.push_back(std::move(*edit));
  }
}

}  // namespace tsbm
