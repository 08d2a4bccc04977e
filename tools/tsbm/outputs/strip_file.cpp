#include "strip_file.h"

#include <algorithm>

#include "common/io/console.h"
#include "tsbm/image/write_image.h"

namespace tsbm::cli {

StripFile::StripFile(OutputSet& files, std::string path, PlaneFormat format, Size size,
                     std::vector<std::uint8_t> tiff_header)
    : files_(&files), path_(std::move(path)), format_(format), size_(size) {
  if (format == PlaneFormat::kTiff) start_ = std::move(tiff_header);
  if (format != PlaneFormat::kPgm) return;
  const std::string header = fmt::format("P5\n{} {}\n65535\n", size.width, size.height);
  start_.assign(header.begin(), header.end());
}

StripFile::Strip StripFile::Encode(Pixels rows, int top) const {
  if (format_ == PlaneFormat::kExr) return {.top = top, .pixels = std::move(rows)};
  Strip strip{.top = top, .pixels = Pixels({}, rows.Channels(), rows.Type())};
  if (format_ == PlaneFormat::kPng) {
    PngStrip png = CompressPngStrip(rows, top == 0);
    strip.bytes = std::move(png.chunk);
    strip.sums = png.sums;
  } else {
    strip.bytes = Must((format_ == PlaneFormat::kPgm ? WritePgm : WriteRaw)(rows.View()), path_);
    strip.bytes.erase(strip.bytes.begin(),
                      strip.bytes.end() - std::ssize(rows.Bytes()));  // Any header.
  }
  return strip;
}

void StripFile::Add(const Strip& strip) {
  const Pixels& pixels = strip.pixels;
  if (format_ == PlaneFormat::kExr) {
    if (whole_.Bytes().empty()) whole_ = Pixels(size_, pixels.Channels(), pixels.Type());
    const std::size_t pitch = whole_.Bytes().size() / size_.height;
    std::ranges::copy(pixels.Bytes(), &whole_.Bytes()[strip.top * pitch]);
    return;
  }
  if (format_ == PlaneFormat::kPng && start_.empty())
    start_ = PngStart(size_, pixels.Channels(), pixels.Type());
  strips_[strip.top] = {files_->Spool(path_, {strip.bytes}), strip.sums};
}

void StripFile::Finish(const Author& author) {
  if (format_ == PlaneFormat::kExr)
    start_ = Must(WriteExr(std::exchange(whole_, {}).View()), path_);
  if (format_ == PlaneFormat::kPng) MarkPng(start_, author.maker);
  std::vector<Spooled> parts = {files_->Spool(path_, {std::exchange(start_, {})})};
  std::vector<PngSums> sums;
  for (const auto& [top, strip] : strips_) {
    parts.push_back(strip.first);
    sums.push_back(strip.second);
  }
  if (format_ == PlaneFormat::kPng) parts.push_back(files_->Spool(path_, {PngEnd(sums)}));
  files_->AddSpooled(path_, std::move(parts), author);
}

}  // namespace tsbm::cli
