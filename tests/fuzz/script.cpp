// Any script that parses is run on a small heap, and drawn. The owners must add up to what is used.
#include <cstdlib>

#include "mipfield/simulation.h"
#include "tsbm/base/text.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm::cli;
  const auto text = tsbm::DecodeText({data, size});
  if (!text) return 0;
  Trace trace;
  static_cast<void>(ScriptReader(trace).Read(*text));  // The lines before an error still run.
  Simulation simulation(trace, 1 + size * size % 9001);
  std::uint64_t used = 0;
  Change change;
  for (const Operation& operation : trace.operations) {
    OperationText(operation, trace);
    if (operation.verb == Verb::kShow) continue;
    const auto step = simulation.Apply(operation);
    if (!step) continue;
    if (step->no_room) simulation.WhyNoRoom(operation);
    used += step->after.Length() - step->before.Length();
    if (used != simulation.Heap().UsedPages()) std::abort();
    change = step->Changed();
  }
  simulation.View().Draw({}, change);
  return 0;
}
