// Loads the pack that the build made, as a game would, and lists its masks.
#include <tsbm/pack/pack.h>

#include <fstream>
#include <iostream>
#include <iterator>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});

  tsbm::BrushMaskRegistry masks;
  const auto pack = tsbm::Pack::Open(bytes);
  const auto loaded = pack ? pack->LoadAll(masks) : pack.error();

  if (!loaded) {
    std::cerr << loaded.error().message << '\n';
    return 1;
  }
  for (std::size_t i = 0; i < pack->Count(); ++i) {
    const tsbm::PackEntry entry = pack->Entry(i);
    std::cout << tsbm::HashText(masks.Find(entry.hash)->Hash()) << "  " << entry.name << '\n';
  }
}
