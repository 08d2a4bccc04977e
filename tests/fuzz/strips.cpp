// Any bytes may be asked whether they are a sealed PNG. As pixels, in two strips, they make one,
// and it reads back the same.
#include <algorithm>
#include <cstdlib>

#include "render/png_strips.h"
#include "tsbm/image/read_image.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm;
  cli::IsSealedPng({data, size});
  const int width = static_cast<int>(size / 4);
  if (width == 0) return 0;
  std::vector<std::uint8_t> file = cli::PngStart({width, 4}, 1, SampleType::kU8);
  const std::size_t start = file.size();
  std::vector<cli::PngSums> sums;
  for (const int top : {0, 2}) {
    Pixels rows({width, 2}, 1, SampleType::kU8);
    std::copy_n(data + top * width, 2 * width, rows.Bytes().data());
    const cli::PngStrip strip = cli::CompressPngStrip(rows, top == 0);
    std::ranges::copy(strip.chunk, std::back_inserter(file));
    sums.push_back(strip.sums);
  }
  std::ranges::copy(cli::PngEnd(sums), std::back_inserter(file));
  const Result<Image> image = ReadImage(file);
  if (!image || !std::ranges::equal(image->pixels.Bytes(), std::span(data, size / 4 * 4)) ||
      !cli::IsSealedPng(std::span(file).subspan(start))) {
    std::abort();
  }
  return 0;
}
