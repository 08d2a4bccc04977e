// World's functions for editing, which Editor carries out.
#include "tsbm/terrain/world.h"

#include <algorithm>

#include "tsbm/terrain/world/editor.h"

namespace tsbm {
namespace {

// A pressure that is out of range is left for the checks to refuse.
EditPoint Pressed(EditPoint point, const EditBrush& brush) {
  if (point.strength && *point.strength <= kShareOne) {
    point.strength = Share::Exact((std::int64_t{*point.strength} * brush.strength + 32768) >> 16);
  }
  return point;
}

Error HasGuest() {
  return {ErrorCode::kBadValue,
          "this world follows a host; end strokes, edit and undo through its guest"};
}

Status Revised(detail::Editor& editor, EditId id, const Edit* other, bool in_force) {
  const auto work = editor.guest.expired() ? editor.Revise(id, other, in_force) : HasGuest();
  return work ? Status{} : work.error();
}

}  // namespace

detail::Editor& detail::EditorOf(World& world) { return *world.editor_; }

// What is too far, or no number, stays too far for the checks to refuse.
WorldPoint WorldVector::Point() const {
  const auto millimetres = [](double metres) {
    return std::abs(metres) < 1e12 ? std::llround(metres * 1000) : kMaxLengthMm * 1000;
  };
  return {millimetres(x), millimetres(y)};
}

Result<World> World::Make(WorldSpec spec, const BrushMaskRegistry& masks, WorldOptions options) {
  auto editor = detail::Editor::Make(std::move(spec), masks, std::move(options));
  if (!editor) return editor.error();
  if (Status summed = (*editor)->tiles.SumGround(); !summed) return summed.error();
  return World(std::move(*editor));
}

World::World(std::unique_ptr<detail::Editor> editor) : editor_(std::move(editor)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

const WorldSpec& World::Spec() const { return editor_->spec; }
std::size_t World::Bytes() const { return editor_->tiles.Bytes(); }
Status World::Apply(const Edit& edit) {
  return editor_->guest.expired() ? editor_->Apply(edit) : HasGuest();
}
Status World::Apply(std::span<const Edit> edits) {
  return editor_->guest.expired() ? editor_->Apply(edits) : HasGuest();
}
bool World::CanUndo() const { return editor_->CanStep(EditKind::kUndo); }
bool World::CanRedo() const { return editor_->CanStep(EditKind::kRedo); }
Status World::RestStroke(std::uint32_t dabs) { return editor_->Rest(dabs); }
Result<Edit> World::EndStroke() { return editor_->guest.expired() ? editor_->End() : HasGuest(); }
Result<Edit> World::OfferStroke() { return editor_->Offer(); }
void World::CancelStroke() { editor_->CancelOne(); }
const Edit* World::LiveStroke() const { return editor_->Live(); }
std::vector<WorldChange> World::TakeChanges() { return editor_->tiles.TakeChanges(); }
std::uint64_t World::Hash() const { return editor_->tiles.Hash(); }
Status World::StoreAll() { return editor_->tiles.StoreAll(); }

Status World::ApplyText(std::string_view lines, const MaskLoader& load_mask) {
  const auto edits = ParseEdits(lines, Spec(), load_mask);
  return edits ? Apply(*edits) : edits.error();
}

std::vector<EditId> World::History() const {
  std::vector<EditId> ids;
  for (const detail::PastEdit& past : editor_->done) {
    if (past.in_force) ids.push_back(past.id);
  }
  return ids;
}

EditId World::LastEdit() const {
  const detail::History& done = editor_->done;
  const auto last =
      std::ranges::find(done.rbegin(), done.rend(), true, &detail::PastEdit::in_force);
  return last == done.rend() ? 0 : last->id;
}

Result<Edit> World::EditAt(EditId id) const {
  const auto past = editor_->Find(id);
  return past ? DecodeEdit((*past)->record) : past.error();
}

Status World::TakeBack(EditId id) { return Revised(*editor_, id, nullptr, false); }
Status World::PutBack(EditId id) { return Revised(*editor_, id, nullptr, true); }
Status World::Replace(EditId id, const Edit& edit) { return Revised(*editor_, id, &edit, true); }

Status World::BeginStroke(Edit stroke) {
  for (EditPoint& point : stroke.points) point = Pressed(point, stroke.brush);
  return editor_->Begin(std::move(stroke));
}

Status World::BeginStroke(std::string_view brush, const EditPoint& first, std::int64_t spacing_mm,
                          const MaskLoader& load_mask) {
  auto parsed = ParseBrush(brush, Spec(), load_mask);
  if (!parsed) return parsed.error();
  if (spacing_mm == 0) spacing_mm = UsualSpacing(*parsed);
  return BeginStroke({EditKind::kStroke, std::move(*parsed), {first}, spacing_mm, true});
}

Status World::ExtendStroke(const EditPoint& point) {
  return editor_->Extend(LiveStroke() ? Pressed(point, LiveStroke()->brush) : point);
}

}  // namespace tsbm
