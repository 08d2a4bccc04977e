// Zips of images and sets, and Krita's bundles, which are zips with their tips in one folder.

#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "tsbm/base/text.h"
#include "tsbm/image/detail/readers.h"

namespace tsbm::detail {
namespace {

constexpr int kDeepestZip = 2;  // A bundle in a download.

struct ZipEntry {
  std::string name;
  std::uint64_t index = 0;
  std::uint64_t bytes = 0;
};

Error ZipFailure(zip_error_t* error) {
  switch (zip_error_code_zip(error)) {
    case ZIP_ER_MEMORY:
      throw std::bad_alloc();
    case ZIP_ER_NOPASSWD:
    case ZIP_ER_ENCRNOTSUPP:
      return Unsupported("an encrypted zip", "unpack it first");
    case ZIP_ER_COMPNOTSUPP:
    case ZIP_ER_MULTIDISK:
      return Unsupported("a zip in several parts, or in a compression that this build lacks",
                         "unpack it first");
    case ZIP_ER_NOZIP:
      return Corrupt("zip", "it is cut short, or its directory is damaged");
    default:
      return Corrupt("zip", Printable(zip_error_strerror(error)));
  }
}

// libzip, open on a SetFile. Its tips share it, and take turns.
class Archive {
 public:
  explicit Archive(SetFile file) : file_(std::move(file)) { zip_error_init(&error_); }
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() {
    window_ = {};
    if (zip_ != nullptr) zip_discard(zip_);
    zip_error_fini(&error_);
  }

  std::vector<ZipEntry> Open() {
    zip_source_t* source = zip_source_function_create(Serve, this, &error_);
    if (source != nullptr) zip_ = zip_open_from_source(source, ZIP_RDONLY, &error_);
    if (zip_ == nullptr) {
      zip_source_free(source);
      throw ZipFailure(&error_);
    }
    std::vector<ZipEntry> entries;
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip_, 0); ++index) {
      zip_stat_t entry;
      if (zip_stat_index(zip_, index, 0, &entry) != 0) throw ZipFailure(zip_get_error(zip_));
      entries.push_back({entry.name, entry.index, entry.size});
      std::ranges::replace(entries.back().name, '\\', '/');
    }
    return entries;
  }

  // `judge` sees the first part of a large entry, and may refuse the rest.
  ByteBuffer Unpack(const ZipEntry& entry, const std::function<void(Bytes)>& judge = {}) {
    const std::scoped_lock turn(mutex_);
    const Stream file(zip_fopen_index(zip_, entry.index, 0));
    if (!file) throw ZipFailure(zip_get_error(zip_));
    // Memory is set aside as the bytes prove to be there, since the directory may lie.
    ByteBuffer bytes;
    for (std::size_t size = 0; size < entry.bytes; size = bytes.size()) {
      ByteBuffer grown(
          std::min<std::uint64_t>(entry.bytes, std::max<std::uint64_t>(16 * size, 1 << 24)));
      std::ranges::copy(bytes.bytes(), grown.data());
      bytes = std::move(grown);
      ReadOn(file, {bytes.data() + size, bytes.size() - size}, bytes.size() == entry.bytes);
      if (size == 0 && bytes.size() < entry.bytes && judge) judge(bytes.bytes().first(4096));
    }
    return bytes;
  }

  // For a set within the zip, which can only be unpacked from its start. Read in order, it takes a
  // few pieces of memory. Going back beyond them doubles their number, so that no order is slow.
  void CopyFrom(const ZipEntry& entry, std::uint64_t offset, std::span<std::uint8_t> out) {
    const std::scoped_lock turn(mutex_);
    const bool is_open = window_.file && window_.index == entry.index;
    if (!is_open || offset / kPieceBytes < window_.first) {
      if (is_open) most_pieces_ *= 2;
      window_ = {Stream(zip_fopen_index(zip_, entry.index, 0)), entry.index};
      if (!window_.file) throw ZipFailure(zip_get_error(zip_));
    }
    while (!out.empty()) {
      const std::uint64_t number = offset / kPieceBytes - window_.first;
      if (number >= window_.pieces.size()) {
        MoveWindow(entry);
        continue;
      }
      const Bytes rest = Bytes(window_.pieces[number]).subspan(offset % kPieceBytes);
      const std::size_t count = std::min(rest.size(), out.size());
      std::copy_n(rest.begin(), count, out.begin());
      out = out.subspan(count);
      offset += count;
    }
  }

  // Checks such a set as a whole, by reading to its end, and lets go of its memory.
  void Finish(const ZipEntry& entry) {
    std::uint8_t last = 0;
    if (entry.bytes != 0) CopyFrom(entry, entry.bytes - 1, {&last, 1});
    const std::scoped_lock turn(mutex_);
    window_ = {};
  }

 private:
  static constexpr std::uint64_t kPieceBytes = 1 << 20;

  struct Close {
    void operator()(zip_file_t* file) const { zip_fclose(file); }
  };
  using Stream = std::unique_ptr<zip_file_t, Close>;

  // The pieces of one entry that were unpacked last.
  struct Window {
    Stream file;
    std::uint64_t index = 0;
    std::uint64_t first = 0;
    std::deque<std::vector<std::uint8_t>> pieces{};
  };

  static void ReadOn(const Stream& file, std::span<std::uint8_t> out, bool is_last) {
    zip_int64_t got = zip_fread(file.get(), out.data(), out.size());
    if (got < 0) throw ZipFailure(zip_file_get_error(file.get()));
    if (got < std::ssize(out)) throw Truncated("zip entry");
    // Reading on past the end is what checks the CRC.
    std::uint8_t more = 0;
    got = is_last ? zip_fread(file.get(), &more, 1) : 0;
    if (got < 0) throw ZipFailure(zip_file_get_error(file.get()));
    if (got != 0) throw Corrupt("zip entry", "it unpacks to more than its header says");
  }

  void MoveWindow(const ZipEntry& entry) try {
    const std::uint64_t left = entry.bytes - (window_.first + window_.pieces.size()) * kPieceBytes;
    std::vector<std::uint8_t> piece;
    if (window_.pieces.size() == most_pieces_) {
      piece = std::move(window_.pieces.front());
      window_.pieces.pop_front();
      ++window_.first;
    }
    piece.resize(std::min(left, kPieceBytes));
    ReadOn(window_.file, piece, piece.size() == left);
    window_.pieces.push_back(std::move(piece));
  } catch (...) {
    window_ = {};
    throw;
  }

  static zip_int64_t Serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    Archive& self = *static_cast<Archive*>(state);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_STAT: {
        auto* facts = static_cast<zip_stat_t*>(data);
        facts->size = self.file_.size;
        facts->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      }
      case ZIP_SOURCE_READ:
        length = std::min(length, self.file_.size - self.position_);
        if (length > 0 && !self.file_.read(self.position_, {static_cast<std::uint8_t*>(data),
                                                            static_cast<std::size_t>(length)})) {
          zip_error_set(&self.error_, ZIP_ER_READ, EIO);
          return -1;
        }
        self.position_ += length;
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t to = zip_source_seek_compute_offset(self.position_, self.file_.size, data,
                                                              length, &self.error_);
        if (to < 0) return -1;
        self.position_ = to;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(self.position_);
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&self.error_, data, length);
      default:  // Opening, closing and freeing take nothing.
        return 0;
    }
  }

  SetFile file_;
  std::mutex mutex_;
  std::uint64_t position_ = 0;
  zip_error_t error_;
  zip_t* zip_ = nullptr;
  Window window_;
  std::size_t most_pieces_ = 8;
};

Error InEntry(const std::string& name, Error error) {
  error.message = Quoted(name) + ": " + error.message;
  return error;
}

Result<Image> ReadZipImage(const std::shared_ptr<Archive>& archive, const ZipEntry& entry,
                           bool bundle, ReadOptions options) try {
  options.name = entry.name;
  ByteBuffer bytes = archive->Unpack(entry, [&](Bytes start) {
    const Result<Image> image = ReadImage(start, {.name = entry.name});
    if (!image && image.error().code == ErrorCode::kUnknownFormat) throw Error(image.error());
    if (const Status fits = CheckImageStart(start, entry.bytes, options); !fits)
      throw Error(fits.error());
  });
  Image image = OrThrow(ReadImageInPlace({bytes.data(), bytes.size()}, options));
  if (bundle && image.format == "GBR") {
    image.pixels = GbrCoverage(std::move(image.pixels));
  } else if (bundle && image.pixels.Type() != SampleType::kF32) {
    image.pixels = DarkAndOpaque(image.pixels);
  }
  return image;
} catch (const Error& error) {
  return InEntry(entry.name, error);
}

void AddInnerSet(const std::shared_ptr<Archive>& archive, const ZipEntry& entry, Nesting& nesting,
                 BrushSet& set) {
  const auto copy = [archive, entry](std::uint64_t offset, std::span<std::uint8_t> out) {
    try {
      archive->CopyFrom(entry, offset, out);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  ++nesting.depth;
  Result<BrushSet> inner = Caught(OpenNested, SetFile{entry.bytes, copy}, entry.name, nesting);
  --nesting.depth;
  if (nesting.unpacked_bytes > kMaxUnpackedBytes) throw Error(inner.error());
  try {
    archive->Finish(entry);
  } catch (const Error& error) {
    inner = error;
  }
  if (!inner) return set.tips.push_back(DamagedTip(entry.name, InEntry(entry.name, inner.error())));
  // The cells of a GIH share one name, and a VBR has one tip, so their file's name says as much.
  const bool own_names = inner->format != "GIH" && inner->format != "VBR";
  for (Tip& tip : inner->tips) {
    set.tips.push_back(
        {own_names && !tip.name.empty() ? tip.name : entry.name,
         [name = entry.name, read = std::move(tip.read)](const ReadOptions& options) {
           Result<Image> image = read(options);
           return image ? std::move(image) : InEntry(name, image.error());
         }});
  }
  for (const std::string& note : inner->skipped)
    set.skipped.push_back(Quoted(entry.name) + ": " + note);
}

bool IsBundle(Archive& archive, const std::vector<ZipEntry>& entries) {
  const auto type = std::ranges::find(entries, "mimetype", &ZipEntry::name);
  if (type == entries.end() || type->bytes > 256) return false;
  const Result<ByteBuffer> text = Caught([&] { return archive.Unpack(*type); });
  return text && AsText(text->bytes()).starts_with("application/x-krita-resourcebundle");
}

// Folders, and what file managers leave behind.
bool IsClutter(const std::string& name) {
  const std::string own = Lower(name.substr(name.rfind('/') + 1));
  return own.empty() || own[0] == '.' || own == "thumbs.db" || own == "desktop.ini" ||
         name.starts_with("__MACOSX/");
}

const char* WhySkipped(const std::string& name) {
  if (Lower(name).ends_with(".svg")) return " is an SVG tip, which must be exported as PNG";
  if (Lower(name).ends_with(".zip")) return " is a zip within a zip; unpack the outer one first";
  return " is in no format that is read";
}

}  // namespace

BrushSet ListZip(const SetFile& file, Nesting& nesting) {
  if (nesting.depth >= kDeepestZip)
    throw Unsupported("an archive within two others", "unpack it first");
  const auto archive = std::make_shared<Archive>(file);
  std::vector<ZipEntry> entries = archive->Open();
  for (const ZipEntry& entry : entries) {
    nesting.unpacked_bytes += std::min(entry.bytes, kMaxUnpackedBytes + 1);
    if (nesting.unpacked_bytes > kMaxUnpackedBytes) {
      throw Error{ErrorCode::kPastLimit,
                  "the zip unpacks to more than the limit of 4 GiB; unpack it first"};
    }
  }

  const bool bundle = nesting.named_bundle || IsBundle(*archive, entries);
  BrushSet set{bundle ? "Krita bundle" : "zip"};
  for (const ZipEntry& entry : entries) {
    if (IsClutter(entry.name) || (bundle && !entry.name.starts_with("brushes/"))) continue;
    if (HasImageExtension(entry.name)) {
      set.tips.push_back({entry.name, std::bind_front(ReadZipImage, archive, entry, bundle)});
    } else if (HasSetExtension(entry.name)) {
      AddInnerSet(archive, entry, nesting, set);
    } else {
      set.skipped.push_back(Quoted(entry.name) + WhySkipped(entry.name));
    }
    if (set.tips.size() > kMaxTips) break;
  }
  return set;
}

}  // namespace tsbm::detail
