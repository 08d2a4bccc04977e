// Pixels as text, so that a test says what it expects in one line and shows what it got.
#pragma once

#include <doctest/doctest.h>

#include <sstream>
#include <string>

#include "image/file_builder.h"
#include "tsbm/image/read_image.h"
#include "tsbm/import/heights.h"

namespace tsbm::test {

template <typename Sample>
void PrintSamples(const Pixels& pixels, std::ostream& text) {
  const std::size_t channels = pixels.Channels();
  std::size_t index = 0;
  for (const Sample sample : pixels.Samples<Sample>()) {
    const bool starts_row = index > 0 && index % (channels * pixels.Dimensions().width) == 0;
    text << (starts_row ? " / " : index % channels == 0 ? " " : ",") << +sample;
    ++index;
  }
}

/// Such as "u8 0,255 9,255 / 1,0 2,0": channels parted by commas, and rows by slashes.
inline std::string Text(const Pixels& pixels) {
  std::ostringstream text;
  if (pixels.Type() == SampleType::kU8) PrintSamples<std::uint8_t>(pixels, text << "u8");
  if (pixels.Type() == SampleType::kU16) PrintSamples<std::uint16_t>(pixels, text << "u16");
  if (pixels.Type() == SampleType::kF32) PrintSamples<float>(pixels, text << "f32");
  return text.str();
}

/// The file's pixels as Text, or the name of its error.
inline std::string Read(const Blob& file, const ReadOptions& options = {}) {
  const Result<Image> image = ReadImage(file, options);
  return image ? Text(image->pixels) : std::string(Name(image.error().code));
}

/// An elevation file's heights in its own units and its voids, or the name of its error.
inline std::string Elevation(const Blob& file, const ReadOptions& options = {}) {
  const Result<Image> image = ReadImage(file, options);
  if (!image) return std::string(Name(image.error().code));
  const Result<Heights> heights = ReadHeights(image->pixels.View());
  std::ostringstream text;
  const auto [width, height] = image->pixels.Dimensions();
  for (int i = 0; i < width * height; ++i) text << heights->At(i % width, i / width) << ' ';
  return text.str() +
         (heights->own_units ? "with " + std::to_string(heights->voids) + " voids" : "units");
}

/// Whether it is refused with these words in the message.
inline bool RefusalSays(const Blob& file, std::string_view words, const ReadOptions& options = {}) {
  const Result<Image> image = ReadImage(file, options);
  return !image && image.error().message.find(words) != std::string::npos;
}

/// The name of the error, if it comes before any memory is asked for.
inline std::string EarlyRefusal(const Blob& file, ReadOptions options = {}) {
  bool allocated = false;
  options.before_allocating = [&](Size, std::size_t) { allocated = true; };
  const std::string outcome = Read(file, options);
  return allocated ? "memory was set aside" : outcome;
}

/// The file reads, and nothing shorter does. Each try has a buffer of its own exact size.
inline void CheckTruncations(const Blob& file, const ReadOptions& options = {}) {
  REQUIRE(ReadImage(file, options));
  for (std::size_t size = 0; size < file.size(); ++size) {
    INFO(size, " of ", file.size(), " bytes");
    REQUIRE_FALSE(ReadImage(Blob(file.begin(), file.begin() + size), options));
  }
}

/// Up to its samples.
inline FileBuilder Gbr(int version, Size size, int depth) {
  FileBuilder file;
  file.Big(4, {version == 1 ? 24 : 32, version, size.width, size.height, depth});
  if (version > 1) file.Text("GIMP").Big(4, {25});
  return file.Text("tip").Zeros(1);
}

}  // namespace tsbm::test
