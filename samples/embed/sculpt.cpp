// Replays a stroke file whose masks are .tsbm files, writes its 16-bit heights in this machine's
// byte order, and prints the exact_hash that `tsbm sculpt` gives.
#if __has_include(<tsbm.hpp>)  // From `tools/run amalgamate`.
#include <tsbm.hpp>
#else
#include <tsbm/terrain/edit_formats.h>
#include <tsbm/terrain/replay.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace {

[[noreturn]] void Fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(1);
}

template <typename T>
T Must(tsbm::Result<T>&& result) {
  if (!result) Fail(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

std::vector<std::uint8_t> ReadFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) Fail("cannot read " + path.string());
  return {std::istreambuf_iterator(file), {}};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) Fail("Usage: sculpt STROKES WIDTH HEIGHT OUT.r16");
  const std::filesystem::path strokes = argv[1];
  tsbm::BrushMaskRegistry masks;
  const auto load_mask = [&](std::string_view name) -> tsbm::Result<std::uint64_t> {
    const auto mask = Must(tsbm::BrushMask::Decode(ReadFile(strokes.parent_path() / name)));
    return Must(masks.Add(mask))->Hash();
  };
  const auto text = ReadFile(strokes);
  tsbm::EditList list = Must(tsbm::ParseEdits(std::string(text.begin(), text.end()), load_mask));
  list.spec.bounds.cols = std::strtoll(argv[2], nullptr, 10);
  list.spec.bounds.rows = std::strtoll(argv[3], nullptr, 10);

  const tsbm::Region bounds = list.spec.bounds;
  tsbm::World world = Must(Must(tsbm::Replay::Make(std::move(list), masks)).Window(bounds)).world;
  std::vector<std::uint16_t> heights(static_cast<std::size_t>(bounds.cols * bounds.rows));
  Must(world.Read(tsbm::kHeightLayer, bounds, heights));

  std::ofstream out(argv[4], std::ios::binary);
  out.write(reinterpret_cast<const char*>(heights.data()), std::ssize(heights) * 2);
  if (!out.flush()) Fail(std::string("cannot write ") + argv[4]);
  std::puts(tsbm::HashText(world.Hash()).c_str());
}
