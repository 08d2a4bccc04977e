// Any script or table that parses is replayed and drawn. The owners must add up to what is used.
#include <cstdlib>

#include "mipfield/render/timeline.h"
#include "tsbm/base/text.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm;
  using namespace tsbm::cli;
  const auto text = tsbm::DecodeText({data, size});
  if (!text) return 0;
  const auto trace = ParseTrace(*text, 1 + size % 64);
  if (!trace) return 0;
  const auto kind = size % 5 < 3 ? AllocatorKind(size % 5) : AllocatorKind::kFirstFit;
  Simulation simulation(*trace, 1 + size * size % 9001, kind);
  Timeline timeline(*trace);
  std::uint64_t used = 0;
  Change change;
  for (const Operation& operation : trace->operations) {
    OperationText(operation, *trace);
    if (operation.verb == Verb::kShow) continue;
    if (operation.verb == Verb::kPages && operation.count > 1 << 20) return 0;  // Slow to validate.
    const auto step = simulation.Apply(operation);
    if (!step) return 0;
    if (step->no_room) simulation.WhyNoRoom(operation);
    used += step->after.Length() - step->before.Length();
    if (used != simulation.Heap().UsedPages()) std::abort();
    change = step->Changed();
    timeline.Record(operation, *step, simulation.Heap().UsedPages());
  }
  if ((trace->timed && used != 0) || !simulation.Heap().Validate()) std::abort();
  simulation.View().Draw({}, change);
  timeline.Svg("", "", simulation.Peak().end);
  return 0;
}
