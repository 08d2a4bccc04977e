// Many inputs on many threads, with output that does not depend on how many.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "inputs.h"
#include "ration.h"

namespace tsbm::cli {

/// Prints one input's result. These run one at a time and in the order of the inputs, and many may
/// be waiting: with more than one thread, they should not hold a mask.
using Printer = std::function<Exit()>;
/// Does one input's work, on any thread, and prints nothing.
using Job = std::function<Printer(const Input&, Ration&)>;

struct BatchOptions {
  int jobs = 1;
  bool json = false;
};

/// What a job or its printer throws is reported and stops no other. Returns the highest status.
Exit RunBatch(const std::vector<Input>& inputs, const BatchOptions& options, const Job& job);

}  // namespace tsbm::cli
