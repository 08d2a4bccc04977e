#include "tsbm/pack/pack.h"

#include <doctest/doctest.h>
#include <zstd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <thread>

#include "support/random.h"

namespace tsbm {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Library = std::map<std::string, BrushMask::Ptr>;

// Noise reaches every residual, and wraps around.
BrushMask::Ptr Noise(int side, int bits) {
  test::Random random(side + bits);
  const auto count = static_cast<std::size_t>(side) * side;
  return bits == 8 ? *BrushMask::FromSamples8(side, random.Samples<std::uint8_t>(count))
                   : *BrushMask::FromSamples16(side, random.Samples<std::uint16_t>(count));
}

Library Small() {
  return {
      {"a", Noise(2, 8)}, {"a/b", Noise(4, 16)}, {"twin", Noise(2, 8)}, {"\xc3\xa9", Noise(1, 16)}};
}

Bytes Written(const Library& library) {
  PackWriter writer;
  for (const auto& [name, mask] : library) REQUIRE(writer.Add(name, *mask));
  return writer.Bytes();
}

void Put(Bytes& out, std::uint64_t value, int size) {
  for (int i = 0; i < size; ++i) out.push_back(static_cast<std::uint8_t>(value >> 8 * i));
}

// The rest of this block is a second writer, from tsbm-pack(5).
std::vector<Bytes> Planes(const BrushMask& mask) {
  const int side = mask.Side();
  const int modulus = 1 << mask.Bits();
  const auto sample = [&](int x, int y) {
    return x < 0 || y < 0 ? 0 : mask.LevelTexels(0)[y * side + x] / (mask.Bits() == 8 ? 257 : 1);
  };
  const int depth = mask.Bits() / 8;
  std::vector<Bytes> planes(static_cast<std::size_t>((side * side + 65535) / 65536 * depth));
  for (int i = 0; i < side * side; ++i) {
    const int x = i % side;
    const int y = i / side;
    const int guess = sample(x - 1, y) + sample(x, y - 1) - sample(x - 1, y - 1);
    const int r = (sample(x, y) - guess + 2 * modulus) % modulus;
    const int z = r < modulus / 2 ? 2 * r : 2 * (modulus - r) - 1;
    for (int byte = 0; byte < depth; ++byte)
      Put(planes[i / 65536 * depth + byte], z >> 8 * byte, 1);
  }
  return planes;
}

void Seal(Bytes& pack, std::size_t index_bytes) {
  Bytes covered(pack.data(), pack.data() + index_bytes);
  covered.erase(covered.begin() + 8, covered.begin() + 16);
  Bytes checksum;
  Put(checksum, XXH3_64bits(covered.data(), covered.size()), 8);
  std::ranges::copy(checksum, &pack[8]);
}

Bytes WrittenByTheBook(const Library& library) {
  std::map<std::uint64_t, BrushMask::Ptr> masks;
  for (const auto& [name, mask] : library) masks[mask->Hash()] = mask;
  Bytes records;
  Bytes text;
  Bytes data;
  for (const auto& [hash, mask] : masks) {
    for (const Bytes& plane : Planes(*mask)) {
      Bytes frame(ZSTD_compressBound(plane.size()));
      frame.resize(ZSTD_compress(frame.data(), frame.size(), plane.data(), plane.size(), 1));
      std::ranges::copy(frame, std::back_inserter(data));
    }
    Put(records, hash, 8);
    Put(records, data.size(), 8);
    Put(records, mask->Side(), 2);
    Put(records, mask->Bits(), 2);
  }
  for (const auto& [name, mask] : library) {
    std::ranges::copy(name, std::back_inserter(text));
    Put(records, std::distance(masks.begin(), masks.find(mask->Hash())), 4);
    Put(records, text.size(), 4);
  }
  Bytes pack = {'T', 'S', 'B', 'P', 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  for (const std::size_t count : {masks.size(), library.size(), text.size()}) Put(pack, count, 4);
  for (const Bytes& part : {records, text, data}) std::ranges::copy(part, std::back_inserter(pack));
  Seal(pack, pack.size() - data.size());
  return pack;
}

void CheckHolds(const Bytes& bytes, const Library& library) {
  const Result<Pack> pack = Pack::Open(bytes);
  REQUIRE(pack);
  REQUIRE(pack->Count() == library.size());
  std::size_t index = 0;
  for (const auto& [name, mask] : library) {
    const PackEntry entry = pack->Entry(index++);
    CHECK(entry.name == name);
    CHECK(entry.hash == mask->Hash());
    CHECK(pack->Holds(entry.hash));
    const Result<BrushMask::Ptr> loaded = pack->Load(name);
    REQUIRE(loaded);
    REQUIRE((*loaded)->SameSamples(*mask));
    CHECK((*loaded)->Hash() == mask->Hash());
    CHECK(std::equal(mask->LevelTexels(0), mask->LevelTexels(mask->Levels() - 1) + 1,
                     (*loaded)->LevelTexels(0)));
  }
}

TEST_CASE("LoadAll unpacks nothing of a pack that is past its limit") {
  const Bytes bytes = Written(Small());
  const Result<Pack> pack = Pack::Open(bytes);
  constexpr std::uint64_t kBytes = 2 * ((4 + 1) + (16 + 4 + 1) + 1);
  BrushMaskRegistry registry;
  CHECK(pack->LoadAll(registry, nullptr, kBytes - 1).error().code == ErrorCode::kPastLimit);
  CHECK(registry.Count() == 0);
  CHECK(pack->LoadAll(registry, nullptr, kBytes));
  CHECK(registry.Count() == 3);
}

TEST_CASE("every shape comes back with its mips, from our writer and from the manual's") {
  Library library = Small();
  for (const int side : {1, 8, 16, 32, 256, 512}) {
    for (const int bits : {8, 16}) library[std::to_string(side * 100 + bits)] = Noise(side, bits);
  }
  CheckHolds(Written(library), library);
  CheckHolds(WrittenByTheBook(library), library);
  CheckHolds(Written({}), {});
}

TEST_CASE("golden: the frozen pack opens whole") {
  std::ifstream file(TSBM_FROZEN_DIR "/pack1/masks.tsbmpack", std::ios::binary);
  const Bytes bytes(std::istreambuf_iterator<char>(file), {});
  const Result<Pack> pack = Pack::Open(bytes);
  REQUIRE(pack);
  std::string listing;
  for (std::size_t i = 0; i < pack->Count(); ++i) {
    const Result<BrushMask::Ptr> mask = pack->Load(pack->Entry(i).name);
    REQUIRE(mask);
    Bytes canonical;
    (*mask)->Encode(canonical);
    listing += std::string(pack->Entry(i).name) + " " +
               HashText(XXH3_64bits(canonical.data(), canonical.size())) + "\n";
  }
  CHECK(listing ==
        "bands16 5e1c86f9b27968f9\n"
        "bands8 3e73071145ebe388\n"
        "crater 68de3987a322f7b3\n"
        "rocks/Gr\xc3\xa4t 4a6b023610437ead\n"
        "rocks/ridge 4a6b023610437ead\n");
}

TEST_CASE("a mask is stored once, and neither order nor threads change the bytes") {
  const Library library = Small();
  PackWriter writer;
  std::vector<std::thread> threads;
  for (auto it = library.rbegin(); it != library.rend(); ++it) {
    for (int again = 0; again < 2; ++again) {
      threads.emplace_back([&writer, it] { CHECK(writer.Add(it->first, *it->second)); });
    }
  }
  for (std::thread& thread : threads) thread.join();
  const Bytes bytes = writer.Bytes();
  CHECK(bytes == Written(library));
  CHECK(writer.MaskCount() == 3);
  CHECK(Pack::Open(bytes)->MaskCount() == 3);
}

TEST_CASE("what the writer refuses leaves it as it was") {
  PackWriter writer;
  const BrushMask::Ptr mask = Noise(2, 8);
  REQUIRE(writer.Add(std::string(kPackMaxNameBytes, 'a'), *mask));
  const Bytes before = writer.Bytes();
  for (const std::string& name : {std::string(), std::string("a\0b", 3), std::string(4097, 'a'),
                                  std::string(kPackMaxNameBytes, 'a')}) {
    CHECK(writer.Add(name, *Noise(4, 8)).error().code == ErrorCode::kBadValue);
  }
  const BrushMask::Ptr impostor = BrushMask::RenamedForTest(*Noise(4, 8), mask->Hash());
  CHECK(writer.Add("b", *impostor).error().code == ErrorCode::kHashCollision);
  CHECK(writer.Bytes() == before);
}

TEST_CASE("what is not there is named") {
  const Bytes bytes = Written(Small());
  const Pack pack = *Pack::Open(bytes);
  CHECK_FALSE(pack.Find("a/"));
  CHECK(pack.Load("hill").error().message.ends_with("'hill'"));
  CHECK(pack.Load("").error().code == ErrorCode::kUnknownName);
  CHECK(pack.Load(std::uint64_t{7}).error().code == ErrorCode::kUnknownHash);
}

TEST_CASE("every truncation is refused, and so are trailing bytes and other versions") {
  Bytes bytes = Written(Small());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    const Bytes cut(bytes.data(), bytes.data() + size);
    CHECK(Pack::Open(cut).error().code ==
          (size < 28 ? ErrorCode::kShortHeader : ErrorCode::kTooFewBytes));
  }
  bytes.push_back(0);
  CHECK(Pack::Open(bytes).error().code == ErrorCode::kTrailingBytes);
  bytes[4] = 2;
  CHECK(Pack::Open(bytes).error().code == ErrorCode::kBadVersion);
  bytes[3] = 'M';
  CHECK(Pack::Open(bytes).error().code == ErrorCode::kBadMagic);
}

constexpr std::size_t kSmallIndexBytes = 28 + 3 * 20 + 4 * 8 + 10;

TEST_CASE("a flipped bit spoils the index or one mask, and never gives wrong samples") {
  const Library library = Small();
  const Bytes sound = Written(library);
  for (std::size_t bit = 0; bit < 8 * sound.size(); ++bit) {
    Bytes bytes = sound;
    bytes[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
    const Result<Pack> pack = Pack::Open(bytes);
    REQUIRE(static_cast<bool>(pack) == (bit / 8 >= kSmallIndexBytes));
    if (!pack) continue;
    BrushMaskRegistry registry;
    const Status loaded = pack->LoadAll(registry);
    // zstd ignores a few bits of a frame's header.
    CHECK(registry.Count() == (loaded ? 3 : 2));
    CHECK((loaded || loaded.error().code == ErrorCode::kCorruptPack));
    for (const auto& [name, mask] : library) {
      if (const BrushMask::Ptr held = registry.Find(mask->Hash())) CHECK(held->SameSamples(*mask));
    }
  }
}

TEST_CASE("an index that breaks a rule is refused, though its checksum is right") {
  constexpr std::size_t kNames = 28 + 3 * 20;
  constexpr std::size_t kText = kNames + std::size_t{4} * 8;
  const std::pair<std::size_t, int> lies[] = {
      {28 + 7, 255},   {28 + 8, 255},    {28 + 16, 3},   {28 + 18, 12}, {kNames, 3},
      {kNames + 4, 0}, {kNames + 4, 11}, {kText - 4, 9}, {kText, 'z'},  {kText + 2, 0}};
  for (const auto& [at, value] : lies) {
    Bytes bytes = Written(Small());
    bytes[at] = static_cast<std::uint8_t>(value);
    Seal(bytes, kSmallIndexBytes);
    const Result<Pack> pack = Pack::Open(bytes);
    REQUIRE_FALSE(pack);
    CHECK(pack.error().code == ErrorCode::kCorruptPack);
  }
}

TEST_CASE("masks come from the caller's memory, and a false side takes none") {
  Bytes bytes = Written({{"a", Noise(4, 16)}});
  alignas(std::max_align_t) std::uint8_t memory[64];
  std::pmr::monotonic_buffer_resource resource(memory, 64, std::pmr::null_memory_resource());
  CHECK(static_cast<void*>(memory) == (*Pack::Open(bytes)->Load("a", &resource))->LevelTexels(0));
  bytes[28 + 16] = 0;
  bytes[28 + 17] = 64;
  Seal(bytes, 28 + 20 + 8 + 1);
  CHECK(Pack::Open(bytes)->Load("a", &resource).error().code == ErrorCode::kCorruptPack);
}

}  // namespace
}  // namespace tsbm
