#include "tsbm/base/text.h"

#include <doctest/doctest.h>

#include <ostream>

#include "tsbm/base/units.h"

namespace tsbm {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;

Result<std::string> Decoded(const std::string& bytes) {
  return DecodeText({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
}

TEST_CASE("every encoding gives the same UTF-8") {
  const std::string text = "a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x97\xBB";
  const std::string little = "a\0\xE9\0\xAC\x20\x3D\xD8\xFB\xDD"s;
  const std::string big = "\0a\0\xE9\x20\xAC\xD8\x3D\xDD\xFB"s;
  for (const std::string& bytes :
       {text, "\xEF\xBB\xBF" + text, little, big, "\xFF\xFE" + little, "\xFE\xFF" + big}) {
    CHECK(*Decoded(bytes) == text);
  }
  CHECK(Decoded("")->empty());
}

TEST_CASE("what is not text is refused") {
  for (const std::string& bytes :
       {"ab\0c"s, "\xFF\xFEz"s, "\xFF\xFE\x3D\xD8"s, "\xFF\xFE\xFB\xDDz\0"s}) {
    CHECK(Decoded(bytes).error().code == ErrorCode::kBadText);
  }
}

TEST_CASE("lines end in any style, and have a limit") {
  Strings lines;
  for (LineReader reader("a\nb\r\n\r\nc\rd\r\r\ne"); !reader.AtEnd();)
    lines.emplace_back(*reader.Next());
  CHECK(lines == Strings{"a", "b", "", "c", "d", "e"});

  const std::string longest(kMaxLineBytes, 'x');
  const std::string text = longest + "\n" + longest + "x";
  LineReader reader(text);
  CHECK(reader.Next()->size() == kMaxLineBytes);
  CHECK(reader.Next().error().line == 2);
}

TEST_CASE("words part at blanks, outside quotes and before a comment") {
  Strings words;
  REQUIRE(SplitWords("\ta\xC2\xA0z  mask=\"my #1.png\" x#y # the rest\"", words));
  CHECK(words == Strings{"a", "z", "mask=my #1.png", "x#y"});
  CHECK(!SplitWords("a \"b", words));
}

TEST_CASE("a word processor's quotes and minus are read as the plain ones") {
  Strings words;
  REQUIRE(SplitWords("\u201ca b\u201d \u201ec\u201c \"d \u201ce\u201d \u2212\" \u22125m Bob\u2019s",
                     words));
  CHECK(words == Strings{"a b", "c", "d \u201ce\u201d \u2212", "-5m", "Bob\u2019s"});
  CHECK(*ParseLength("\u22121.5m") == -1500);
  CHECK(*ParseReal("\u22121e\u22121") == -0.1);
  CHECK(*ParseInteger("\u22127", -9, 9) == -7);
}

TEST_CASE("a name in any script is visible") {
  CHECK(CheckVisible("gr\u00e4s-\u8349-\U0001F332"));
  for (const char* name : {"a\u200db", "\ufeffa", "a\u00ad", "a\U000E0041"})
    CHECK(!CheckVisible(name));
}

TEST_CASE("blanks are trimmed from both ends") { CHECK(Trim("\xC2\xA0 a b\t\xC2\xA0") == "a b"); }

TEST_CASE("golden: the names of errors") {
  std::string names;
  for (int code = 0; code <= static_cast<int>(ErrorCode::kPastLimit); ++code) {
    names.append(Name(static_cast<ErrorCode>(code))).append(" ");
  }
  CHECK(names ==
        "short-header bad-magic bad-version bad-bits bad-side too-few-bytes trailing-bytes "
        "hash-collision over-budget unknown-hash unknown-format unsupported-format corrupt-image "
        "needs-raw-size needs-range needs-side not-finite bad-text bad-value past-limit ");
}

TEST_CASE("lengths are exact millimetres") {
  const std::pair<const char*, std::int64_t> good[] = {{"500", 500},
                                                       {"500MM", 500},
                                                       {"50cm", 500},
                                                       {"0.5m", 500},
                                                       {".5m", 500},
                                                       {"-1.001m", -1001},
                                                       {"+2m", 2000},
                                                       {"1.5KM", 1'500'000},
                                                       {"1.2000m", 1200},
                                                       {"0.1cm", 1},
                                                       {"1000000000m", kMaxLengthMm}};
  for (const auto& [text, millimetres] : good) {
    CHECK(*ParseLength(text) == millimetres);
    CHECK(*ParseLength(LengthText(millimetres)) == millimetres);
  }
  for (const char* text : {"", "m", ".", "0.5", "0.0005m", "1mi", "1e3", "--1", "1,5m"}) {
    CHECK(ParseLength(text).error().code == ErrorCode::kBadValue);
  }
  for (const char* text : {"1000000000001", "-99999999999999999999m"}) {
    CHECK(ParseLength(text).error().code == ErrorCode::kPastLimit);
  }
  CHECK(!ParsePositiveLength("0m"));
  CHECK(LengthText(10000) == "10m");
  CHECK(LengthText(-1500) == "-1.5m");
}

TEST_CASE("sizes, integers and reals") {
  CHECK(*ParseByteSize("4096") == 4096);
  CHECK(*ParseByteSize("4k") == 4096);
  CHECK(*ParseByteSize("2MiB") == 2 << 20);
  CHECK(*ParseByteSize("8G") == std::int64_t{8} << 30);
  for (const char* text : {"", "0", "K", "-4K", "1.5K", "4X", "4ib", "99999999999G"}) {
    CHECK(!ParseByteSize(text));
  }
  CHECK(*ParseInteger("+7", 0, 7) == 7);
  CHECK(ParseInteger("8", 0, 7).error().code == ErrorCode::kPastLimit);
  CHECK(ParseInteger("7x", 0, 7).error().code == ErrorCode::kBadValue);
  CHECK(*ParseReal("-2.5e1") == -25);
  for (const char* text : {"", "nan", "inf", "1e999", "+-1", "0,5"}) CHECK(!ParseReal(text));
}

}  // namespace
}  // namespace tsbm
