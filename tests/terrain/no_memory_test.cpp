// A world's bookkeeping comes from operator new, which here fails at each call in turn.
#include <cstdlib>
#include <new>

#include "terrain/workshop.h"

namespace {
int calls_left = -1;
}

void* operator new(std::size_t size) {
  if (calls_left >= 0) {
    if (calls_left-- == 0) throw std::bad_alloc();
  }
  return std::malloc(size + 1);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace tsbm::test {
namespace {

TEST_CASE("an edit that meets bad_alloc changes nothing") {
  Workshop shop(60);
  shop.most_cells = 10;
  shop.spec.layers.clear();
  World world = shop.Make();
  World expected = shop.Make();
  int failures = 0;
  for (int i = 0; i < 40; ++i) {
    const Edit edit = i % 5 == 4 ? Edit{EditKind::kUndo} : shop.AnyEdit();
    const bool live = edit.kind == EditKind::kStroke && i % 2 == 0;
    for (int call = 0;; ++call, ++failures) {
      try {
        calls_left = call;
        const bool done = live ? world.BeginStroke(edit) && world.EndStroke() : !!world.Apply(edit);
        calls_left = -1;
        REQUIRE(done);
        break;
      } catch (const std::bad_alloc&) {
        world.CancelStroke();
      }
      REQUIRE(world.Hash() == expected.Hash());
      REQUIRE(world.Bytes() == expected.Bytes());
      REQUIRE(world.Spec() == expected.Spec());
    }
    Must(expected.Apply(edit));
  }
  CHECK(failures > 100);
  CHECK(AllPosts(world) == AllPosts(expected));
}

}  // namespace
}  // namespace tsbm::test
