// PBM, PGM and PPM, plain or binary, with PAM and PFM. After the header there is nothing to decode,
// and stb_image would swap the bytes and ignore maxval, so it has no part here.

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "tsbm/image/detail/readers.h"
#include "tsbm/image/detail/samples.h"
#include "tsbm/image/write_image.h"

namespace tsbm::detail {
namespace {

bool IsBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Words parted by blanks and comments.
class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view Next(std::size_t longest = std::string_view::npos) {
    SkipBlanks();
    std::size_t length = 0;
    while (length < std::min(longest, rest_.size()) && !IsBlank(rest_[length]) &&
           rest_[length] != '#') {
      ++length;
    }
    const std::string_view word = rest_.substr(0, length);
    Skip(length);
    return word;
  }

  // -1 if the next word is not a whole number.
  std::int64_t Number(std::size_t longest = std::string_view::npos) {
    const std::string_view word = Next(longest);
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc() && end == word.data() + word.size() ? std::int64_t{value} : -1;
  }

  void SkipBlanks() {
    while (!rest_.empty() && (IsBlank(rest_[0]) || rest_[0] == '#')) {
      SkipComment();
      Skip(1);
    }
  }
  void SkipComment() {
    if (rest_.starts_with('#')) Skip(rest_.find_first_of("\r\n"));
  }
  std::string_view Rest() const { return rest_; }

 private:
  void Skip(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  std::string_view rest_;
};

struct NetpbmHeader {
  char kind = 0;  // What follows the P.
  std::int64_t width = -1;
  std::int64_t height = -1;
  std::int64_t channels = 1;
  std::int64_t white = 1;
  bool big_endian = true;

  bool IsPlain() const { return kind <= '3'; }
  bool IsBitmap() const { return kind == '1' || kind == '4'; }
  bool IsFloat() const { return kind == 'f' || kind == 'F'; }
  SampleType Type() const {
    if (IsFloat()) return SampleType::kF32;
    return white > 255 ? SampleType::kU16 : SampleType::kU8;
  }
};

NetpbmHeader ReadHeader(Words& words) {
  NetpbmHeader header{.kind = words.Next(2)[1]};
  if (header.kind == '7') {
    for (std::string_view key; !(key = words.Next()).empty() && key != "ENDHDR";) {
      if (key == "WIDTH") header.width = words.Number();
      if (key == "HEIGHT") header.height = words.Number();
      if (key == "DEPTH") header.channels = words.Number();
      if (key == "MAXVAL") header.white = words.Number();
      if (key.starts_with("CMYK")) header.channels = std::numeric_limits<int>::max();
    }
    return header;
  }
  header.width = words.Number();
  header.height = words.Number();
  if (header.kind == '3' || header.kind == '6' || header.kind == 'F') header.channels = 3;
  if (header.IsFloat()) {
    header.big_endian = !words.Next().starts_with('-');
  } else if (!header.IsBitmap()) {
    header.white = words.Number();
  }
  return header;
}

// Only blanks, or another picture, may follow. Anything else means that the header is wrong.
void CheckEnd(std::string_view format, std::string_view rest) {
  const std::size_t next = rest.find_first_not_of(" \t\n\v\f\r");
  if (next == std::string_view::npos || !NetpbmName(AsBytes(rest.substr(next))).empty()) return;
  throw Corrupt(format, "it holds more samples than its header says");
}

template <typename Sample>
void ParsePlain(std::string_view format, Words words, const NetpbmHeader& header, Pixels& pixels) {
  for (Sample& sample : pixels.Samples<Sample>()) {
    const std::int64_t value = words.Number(header.IsBitmap() ? 1 : std::string_view::npos);
    // With no blank after it, a number that has room for another digit may have lost one.
    const bool may_be_cut = value < 0 || (value != 0 && value * 10 <= header.white);
    if (words.Rest().empty() && may_be_cut) throw Truncated(format);
    if (value < 0 || value > header.white) {
      throw Corrupt(format, "a sample is not a number from 0 to its maxval");
    }
    sample = static_cast<Sample>(header.IsBitmap() ? 1 - value : value);
  }
  words.SkipBlanks();
  CheckEnd(format, words.Rest());
}

std::size_t RowBytes(const NetpbmHeader& header) {
  if (header.IsBitmap()) return UnitsToHold(header.width, 8);
  return header.width * header.channels * SampleBytes(header.Type());
}

void CopyBinary(std::string_view format, Words words, const NetpbmHeader& header, Pixels& pixels) {
  // One blank ends the header, or two from a program that ends lines with CRLF.
  const std::size_t size = RowBytes(header) * header.height;
  words.SkipComment();
  const bool crlf = words.Rest().starts_with("\r\n") && words.Rest().size() == size + 2;
  Cursor file(AsBytes(words.Rest()), crlf ? 2 : 1);
  const Bytes raster = file.Take(size);
  if (file.Overran()) throw Truncated(format);

  std::uint8_t* out = pixels.Bytes().data();
  if (header.IsBitmap()) {
    for (std::size_t row = 0; row < size; row += RowBytes(header)) {
      for (int x = 0; x < header.width; ++x) *out++ = PackedSample(&raster[row], x, 1) == 0;
    }
  } else {
    CopyInByteOrder(raster, out, SampleBytes(header.Type()), header.big_endian);
  }
  CheckEnd(format, AsText(file.Rest()));
}

}  // namespace

std::string_view NetpbmName(Bytes file) {
  constexpr std::string_view kNames[] = {"PBM", "PGM", "PPM", "PBM", "PGM",
                                         "PPM", "PAM", "PFM", "PFM"};
  const std::string_view text = AsText(file);
  if (text.size() < 3 || text[0] != 'P' || !(IsBlank(text[2]) || text[2] == '#')) return {};
  const std::size_t kind = std::string_view("1234567fF").find(text[1]);
  return kind != std::string_view::npos ? kNames[kind] : "";
}

Pixels ReadNetpbm(Bytes file, const ReadOptions& options) {
  const std::string_view format = NetpbmName(file);
  if (AsText(file).starts_with("P7 332")) throw Unsupported("an XV thumbnail", "use the original");
  Words words(AsText(file));
  const NetpbmHeader header = ReadHeader(words);
  if (words.Rest().empty()) throw Truncated(format);
  if (std::min(header.width, header.height) < 0 || header.channels < 1 || header.white < 1) {
    throw Corrupt(format, "its header needs a width, a height and a maxval from 1 to 65535");
  }
  if (header.white > 65535) throw Unsupported("a maxval above 65535", "save it with 16 bits");
  if (header.channels > 4) throw Unsupported("a PAM that is not gray or RGB", "convert it to RGB");
  const Size size = CheckSize(format, header.width, header.height);
  const std::size_t samples = size.Area() * header.channels;
  if (words.Rest().size() < (header.IsPlain() ? samples : RowBytes(header) * size.height)) {
    throw Truncated(format);
  }

  Announce(options, size, samples * SampleBytes(header.Type()) * (header.IsFloat() ? 2 : 1));
  Pixels pixels(size, static_cast<int>(header.channels), header.Type());
  const auto parse = header.white > 255 ? ParsePlain<std::uint16_t> : ParsePlain<std::uint8_t>;
  (header.IsPlain() ? parse : CopyBinary)(format, words, header, pixels);
  if (header.IsFloat()) return Upright(std::move(pixels), kBottomUp);
  if (!RescaleToWholeRange(pixels, static_cast<unsigned>(header.white))) {
    throw Corrupt(format, "a sample is above its maxval");
  }
  return pixels;
}

}  // namespace tsbm::detail

namespace tsbm {

Result<std::vector<std::uint8_t>> WritePgm(const PixelView& plane) {
  const bool suitable = plane.channels == 1 && plane.type != SampleType::kF32;
  const Status writable = detail::CheckWritable("PGM", plane, suitable, "one channel of integers");
  if (!writable) return writable.error();

  const std::string header = "P5\n" + std::to_string(plane.size.width) + " " +
                             std::to_string(plane.size.height) +
                             (plane.type == SampleType::kU8 ? "\n255\n" : "\n65535\n");
  std::vector<std::uint8_t> file(header.begin(), header.end());
  detail::AppendSamples(plane, /*big_endian=*/true, file);
  return file;
}

}  // namespace tsbm
