// The C interface's metres, degrees and shares, as the integers that the library works in. Each
// becomes what the same number would in a stroke file.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "tsbm/c/detail/call.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm::detail::c {

inline constexpr tsbm_brush kDefaultCBrush{.hardness = 0.5,
                                           .falloff = TSBM_FALLOFF_SMOOTH,
                                           .layer = "height",
                                           .strength = 1,
                                           .riser = 0.25,
                                           .pile = 1,
                                           .height_low = -HUGE_VAL,
                                           .height_high = HUGE_VAL,
                                           .slope_low = -HUGE_VAL,
                                           .slope_high = HUGE_VAL};

/// Converts field after field, and remembers the first that has no meaning.
class Values {
 public:
  std::int64_t Length(const char* name, double metres);
  std::int64_t Cell(double metres);
  std::string Layer(const char (&name)[TSBM_LAYER_BYTES]);
  WorldSpec Spec(const tsbm_spec& given);
  Brush Shape(const tsbm_brush& brush);
  EditBrush WholeBrush(const tsbm_brush& brush, const WorldSpec& spec);
  EditPoint Point(const tsbm_point& given, const EditBrush& brush, const WorldSpec& spec);
  bool Flag(const char* name, std::int32_t flag);

  Status status;

 private:
  enum class Measure : std::uint8_t { kLevel, kRise, kStep };

  double Within(const char* name, double value, double least, double most);
  double Share(const char* name, double share);
  double Angle(const char* name, double degrees, double most);
  tsbm::Height Height(const char* name, double height, Measure measure, const WorldSpec& spec,
                      bool in_metres);
  EditAmount Amount(double amount, bool ground, const EditBrush& brush, const WorldSpec& spec);
};

/// Empty if `find_mask` is null.
MaskLoader LoaderOf(tsbm_find_mask find_mask, void* user);
Status GiveList(Result<EditList> list, tsbm_edits** edits);

tsbm_spec ToC(const WorldSpec& spec);
inline tsbm_region ToC(const PostRegion& r) { return {r.col0, r.row0, r.cols, r.rows}; }
inline PostRegion FromC(const tsbm_region& r) { return {r.col, r.row, r.cols, r.rows}; }

}  // namespace tsbm::detail::c

struct tsbm_edits : tsbm::detail::c::HandleOf<tsbm::detail::c::HandleKind::kEdits> {
  tsbm::EditList list;
};
