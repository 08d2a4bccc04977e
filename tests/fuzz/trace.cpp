// Any trace that parses is replayed and drawn. A table frees all that it allocates.
#include <cstdlib>

#include "mipfield/render/timeline.h"
#include "tsbm/base/text.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm::cli;
  const auto text = tsbm::DecodeText({data, size});
  if (!text) return 0;
  const auto trace = ParseTrace(*text, 1 + size % 64);
  if (!trace) return 0;
  Simulation simulation(*trace, 100'000);
  Timeline timeline(*trace);
  for (const Operation& operation : trace->operations) {
    if (operation.verb == Verb::kShow) continue;
    const auto step = simulation.Apply(operation);
    if (!step) return 0;
    timeline.Record(operation, *step, simulation.Heap().UsedPages());
  }
  if (trace->timed && simulation.Heap().UsedPages() != 0) std::abort();
  timeline.Svg("", "", simulation.PeakEnd());
  return 0;
}
