// What scripts and tables of lifetimes both become: a list of operations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace tsbm::cli {

enum class Verb : std::uint8_t { kAlloc, kReserve, kResize, kFree, kShow };

struct Operation {
  Verb verb = Verb::kShow;
  std::size_t name = 0;  ///< In Trace::names.
  std::uint64_t count = 0;
  std::uint64_t argument = 1;  ///< The alignment of kAlloc, or the first page of kReserve.
  std::int64_t line = 0;
  std::int64_t time = 0;  ///< In a script, the operation's position.
};

struct Trace {
  std::vector<Operation> operations;
  std::vector<std::string> names;  ///< A name that is freed and used again is here twice.
  bool timed = false;              ///< Whether times came from the file.
  std::uint64_t skipped_rows = 0;
};

}  // namespace tsbm::cli
