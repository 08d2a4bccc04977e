// Imports an image file, and prints its mask's hash.
#include <tsbm/image/read_image.h>
#include <tsbm/import/import.h>

#include <fstream>
#include <iostream>
#include <iterator>

namespace {

int Refuse(const tsbm::Error& error) {
  std::cerr << error.message << '\n';
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});

  auto image = tsbm::ReadImage(bytes, {.name = argv[1]});
  if (!image) return Refuse(image.error());
  const auto imported = tsbm::Import(std::move(image->pixels));
  if (!imported) return Refuse(imported.error());
  for (const tsbm::Finding& finding : imported->findings) std::cerr << finding.message << '\n';
  std::cout << tsbm::HashText(tsbm::MaskHash(imported->plane)) << '\n';
}
