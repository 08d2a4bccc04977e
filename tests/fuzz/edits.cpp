// Logs, and single records as they come from a network, with their checksums made right.
#include "edit_checks.h"

using namespace tsbm;
using fuzz::Require;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::span bytes(data, size);
  const BrushMaskRegistry masks;
  const auto raw = DecodeLog(bytes);
  if (!raw && raw.error().code == ErrorCode::kBadMagic) {
    const std::vector<std::uint8_t> record = fuzz::Framed(bytes);
    const auto edit = DecodeEdit(record);
    if (!edit) return 0;
    Require(EncodeEdit(*edit) == record);
    fuzz::CheckEdits({{.cell_mm = 7, .low_mm = -100, .high_mm = 900, .base = 1 << 30}, {*edit}},
                     masks);
    return 0;
  }

  detail::RecordReader reader(bytes);
  const auto start = reader.Bytes(5);
  std::vector<std::uint8_t> repaired(start.begin(), start.end());
  while (reader.Left() > 0) {
    const std::vector<std::uint8_t> record = fuzz::Framed(reader.Bytes(reader.Number()));
    repaired.insert(repaired.end(), record.begin(), record.end());
    reader.Bytes(4);
  }
  const auto log = DecodeLog(repaired);
  if (!log) return 0;
  Require(log->damage.has_value() == (log->whole_bytes < repaired.size()));
  repaired.resize(log->whole_bytes);
  Require(EncodeLog(log->list) == repaired);
  fuzz::CheckEdits(log->list, masks);
  return 0;
}
