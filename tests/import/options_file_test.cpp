#include "tsbm/import/options_file.h"

#include <doctest/doctest.h>

#include <ostream>

namespace tsbm {
namespace {

TEST_CASE("an options file changes what it names, and nothing else") {
  ImportSettings settings;
  settings.import.invert = true;
  settings.import.bits = 8;
  REQUIRE(
      ReadOptionsFile("\xEF\xBB\xBF# cliffs\r\n--SIDE=64 --range -2:8  # metres\r\n"
                      "--invert=no --big-endian --channel grey --raw-size \"3x5\"",
                      settings));
  CHECK(settings.import.side == 64);
  CHECK(settings.import.range.value_or(Range{}).low == -2);
  CHECK(settings.import.channel == Channel::kGray);
  CHECK(!settings.import.invert);
  CHECK(settings.import.bits == 8);
  CHECK(settings.big_endian);
  CHECK(settings.raw_size == Size{3, 5});
}

TEST_CASE("a wrong line of an options file is named, and changes nothing") {
  for (const char* line : {"--invrt", "--side 5", "--side", "--side --invert", "invert",
                           "--invert=maybe", "--fade 101", "--range 1:1", "\"--invert"}) {
    ImportSettings settings;
    const Status read = ReadOptionsFile(std::string("--flip-y\n") + line, settings);
    REQUIRE_MESSAGE(!read, line);
    CHECK(read.error().line == 2);
    CHECK(!settings.import.flip_y);
  }
}

}  // namespace
}  // namespace tsbm
