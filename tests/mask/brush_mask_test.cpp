#include "tsbm/mask/brush_mask.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <new>
#include <ostream>

#include "support/random.h"
#include "tsbm/mask/detail/content_hash.h"
#include "tsbm/mask/detail/mip_chain.h"

namespace tsbm {
namespace {

using Bytes = std::vector<std::uint8_t>;

BrushMask::Ptr RandomMask(int side, int bits) {
  test::Random random(side + bits);
  const std::size_t count = static_cast<std::size_t>(side) * side;
  return bits == 8 ? *BrushMask::FromSamples8(side, random.Samples<std::uint8_t>(count))
                   : *BrushMask::FromSamples16(side, random.Samples<std::uint16_t>(count));
}

Bytes Encoded(const BrushMask& mask) {
  Bytes bytes;
  mask.Encode(bytes);
  return bytes;
}

TEST_CASE("golden: frozen version 1 bytes") {
  struct Frozen {
    Bytes bytes;
    const char* hash;
    std::vector<std::uint32_t> finest;
    std::uint16_t coarsest;
  };
  const Frozen vectors[] = {
      {{'T', 'S', 'B', 'M', 1, 8, 1, 0, 0xff}, "246818d15108ce5a", {65536}, 65535},
      {{'T', 'S', 'B', 'M', 1, 8, 2, 0, 0, 0xff, 0x80, 1},
       "36aee7d5c7cfa67e",
       {0, 65536, 32897, 257},
       24672},
      {{'T', 'S', 'B', 'M', 1, 16, 2, 0, 0, 0, 0xff, 0xff, 0, 0x80, 0xff, 0x7f},
       "fb011f63b993037f",
       {0, 65536, 32769, 32767},
       32768},
  };
  for (const Frozen& frozen : vectors) {
    const BrushMask::Ptr mask = *BrushMask::Decode(frozen.bytes);
    CHECK(HashText(mask->Hash()) == frozen.hash);
    for (int i = 0; i < std::ssize(frozen.finest); ++i) {
      CHECK(mask->Texel(0, i % mask->Side(), i / mask->Side()) == frozen.finest[i]);
    }
    CHECK(*mask->LevelTexels(mask->Levels() - 1) == frozen.coarsest);
    CHECK(Encoded(*mask) == frozen.bytes);
  }
}

TEST_CASE("golden: hashes and mips of large masks") {
  const auto digest = [](const BrushMask& mask) {
    const std::span chain(mask.LevelTexels(0), detail::LevelOffset(mask.Side(), mask.Levels()));
    return HashText(mask.Hash()) + " " + HashText(detail::ContentHash({}, chain));
  };
  CHECK(digest(*RandomMask(256, 8)) == "9405fa66cfe2d1eb 4529864dc9a0a3bb");
  CHECK(digest(*RandomMask(256, 16)) == "4131b953855b0bcc 3dce449708e55816");
}

TEST_CASE("mips follow the formula, and masks survive their bytes, at every side") {
  for (const int bits : {8, 16}) {
    for (int side = 1, levels = 1; side <= 512; side *= 2, ++levels) {
      CAPTURE(side);
      const BrushMask::Ptr mask = RandomMask(side, bits);
      REQUIRE(mask->Levels() == levels);
      std::vector<std::uint16_t> level(mask->LevelTexels(0), mask->LevelTexels(0) + side * side);
      std::size_t samples = level.size();
      for (int k = 1, across = side / 2; k < levels; ++k, across /= 2) {
        std::vector<std::uint16_t> next;
        for (int i = 0; i < across * across; ++i) {
          const std::uint16_t* box = &level[i / across * 4 * across + i % across * 2];
          next.push_back(static_cast<std::uint16_t>(
              (box[0] + box[1] + box[2 * across] + box[2 * across + 1] + 2) / 4));
        }
        level = next;
        samples += level.size();
        CHECK(mask->LevelSide(k) == across);
        CHECK(std::equal(level.begin(), level.end(), mask->LevelTexels(k)));
      }
      CHECK(mask->Bytes() == sizeof(BrushMask) + 2 * samples);
      const BrushMask::Ptr again = *BrushMask::Decode(Encoded(*mask));
      CHECK(again->SameSamples(*mask));
      CHECK(again->Hash() == mask->Hash());
    }
  }
}

TEST_CASE("black and white stay so on every level") {
  for (const std::uint16_t u : {std::uint16_t{0}, std::uint16_t{65535}}) {
    const BrushMask::Ptr mask = *BrushMask::FromSamples16(64, std::vector(64 * 64, u));
    for (int k = 0; k < mask->Levels(); ++k)
      CHECK(mask->Texel(k, 0, 0) == (u == 0 ? 0 : kBrushMaskOne));
  }
}

TEST_CASE("what lies outside a mask is clamped or absent") {
  const BrushMask::Ptr mask = RandomMask(8, 16);
  CHECK(mask->Texel(1, -5, INT64_MAX) == mask->Texel(1, 0, 3));
  CHECK(mask->Texel(9, 4, 4) == mask->Texel(3, 0, 0));
  for (const int level : {-1, 4, 99}) {
    CHECK(mask->LevelSide(level) == 0);
    CHECK(mask->LevelTexels(level) == nullptr);
  }
}

TEST_CASE("Encode appends") {
  Bytes bytes = {7};
  RandomMask(2, 8)->Encode(bytes);
  CHECK(bytes[0] == 7);
  CHECK(BrushMask::Decode(std::span(bytes).subspan(1)));
}

TEST_CASE("each refusal has its own name") {
  const Bytes valid = Encoded(*RandomMask(4, 16));
  const auto refusal = [&](std::size_t at, std::uint8_t byte) {
    Bytes bytes = valid;
    bytes.resize(std::max(bytes.size(), at + 1));
    bytes[at] = byte;
    return Name(BrushMask::Decode(bytes).error().code);
  };
  CHECK(refusal(3, 'm') == "bad-magic");
  CHECK(refusal(4, 2) == "bad-version");
  CHECK(refusal(5, 32) == "bad-bits");
  CHECK(refusal(6, 0) == "bad-side");
  CHECK(refusal(6, 3) == "bad-side");
  CHECK(refusal(6, 8) == "too-few-bytes");
  CHECK(refusal(valid.size(), 0) == "trailing-bytes");
  CHECK(BrushMask::FromSamples8(32768, {}).error().code == ErrorCode::kBadSide);
  CHECK(BrushMask::FromSamples16(-4, {}).error().code == ErrorCode::kBadSide);
  CHECK(BrushMask::FromSamples16(16384, {}).error().code == ErrorCode::kTooFewBytes);
  CHECK(BrushMask::FromSamples8(1, Bytes(2)).error().code == ErrorCode::kTrailingBytes);

  for (std::size_t size = 0; size < valid.size(); ++size) {
    const Bytes cut(valid.data(), valid.data() + size);
    CHECK(Name(BrushMask::Decode(cut).error().code) ==
          (size < 8 ? "short-header" : "too-few-bytes"));
  }
}

TEST_CASE("LevelFor") {
  const BrushMask::Ptr mask = RandomMask(256, 8);
  const std::pair<int, int> examples[] = {{1, 8}, {250, 8}, {8000, 3}, {8001, 2}, {100000, 0}};
  for (const auto& [half_side, level] : examples) CHECK(mask->LevelFor(half_side, 500) == level);

  for (const std::int64_t cell :
       {std::int64_t{1}, std::int64_t{3}, std::int64_t{500}, std::int64_t{1'000'000'007}}) {
    for (int side = 1; side <= kBrushMaskMaxSide; side *= 2) {
      for (std::int64_t edge = cell * side * 2; edge > 1; edge /= 2) {
        for (const std::int64_t half_side : {edge - 1, edge, edge + 1}) {
          int expected = 0;
          for (int k = 0; 1 << k <= side; ++k) {
            if (2 * half_side << k <= cell * side) expected = k;
          }
          CHECK(MaskShape{side}.LevelFor(half_side, cell) == expected);
        }
      }
    }
  }
  CHECK(mask->LevelFor(INT64_MAX, 1) == 0);
  CHECK(mask->LevelFor(1, INT64_MAX) == 8);
  CHECK(mask->LevelFor(INT64_MAX, INT64_MAX) == 7);
  CHECK(mask->LevelFor(0, 1) == 8);
  CHECK(mask->LevelFor(1, 0) == 0);
}

TEST_CASE("samples come from the caller's resource, and its refusal passes through") {
  alignas(16) std::uint8_t arena[64];
  std::pmr::monotonic_buffer_resource resource(arena, sizeof arena,
                                               std::pmr::null_memory_resource());
  const BrushMask::Ptr mask = *BrushMask::FromSamples8(4, Bytes(16), &resource);
  const auto* texels = reinterpret_cast<const std::uint8_t*>(mask->LevelTexels(0));
  CHECK((std::less_equal()(+arena, texels) && std::less()(texels, std::end(arena))));
  CHECK_THROWS_AS((void)BrushMask::FromSamples8(4, Bytes(16), &resource), std::bad_alloc);
}

TEST_CASE("hashes as text") {
  CHECK(HashText(0xab) == "00000000000000ab");
  CHECK(*ParseHash("FFFFffff000000Ab") == 0xffffffff000000ab);
  for (const char* text : {"", "ab", "0x000000000000ab", "-00000000000000b", "00000000000000abc"}) {
    CHECK(!ParseHash(text));
  }
}

}  // namespace
}  // namespace tsbm
