// The C interface beside the C++ one. test_library.py tries every function with bad arguments.
#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include "support/random.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/replay.h"
#include "tsbm/tsbm.h"

namespace {

using Bytes = std::vector<std::uint8_t>;

template <typename T>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  ~Owned() { tsbm_free(it); }
  operator T*() const { return it; }
  T* it = nullptr;
};

constexpr tsbm_spec kSpec{sizeof(tsbm_spec), 0.5, {-10, 0, 200, 140}, -50, 550, 20};
const std::string kHeader = "cell 0.5m\nheights -50m 550m\nbase 20m\nbounds -10,0,200x140\n";

tsbm_brush Round() {
  tsbm_brush brush;
  REQUIRE(tsbm_brush_init(&brush, sizeof(brush)) == TSBM_OK);
  brush.half_side = 12.5;
  brush.amount = 3.2;
  brush.spacing = 2;
  return brush;
}

tsbm_point At(double x, double y) { return {sizeof(tsbm_point), x, y}; }

tsbm_status Make(const tsbm_brush& brush, const std::vector<tsbm_point>& points, Bytes& edit,
                 int kind = TSBM_STROKE, const std::vector<std::uint64_t>& more = {}) {
  edit.resize(1024);
  std::size_t count = 0;
  const tsbm_status status =
      tsbm_edit_make(&kSpec, kind, &brush, more.data(), more.size(), points.data(), points.size(),
                     edit.data(), 1024, &count);
  edit.resize(count);
  return status;
}

Bytes FromText(const std::string& lines) {
  const auto list = tsbm::ParseEdits(kHeader + lines);
  REQUIRE_MESSAGE(list, lines);
  return tsbm::EncodeEdit(list->edits.at(0));
}

std::uint64_t HashOf(const tsbm_world* world) {
  tsbm_world_state state{sizeof(state)};
  REQUIRE(tsbm_world_info(world, &state) == TSBM_OK);
  return state.hash;
}

bool Says(const char* words) { return std::strstr(tsbm_message(), words) != nullptr; }

TEST_CASE("each field of a brush or a point is its key in a stroke file") {
  Bytes edit;
  tsbm_brush brush = Round();
  REQUIRE(Make(brush, {At(1.5, -2)}, edit) == TSBM_OK);
  CHECK(edit == FromText("brush half-side=12.5m amount=3.2m\nstroke spacing=2m 1.5m,-2m"));

  brush = {brush.size,
           5,
           12.5,
           -30.1,
           0.3,
           TSBM_FALLOFF_LINEAR,
           1,
           "height",
           TSBM_MODE_LOWER,
           0,
           3.2,
           0.7,
           0.45,
           /*radius, unused=*/9,
           9,
           0.9,
           0,
           1,
           10,
           300.5,
           7,
           12.3,
           45,
           8,
           2,
           1,
           1,
           0.25,
           170,
           0.1,
           0.2,
           99};
  tsbm_point own{sizeof(own), 3,   4, TSBM_OWN_STRENGTH | TSBM_OWN_HALF_SIDE | TSBM_OWN_AMOUNT,
                 2,           0.1, 6, 1.001};
  REQUIRE(Make(brush, {At(1, 2), own}, edit, TSBM_STROKE, {6}) == TSBM_OK);
  CHECK(edit == FromText("brush mask=0000000000000005 mask=0000000000000006 half-side=12.5m "
                         "angle=-30.1 hardness=0.3 falloff=linear mirror=yes mode=lower "
                         "amount=3.2m strength=0.7 zero=0.45 pile=no sampling=cubic "
                         "height=10m:300.5m height-feather=7m slope=12.3:45 slope-feather=8 "
                         "follow=yes jitter-position=0.25m jitter-angle=170 jitter-size=0.1 "
                         "jitter-amount=0.2 seed=99\nstroke spacing=2m curve=yes 1m,2m "
                         "3m,4m,strength=0.1,half-side=6m,amount=1.001m,dabs=2"));

  brush = Round();
  brush.mode = TSBM_MODE_CUT;
  own = {sizeof(own), 3, 4, TSBM_OWN_AMOUNT | TSBM_OWN_GROUND, 0, 0, 0, -6};
  REQUIRE(Make(brush, {At(1, 2), own}, edit, TSBM_PATH) == TSBM_OK);
  CHECK(edit == FromText("brush half-side=12.5m mode=cut amount=3.2m\n"
                         "path 1m,2m 3m,4m,amount=ground-6m"));

  brush.step = 5;
  brush.riser = 0.4;
  brush.radius = 3;
  const std::vector corners{At(0, 0), At(9, 9)};
  for (const auto& [mode, keys] : {std::pair{TSBM_MODE_TERRACE, "mode=terrace step=5m riser=0.4"},
                                   {TSBM_MODE_SMOOTH, "mode=smooth radius=3m"}}) {
    brush.mode = mode;
    REQUIRE(Make(brush, corners, edit, TSBM_SCATTER) == TSBM_OK);
    CHECK(edit == FromText(std::string("brush half-side=12.5m ") + keys +
                           "\nscatter spacing=2m 0,0 9m,9m"));
  }

  brush.mode = TSBM_MODE_SET;
  brush.amount = 0.25;
  std::strcpy(brush.layer, "rock");
  REQUIRE(Make(brush, {At(0, 0)}, edit) == TSBM_OK);
  CHECK(edit == FromText("brush half-side=12.5m mode=set amount=25% layer=rock\n"
                         "stroke spacing=2m 0,0"));
}

TEST_CASE("a shorter struct takes defaults for the rest, and nothing past its end is touched") {
  // Past its size, each struct is filled with bytes that would be refused if they were read.
  const auto cut = [](auto whole, std::size_t size) {
    whole.size = size;
    std::memset(reinterpret_cast<char*>(&whole) + size, 0xff, sizeof(whole) - size);
    return whole;
  };
  struct ShortPoint {
    std::size_t size;
    double x, y;
  };
  const ShortPoint points[] = {{sizeof(ShortPoint), 1, 2}, {sizeof(ShortPoint), 30, 40}};
  const tsbm_brush brush = cut(Round(), offsetof(tsbm_brush, strength));
  Bytes edit(256);
  std::size_t count = 0;
  REQUIRE(tsbm_edit_make(&kSpec, TSBM_PATH, &brush, nullptr, 0,
                         reinterpret_cast<const tsbm_point*>(points), 2, edit.data(), edit.size(),
                         &count) == TSBM_OK);
  edit.resize(count);
  CHECK(edit == FromText("brush half-side=12.5m amount=3.2m\npath 1m,2m 30m,40m"));

  Owned<tsbm_masks> masks;
  Owned<tsbm_world> world;
  const tsbm_spec spec = cut(kSpec, offsetof(tsbm_spec, low));
  const auto options = cut(tsbm_world_options{}, offsetof(tsbm_world_options, most_work));
  REQUIRE(tsbm_masks_make(0, &masks.it) == TSBM_OK);
  REQUIRE(tsbm_world_make(&spec, masks, &options, &world.it) == TSBM_OK);
  REQUIRE(tsbm_world_edit(world, "brush half-side=9m amount=99\ndab 5m,5m", nullptr, nullptr) ==
          TSBM_OK);
  tsbm_spec whole{sizeof(whole)};
  CHECK((tsbm_world_spec(world, &whole) == TSBM_OK && whole.cell == 0.5 && whole.high == 0));

  auto state = cut(tsbm_world_state{}, offsetof(tsbm_world_state, bytes));
  REQUIRE(tsbm_world_info(world, &state) == TSBM_OK);
  CHECK((state.hash != 0 && state.hash == HashOf(world)));
  CHECK((state.size == offsetof(tsbm_world_state, bytes) && state.bytes == SIZE_MAX));
  tsbm_brush fresh = cut(tsbm_brush{}, offsetof(tsbm_brush, falloff));
  REQUIRE(tsbm_brush_init(&fresh, fresh.size) == TSBM_OK);
  CHECK((fresh.hardness == 0.5 && fresh.falloff == -1));
  Owned<tsbm_pages> pages;
  auto heap = cut(tsbm_pages_state{}, offsetof(tsbm_pages_state, used));
  REQUIRE(tsbm_pages_make(TSBM_FIRST_FIT, 32, nullptr, 0, &pages.it) == TSBM_OK);
  CHECK((tsbm_pages_info(pages, &heap) == TSBM_OK && heap.pages == 32 && heap.used == UINT64_MAX));
}

TEST_CASE("numbers with no meaning are refused by name") {
  Bytes edit;
  tsbm_brush brush = Round();
  brush.strength = 1.5;
  CHECK((Make(brush, {At(0, 0)}, edit) == TSBM_BAD_VALUE && Says("strength is 1.5")));
  brush = Round();
  std::memset(brush.layer, 'a', sizeof(brush.layer));
  CHECK((Make(brush, {At(0, 0)}, edit) == TSBM_BAD_VALUE && Says("layer")));
  brush = Round();
  brush.mode = 256;
  CHECK((Make(brush, {At(0, 0)}, edit) == TSBM_BAD_VALUE && Says("mode")));

  using B = tsbm_brush;
  for (const double bad : {std::nan(""), 1e301, -1e301}) {
    for (double B::* field :
         {&B::half_side, &B::angle, &B::hardness, &B::amount, &B::strength, &B::zero, &B::spacing,
          &B::height_low, &B::height_high, &B::slope_low, &B::slope_high, &B::jitter_position,
          &B::jitter_angle, &B::jitter_size, &B::jitter_amount}) {
      brush = Round();
      brush.*field = bad;
      CHECK(Make(brush, {At(0, 0)}, edit) == TSBM_BAD_VALUE);
    }
    CHECK(Make(Round(), {At(0, bad)}, edit) == TSBM_BAD_VALUE);
    for (double tsbm_spec::* field :
         {&tsbm_spec::cell, &tsbm_spec::low, &tsbm_spec::high, &tsbm_spec::base}) {
      tsbm_spec spec = kSpec;
      spec.*field = bad;
      Owned<tsbm_edits> edits;
      CHECK((tsbm_edits_make(&spec, &edits.it) == TSBM_BAD_VALUE && edits.it == nullptr));
    }
  }
  tsbm_spec spec = kSpec;
  spec.cell = 1000.0 / 512;
  Owned<tsbm_edits> edits;
  CHECK((tsbm_edits_make(&spec, &edits.it) == TSBM_BAD_VALUE && Says("such as 1.953")));
}

TEST_CASE("a spec comes back through metres to the last bit") {
  tsbm::test::Random random(3);
  for (int i = 0; i < 2000; ++i) {
    const std::int64_t range = i % 3 == 0 ? 0 : random.Between<std::int64_t>(1, 2LL << i % 37);
    const std::int64_t low = range * random.Between(-3, 3);
    const auto base = random.Between(0U, tsbm::kPostMax);
    const Bytes log = tsbm::EncodeLog({{random.Between(1, 99999), {}, low, low + range, base}});
    Owned<tsbm_edits> read, made;
    tsbm_spec spec{sizeof(spec)};
    REQUIRE(tsbm_edits_read(log.data(), log.size(), nullptr, nullptr, nullptr, &read.it) ==
            TSBM_OK);
    REQUIRE(tsbm_edits_spec(read, &spec) == TSBM_OK);
    REQUIRE(tsbm_edits_make(&spec, &made.it) == TSBM_OK);
    Bytes again(log.size());
    std::size_t count;
    REQUIRE(tsbm_edits_write(made, TSBM_AS_LOG, again.data(), again.size(), &count) == TSBM_OK);
    REQUIRE(again == log);
  }
}

TEST_CASE("a world of every mode is the same through the C interface, on any number of threads") {
  std::vector<std::uint16_t> samples(64 * 64);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = static_cast<std::uint16_t>(i % 64 * (i / 64) * 16 + i * i % 997);
  }
  Owned<tsbm_masks> masks;
  const tsbm_pixels layout{sizeof(layout), 64, 64, 1, TSBM_UINT16};
  std::uint64_t mask = 0;
  REQUIRE(tsbm_masks_make(0, &masks.it) == TSBM_OK);
  CHECK(tsbm_import_pixels(masks, &layout, samples.data(), 8191, "", &mask) == TSBM_SHORT_BUFFER);
  REQUIRE(tsbm_import_pixels(masks, &layout, samples.data(), 8192, nullptr, &mask) == TSBM_OK);
  const std::string text =
      kHeader + "brush mask=" + tsbm::HashText(mask) +
      " half-side=40m amount=60m pile=no jitter-angle=180 jitter-size=0.4 sampling=cubic "
      "follow=yes zero=0.1\nstroke spacing=7m curve=yes 0,0 30m,50m,strength=0.7 90m,20m\n"
      "brush half-side=6m mode=cut amount=ground-6m\n"
      "path curve=yes 0,60m 40m,30m,half-side=9m 95m,65m,amount=12m\n"
      "brush half-side=9m mode=fill amount=ground+3m jitter-amount=0.5 height=:40m "
      "height-feather=9m\nscatter spacing=11m 0,0 90m,70m\n"
      "brush half-side=30m mode=terrace step=4m\ndab 60m,30m\n"
      "brush half-side=30m mode=smooth radius=2m\ndab 30m,40m\n"
      "brush half-side=90m layer=rock mode=set amount=100% slope=32: slope-feather=8\n"
      "dab 50m,35m\n";

  tsbm::BrushMaskRegistry registry;
  REQUIRE(registry.Add(*tsbm::BrushMask::FromSamples16(64, samples)));
  const auto direct = tsbm::Replay::Make(*tsbm::ParseEdits(text), registry);
  const std::uint64_t expected = direct->Window(direct->Spec().bounds)->world.Hash();

  Owned<tsbm_edits> edits;
  Owned<tsbm_replay> replay;
  REQUIRE(tsbm_edits_read(text.data(), text.size(), nullptr, nullptr, nullptr, &edits.it) == 0);
  REQUIRE(tsbm_replay_make(edits, nullptr, masks, &replay.it) == TSBM_OK);
  tsbm_free(std::exchange(masks.it, nullptr));
  for (const int workers : {0, 3}) {
    const tsbm_world_options options{.size = sizeof(options), .workers = workers};
    Owned<tsbm_world> world;
    REQUIRE(tsbm_replay_window(replay, nullptr, &options, &world.it) == TSBM_OK);
    CHECK(HashOf(world) == expected);
  }
}

TEST_CASE("a callback's status, or its exception, fails the call and changes nothing") {
  int trouble = 0;
  const tsbm_world_options options{
      .size = sizeof(options),
      .user = &trouble,
      .load_tile = [](void* user, const tsbm_tile* tile, std::uint32_t*) -> tsbm_status {
        const int how = tile->x == 1 ? *static_cast<int*>(user) : 0;
        if (how == TSBM_OUT_OF_MEMORY) throw std::bad_alloc();
        if (how == TSBM_UNEXPECTED) throw how;
        return how;
      }};
  Owned<tsbm_masks> masks;
  Owned<tsbm_world> world;
  REQUIRE(tsbm_masks_make(0, &masks.it) == TSBM_OK);
  REQUIRE(tsbm_world_make(&kSpec, masks, &options, &world.it) == TSBM_OK);
  Bytes edit;
  REQUIRE(Make(Round(), {At(30, 10)}, edit) == TSBM_OK);
  for (const int how : std::initializer_list<int>{TSBM_OUT_OF_MEMORY, TSBM_UNEXPECTED, INT32_MIN,
                                                  TSBM_DAMAGED, TSBM_CALLBACK_FAILED}) {
    trouble = how;
    CHECK(tsbm_world_apply(world, edit.data(), edit.size()) == how);
    CHECK(HashOf(world) == 0);
  }
  CHECK(Says("load_tile gave callback-failed"));
  trouble = 0;
  CHECK(tsbm_world_apply(world, edit.data(), edit.size()) == TSBM_OK);
  CHECK(HashOf(world) != 0);

  float posts[4];
  const tsbm_region huge{0, 0, INT64_MAX, INT64_MAX}, square{0, 0, 2, 2};
  CHECK(tsbm_world_read(world, "height", &huge, TSBM_FLOAT, posts, 16, 0) == TSBM_SHORT_BUFFER);
  CHECK(tsbm_world_read(world, "height", &square, TSBM_FLOAT, posts, 15, 0) == TSBM_SHORT_BUFFER);
  CHECK(tsbm_world_read(world, "height", &square, TSBM_FLOAT, posts, 16, SIZE_MAX) ==
        TSBM_SHORT_BUFFER);
  CHECK(tsbm_world_read(world, "height", &square, TSBM_UINT8, posts, 16, 0) == TSBM_BAD_VALUE);
}

TEST_CASE("a build without the codecs or zstd names what it lacks") {
  Owned<tsbm_masks> masks;
  Owned<tsbm_packer> packer;
  std::uint64_t hash = 0;
  REQUIRE(tsbm_masks_make(0, &masks.it) == TSBM_OK);
  const tsbm_status imported = tsbm_import_file(masks, nullptr, "P5 1 1 255 x", 12, "", &hash);
#ifdef TSBM_WITH_IMAGE
  CHECK(imported == TSBM_OK);
#else
  CHECK((imported == TSBM_UNSUPPORTED_FORMAT && Says("codecs")));
#endif
  REQUIRE(tsbm_masks_decode(masks, "TSBM\1\x08\1\0x", 9, &hash) == TSBM_OK);
  tsbm_status packed = tsbm_packer_make(&packer.it);
  if (packed == TSBM_OK) packed = tsbm_packer_add(packer, "a", masks, hash);
  CHECK((packed == TSBM_OK || (packed == TSBM_UNSUPPORTED_FORMAT && Says("zstd"))));
}

TEST_CASE("every allocator hands out each page once") {
  for (const int allocator : {TSBM_FIRST_FIT, TSBM_PLAIN, TSBM_GAP, TSBM_LOCK_FREE}) {
    CAPTURE(allocator);
    Owned<tsbm_pages> pages;
    REQUIRE(tsbm_pages_make(allocator, 2048, nullptr, 0, &pages.it) == TSBM_OK);
    std::vector<int> uses(2048);
    tsbm_run run;
    while (tsbm_pages_allocate(pages, 2, 2, TSBM_PLACE_ANY, &run) == TSBM_OK) {
      for (const auto page : {run.first, run.first + run.count - 1}) {
        ++uses.at(static_cast<std::size_t>(page));
      }
    }
    CHECK((Says("no room") && uses == std::vector(2048, 1)));
    std::vector<tsbm_run> runs(1024);
    std::size_t count = 0;
    REQUIRE(tsbm_pages_list(pages, runs.data(), runs.size(), &count) == TSBM_OK);
    CHECK(tsbm_pages_release(pages, runs[7].id) == TSBM_OK);
    CHECK(tsbm_pages_release(pages, runs[7].id) == TSBM_BAD_VALUE);
    CHECK(tsbm_pages_resize(pages, runs[6].id, 3) ==
          (allocator == TSBM_LOCK_FREE ? TSBM_BAD_VALUE : TSBM_OK));
    CHECK(tsbm_pages_allocate(pages, 1, 1, TSBM_PLACE_QUICK, &run) == TSBM_OK);
    CHECK(run.first / 2 == 7);
    CHECK(tsbm_pages_validate(pages) == TSBM_OK);
  }
}

TEST_CASE("threads share the lock-free allocator, and each has its own message") {
  Owned<tsbm_pages> pages;
  REQUIRE(tsbm_pages_make(TSBM_LOCK_FREE, 256, nullptr, 0, &pages.it) == TSBM_OK);
  REQUIRE(tsbm_world_undo(nullptr) == TSBM_NULL_ARGUMENT);
  const auto churn = [&] {
    for (int i = 0; i < 2000; ++i) {
      tsbm_run run;
      if (tsbm_pages_allocate(pages, 1 + i % 40, 1, 0, &run) == 0)
        tsbm_pages_release(pages, run.id);
    }
  };
  std::thread first(churn), second(churn);
  first.join();
  second.join();
  tsbm_pages_state state{sizeof(state)};
  CHECK((tsbm_pages_info(pages, &state) == TSBM_OK && state.used == 0));
  CHECK(Says("tsbm_world_undo"));
}

}  // namespace
